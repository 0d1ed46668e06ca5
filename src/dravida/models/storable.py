"""What the model folder and the card need of a model. `base.py` builds the public contracts on it."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, ClassVar, Literal, Self

import numpy as np

from dravida.models.provenance import Provenance

Task = Literal["classify", "tag", "reform"]
Config = dict[str, Any]  # as in `config.json`; each family knows its own keys
Metrics = dict[str, dict[str, Any]]  # as in `metrics.json`: each split's scores


class Storable(ABC):
    family: ClassVar[str]
    task: ClassVar[Task]
    libraries: ClassVar[tuple[str, ...]] = ()  # what running it needs beyond the base install, as pip names them
    library_name = "dravida"  # for the card: the library that the Hub should offer to open it with
    cuts_long_texts = False  # the networks of format 1 did, and keep their answers
    thresholds: dict[str, float] | None = None  # a multi-label model gives each label whose probability reaches its own

    def __init__(self, labels: Sequence[str]) -> None:
        self.labels = list(labels)
        self.steps: list[str] = []
        self.splitter: Reformer | None = None  # for the `reform` step
        self.provenance = Provenance()
        self.metrics: Metrics = {}
        self.learnt: np.ndarray | None = None  # fingerprints of its training texts, where they are known

    @property
    def multi_label(self) -> bool:
        """Whether it gives a text any number of labels, each with a probability of its own."""
        return self.thresholds is not None

    @abstractmethod
    def write(self, folder: Path) -> Config:
        """Write the weights, and return what `read` needs to find in `config.json`."""

    @classmethod
    @abstractmethod
    def read(cls, folder: Path, config: Config) -> Self: ...

    def parts(self) -> Mapping[str, Storable]:
        """The models that this one carries, by the name of the folder that each is saved in."""
        return {}

    def step_parts(self) -> Mapping[str, Storable]:
        """Likewise, the models that its text steps use."""
        return {}


class Reformer(Storable):
    @abstractmethod
    def reform(self, text: str) -> str: ...
