"""Training the n-gram model: TF-IDF over hashed features, linear SVMs, and calibration on out-of-fold scores."""

import numpy as np

from dravida.data.splitting import fold_numbers
from dravida.errors import DravidaError
from dravida.evaluation.calibration import fit_calibration, tune_decisions
from dravida.evaluation.thresholds import best_thresholds
from dravida.models.ngram.classifier import NgramClassifier
from dravida.models.ngram.scoring import Weights
from dravida.models.sets import sigmoid
from dravida.training.cost_search import FOLDS, search_costs
from dravida.training.design import Design, negation_factors
from dravida.training.distillation import lessons
from dravida.training.fit_cache import FitRequest, Fitted
from dravida.training.sampling import class_weights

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
    folds = np.array(fold_numbers(request.data.train, FOLDS, request.seed))
    # A respelled copy is held out with its original. Unlabelled text, whose origin is -1, is in no fold.
    row_folds = np.append(folds, -1)[origins]

    def fold_scores(cost: float, fold: int) -> np.ndarray:
        weights = design.fit(aims, cost * row_weights, np.flatnonzero(row_folds != fold), request.seed)
        return design.scores(weights, np.flatnonzero(folds == fold))

    costs = [request.settings.cost] if request.settings.cost else _COSTS
    label_counts, mixes = aims[: len(targets)].sum(axis=0), len(design.views) == 1
    cost, scores, gold = search_costs(fold_scores, costs, folds, targets, label_counts, mixes)
    mixing, bias = fit_calibration(scores, gold, mixes)
    logits = scores @ mixing + bias
    metric, multi_label = request.data.metric, request.data.multi_label
    offsets, scale = (0, 1) if multi_label else tune_decisions(logits, gold, metric, "classify")

    # Calibration is linear, so it folds into the weights and costs nothing at prediction.
    weights = design.fit(aims, cost * row_weights, np.arange(len(texts)), request.seed)
    weights = weights @ (mixing * scale).astype(np.float32)
    bias = weights[-1] + (bias + offsets) * scale
    model = NgramClassifier(labels, Weights(design.buckets, design.idf, weights[:-1], bias, negation))
    if multi_label:  # where validation has little to say of a label, these stand
        model.thresholds = dict(zip(labels, best_thresholds(sigmoid(logits), gold, metric).tolist()))
    return Fitted(model, request.recipe.with_option("cost", cost))
