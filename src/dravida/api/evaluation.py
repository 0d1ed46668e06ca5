"""`dravida.evaluate` and `dravida.compare`."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Literal

from dravida.api.arguments import (
    ModelLike,
    OutputOptions,
    RevisionOptions,
    check_spares_inputs,
    flattened,
    name_of,
    opened,
    refuse_leftovers,
)
from dravida.api.datasets import Data, LabelsOptions, dataset_for
from dravida.data.files.layout import ReadOptions
from dravida.errors import DravidaError, naming_extras, unknown
from dravida.evaluation.comparison import Comparison, Entrant, compare_entrants
from dravida.evaluation.predictions import Predictions
from dravida.evaluation.report import main_split
from dravida.evaluation.results import Evaluation, Results, Scored, check_evaluation_folder
from dravida.files import read_json
from dravida.options import AnyMetric, Options, about, converted, take
from dravida.processes import warn
from dravida.training.overlap import learnt_by

Compared = str | Path | Scored


class EvaluateOptions(RevisionOptions, kw_only=True, frozen=True):
    split: Annotated[str | None, about("of a dataset; by default test, else validation")] = None


class CompareOptions(Options, kw_only=True, frozen=True):
    metric: Annotated[AnyMetric | None, about("by default the first run's")] = None
    split: Annotated[str | None, about("by default cross_validation, else test, else validation")] = None
    test: Annotated[
        Literal["permutation", "mcnemar", "bootstrap"], about("McNemar's is on accuracy; bootstrap means permutation")
    ] = "permutation"


@naming_extras()
def evaluate(model: ModelLike, data: Data, output_dir: str | Path | None = None, **options: object) -> Evaluation:
    """Score a classifier or a tagger on labelled rows. Nothing is written without `output_dir`.

    `data` is as for `train`. `options` are the flags of `dravida evaluate --help`, such as `split` and `text_column`.
    """
    asked, reading = take(EvaluateOptions, options), take(ReadOptions, options)
    labels_file, overwrite = take(LabelsOptions, options).labels_file, take(OutputOptions, options).overwrite
    refuse_leftovers(options, [EvaluateOptions, ReadOptions, LabelsOptions, OutputOptions])
    folder = None if output_dir is None else Path(output_dir).expanduser()
    if folder:
        check_evaluation_folder(folder, overwrite)
        check_spares_inputs(folder, data, labels_file)

    scored = opened(model, asked.revision)
    dataset = dataset_for(scored, data, reading, labels_file)
    # Rows that were read with no split named are called "train", and those are what their owner means.
    usual = ("test", "validation", "train") if dataset.source.is_users_own else ("test", "validation")
    split = asked.split or next((name for name in usual if name in dataset.splits), "test")
    if split not in dataset.splits:
        raise unknown("labelled split", split, dataset.splits)
    subject = Path(data).name if isinstance(data, str | Path) else dataset.source.name
    results = Results(f"{name_of(model)} on {subject}", dataset)
    results.add(split, Predictions.of(scored, dataset.splits[split]).knowing(learnt_by(scored, dataset)))
    evaluation = Evaluation(results=results, split=split)
    if folder:
        evaluation.save(folder, overwrite=overwrite)
    return evaluation


def _scored_splits(run: Compared) -> list[str]:
    if isinstance(run, Scored):
        return list(run.results.predictions)
    if not isinstance(run, str | Path):
        raise DravidaError(
            f"A {type(run).__name__} has no predictions to compare. Pass it to `dravida.evaluate` first."
        )
    return sorted(path.stem for path in Path(run, "predictions").glob("*.jsonl"))


def _entrant(name: str, run: Compared, split: str) -> Entrant:
    if isinstance(run, Scored):
        return Entrant(name, run.results.metrics[split], run.results.predictions[split])
    predictions = Predictions.load(Path(run, "predictions", f"{split}.jsonl"))
    return Entrant(name, read_json(Path(run, "metrics.json"))[split], predictions)


def _named(runs: list[Compared]) -> dict[str, Compared]:
    names = [str(run.output_dir or run.results.title) if isinstance(run, Scored) else str(run) for run in runs]
    return {
        name if names.count(name) == 1 else f"{name} ({number})": run
        for number, (name, run) in enumerate(zip(names, runs), 1)
    }


@naming_extras()
def compare(*runs: Compared | list[Compared] | Mapping[str, Compared], **options: object) -> Comparison:
    """Test whether runs really differ, on the examples that all of them scored.

    Give results of `train`, `ensemble` or `evaluate`, or their folders; or one mapping from names to those. The options
    are `metric`, `split` and `test` ("permutation" or "mcnemar"). P-values are Holm-corrected.
    """
    asked = converted(CompareOptions, options)
    if asked.test == "bootstrap":
        warn("The p-value is a paired permutation test's. The bootstrap gives the interval.")
    if asked.test == "mcnemar" and asked.metric not in (None, "accuracy"):
        raise DravidaError(f"McNemar's test is on accuracy. For {asked.metric}, use the permutation test.")
    listed: list[Compared] = flattened(run for run in runs if not isinstance(run, Mapping))
    named = _named(listed) | {name: one for run in runs if isinstance(run, Mapping) for name, one in run.items()}
    splits = [_scored_splits(run) for run in named.values()]
    if unscored := [name for name, its in zip(named, splits) if not its]:
        raise DravidaError(f"{unscored[0]} holds no predictions. Name an output folder of training or `evaluate`.")
    shared = [name for name in (splits[0] if splits else ()) if all(name in its for its in splits)]
    if len(named) < 2 or not shared:
        raise DravidaError("Name two or more runs or evaluations that scored the same split.")
    if asked.split and asked.split not in shared:
        raise unknown("shared split", asked.split, shared)
    split = asked.split or main_split(shared)
    entrants = [_entrant(name, run, split) for name, run in named.items()]
    metric = "accuracy" if asked.test == "mcnemar" else asked.metric or entrants[0].metrics["metric"]
    return compare_entrants(entrants, split, metric, by_mcnemar=asked.test == "mcnemar")
