"""From a model's scores to probabilities that are honest and whose largest is the best guess for the metric."""

from functools import cache

import numpy as np
from scipy.optimize import minimize, minimize_scalar
from scipy.special import expit, softmax
from threadpoolctl import ThreadpoolController

from dravida.evaluation.metrics import headline_of_numbers

_MIXING_PENALTY = 10.0  # against the summed loss, so that little data means little mixing
_STACKING_PENALTY = 300.0  # higher, because log probabilities range far wider than an SVM's scores
_PRIOR_POWERS = np.linspace(0, 1, 11)
_thread_pools = cache(ThreadpoolController)  # finding them takes longer than a small fit


def _loss_and_residual(logits: np.ndarray, targets: np.ndarray) -> tuple[float, np.ndarray]:
    """The summed log loss and its slope. `targets` has each row's class, or a truth for each of its labels."""
    if targets.ndim == 2:
        return float((np.logaddexp(0, logits) - logits * targets).sum()), expit(logits) - targets
    residual, gold = softmax(logits, axis=1), (np.arange(len(targets)), targets)
    loss = -np.log(residual[gold].clip(min=np.finfo(residual.dtype).tiny)).sum()
    residual[gold] -= 1
    return float(loss), residual


def log_loss(logits: np.ndarray, targets: np.ndarray) -> float:
    return _loss_and_residual(logits, targets)[0] / len(targets)


def fit_calibration(scores: np.ndarray, targets: np.ndarray, mixes: bool = True) -> tuple[np.ndarray, np.ndarray]:
    """The matrix and bias of a logistic regression on an SVM's held-out scores, drawn towards plain scaling.

    Without `mixes` it is plain scaling, so that each label keeps its own weights.
    """
    # The floor keeps a handful of rows from flattening or reversing the model; the cap, from claiming certainty.
    return _fit_mixing(scores, targets, 1, start=2.0, bounds=(1.0, 10.0), penalty=_MIXING_PENALTY if mixes else 0)


def fit_stacking(logs: np.ndarray, targets: np.ndarray, members: int) -> tuple[np.ndarray, np.ndarray]:
    """The same on several models' log probabilities, side by side, drawn towards a weighted geometric mean."""
    return _fit_mixing(
        logs, targets, members, start=1 / members, bounds=(0.1 / members, 3.0), penalty=_STACKING_PENALTY
    )


def _fit_mixing(
    scores: np.ndarray,
    targets: np.ndarray,
    members: int,
    start: float,
    bounds: tuple[float, float],
    penalty: float,
) -> tuple[np.ndarray, np.ndarray]:
    """`start` and `bounds` are for each member's scale, and `penalty` for departing from those; 0 allows none."""
    count, size = len(scores), scores.shape[1] // members
    by_member = scores.reshape(count, members, size)

    def unpack(values: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        scales, bias, mixing = np.split(values, [members, members + size])
        mixing = mixing.reshape(-1, size) if penalty else np.zeros(1)
        return np.kron(scales[:, None], np.eye(size)) + mixing, bias, mixing

    def loss_and_gradient(values: np.ndarray) -> tuple[float, np.ndarray]:
        matrix, bias, mixing = unpack(values)
        logits = scores @ matrix if penalty else np.einsum("rmc,m->rc", by_member, values[:members])
        logits += bias
        loss, residual = _loss_and_residual(logits, targets)
        loss += (penalty * (mixing**2).sum() + bias @ bias) / 2
        gradient = [np.einsum("rmc,rc->m", by_member, residual), residual.sum(0) + bias]
        if penalty:
            gradient.append((scores.T @ residual + penalty * mixing).ravel())
        return loss / count, np.concatenate(gradient) / count

    free = size + members * size**2 if penalty else size
    first, limits = [start] * members + [0.0] * free, [bounds] * members + [(None, None)] * free
    with _thread_pools().limit(limits=1):  # on arrays this small, BLAS's threads only wait for each other
        return unpack(minimize(loss_and_gradient, first, jac=True, bounds=limits, options={"ftol": 1e-6}).x)[:2]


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
        return float(np.mean((softmax(shifted * scale, axis=1).max(1) - right) ** 2))

    return offsets, float(minimize_scalar(top_label_error, bounds=(0.5, 2.0), method="bounded").x)
