"""A model's probabilities on labelled examples, and the file that keeps them."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from dravida.data.examples import Example, inputs_of, labels_of
from dravida.errors import DravidaError
from dravida.processes import across_processes


def flat_probabilities(model: Any, inputs: list[Any]) -> np.ndarray:
    """A row for each text, or for each word of each sentence."""
    rows = across_processes(model.predict_proba, inputs)
    return np.concatenate(rows) if model.task == "tag" else np.asarray(rows)


@dataclass
class Predictions:
    labels: list[str]
    examples: list[Example]
    probabilities: np.ndarray  # flat

    @classmethod
    def of(cls, model: Any, examples: list[Example]) -> Predictions:
        return cls(model.labels, examples, flat_probabilities(model, inputs_of(examples)))

    @property
    def task(self) -> str:
        return "classify" if isinstance(self.examples[0].label, str) else "tag"

    @cached_property
    def classes(self) -> list[str]:
        """The model's labels, then any gold ones that it does not know."""
        return self.labels + sorted(set(labels_of(self.examples)) - set(self.labels))

    @cached_property
    def gold(self) -> np.ndarray:
        numbers = {label: number for number, label in enumerate(self.classes)}
        return np.array([numbers[label] for label in labels_of(self.examples)])

    @cached_property
    def predicted(self) -> np.ndarray:
        return self.probabilities.argmax(axis=1)

    @cached_property
    def owners(self) -> np.ndarray:
        """The example that each row belongs to."""
        return np.repeat(np.arange(len(self.examples)), [len(example.labels) for example in self.examples])

    def by_example(self, rows: np.ndarray) -> list[np.ndarray]:
        return np.split(rows, np.flatnonzero(np.diff(self.owners)) + 1)

    def subset(self, positions: Any) -> Predictions:
        rows = self.by_example(self.probabilities)
        return Predictions(
            self.labels, [self.examples[at] for at in positions], np.concatenate([rows[at] for at in positions])
        )

    def aligned(self, labels: list[str]) -> np.ndarray:
        """The probabilities under a wider list of labels."""
        wide = np.zeros((len(self.probabilities), len(labels)))
        wide[:, [labels.index(label) for label in self.labels]] = self.probabilities
        return wide

    def save(self, path: Path) -> None:
        records = []
        for example, rows in zip(self.examples, self.by_example(self.probabilities)):
            # Indexing a classifier's one row leaves single values where a tagger has lists.
            rows = rows[0] if self.task == "classify" else rows
            records.append(
                {
                    "id": example.id,
                    "text" if self.task == "classify" else "words": example.input,
                    "label": example.label,
                    "predicted_label": np.array(self.labels)[rows.argmax(axis=-1)].tolist(),
                    "score": rows.max(axis=-1).round(6).tolist(),
                    "probabilities": dict(zip(self.labels, rows.T.round(9).tolist())),
                }
            )
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(msgspec.json.Encoder().encode_lines(records))

    @classmethod
    def load(cls, path: Path) -> Predictions:
        try:
            records = msgspec.json.Decoder().decode_lines(path.read_bytes())
            examples = [Example(row.get("text", row.get("words")), row["label"], row["id"]) for row in records]
            rows = [np.atleast_2d(np.array(list(row["probabilities"].values())).T) for row in records]
            return cls(list(records[0]["probabilities"]), examples, np.concatenate(rows))
        except (msgspec.DecodeError, LookupError) as error:
            raise DravidaError(f"{path} is not a file of saved predictions.") from error


def pooled(parts: list[Predictions]) -> Predictions:
    labels = sorted({label for part in parts for label in part.labels})
    examples = [example for part in parts for example in part.examples]
    return Predictions(labels, examples, np.concatenate([part.aligned(labels) for part in parts]))
