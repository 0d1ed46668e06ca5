"""The ticked models' answers to one text. Those with the same labels are combined, and the rest stand side by side."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, cast

import numpy as np

from dravida.data.names import label_key
from dravida.errors import DravidaError
from dravida.models.base import Classifier, Contributions, Tagger
from dravida.models.ensemble import EnsembleClassifier, ensemble_of

Memory = dict[int, np.ndarray]


class Rule(NamedTuple):
    explanation: str
    is_weighted: bool = True


RULES = {
    "weighted": Rule("the mean of the models' probabilities, by their weights"),
    "soft": Rule("the plain mean", is_weighted=False),
    "voting": Rule("each model's weight goes to its own best label"),
    "confidence": Rule("the surest model answers alone", is_weighted=False),
    "dynamic": Rule("the surest model if all agree, else the weighted mean"),
    "threshold": Rule("the first model in the list that is sure enough, else the weighted mean"),
}


class _Remembering:
    """As much of a classifier as an ensemble asks of a member."""

    def __init__(self, model: Classifier, memory: Memory) -> None:
        self.model, self.memory, self.labels, self.task = model, memory, model.labels, model.task

    def predict_proba(self, texts: list[str]) -> np.ndarray:
        if new := {hash(text): text for text in texts if hash(text) not in self.memory}:
            self.memory.update(zip(new, self.model.predict_proba(list(new.values()))))
        return np.array([self.memory[hash(text)] for text in texts])


def remembering(model: Classifier, memory: Memory) -> Classifier:
    """It answers from `memory` where it can, so that a change of rule or weight runs no model again."""
    return cast(Classifier, _Remembering(model, memory))


@dataclass(frozen=True)
class Choice:
    """What the controls say."""

    weights: Mapping[str, float]  # of the ticked models, in the order listed
    rule: str
    threshold: float

    def weights_of(self, names: Sequence[str]) -> list[float]:
        weights = [self.weights[name] if len(names) > 1 and RULES[self.rule].is_weighted else 1.0 for name in names]
        if not any(weights):
            raise DravidaError("Give at least one of the models a weight above zero.")
        return weights


@dataclass(frozen=True)
class Answer:
    """Its arrays have a row for the text, or for each word, and a column for each of `labels`."""

    labels: list[str]
    probabilities: np.ndarray
    members: dict[str, np.ndarray]


def with_same_labels(models: Mapping[str, Classifier | Tagger]) -> list[list[str]]:
    groups: dict[frozenset[str], list[str]] = {}
    for name, model in models.items():
        groups.setdefault(frozenset(map(label_key, model.labels)), []).append(name)
    return list(groups.values())


def combined(models: Mapping[str, Classifier | Tagger], rows: Sequence[np.ndarray], choice: Choice) -> Answer:
    """`rows` are each model's own probabilities."""
    weights = choice.weights_of(list(models))
    model = ensemble_of(list(models.values()), strategy=choice.rule, weights=weights, threshold=choice.threshold)
    return Answer(model.labels, model.combine(rows), dict(zip(models, model.aligned(rows))))


def deciders(answer: Answer, choice: Choice) -> dict[str, float]:
    """The members whose probabilities the rule took for one text, with their weights."""
    best = answer.probabilities.argmax()
    for name, rows in answer.members.items():
        if np.allclose(rows, answer.probabilities, rtol=1e-6, atol=0):
            return {name: 1.0}
    if choice.rule == "voting":
        return {name: 1.0 for name, rows in answer.members.items() if rows.argmax() == best}
    weighted = zip(answer.members, choice.weights_of(list(answer.members)))
    return {name: weight for name, weight in weighted if weight}


def telling_words(text: str, label: str, models: Sequence[Classifier], weights: Sequence[float]) -> Contributions:
    """Explained by a fixed mix. Under the rule itself, leaving a word out could hand the text to another member."""
    mix = EnsembleClassifier(models, weights=weights)
    return mix.explain([text], next(own for own in mix.labels if label_key(own) == label_key(label)))[0]
