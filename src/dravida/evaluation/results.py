"""What a training run or an evaluation finds: metrics, predictions and mistakes, for a terminal, notebook or folder."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias, cast

from dravida.data.examples import Dataset
from dravida.errors import DravidaError, naming_extras, unknown, writing
from dravida.evaluation.analyses import mistakes
from dravida.evaluation.metrics import SplitMetrics, split_metrics
from dravida.evaluation.predictions import Predictions
from dravida.evaluation.report import main_split, render_report
from dravida.evaluation.scores import SplitScores
from dravida.files import check_output_folder, whole_folder, write_json
from dravida.formatting import score_rows, text_table
from dravida.processes import is_main_process

if TYPE_CHECKING:
    import pandas

Metrics: TypeAlias = dict[str, SplitMetrics]


@dataclass
class Results:
    title: str
    data: Dataset | None
    remarks: Sequence[str] = ()  # for the report alone
    metrics: Metrics = field(default_factory=dict)
    predictions: dict[str, Predictions] = field(default_factory=dict)

    def add(self, split: str, predictions: Predictions, is_own_split: bool = True) -> None:
        """`is_own_split` is false for rows that were scored by models trained on other data, as folds are."""
        assert self.data is not None
        train = self.data.splits.get("train") if is_own_split else None
        about = {"dataset": self.data.source.name, "metric": self.data.metric, "caveat": self.data.source.caveat}
        self.metrics[split] = split_metrics(predictions, train) | about
        self.predictions[split] = predictions

    def notes(self) -> Iterator[str]:
        if self.data and self.data.source.caveat:
            yield self.data.source.caveat
        for split, scores in self.metrics.items():
            if unknown := scores.get("unknown_labels"):
                count = sum(scores["per_class"][label]["support"] for label in unknown)
                yield f"{split}: {count} have labels unseen in training ({', '.join(unknown)}); all are errors."
            if learnt := scores["n"] - scores.get("unseen_in_training", scores)["n"]:
                yield f"{split}: {learnt:,} of the {scores['n']:,} were learnt in training, and so are not held out."

    def report(self, in_notebook: bool = False, name: str = "") -> str:
        """`name` is the run's, which is that of its folder."""
        notes = [*self.notes(), *(self.data.notes if self.data else ()), *self.remarks]
        return render_report(
            f"{name}: {self.title}" if name else self.title, self.metrics, self.predictions, notes, in_notebook
        )

    def write(self, folder: Path, name: str) -> None:
        if not self.predictions:
            return
        write_json(folder / "metrics.json", self.metrics)
        for split, predictions in self.predictions.items():
            predictions.save(folder / "predictions" / f"{split}.jsonl")
        (folder / "report.html").write_text(self.report(name=name), "utf-8")

    def summary(self) -> str:
        if not self.metrics:
            return "Not scored: there were no held-out rows."
        return "\n".join([text_table(score_rows(self.metrics)), *self.notes()])


@dataclass(repr=False, eq=False, kw_only=True)
class Scored:
    """Prints as a table of scores, and shows the whole report in a notebook."""

    results: Results
    output_dir: Path | None = None  # where it was saved

    def mistakes(self, split: str | None = None) -> pandas.DataFrame:
        """The wrongly labelled texts, or a tagger's words, the surest first. By default, the report's split."""
        with naming_extras():
            import pandas

        scored = self.results.predictions
        if not scored:
            raise DravidaError("Nothing was scored. Call `dravida.evaluate` with the model and labelled rows.")
        if split and split not in scored:
            raise unknown("scored split", split, scored)
        return pandas.DataFrame(mistakes(scored[split or main_split(scored)]))

    def __repr__(self) -> str:
        return self.results.summary()

    def _repr_html_(self) -> str | None:
        return self.results.report(in_notebook=True) if self.results.predictions else None


def check_evaluation_folder(folder: Path, overwrite: bool) -> None:
    if (folder.expanduser() / "config.json").exists():
        raise DravidaError(f"{folder} holds a model. Name another `output_dir=` for the evaluation.")
    check_output_folder(folder, overwrite)


@dataclass(repr=False, eq=False, kw_only=True)
class Evaluation(Scored):
    """A model's scores on one split."""

    split: str

    @property
    def metrics(self) -> SplitScores:
        return cast(SplitScores, self.results.metrics[self.split])

    def save(self, output_dir: str | Path, *, overwrite: bool = False) -> None:
        """Write the scores, the predictions and the report."""
        if is_main_process():
            check_evaluation_folder(Path(output_dir), overwrite)
            with writing(output_dir), whole_folder(Path(output_dir), overwrite) as staged:
                self.results.write(staged, Path(output_dir).resolve().name)
        self.output_dir = Path(output_dir)
