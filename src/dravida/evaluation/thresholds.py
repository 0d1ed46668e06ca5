"""How likely each label of a multi-label model must be for a text to get it."""

import numpy as np

from dravida.evaluation.metrics import headline_of_numbers
from dravida.evaluation.predictions import MULTI_LABEL, Predictions

_GRID = np.linspace(0.02, 0.98, 49)
_SMOOTHING = np.array([1, 2, 3, 2, 1]) / 9
_HALF_TRUSTED = 20  # with this many examples of a label, its threshold goes half way to what suits them
_BY_LABEL = ("macro_f1", "weighted_f1")  # the metrics that are sums over the labels; one threshold suits the others


def _towards_best(start: float, scores: np.ndarray, examples: int) -> float:
    """Averaging neighbours keeps one lucky point from deciding. Among equals, the nearest to `start` is best."""
    smoothed = np.convolve(np.pad(scores, len(_SMOOTHING) // 2, mode="edge"), _SMOOTHING, mode="valid")
    equals = _GRID[smoothed >= smoothed.max() - 1e-9]
    return start + (equals[np.abs(equals - start).argmin()] - start) * examples / (examples + _HALF_TRUSTED)


def best_thresholds(
    probabilities: np.ndarray, truth: np.ndarray, metric: str, start: list[float] | None = None
) -> np.ndarray:
    """The rarer a label is in these rows, the nearer it stays to `start`: by default, what suits all labels at once."""
    examples, overall, by_label = truth.sum(axis=0), [], []
    for threshold in _GRID:
        given = probabilities >= threshold
        overall.append(headline_of_numbers(truth, given, MULTI_LABEL)[metric])
        by_label.append(2 * (given & truth).sum(axis=0) / (given.sum(axis=0) + examples).clip(min=1))
    shared = [_towards_best(own, np.array(overall), examples.sum()) for own in start or [0.5] * len(examples)]
    if metric not in _BY_LABEL:
        return np.round(shared, 3)
    return np.round(list(map(_towards_best, start or shared, np.transpose(by_label), examples)), 3)


def validated_thresholds(validation: Predictions, metric: str, start: dict[str, float] | None) -> dict[str, float]:
    labels = validation.labels
    own = [start[label] for label in labels] if start else None
    return dict(zip(labels, best_thresholds(validation.probabilities, validation.truth, metric, own).tolist()))
