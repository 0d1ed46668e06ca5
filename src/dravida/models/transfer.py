"""A linear layer over the answers of trained classifiers, whatever their own labels are."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Self, cast

import numpy as np
from safetensors.numpy import load_file, save_file

from dravida.models.base import Classifier, Config, Model
from dravida.models.ngram.classifier import probabilities_together

# A source that is certain says little more than one that is nearly so.
_FLOOR = 1e-3


def answers_of(sources: Sequence[Classifier], texts: list[str]) -> np.ndarray:
    """A row for each text: every source's log probabilities, side by side."""
    return np.log(np.hstack(probabilities_together(sources, texts)) + _FLOOR)


class TransferClassifier(Classifier):
    family = "transfer"

    def __init__(
        self, labels: Sequence[str], sources: Sequence[Classifier], weights: np.ndarray, bias: np.ndarray
    ) -> None:
        super().__init__(labels)
        self.sources, self.weights, self.bias = list(sources), np.ascontiguousarray(weights), bias

    def probabilities(self, texts: list[str]) -> np.ndarray:
        return self.to_probabilities(answers_of(self.sources, texts) @ self.weights + self.bias)

    def parts(self) -> dict[str, Model]:
        return {f"source-{number}": source for number, source in enumerate(self.sources, 1)}

    def _take_parts(self, parts: Mapping[str, Model]) -> None:
        self.sources = cast(list[Classifier], list(parts.values()))

    def write(self, folder: Path) -> Config:
        save_file({"weights": self.weights, "bias": self.bias}, folder / "transfer.safetensors")
        return {}

    @classmethod
    def read(cls, folder: Path, config: Config) -> Self:
        tensors = load_file(folder / "transfer.safetensors")
        return cls(config["labels"], list(config["parts"].values()), tensors["weights"], tensors["bias"])
