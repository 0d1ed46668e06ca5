"""A model's probabilities on labelled examples, and the file that keeps them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, TypeAlias

import msgspec
import numpy as np

from dravida.data.examples import Example, fingerprints_of, indicators, inputs_of, labels_of
from dravida.data.names import label_key
from dravida.errors import DravidaError
from dravida.models.base import Classifier, Tagger
from dravida.models.sets import named_sets, set_scores
from dravida.processes import across_processes

Predictor: TypeAlias = Classifier | Tagger
MULTI_LABEL = "multi_label"  # as a task, which only scoring tells from "classify"


class _Saved(msgspec.Struct, gc=False):
    id: str
    label: str | list[str]
    probabilities: dict[str, float | list[float]]
    predicted_label: str | list[str] = ""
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
    def of(cls, model: Predictor, examples: list[Example], rows: np.ndarray | None = None) -> Predictions:
        """`rows` are its flat probabilities, if they are at hand."""
        rows = flat_probabilities(model, inputs_of(examples)) if rows is None else rows
        if isinstance(model, Classifier) and model.multi_label:
            return SetPredictions(model.labels, examples, rows, chosen=model.chosen(rows), thresholds=model.thresholds)
        return Predictions(model.labels, examples, rows)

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

    @property
    def truth(self) -> np.ndarray:
        """For each probability, whether its label is right."""
        return self.gold[:, None] == np.arange(len(self.labels))

    @property
    def scores(self) -> np.ndarray:
        """How sure each answer is."""
        return self.probabilities.max(axis=1)

    def is_right(self) -> np.ndarray:
        return self.gold == self.predicted

    def claims(self) -> tuple[np.ndarray, np.ndarray]:
        """The probabilities that calibration is judged on, and whether each came true."""
        return self.scores, self.is_right()

    def named(self, rows: np.ndarray) -> list[Any]:
        """Some of `gold` or `predicted`, as labels."""
        return [self.classes[number] for number in rows.tolist()]

    def renumbered(self, rows: np.ndarray, keys: list[str]) -> np.ndarray:
        """`gold` or `predicted` under other classes, given by their `label_key`."""
        return np.array([keys.index(label_key(label)) for label in self.classes])[rows]

    def regret(self, other: Predictions) -> np.ndarray:
        """For each row, how far this model was from giving the other's answer."""
        return self.scores - np.take_along_axis(self.probabilities, other.predicted[:, None], axis=1)[:, 0]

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

    def _answers(self) -> Iterator[tuple[object, object, list[object]]]:
        """Each example's label, score and probabilities. Where a classifier has single values, a tagger has lists."""
        columns = self.named(self.predicted), self.scores.round(6).tolist(), self.probabilities.round(9).tolist()
        if self.task != "tag":
            return zip(*columns)
        spans = (slice(rows[0], rows[-1] + 1) for rows in self.by_example(np.arange(len(self.owners))))
        return ((columns[0][span], columns[1][span], list(zip(*columns[2][span]))) for span in spans)

    def save(self, path: Path) -> None:
        records = [
            {
                "id": example.id,
                "words" if isinstance(example.label, list) else "text": example.input,
                "label": example.label,
                "predicted_label": answer,
                "score": score,
                "probabilities": dict(zip(self.labels, probabilities)),
            }
            for example, (answer, score, probabilities) in zip(self.examples, self._answers())
        ]
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(msgspec.json.Encoder().encode_lines(records))

    @classmethod
    def load(cls, path: Path) -> Predictions:
        try:
            records = msgspec.json.Decoder(_Saved).decode_lines(path.read_bytes())
            examples = [Example(row.words or row.text, row.label, row.id) for row in records]
            values = [tuple(row.probabilities.values()) for row in records]
            rows = np.hstack(values).T if records[0].words else np.array(values)
            labels = list(records[0].probabilities)
            if records[0].words or isinstance(records[0].label, str):
                return Predictions(labels, examples, rows)
            chosen = indicators([row.predicted_label for row in records], labels)
            return SetPredictions(
                labels, [row.changed(label=tuple(row.label)) for row in examples], rows, chosen=chosen
            )
        except (ValueError, LookupError, msgspec.DecodeError) as error:
            raise DravidaError(f"{path} is not a file of saved predictions.") from error


@dataclass(kw_only=True)
class SetPredictions(Predictions):
    """A multi-label model's. `gold` and `predicted` have a row for each text, and a truth for each of `classes`."""

    chosen: np.ndarray  # for each probability, whether its label was given
    thresholds: dict[str, float] | None = None  # not kept in the file, nor across folds

    @property
    def task(self) -> str:
        return MULTI_LABEL

    @cached_property
    def gold(self) -> np.ndarray:
        return indicators([example.label for example in self.examples], self.classes)

    @cached_property
    def predicted(self) -> np.ndarray:
        return np.pad(self.chosen, [(0, 0), (0, len(self.classes) - len(self.labels))])

    @cached_property
    def owners(self) -> np.ndarray:
        return np.arange(len(self.examples))

    @property
    def truth(self) -> np.ndarray:
        return self.gold[:, : len(self.labels)]

    @property
    def scores(self) -> np.ndarray:
        return set_scores(self.probabilities, self.chosen)

    def is_right(self) -> np.ndarray:
        return (self.gold == self.predicted).all(axis=1)

    def claims(self) -> tuple[np.ndarray, np.ndarray]:
        return self.probabilities.ravel(), self.truth.ravel()

    def named(self, rows: np.ndarray) -> list[Any]:
        return named_sets(rows, self.classes)

    def renumbered(self, rows: np.ndarray, keys: list[str]) -> np.ndarray:
        return indicators(named_sets(rows, list(map(label_key, self.classes))), keys)

    def regret(self, other: Predictions) -> np.ndarray:
        gaps = np.abs(self.probabilities - [(self.thresholds or {})[label] for label in self.labels])
        return (gaps * (self.chosen != other.predicted[:, : len(self.labels)])).max(axis=1)

    def subset(self, positions: Sequence[int]) -> Predictions:
        rows, examples = list(positions), [self.examples[at] for at in positions]
        return SetPredictions(self.labels, examples, self.probabilities[rows], chosen=self.chosen[rows])


def pooled(parts: list[Predictions]) -> Predictions:
    labels = sorted({label for part in parts for label in part.labels})
    examples = [example for part in parts for example in part.examples]
    marks = [part.is_learnt for part in parts if part.is_learnt is not None]
    is_learnt = np.concatenate(marks) if len(marks) == len(parts) else None
    rows = np.concatenate([part.aligned(labels) for part in parts])
    if parts[0].task != MULTI_LABEL:
        return Predictions(labels, examples, rows, is_learnt)
    chosen = indicators([answer for part in parts for answer in part.named(part.predicted)], labels)
    return SetPredictions(labels, examples, rows, is_learnt, chosen=chosen)
