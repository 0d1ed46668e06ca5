"""From a model's scores to probabilities that are honest and whose largest is the best guess for the metric."""

import numpy as np
from scipy.optimize import minimize, minimize_scalar
from scipy.special import log_softmax
from threadpoolctl import threadpool_limits

from dravida.evaluation.metrics import headline_of_numbers

_MIXING_PENALTY = 10.0  # against the summed loss, so that little data means little mixing
_PRIOR_POWERS = np.linspace(0, 1, 11)


def log_loss(logits: np.ndarray, targets: np.ndarray) -> float:
    return float(-log_softmax(logits, axis=1)[np.arange(len(targets)), targets].mean())


def fit_calibration(scores: np.ndarray, targets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The matrix and bias of a logistic regression on held-out scores, drawn towards plain scaling."""
    count, size = scores.shape
    truth = np.eye(size)[targets]

    def unpack(values: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        mixing = values[1 + size :].reshape(size, size)
        return values[0] * np.eye(size) + mixing, values[1 : 1 + size], mixing

    def loss_and_gradient(values: np.ndarray) -> tuple[float, np.ndarray]:
        matrix, bias, mixing = unpack(values)
        logs = log_softmax(scores @ matrix + bias, axis=1)
        residual = np.exp(logs) - truth
        slope = scores.T @ residual
        loss = -(logs * truth).sum() + (_MIXING_PENALTY * (mixing**2).sum() + bias @ bias) / 2
        gradient = [[np.trace(slope)], residual.sum(0) + bias, (slope + _MIXING_PENALTY * mixing).ravel()]
        return loss / count, np.concatenate(gradient) / count

    start = np.concatenate([[2.0], np.zeros(size + size**2)])
    # The floor keeps a handful of rows from flattening or reversing the model; the cap, from claiming certainty.
    bounds = [(1.0, 10.0)] + [(None, None)] * (len(start) - 1)
    with threadpool_limits(1):  # on arrays this small, BLAS's threads only wait for each other
        return unpack(minimize(loss_and_gradient, start, jac=True, bounds=bounds, options={"ftol": 1e-6}).x)[:2]


def tune_decisions(logits: np.ndarray, targets: np.ndarray, metric: str, task: str) -> tuple[np.ndarray, float]:
    """Offsets and a scale such that `(logits + offsets) * scale` decides best for the metric.

    F1 rewards guessing rare classes more often than their probability warrants, so the offsets take out a power of the
    class prior. The scale changes no decision; it makes the top probability match how often it is right again.
    """
    log_prior = np.log(np.bincount(targets, minlength=logits.shape[1])[: logits.shape[1]] + 1.0)
    log_prior -= log_prior.mean()
    scores = [
        headline_of_numbers(targets, (logits - power * log_prior).argmax(1), task)[metric] for power in _PRIOR_POWERS
    ]
    # Averaging neighbours keeps one lucky point from deciding.
    smoothed = np.convolve(np.pad(scores, 1, mode="edge"), [0.25, 0.5, 0.25], mode="valid")
    offsets = -_PRIOR_POWERS[smoothed.argmax()] * log_prior
    shifted = logits + offsets
    right = shifted.argmax(1) == targets

    def top_label_error(scale: float) -> float:
        return float(np.mean((np.exp(log_softmax(shifted * scale, axis=1).max(1)) - right) ** 2))

    return offsets, float(minimize_scalar(top_label_error, bounds=(0.5, 2.0), method="bounded").x)
