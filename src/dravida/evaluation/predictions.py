"""A model's probabilities on labelled examples, and the file that keeps them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, TypeAlias

import msgspec
import numpy as np

from dravida.data.examples import Example, fingerprints_of, inputs_of, labels_of
from dravida.errors import DravidaError
from dravida.models.base import Classifier, Tagger
from dravida.processes import across_processes

Predictor: TypeAlias = Classifier | Tagger


class _Saved(msgspec.Struct, gc=False):
    id: str
    label: str | list[str]
    probabilities: dict[str, float | list[float]]
    text: str = ""
    words: list[str] | None = None


def flat_probabilities(model: Predictor, inputs: list[Any]) -> np.ndarray:
    """A row for each text, or for each word of each sentence."""
    predict: Any = model.predict_proba  # an array of rows, or a list of arrays
    rows = across_processes(predict, inputs)
    return np.concatenate(rows) if model.task == "tag" else np.asarray(rows)


@dataclass
class Predictions:
    labels: list[str]
    examples: list[Example]
    probabilities: np.ndarray  # flat
    is_learnt: np.ndarray | None = None  # for each example, whether the model learnt its text, if that is known

    @classmethod
    def of(cls, model: Predictor, examples: list[Example]) -> Predictions:
        return cls(model.labels, examples, flat_probabilities(model, inputs_of(examples)))

    def knowing(self, learnt: np.ndarray | None) -> Predictions:
        """With the examples marked whose fingerprints are among `learnt`."""
        return self if learnt is None else replace(self, is_learnt=np.isin(fingerprints_of(self.examples), learnt))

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

    def subset(self, positions: Sequence[int]) -> Predictions:
        if self.task == "classify":
            chosen = self.probabilities[list(positions)]
        else:
            sentences = self.by_example(self.probabilities)
            chosen = np.concatenate([sentences[at] for at in positions])
        return Predictions(self.labels, [self.examples[at] for at in positions], chosen)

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
            records = msgspec.json.Decoder(_Saved).decode_lines(path.read_bytes())
            examples = [Example(row.words or row.text, row.label, row.id) for row in records]
            values = [tuple(row.probabilities.values()) for row in records]
            rows = np.hstack(values).T if records[0].words else np.array(values)
            return cls(list(records[0].probabilities), examples, rows)
        except (ValueError, LookupError, msgspec.DecodeError) as error:
            raise DravidaError(f"{path} is not a file of saved predictions.") from error


def pooled(parts: list[Predictions]) -> Predictions:
    labels = sorted({label for part in parts for label in part.labels})
    examples = [example for part in parts for example in part.examples]
    marks = [part.is_learnt for part in parts if part.is_learnt is not None]
    is_learnt = np.concatenate(marks) if len(marks) == len(parts) else None
    return Predictions(labels, examples, np.concatenate([part.aligned(labels) for part in parts]), is_learnt)
