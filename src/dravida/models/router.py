"""A model that identifies each text's language and asks that language's model.

Nothing trains one. It is here to open the `sentiment-auto` that users saved in format 1.
"""

from collections.abc import Mapping
from pathlib import Path
from typing import Self

import numpy as np

from dravida.models.base import Classifier, Config, Model
from dravida.models.ensemble import columns_by_name


class Router(Classifier):
    family = "router"
    extra_columns = ("language",)

    def __init__(self, identifier: Classifier, members: Mapping[str, Classifier]) -> None:
        """`members` has a classifier for each of the identifier's labels."""
        super().__init__(members[identifier.labels[0]].labels)
        self.identifier, self.members = identifier, {language: members[language] for language in identifier.labels}
        self._columns = [columns_by_name(self.labels, member.labels) for member in self.members.values()]

    def _annotate(self, texts: list[str]) -> tuple[np.ndarray, dict[str, list[str]]]:
        languages = self.identifier.predict_proba(texts)
        routes = languages.argmax(axis=1)
        probabilities = np.empty((len(texts), len(self.labels)))
        for route, (member, columns) in enumerate(zip(self.members.values(), self._columns)):
            rows = np.flatnonzero(routes == route)
            probabilities[rows] = member.predict_proba([texts[row] for row in rows.tolist()])[:, columns]
        return probabilities, {"language": self.identifier.best_labels(languages)}

    def probabilities(self, texts: list[str]) -> np.ndarray:
        return self._annotate(texts)[0]

    def parts(self) -> dict[str, Model]:
        return {"identifier": self.identifier} | {f"sentiment-{name}": model for name, model in self.members.items()}

    def write(self, folder: Path) -> Config:
        return {}

    @classmethod
    def read(cls, folder: Path, config: Config) -> Self:
        parts = config["parts"]
        return cls(parts["identifier"], {name.removeprefix("sentiment-"): model for name, model in parts.items()})
