"""The ticked models' answers to one text. Those with the same labels are combined, and the rest stand side by side."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from dravida.data.names import label_key
from dravida.errors import DravidaError
from dravida.models.base import Classifier, Contributions, Tagger
from dravida.models.ensemble import ensemble_of
from dravida.text.plain import without_markup
from dravida.text.words import split_words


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


@dataclass
class Memory:
    """What each model has said of one text, so that a change of rule or weight need not ask it again."""

    text: str = ""
    rows: dict[str, np.ndarray] = field(default_factory=dict)
    words: dict[tuple[str, str], Contributions] = field(default_factory=dict)

    @property
    def sentence(self) -> list[str]:
        """One split for all the taggers, since older ones take markup for words."""
        return split_words(without_markup(self.text))

    def probabilities(self, name: str, model: Classifier | Tagger) -> np.ndarray:
        """A row for the text, or for each of its words."""
        if name not in self.rows:
            self.rows[name] = (
                model.predict_proba([self.sentence])[0]
                if isinstance(model, Tagger)
                else model.predict_proba([self.text])
            )
        return self.rows[name]

    def contributions(self, name: str, model: Classifier, label: str) -> Contributions:
        if (name, label) not in self.words:
            spelling = model.labels[list(map(label_key, model.labels)).index(label_key(label))]
            self.words[name, label] = model.explain([self.text], spelling)[0]
        return self.words[name, label]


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


def combined(models: Mapping[str, Classifier | Tagger], choice: Choice, memory: Memory) -> Answer:
    rows = [memory.probabilities(name, model) for name, model in models.items()]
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


def telling_words(
    label: str, models: Mapping[str, Classifier], weights: Mapping[str, float], memory: Memory
) -> Contributions:
    """The weighted mean of the deciders' own explanations.

    An ensemble's own would mislead: leaving a word out can hand the text to another member.
    """
    own = [memory.contributions(name, models[name], label) for name in weights]
    means = np.average([[push for _, push in words] for words in own], axis=0, weights=list(weights.values()))
    return [(word, float(mean)) for (word, _), mean in zip(own[0], means)]
