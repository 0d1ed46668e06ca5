"""What a training run or an evaluation leaves behind: metrics, predictions, a report and a table on the terminal."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from dravida.data.examples import Dataset
from dravida.evaluation.metrics import split_metrics
from dravida.evaluation.predictions import Predictions
from dravida.evaluation.report import render_report
from dravida.files import write_json
from dravida.formatting import score_rows, text_table

# Fingerprints of the training texts. They stay with the run, and are no part of the model.
_SEEN = "training_fingerprints.npy"


def fingerprints_in(folder: Path) -> set[int] | None:
    return set(np.load(folder / _SEEN, allow_pickle=False).tolist()) if (folder / _SEEN).is_file() else None


@dataclass
class Results:
    title: str
    data: Dataset
    seen: set[int] | None
    metrics: dict[str, Any] = field(default_factory=dict)
    predictions: dict[str, Predictions] = field(default_factory=dict)

    def add(self, split: str, predictions: Predictions, is_own_split: bool = True) -> None:
        """`is_own_split` is false for rows that were scored by models trained on other data, as folds are."""
        train, seen = (self.data.splits.get("train"), self.seen) if is_own_split else (None, None)
        about = {"dataset": self.data.source.name, "metric": self.data.metric, "caveat": self.data.source.caveat}
        self.metrics[split] = split_metrics(predictions, train, seen) | about
        self.predictions[split] = predictions

    def notes(self) -> Iterator[str]:
        if self.data.source.caveat:
            yield self.data.source.caveat
        for split, scores in self.metrics.items():
            if unknown := scores.get("unknown_labels"):
                count = sum(scores["per_class"][label]["support"] for label in unknown)
                yield f"{split}: {count} have labels unseen in training ({', '.join(unknown)}); all are errors."

    def write(self, folder: Path, more_notes: list[str]) -> None:
        write_json(folder / "metrics.json", self.metrics)
        for split, predictions in self.predictions.items():
            predictions.save(folder / "predictions" / f"{split}.jsonl")
        if self.seen is not None:
            np.save(folder / _SEEN, np.array(sorted(self.seen), np.int64))
        notes = [*self.notes(), *self.data.notes, *more_notes]
        (folder / "report.html").write_text(render_report(self.title, self.metrics, self.predictions, notes), "utf-8")

    def summary(self) -> str:
        return "\n".join([text_table(score_rows(self.metrics)), *self.notes()])
