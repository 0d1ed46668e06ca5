"""Ensembles, which are models like any other."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self

import numpy as np

from dravida.data.names import label_key
from dravida.errors import DravidaError
from dravida.models.base import Classifier, Config, Model, Tagger, by_sentence
from dravida.models.rules import DEFAULT_THRESHOLD, RULES, member_weights


def columns_by_name(labels: Sequence[str], member: Sequence[str]) -> list[int]:
    """Where a member keeps each of `labels`."""
    keys = [label_key(label) for label in member]
    wanted = [label_key(label) for label in labels]
    if sorted(keys) != sorted(wanted):
        missing = [label for label, key in zip(labels, wanted) if key not in keys]
        extra = [label for label, key in zip(member, keys) if key not in wanted]
        raise DravidaError(
            f"The members' labels differ. Only in the first: {', '.join(missing) or 'none'}. "
            f"Only in another: {', '.join(extra) or 'none'}."
        )
    return [list(member).index(label) if label in member else keys.index(key) for label, key in zip(labels, wanted)]


class Ensemble(Model):
    family = "ensemble"

    def __init__(
        self,
        members: Sequence[Any],
        strategy: str = "soft",
        weights: Sequence[float] | None = None,
        threshold: float = DEFAULT_THRESHOLD,
        offsets: Sequence[float] | None = None,
    ) -> None:
        """`offsets` are added to the logarithms of the combined probabilities, one for each label."""
        if not members or any(member.task != self.task for member in members):
            raise DravidaError("An ensemble needs members, and they must be all classifiers or all taggers.")
        if not 0 <= threshold <= 1:
            raise DravidaError(f"The threshold is a probability, so {threshold} will not do.")
        super().__init__(members[0].labels)
        self.members, self.strategy, self.threshold = list(members), strategy, float(threshold)
        self.weights = member_weights(strategy, len(members), weights)
        self.offsets = np.zeros(len(self.labels)) if offsets is None else np.array(offsets, float)
        self._columns = [columns_by_name(self.labels, member.labels) for member in members]

    def aligned(self, probabilities: Sequence[np.ndarray]) -> np.ndarray:
        """The members' own probabilities as one array of (member, row, label)."""
        return np.stack([rows[:, columns] for rows, columns in zip(probabilities, self._columns)])

    def combine(self, probabilities: Sequence[np.ndarray]) -> np.ndarray:
        combined = RULES[self.strategy](self.aligned(probabilities), self.weights, self.threshold) * np.exp(
            self.offsets
        )
        return combined / combined.sum(axis=1, keepdims=True)

    def parts(self) -> dict[str, Model]:
        return {f"member-{number}": member for number, member in enumerate(self.members, 1)}

    def write(self, folder: Path) -> Config:
        rule = {"strategy": self.strategy, "weights": self.weights.tolist(), "threshold": self.threshold}
        return rule | {"offsets": self.offsets.tolist()}

    @classmethod
    def read(cls, folder: Path, config: Config) -> Self:
        members = list(config["parts"].values())
        return cls(members, config["strategy"], config["weights"], config["threshold"], config["offsets"])


class EnsembleClassifier(Ensemble, Classifier):
    def probabilities(self, texts: list[str]) -> np.ndarray:
        outputs = []
        pending = np.arange(len(texts))
        for member in self.members:
            outputs.append(np.zeros((len(texts), len(self.labels))))
            outputs[-1][pending] = member.predict_proba([texts[index] for index in pending])
            if self.strategy == "cascade":  # later members see only what is still in doubt
                pending = pending[outputs[-1][pending].max(axis=1) <= self.threshold]
        return self.combine(outputs)


class EnsembleTagger(Ensemble, Tagger):
    def probabilities(self, sentences: list[list[str]]) -> list[np.ndarray]:
        combined = self.combine([np.concatenate(member.predict_proba(sentences)) for member in self.members])
        return by_sentence(combined, sentences)


def ensemble_of(members: Sequence[Any], **rule: Any) -> Ensemble:
    return (EnsembleTagger if members and members[0].task == "tag" else EnsembleClassifier)(members, **rule)
