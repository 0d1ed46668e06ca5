"""Continuing from a trained classifier: the least change to n-gram weights that gets the new rows right."""

from dataclasses import replace
from pathlib import Path

import msgspec
import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

from dravida.data.examples import Dataset, inputs_of
from dravida.errors import DravidaError
from dravida.hub.credit import data_sentence
from dravida.models.base import Classifier
from dravida.models.ensemble import EnsembleClassifier, side_by_side
from dravida.models.locating import config_of, is_hub_id
from dravida.models.ngram.classifier import NgramClassifier
from dravida.models.ngram.scoring import Weights
from dravida.models.provenance import Provenance
from dravida.models.router import Router
from dravida.models.with_columns import WithColumns
from dravida.text import plain
from dravida.training.design import Design
from dravida.training.fit_cache import FitRequest, Fitted
from dravida.training.recipes import Recipe

# A change to a feature costs more the commoner it is, so that corrections stay with the words that set them apart.
_RARITY_POWER = 2
# An ensemble puts a floor under each member's probabilities. Counted once, the weights beside a model could only draw
# level with it where it is certain.
_BESIDE_WEIGHT = 4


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


def _sum_rule(size: int) -> np.ndarray:
    return np.vstack([np.eye(size), _BESIDE_WEIGHT * np.eye(size)])


def _with_weights_beside(model: Classifier) -> tuple[Classifier, NgramClassifier]:
    """The model, and n-gram weights whose logits add to its own: those of its earlier corrections, or blank ones."""
    size = len(model.labels)
    if isinstance(model, EnsembleClassifier) and model.stacking is not None:
        first, last = model.members[0], model.members[-1]
        if np.array_equal(model.stacking, _sum_rule(size)) and isinstance(last, NgramClassifier):
            return first, last
    known = NgramClassifier.from_pretrained("sentiment").weights
    blank = Weights(known.buckets, known.idf, np.zeros((len(known.idf), size)), np.zeros(size), np.ones(size))
    beside = NgramClassifier(model.labels, blank)
    beside.steps = [plain.STEP]
    return model, beside


def _continued(model: Classifier, texts: list[str], targets: np.ndarray, strength: float) -> Classifier:
    if isinstance(model, WithColumns):
        name = next(iter(model.members))
        return model.with_parts(model.members | {name: _continued(model.main, texts, targets, strength)})
    if isinstance(model, NgramClassifier):
        return _adjusted(model, texts, targets, strength, np.zeros(len(model.labels)))
    kept, beside = _with_weights_beside(model)
    beside = _adjusted(beside, texts, targets, strength, side_by_side(kept.predict_proba(texts)[None]), _BESIDE_WEIGHT)
    both = EnsembleClassifier([kept, beside], stacking=_sum_rule(len(model.labels)).tolist())
    return WithColumns({"sentiment": both, "language": model.identifier}) if isinstance(model, Router) else both


def _adjusted(
    model: NgramClassifier, texts: list[str], targets: np.ndarray, strength: float, offsets: np.ndarray, weight: int = 1
) -> NgramClassifier:
    """The answer's logits are `offsets` plus `weight` times the model's own."""
    design = Design(model.cleaned(texts), model.weights.negation)
    weights = _widened(model.weights, design)
    design.keep(weights.buckets, weights.idf)
    logits = weight * design.scores(np.vstack([weights.matrix, weights.bias]), np.arange(len(texts))) + offsets
    matrix = weights.matrix + _change(design, logits, targets, strength) / weight
    adjusted = type(model)(model.labels, weights._replace(matrix=matrix))
    adjusted.steps, adjusted.splitter = model.steps, model.splitter
    return adjusted


def _base_name(recipe: Recipe) -> str:
    if not recipe.model:
        raise DravidaError("Corrections need a model to correct. Pass `model=` with a ready or saved classifier.")
    if recipe.steps:
        raise DravidaError("A corrected model keeps the text steps that it had. Leave out `steps=`.")
    return recipe.model


def as_corrections(recipe: Recipe, data: Dataset) -> Dataset:
    """The rows in the terms of the model that they correct, whose languages and submissions stay as they were."""
    config = config_of(_base_name(recipe))
    if (base := msgspec.convert(config.get("provenance", {}), Provenance).source) and data.source.is_users_own:
        kept = replace(data.source, languages=base.languages, spellings=base.spellings, header=base.header)
        data = replace(data, source=kept)
    return data.with_unified_labels(config.get("labels", []))


def _provenance(base: Provenance, name: str, data: Dataset) -> Provenance:
    """The card still credits what the model first learnt from."""
    is_on_hub = is_hub_id(name) and not Path(name).exists()
    history = []
    if base.source:
        history = [base.training or f"It learnt from {base.source.name}.", data_sentence(base.source)]
    history += [
        f"That model is {name if is_on_hub else Path(name).resolve().name}.",
        f"It was then given corrections ({len(data.train):,}) from {data.source.name}.",
    ]
    return Provenance(base_model=name if is_on_hub else base.base_model, training=" ".join(history))


def fit(request: FitRequest) -> Fitted:
    name, rows = _base_name(request.recipe), request.data.train
    base = Classifier.from_pretrained(name)
    if foreign := sorted({row.label for row in rows} - set(base.labels)):
        raise DravidaError(
            f"The rows have labels that {name} lacks: {', '.join(foreign)}. It has: {', '.join(base.labels)}. "
            "To train a model with other labels, leave out `model=`."
        )
    texts, targets = inputs_of(rows), np.array([base.labels.index(row.label) for row in rows])
    model = _continued(base, texts, targets, request.settings.strength)
    model.provenance = _provenance(base.provenance, name, request.data)
    before, after = (int(np.sum(each.predict_proba(texts).argmax(1) == targets)) for each in (base, model))
    request.note(f"It gets {after:,} of the {len(rows):,} rows that it was given right; it began with {before:,}.")
    request.notes.append("It has the limits of the model that it continues from.")
    return Fitted(model, request.recipe)
