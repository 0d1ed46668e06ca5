"""One-against-rest linear SVMs (squared hinge) by dual coordinate descent.

This is liblinear's method, but it updates all the classes in one pass over a row, works on a subset without copying
it, and gives a repeatable result in several threads at once. Calibration needs many fits, so these set training time.
A target may also be a teacher's probability. The squared hinge, averaged over that, is a squared error.
"""

from typing import Any

import numpy as np

from dravida.models.ngram.compiling import compiled

_MOST_EPOCHS = 50
_TOLERANCE = 0.01


def _epoch(
    starts: np.ndarray,
    columns: np.ndarray,
    values: np.ndarray,
    order: np.ndarray,
    targets: np.ndarray,
    costs: np.ndarray,
    duals: np.ndarray,
    weights: np.ndarray,
    classes: tuple[int, ...],
) -> float:
    """One pass; gives the mean violation of optimality. A tuple's length is compiled in, so the class loops unroll."""
    violation = 0.0
    margins = np.zeros(len(classes), np.float32)
    for row in order:
        margins[:] = 0
        length = np.float32(0)
        for position in range(np.uint64(starts[row]), np.uint64(starts[row + 1])):
            column, value = np.uint32(columns[position]), values[position]
            length += value * value
            for label in range(len(classes)):
                margins[label] += weights[column, label] * value
        ridge = 0.5 / costs[row]
        for label in range(len(classes)):
            aim, dual = 2 * targets[row, classes[label]] - 1, duals[row, label]
            change = (aim - margins[label] - ridge * dual) / (length + ridge)
            if abs(aim) == 1 and aim * (dual + change) < 0:  # passing a certain target costs nothing
                change = -dual
            duals[row, label] += change
            violation += abs(change) * (length + ridge)
            margins[label] = change
        if margins.any():
            for position in range(np.uint64(starts[row]), np.uint64(starts[row + 1])):
                column, value = np.uint32(columns[position]), values[position]
                for label in range(len(classes)):
                    weights[column, label] += margins[label] * value
    return violation / len(order) / len(classes)


def fit_svm(matrix: Any, targets: np.ndarray, costs: np.ndarray, rows: np.ndarray, seed: int) -> np.ndarray:
    """A column of weights for each class, learnt from some `rows` of a float32 CSR matrix.

    `targets` has each row's probability of each class, and `costs` each row's C.
    """
    blocks, label_count = [], targets.shape[1]
    for classes in np.array_split(np.arange(label_count), -(-label_count // 8)):
        generator = np.random.default_rng(seed)
        weights = np.zeros((matrix.shape[1], len(classes)), np.float32)
        duals = np.zeros((matrix.shape[0], len(classes)))
        for _ in range(_MOST_EPOCHS):
            problem = matrix.indptr, matrix.indices, matrix.data, generator.permutation(rows), targets, costs
            if compiled(_epoch)(*problem, duals, weights, tuple(classes.tolist())) < _TOLERANCE:
                break
        blocks.append(weights)
    return np.hstack(blocks)
