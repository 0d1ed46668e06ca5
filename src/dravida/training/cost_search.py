"""Choosing the SVMs' cost, and gathering held-out scores to calibrate on, from no more folds than those need."""

import math
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache
from itertools import pairwise

import numpy as np

from dravida.evaluation.calibration import fit_calibration, log_loss
from dravida.processes import core_count

FOLDS = 4
_SCORES_TO_CHOOSE = 100_000  # a row has one for each label
_ROWS_TO_CALIBRATE, _ROWS_OF_A_LABEL = 30_000, 250
# Mixing has a parameter for each pair of labels. Many would fit the noise in a high cost's scores, and favour it.
_MOST_MIXED_LABELS = 10


def _folds_holding(share: float) -> int:
    return min(FOLDS, math.ceil(FOLDS * share))


def _calibrated_loss(scores: np.ndarray, targets: np.ndarray, mixes: bool) -> float:
    mixing, bias = fit_calibration(scores, targets, mixes and scores.shape[1] <= _MOST_MIXED_LABELS)
    return log_loss(scores @ mixing + bias, targets)


def search_costs(
    fold_scores: Callable[[float, int], np.ndarray],
    costs: Sequence[float],
    folds: np.ndarray,
    targets: np.ndarray,
    label_counts: np.ndarray,
    mixes: bool,
) -> tuple[float, np.ndarray, np.ndarray]:
    """The last of the ascending costs before the loss rises, with its held-out scores and their rows' targets.

    `fold_scores(cost, fold)` scores a fold's rows with a model that has learnt the others.
    """
    to_choose = _folds_holding(_SCORES_TO_CHOOSE / (len(targets) * len(label_counts)))
    to_calibrate = _folds_holding(max(_ROWS_TO_CALIBRATE / len(targets), _ROWS_OF_A_LABEL / max(label_counts.min(), 1)))
    targets = targets[np.argsort(folds, kind="stable")]
    pool, fits = ThreadPoolExecutor(core_count()), dict[tuple[float, int], Future[np.ndarray]]()

    def queue(cost: float, fold_count: int) -> list[Future[np.ndarray]]:
        for fold in range(fold_count):
            if (cost, fold) not in fits:
                fits[cost, fold] = pool.submit(fold_scores, cost, fold)
        return [fits[cost, fold] for fold in range(fold_count)]

    def held_out(cost: float, fold_count: int) -> tuple[np.ndarray, np.ndarray]:
        scores = np.vstack([fit.result() for fit in queue(cost, fold_count)])
        return scores, targets[: len(scores)]

    @cache
    def loss(cost: float) -> float:
        return _calibrated_loss(*held_out(cost, to_choose), mixes)

    try:
        lowest, *higher = costs
        for cost in higher:  # so that idle cores start on the next
            queue(cost, to_choose)
        best = next((cost for cost, following in pairwise(higher) if loss(following) > loss(cost)), costs[-1])
        for fit in fits.values():
            fit.cancel()
        if higher and best == higher[0] and loss(best) > loss(lowest):  # it is seldom the best, so it is tried last
            best = lowest
        return best, *held_out(best, max(to_choose, to_calibrate))
    finally:
        pool.shutdown(cancel_futures=True)
