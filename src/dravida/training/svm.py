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
_GROUP = 8  # the tolerance holds for every few classes, so that hundreds of easy ones do not hide the hard ones
_MOST_UNROLLED = 8  # more classes than this go through vector instructions


def _epoch(
    starts: np.ndarray,
    columns: np.ndarray,
    values: np.ndarray,
    order: np.ndarray,
    targets: np.ndarray,
    costs: np.ndarray,
    duals: np.ndarray,
    weights: np.ndarray,
    unrolled: tuple[int, ...],
) -> np.ndarray:
    """One pass; gives each class's mean violation of optimality. The length of `unrolled`, if any, is compiled in."""
    width, violations = len(unrolled) or weights.shape[1], np.zeros(weights.shape[1])
    margins = np.zeros(width, np.float32)
    for row in order:
        its_columns, its_values = columns[starts[row] : starts[row + 1]], values[starts[row] : starts[row + 1]]
        margins[:] = 0
        length, rest = np.float32(0), len(its_values) // 4 * 4
        for first in range(0, rest, 4):  # each addition to a margin waits for the one before, so make fewer
            a, b = np.uint32(its_columns[first]), np.uint32(its_columns[first + 1])
            c, d = np.uint32(its_columns[first + 2]), np.uint32(its_columns[first + 3])
            p, q, r, s = its_values[first], its_values[first + 1], its_values[first + 2], its_values[first + 3]
            length += p * p + q * q + r * r + s * s
            for at in range(width):
                margins[at] += weights[a, at] * p + weights[b, at] * q + weights[c, at] * r + weights[d, at] * s
        for position in range(rest, len(its_values)):
            column, value = np.uint32(its_columns[position]), its_values[position]
            length += value * value
            for at in range(width):
                margins[at] += weights[column, at] * value
        ridge = 0.5 / costs[row]
        for label in range(width):
            aim, dual = 2 * targets[row, label] - 1, duals[row, label]
            change = (aim - margins[label] - ridge * dual) / (length + ridge)
            if abs(aim) == 1 and aim * (dual + change) < 0:  # passing a certain target costs nothing
                change = -dual
            duals[row, label] += change
            violations[label] += abs(change) * (length + ridge)
            margins[label] = change
        if margins.any():
            for position in range(len(its_values)):
                column, value = np.uint32(its_columns[position]), its_values[position]
                for at in range(width):
                    weights[column, at] += margins[at] * value
    return violations / len(order)


def fit_svm(matrix: Any, targets: np.ndarray, costs: np.ndarray, rows: np.ndarray, seed: int) -> np.ndarray:
    """A column of weights for each class, learnt from some `rows` of a float32 CSR matrix.

    `targets` has each row's probability of each class, and `costs` each row's C.
    """
    generator, count = np.random.default_rng(seed), targets.shape[1]
    unrolled = (0,) * count if count <= _MOST_UNROLLED else ()
    weights, duals = np.zeros((matrix.shape[1], count), np.float32), np.zeros(targets.shape)
    for _ in range(_MOST_EPOCHS):
        problem = matrix.indptr, matrix.indices, matrix.data, generator.permutation(rows), targets, costs
        violations = compiled(_epoch)(*problem, duals, weights, unrolled)
        if max(map(np.mean, np.array_split(violations, -(-count // _GROUP)))) < _TOLERANCE:
            break
    return weights
