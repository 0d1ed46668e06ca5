"""Ensembles, which are models like any other."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Generic, Self, TypedDict, TypeVar, Unpack, cast

import numpy as np

from dravida.data.names import label_key
from dravida.errors import DravidaError
from dravida.models.base import Classifier, Config, Model, Tagger
from dravida.models.rules import DEFAULT_THRESHOLD, RULES, check_multi_label_rule, member_weights
from dravida.models.sentences import NumberedSentences

Member = TypeVar("Member", bound=Model)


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


def side_by_side(members: np.ndarray, as_odds: bool = False) -> np.ndarray:
    """Each row's log probabilities, a member after another. The floor keeps one member's zero from being a veto."""
    return np.log(np.hstack(list(members)) + 1e-4) - (side_by_side(1 - members) if as_odds else 0)


class Ensemble(Model, Generic[Member]):
    family = "ensemble"

    def __init__(
        self,
        members: Sequence[Member],
        strategy: str = "soft",
        weights: Sequence[float] | None = None,
        threshold: float = DEFAULT_THRESHOLD,
        offsets: Sequence[float] | None = None,
        stacking: Sequence[Sequence[float]] | None = None,
    ) -> None:
        """`offsets` are added to the logarithms of the combined probabilities, one for each label.

        `stacking`, a matrix from `side_by_side` to logits, takes the place of the rule.
        """
        if not members or any(member.task != self.task for member in members):
            raise DravidaError("An ensemble needs members, and they must be all classifiers or all taggers.")
        if not 0 <= threshold <= 1:
            raise DravidaError(f"The threshold is a probability, so {threshold} will not do.")
        super().__init__(members[0].labels)
        self.members, self.strategy, self.threshold = list(members), strategy, float(threshold)
        self.weights = member_weights(strategy, len(members), weights)
        self.offsets = np.zeros(len(self.labels)) if offsets is None else np.array(offsets, float)
        self.stacking = None if stacking is None else np.array(stacking, float).reshape(-1, len(self.labels))
        self._columns = [columns_by_name(self.labels, member.labels) for member in members]
        if any(member.multi_label for member in members):
            self._take_thresholds()

    def _take_thresholds(self) -> None:
        """The members' own, mixed as their probabilities are, until validation chooses better ones."""
        if not all(member.multi_label for member in self.members):
            raise DravidaError("Multi-label and single-label models cannot be members of one ensemble.")
        check_multi_label_rule(self.strategy)
        own = [np.array([[(member.thresholds or {})[label] for label in member.labels]]) for member in self.members]
        self.thresholds = dict(zip(self.labels, (self.weights @ self.aligned(own)[:, 0]).round(4).tolist()))

    def aligned(self, probabilities: Sequence[np.ndarray]) -> np.ndarray:
        """The members' own probabilities as one array of (member, row, label)."""
        return np.stack([rows[:, columns] for rows, columns in zip(probabilities, self._columns)])

    def combine(self, probabilities: Sequence[np.ndarray]) -> np.ndarray:
        members = self.aligned(probabilities)
        if self.stacking is not None:
            return self.to_probabilities(side_by_side(members, as_odds=self.multi_label) @ self.stacking + self.offsets)
        combined = RULES[self.strategy](members, self.weights, self.threshold) * np.exp(self.offsets)
        return combined if self.multi_label else combined / combined.sum(axis=1, keepdims=True)

    def parts(self) -> dict[str, Model]:
        return {f"member-{number}": member for number, member in enumerate(self.members, 1)}

    def _take_parts(self, parts: Mapping[str, Model]) -> None:
        self.members = cast(list[Member], list(parts.values()))

    def rule(self) -> Config:
        """The constructor's arguments, other than the members."""
        rule = {"strategy": self.strategy, "weights": self.weights.tolist(), "threshold": self.threshold}
        stacking = {} if self.stacking is None else {"stacking": self.stacking.tolist()}
        return rule | {"offsets": self.offsets.tolist()} | stacking

    def write(self, folder: Path) -> Config:
        return self.rule()

    @classmethod
    def read(cls, folder: Path, config: Config) -> Self:
        rule = {name: config[name] for name in ("strategy", "weights", "threshold", "offsets")}
        return cls(list(config["parts"].values()), **rule, stacking=config.get("stacking"))


class EnsembleClassifier(Ensemble[Classifier], Classifier):
    def probabilities(self, texts: list[str]) -> np.ndarray:
        outputs = []
        pending = np.arange(len(texts))
        for member in self.members:
            outputs.append(np.zeros((len(texts), len(self.labels))))
            outputs[-1][pending] = member.predict_proba([texts[index] for index in pending])
            if self.strategy == "cascade":  # later members see only what is still in doubt
                pending = pending[outputs[-1][pending].max(axis=1) <= self.threshold]
        return self.combine(outputs)


class EnsembleTagger(Ensemble[Tagger], Tagger):
    def probabilities(self, sentences: NumberedSentences) -> np.ndarray:
        return self.combine([member.word_probabilities(sentences) for member in self.members])


class Combination(TypedDict, total=False):
    """How an ensemble combines its members: see `Ensemble`."""

    strategy: str
    weights: Sequence[float] | None
    threshold: float
    offsets: Sequence[float] | None
    stacking: Sequence[Sequence[float]] | None


def ensemble_of(members: Sequence[Model], **rule: Unpack[Combination]) -> EnsembleClassifier | EnsembleTagger:
    if members and members[0].task == "tag":
        return EnsembleTagger(cast(Sequence[Tagger], members), **rule)
    return EnsembleClassifier(cast(Sequence[Classifier], members), **rule)
