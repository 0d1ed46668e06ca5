"""`dravida.ensemble`."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import numpy as np

from dravida.api.arguments import ModelLike, OutputOptions, checked_output, flattened, opened, refuse_leftovers
from dravida.api.datasets import Data, Rows, dataset_for, one_of, tables_in
from dravida.data.examples import Dataset, Example, fingerprints_of
from dravida.data.files.layout import ReadOptions
from dravida.errors import DravidaError, naming_extras
from dravida.evaluation.results import Results
from dravida.evaluation.thresholds import validated_thresholds
from dravida.models.ensemble import ensemble_of
from dravida.models.provenance import Provenance
from dravida.models.rules import check_multi_label_rule
from dravida.options import AnyMetric, about, check_metric, take
from dravida.training.families.ensemble import build, needs_validation
from dravida.training.fit_cache import FitCache
from dravida.training.overlap import is_mostly_learnt, learnt_by, union
from dravida.training.run import Run
from dravida.training.settings import EnsembleChoices, EnsembleSettings, idle_setting


class EnsembleOptions(EnsembleChoices, kw_only=True, frozen=True):
    metric: Annotated[AnyMetric | None, about("to fit for; by default the corpus's, else macro_f1")] = None


def _source(data: Data | None, validation: Rows | None, test: Rows | None, options: dict[str, object]) -> Data | None:
    whole = one_of("data", data, options, "dataset")
    own = {
        "validation": one_of("validation", validation, options, "validation_file"),
        "test": one_of("test", test, options, "test_file"),
    }
    splits = {name: tables_in(rows) for name, rows in own.items() if rows is not None}
    if splits and whole is not None:
        raise DravidaError("Give either a dataset, or validation and test rows of your own.")
    return splits or whole


def _fitting_rows(data: Dataset | None, learnt: np.ndarray | None) -> list[Example]:
    """A member is far surer of a row that it has learnt, so such rows would mislead the rule."""
    if not (data and data.validation):
        raise DravidaError("This ensemble is fitted on validation data. Pass `validation=`, or a `dataset=` with some.")
    if is_mostly_learnt(learnt, data.validation):
        raise DravidaError(
            "A member has learnt most of the validation rows, as one that was refitted has. Pass `validation=` rows "
            "that it has not seen."
        )
    is_learnt = np.isin(fingerprints_of(data.validation), [] if learnt is None else learnt)
    return [row for row, seen in zip(data.validation, is_learnt) if not seen]


@naming_extras()
def ensemble(
    *models: ModelLike | list[ModelLike],
    data: Data | None = None,
    validation: Rows | None = None,
    test: Rows | None = None,
    output_dir: str | Path | None = None,
    **options: object,
) -> Run:
    """Combine trained models, or runs, into one. The first is the primary. Nothing is written without `output_dir`.

    A rule that needs fitting is fitted on `validation`, or on the validation split of `data`. Every held-out split is
    scored. `options` are the flags of `dravida ensemble --help`, such as `strategy` and `weights`.
    """
    given = dict(options)
    source = _source(data, validation, test, options)
    asked, reading, output = take(EnsembleOptions, options), take(ReadOptions, options), take(OutputOptions, options)
    refuse_leftovers(options, [EnsembleOptions, ReadOptions, OutputOptions])
    settings = EnsembleSettings(**{name: getattr(asked, name) for name in EnsembleChoices.__struct_fields__})
    for name in given.keys() & set(EnsembleChoices.__struct_fields__):
        if reason := idle_setting(name, settings):
            raise DravidaError(f"`{name}=` would change nothing: {reason}.")
    folder = checked_output(output_dir, output.overwrite, source)

    listed: list[ModelLike] = flattened(models)
    members = list(map(opened, listed))
    unfitted = ensemble_of(members)
    check_metric(asked.metric, unfitted.multi_label)
    if unfitted.multi_label:
        check_multi_label_rule(asked.strategy)
    dataset = None if source is None else dataset_for(unfitted, source, reading, own_split="validation")
    learnt = learnt_by(unfitted, dataset) if dataset else union(member.learnt for member in members)
    has_thresholds_to_choose = unfitted.multi_label and dataset and dataset.validation
    rows = _fitting_rows(dataset, learnt) if needs_validation(settings) or has_thresholds_to_choose else []
    metric = asked.metric or (dataset.metric if dataset else "macro_f1")
    results = Results("", None)
    fits = FitCache(Path(), is_lasting=False)  # it fits nothing here, and only spares the members a second prediction
    model = build(members, settings, [fits.predict(member, rows) for member in members if rows], metric)
    if model.multi_label and rows:
        model.thresholds = validated_thresholds(fits.predict(model, rows), metric, model.thresholds)
    model.learnt, families = learnt, ", ".join(member.family for member in members)
    model.provenance = Provenance(
        recipe="ensemble",
        description=f"{len(members)} models ({families}) under `{asked.strategy}`.",
        source=dataset.source if dataset else members[0].provenance.source,
    )
    if dataset:
        results = Results(f"{asked.strategy} ensemble on {dataset.source.name}", replace(dataset, metric=metric))
        for split, predictions in fits.predict_held_out(model, dataset).items():
            results.add(split, predictions)
        model.metrics = results.metrics
    run = Run(model=model, results=results)
    if folder:
        run.save(folder, overwrite=output.overwrite)
    return run
