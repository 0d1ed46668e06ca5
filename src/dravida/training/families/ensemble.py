"""Training an ensemble's members, and fitting its rule on validation."""

from typing import Any

import numpy as np
from msgspec.structs import replace
from scipy.optimize import minimize
from scipy.special import softmax

from dravida.errors import DravidaError
from dravida.evaluation.calibration import fit_stacking, tune_decisions
from dravida.evaluation.metrics import headline_of_numbers
from dravida.evaluation.predictions import Predictions, Predictor
from dravida.models.ensemble import EnsembleClassifier, EnsembleTagger, ensemble_of, side_by_side
from dravida.models.rules import DEFAULT_THRESHOLD, RULES
from dravida.processes import say
from dravida.training.fit_cache import FitRequest, Fitted
from dravida.training.settings import EnsembleSettings

FITTED_STRATEGIES = ("fitted", "stacked")
_CASCADE_TOLERANCE = 0.002


def needs_validation(settings: EnsembleSettings) -> bool:
    return (
        settings.strategy in FITTED_STRATEGIES
        or settings.tune_offsets
        or (settings.strategy, settings.threshold) == ("cascade", None)
    )


def _fitted_weights(members: np.ndarray, gold: np.ndarray) -> list[float]:
    """The mixture with the least log loss, which overfits a small validation set far less than a search on F1."""
    if gold.ndim == 2:
        likelihoods = np.where(gold, members, 1 - members).reshape(len(members), -1)
    else:
        known = np.flatnonzero(gold < members.shape[2])
        likelihoods = members[:, known, gold[known]]
    best = minimize(lambda logits: -np.log(softmax(logits) @ likelihoods + 1e-12).mean(), np.zeros(len(members)))
    return softmax(best.x).round(4).tolist()


def _stacked(members: np.ndarray, gold: np.ndarray, metric: str, task: str) -> dict[str, Any]:
    """A calibrated logistic regression over the members, with offsets for the metric."""
    multi_label = gold.ndim == 2
    known = slice(None) if multi_label else gold < members.shape[2]
    logs, gold = side_by_side(members, as_odds=multi_label)[known], gold[known]
    matrix, bias = fit_stacking(logs, gold, len(members))
    offsets, scale = (0, 1) if multi_label else tune_decisions(logs @ matrix + bias, gold, metric, task)
    # The weights decide nothing here. They show how far the regression leans on each member.
    weights = [max(np.trace(block), 1e-6) for block in np.split(matrix, len(members))]
    return {"stacking": matrix * scale, "offsets": (bias + offsets) * scale, "weights": weights}


def _cascade_threshold(members: np.ndarray, gold: np.ndarray, metric: str, task: str) -> float:
    """The lowest threshold, and so the cheapest cascade, that scores within a hair of the best."""
    thresholds = np.linspace(0, 1, 41)
    decisions = (RULES["cascade"](members, np.ones(len(members)), threshold).argmax(1) for threshold in thresholds)
    scores = np.array([headline_of_numbers(gold, decided, task)[metric] for decided in decisions])
    threshold = float(thresholds[np.argmax(scores >= scores.max() - _CASCADE_TOLERANCE)].round(3))
    say(f"Above {threshold}, the first member answers {np.mean(members[0].max(1) > threshold):.0%} of validation.")
    return threshold


def _widened(settings: EnsembleSettings, labels: list[str]) -> EnsembleSettings:
    """A rule that was fitted on fewer labels, as before a refit. A label that is new to it is left as it comes."""
    if not settings.rule_labels or settings.rule_labels == labels:
        return settings
    if not set(settings.rule_labels) <= set(labels):
        raise DravidaError(f"This ensemble's rule was fitted for other labels: {', '.join(settings.rule_labels)}.")
    places = [labels.index(label) for label in settings.rule_labels]
    offsets, blocks = np.zeros(len(labels)), []
    offsets[places] = settings.offsets or 0
    for block in np.reshape(settings.stacking or [], (-1, len(places), len(places))):
        blocks.append(np.eye(len(labels)) * block.diagonal().mean())
        blocks[-1][np.ix_(places, places)] = block
    return replace(settings, offsets=offsets.tolist(), stacking=np.vstack(blocks).tolist() if blocks else None)


def build(
    members: list[Predictor], settings: EnsembleSettings, validation: list[Predictions], metric: str
) -> EnsembleClassifier | EnsembleTagger:
    """`validation` holds each member's predictions, if `needs_validation`."""
    rule: dict[str, Any] = {name: getattr(settings, name) for name in ("strategy", "weights", "offsets", "stacking")}
    rule["threshold"] = DEFAULT_THRESHOLD if settings.threshold is None else settings.threshold
    if not needs_validation(settings):
        return ensemble_of(members, **rule)
    own, gold, task = [part.probabilities for part in validation], validation[0].gold, members[0].task
    aligned, multi_label = ensemble_of(members).aligned(own), members[0].multi_label
    if multi_label:
        gold = validation[0].truth
    if settings.strategy in FITTED_STRATEGIES and settings.weights:
        raise DravidaError(f"The strategy `{settings.strategy}` finds the weights itself. To give them, use `soft`.")
    if settings.strategy == "stacked":
        return ensemble_of(members, **_stacked(aligned, gold, settings.offsets_metric or metric, task))
    if settings.strategy == "fitted":
        rule |= {"strategy": "soft", "weights": _fitted_weights(aligned, gold)}
    if settings.strategy == "cascade" and settings.threshold is None:
        rule["threshold"] = _cascade_threshold(aligned, gold, metric, task)
    if settings.tune_offsets and not multi_label:  # its thresholds do that job
        logits = np.log(ensemble_of(members, **rule).combine(own) + 1e-12)
        rule["offsets"], _ = tune_decisions(logits, gold, settings.offsets_metric or metric, task)
    return ensemble_of(members, **rule)


def fit(request: FitRequest[EnsembleSettings]) -> Fitted:
    fitted = [request.fits.fit(member, request.data, request.seed) for member in request.recipe.members]
    members = [member.model for member in fitted]
    request.notes.extend(dict.fromkeys(note for member in members for note in member.provenance.notes))
    validation = [
        request.fits.predict(member, request.data.validation)
        for member in members
        if needs_validation(request.settings)
    ]
    model = build(members, _widened(request.settings, request.data.labels), validation, request.data.metric)
    rule = model.rule() | {"rule_labels": model.labels}
    return Fitted(model, request.recipe.changed(members=[member.recipe for member in fitted], settings=rule))
