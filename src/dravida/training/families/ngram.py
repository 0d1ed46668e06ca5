"""Training the n-gram model: TF-IDF over hashed features, linear SVMs, and calibration on out-of-fold scores."""

from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np

from dravida.data.splitting import fold_numbers
from dravida.errors import DravidaError
from dravida.evaluation.calibration import fit_calibration, log_loss, tune_decisions
from dravida.evaluation.thresholds import best_thresholds
from dravida.models.ngram.classifier import NgramClassifier
from dravida.models.ngram.scoring import Weights
from dravida.models.sets import sigmoid
from dravida.processes import core_count
from dravida.training.design import Design, negation_factors
from dravida.training.distillation import lessons
from dravida.training.fit_cache import FitRequest, Fitted
from dravida.training.sampling import class_weights

_FOLDS = 4
_COSTS = (0.04, 0.1, 0.3, 1.0, 3.0)


def fit(request: FitRequest) -> Fitted:
    if request.data.task != "classify":
        raise DravidaError('The n-gram model classifies texts. To tag words, use `model="crf"`.')
    labels, targets = request.data.labels, request.targets(request.data.train)
    texts, aims, row_weights, origins = lessons(request)
    negation = negation_factors(labels) if request.settings.negation else np.ones(len(labels))
    design = Design(texts, negation).keep_commonest(request.settings.max_features)
    if not request.data.multi_label:
        row_weights *= aims @ class_weights(targets, len(labels), request.settings.class_weights)
    folds = np.array(fold_numbers(request.data.train, _FOLDS, request.seed))
    # A respelled copy is held out with its original. Unlabelled text, whose origin is -1, is in no fold.
    row_folds = np.append(folds, -1)[origins]

    def held_out_scores(cost: float) -> np.ndarray:
        def fold_scores(fold: int) -> np.ndarray:
            weights = design.fit(aims, cost * row_weights, np.flatnonzero(row_folds != fold), request.seed)
            return design.scores(weights, np.flatnonzero(folds == fold))

        scores = np.empty((len(targets), len(labels)))
        with ThreadPoolExecutor(core_count()) as pool:
            for fold, part in enumerate(pool.map(fold_scores, range(_FOLDS))):
                scores[folds == fold] = part
        return scores

    best: Any = None
    for cost in [request.settings.cost] if request.settings.cost else _COSTS:
        scores = held_out_scores(cost)
        mixing, bias = fit_calibration(scores, targets, mixes=len(design.views) == 1)
        logits = scores @ mixing + bias
        if best and log_loss(logits, targets) > log_loss(best[-1], targets):
            break
        best = cost, mixing, bias, logits
    cost, mixing, bias, logits = best
    metric, multi_label = request.data.metric, request.data.multi_label
    offsets, scale = (0, 1) if multi_label else tune_decisions(logits, targets, metric, "classify")

    # Calibration is linear, so it folds into the weights and costs nothing at prediction.
    weights = design.fit(aims, cost * row_weights, np.arange(len(texts)), request.seed) @ mixing * scale
    bias = weights[-1] + (bias + offsets) * scale
    model = NgramClassifier(labels, Weights(design.buckets, design.idf, weights[:-1], bias, negation))
    if multi_label:  # where validation has little to say of a label, these stand
        model.thresholds = dict(zip(labels, best_thresholds(sigmoid(logits), targets, metric).tolist()))
    return Fitted(model, request.recipe.with_option("cost", cost))
