"""Training the n-gram model: TF-IDF over hashed features, linear SVMs, and calibration on out-of-fold scores."""

from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from dravida.data.splitting import fold_numbers
from dravida.errors import DravidaError
from dravida.evaluation.calibration import fit_calibration, log_loss, tune_decisions
from dravida.models.ngram import kernels
from dravida.models.ngram.classifier import NgramClassifier
from dravida.models.ngram.features import extract
from dravida.processes import core_count
from dravida.training.distillation import lessons
from dravida.training.fit_cache import FitRequest, Fitted
from dravida.training.sampling import class_weights
from dravida.training.svm import fit_svm

_FOLDS = 4
_COSTS = (0.04, 0.1, 0.3, 1.0, 3.0)
_KEEP_SINGLETONS_BELOW = 200


class Design(NamedTuple):
    matrix: Any  # a row for each text; the last column is the constant 1
    buckets: np.ndarray
    idf: np.ndarray


def _incidence(columns: np.ndarray, starts: np.ndarray, width: int) -> Any:
    index_type = np.int32 if len(columns) < 2**31 else np.int64
    parts = np.ones(len(columns), np.float32), columns, starts.astype(index_type)
    return sparse.csr_array(parts, shape=(len(starts) - 1, width))


def design_matrix(texts: list[str], max_features: int) -> Design:
    """The features as `kernels.score` weighs them, written out as a matrix."""
    tokens, text_starts, token_buckets, bucket_starts, pair_buckets = extract(texts)
    has_token = _incidence(tokens, text_starts, len(bucket_starts) - 1)
    has_token.sum_duplicates()
    has_token.data[:] = 1
    # A pair of neighbours is treated as one more token, with a single feature.
    pairs, pair_numbers = np.unique(pair_buckets, return_inverse=True)
    units = sparse.hstack([has_token, _incidence(pair_numbers.astype(np.int32), text_starts, len(pairs))], format="csr")
    unit_buckets = np.concatenate([token_buckets, pairs])
    unit_starts = np.concatenate([bucket_starts, bucket_starts[-1] + 1 + np.arange(len(pairs))])

    frequency = np.bincount(unit_buckets, np.repeat(units.sum(axis=0), np.diff(unit_starts)), kernels.BUCKETS)
    buckets = np.flatnonzero(frequency >= (1 if len(texts) < _KEEP_SINGLETONS_BELOW else 2))
    buckets = np.sort(buckets[np.argsort(-frequency[buckets], kind="stable")[:max_features]])
    idf = (1 + np.log((1 + len(texts)) / (1 + frequency[buckets].clip(max=len(texts))))).astype(np.float16)

    features = _incidence(unit_buckets, unit_starts, kernels.BUCKETS)[:, buckets]
    features.data *= idf[features.indices]
    edges = np.searchsorted(buckets, np.arange(kernels.BLOCKS + 1) << kernels.BUCKET_BITS)
    blocks = []
    for start, end in pairwise(edges):
        block = features[:, start:end]
        squares = sparse.csr_array((block.data**2, block.indices, block.indptr), shape=block.shape).sum(axis=1)
        lengths = np.sqrt(units @ squares).clip(min=1e-6)
        blocks.append(sparse.diags_array(1 / lengths) @ units @ block)
    constant = sparse.csr_array(np.ones((len(texts), 1), np.float32))
    return Design(sparse.hstack([*blocks, constant], format="csr", dtype=np.float32), buckets, idf)


def fit(request: FitRequest) -> Fitted:
    if request.data.task != "classify":
        raise DravidaError('The n-gram model classifies texts. To tag words, use `model="crf"`.')
    labels, targets = request.data.labels, request.targets(request.data.train)
    texts, aims, row_weights, origins = lessons(request)
    matrix, buckets, idf = design_matrix(texts, request.settings.max_features)
    row_weights *= aims @ class_weights(targets, len(labels), request.settings.class_weights)
    folds = np.array(fold_numbers(request.data.train, _FOLDS, request.seed))
    # A respelled copy is held out with its original. Unlabelled text, whose origin is -1, is in no fold.
    row_folds = np.append(folds, -1)[origins]

    def held_out_scores(cost: float) -> np.ndarray:
        def fold_scores(fold: int) -> np.ndarray:
            weights = fit_svm(matrix, aims, cost * row_weights, np.flatnonzero(row_folds != fold), request.seed)
            return matrix[np.flatnonzero(folds == fold)] @ weights

        scores = np.empty((len(targets), len(labels)))
        with ThreadPoolExecutor(core_count()) as pool:
            for fold, part in enumerate(pool.map(fold_scores, range(_FOLDS))):
                scores[folds == fold] = part
        return scores

    best: Any = None
    for cost in [request.settings.cost] if request.settings.cost else _COSTS:
        scores = held_out_scores(cost)
        mixing, bias = fit_calibration(scores, targets)
        logits = scores @ mixing + bias
        if best and log_loss(logits, targets) > log_loss(best[-1], targets):
            break
        best = cost, mixing, bias, logits
    cost, mixing, bias, logits = best
    offsets, scale = tune_decisions(logits, targets, request.data.metric, "classify")

    # Calibration is linear, so it folds into the weights and costs nothing at prediction.
    weights = fit_svm(matrix, aims, cost * row_weights, np.arange(len(texts)), request.seed) @ mixing * scale
    model = NgramClassifier(labels, buckets, idf, weights[:-1], weights[-1] + (bias + offsets) * scale)
    return Fitted(model, request.recipe.with_option("cost", cost))
