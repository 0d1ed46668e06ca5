"""Continuing from a trained classifier: the least change to n-gram weights that gets the new rows right."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

from dravida.data.examples import inputs_of
from dravida.errors import DravidaError
from dravida.models.base import Classifier
from dravida.models.ensemble import EnsembleClassifier
from dravida.models.ngram.classifier import NgramClassifier
from dravida.models.ngram.scoring import Weights
from dravida.models.with_columns import WithColumns
from dravida.text import plain
from dravida.training.design import Design
from dravida.training.fit_cache import FitRequest, Fitted

# A change to a feature costs more the commoner it is, so that corrections stay with the words that set them apart.
_RARITY_POWER = 2


def _widened(weights: Weights, design: Design) -> Weights:
    """With the features that only the new texts have, as rare as the rarest."""
    buckets = np.union1d(weights.buckets, np.flatnonzero(design.frequency))
    rows = np.searchsorted(buckets, weights.buckets)
    idf, matrix = np.full(len(buckets), weights.idf.max(initial=1)), np.zeros((len(buckets), len(weights.bias)))
    idf[rows], matrix[rows] = weights.idf, weights.matrix
    return weights._replace(buckets=buckets, idf=idf, matrix=matrix)


def _change(design: Design, logits: np.ndarray, targets: np.ndarray, strength: float) -> np.ndarray:
    """Logistic regression on top of `logits`, drawn towards no change."""
    used = np.flatnonzero(design.frequency[design.buckets])
    freedom = (design.idf[used, None].astype(np.float64) / design.idf.max()) ** _RARITY_POWER
    views = [(matrix[:, used], labels) for matrix, labels in design.views]
    truth = np.eye(logits.shape[1])[targets]

    def loss_and_gradient(values: np.ndarray) -> tuple[float, np.ndarray]:
        change, shifted = values.reshape(len(used), -1) * freedom, logits.copy()
        for matrix, labels in views:
            shifted[:, labels] += matrix @ change[:, labels]
        logs, slope = log_softmax(shifted, axis=1), np.empty_like(change)
        for matrix, labels in views:
            slope[:, labels] = matrix.T @ (np.exp(logs) - truth)[:, labels]
        return values @ values / 2 / strength - (logs * truth).sum(), (slope * freedom).ravel() + values / strength

    start = np.zeros(len(used) * logits.shape[1])
    found = minimize(loss_and_gradient, start, jac=True, method="L-BFGS-B", options={"maxiter": 100}).x
    change = np.zeros((len(design.buckets), logits.shape[1]))
    change[used] = found.reshape(len(used), -1) * freedom
    return change


def _continued(model: Classifier, texts: list[str], targets: np.ndarray, strength: float) -> Classifier:
    if isinstance(model, WithColumns):
        name = next(iter(model.members))
        return model.with_parts(model.members | {name: _continued(model.main, texts, targets, strength)})
    if isinstance(model, NgramClassifier):
        return _adjusted(model, texts, targets, strength, np.zeros(len(model.labels)))
    # Any other family keeps its weights, and gets n-gram weights beside it whose logits add to its own.
    known = NgramClassifier.from_pretrained("sentiment").weights
    size = len(model.labels)
    blank = Weights(known.buckets, known.idf, np.zeros((len(known.idf), size)), np.zeros(size), np.ones(size))
    beside = NgramClassifier(model.labels, blank)
    beside.steps = [plain.STEP]
    beside = _adjusted(beside, texts, targets, strength, np.log(model.predict_proba(texts) + 1e-4))
    return EnsembleClassifier([model, beside], stacking=np.vstack([np.eye(size)] * 2).tolist())


def _adjusted(
    model: NgramClassifier, texts: list[str], targets: np.ndarray, strength: float, offsets: np.ndarray
) -> NgramClassifier:
    design = Design(model.cleaned(texts), model.weights.negation)
    weights = _widened(model.weights, design)
    design.keep(weights.buckets, weights.idf)
    logits = design.scores(np.vstack([weights.matrix, weights.bias]), np.arange(len(texts))) + offsets
    matrix = weights.matrix + _change(design, logits, targets, strength)
    adjusted = type(model)(model.labels, weights._replace(matrix=matrix))
    adjusted.steps, adjusted.splitter = model.steps, model.splitter
    return adjusted


def fit(request: FitRequest) -> Fitted:
    name = request.recipe.model
    if not name:
        raise DravidaError("Corrections need a model to correct. Pass `model=` with a ready or saved classifier.")
    base = Classifier.from_pretrained(name)
    rows = request.data.train
    if foreign := sorted({row.label for row in rows} - set(base.labels)):
        raise DravidaError(
            f"The rows have labels that {name} lacks: {', '.join(foreign)}. It has: {', '.join(base.labels)}. "
            "To train a model with other labels, leave out `model=`."
        )
    texts, targets = inputs_of(rows), np.array([base.labels.index(row.label) for row in rows])
    model = _continued(base, texts, targets, request.settings.strength)
    before, after = (int(np.sum(each.predict_proba(texts).argmax(1) == targets)) for each in (base, model))
    request.note(f"It gets {after:,} of the {len(rows):,} rows that it was given right; it began with {before:,}.")
    return Fitted(model, request.recipe)
