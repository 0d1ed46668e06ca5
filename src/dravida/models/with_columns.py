"""A classifier that adds other classifiers' labels as columns, as `sentiment-auto` adds `language`."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Self, cast

import numpy as np

from dravida.models.base import Classifier, Config, Model
from dravida.models.ngram.classifier import probabilities_together, scorable

Annotation = tuple[np.ndarray, dict[str, list[str]]]


class WithColumns(Classifier):
    family = "with_columns"

    def __init__(self, members: Mapping[str, Classifier]) -> None:
        """The first member gives the answer, and each other one a column under its name."""
        self._take_parts(members)
        super().__init__(self.main.labels)
        self.extra_columns = tuple(members)[1:]

    def _take_parts(self, parts: Mapping[str, Model]) -> None:
        self.members = cast(dict[str, Classifier], dict(parts))
        self.main, *self._others = self.members.values()

    def annotation(self, probabilities: Sequence[np.ndarray]) -> Annotation:
        """From each member's probabilities."""
        others = zip(self.extra_columns, self._others, probabilities[1:])
        return probabilities[0], {name: model.best_labels(rows) for name, model, rows in others}

    def annotate(self, texts: str | Iterable[str]) -> Annotation:
        return self.annotation(probabilities_together(list(self.members.values()), scorable(texts)))

    def predict_proba(self, texts: str | Iterable[str]) -> np.ndarray:
        return self.main.predict_proba(texts)

    def probabilities(self, texts: list[str]) -> np.ndarray:
        return self.predict_proba(texts)

    def parts(self) -> dict[str, Model]:
        return dict(self.members)

    def write(self, folder: Path) -> Config:
        return {}

    @classmethod
    def read(cls, folder: Path, config: Config) -> Self:
        return cls(config["parts"])
