"""`dravida.train` and `dravida.train_recipe_set`."""

import shlex
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Annotated

from dravida.api.arguments import OutputOptions, check_spares_inputs, checked_output, option_names, public_command
from dravida.api.datasets import (
    Data,
    LabelsOptions,
    Rows,
    Task,
    dataset_name,
    dataset_of,
    one_of,
    tables_in,
    task_of,
)
from dravida.data.examples import Dataset
from dravida.data.files.layout import ReadOptions
from dravida.data.frames import is_frame
from dravida.errors import DravidaError, naming_extras, unknown
from dravida.options import Options, about, take
from dravida.processes import is_main_process, process_count, say, warn
from dravida.training.choosing import chosen_recipes, with_options
from dravida.training.fit_cache import fit_cache, work_folder
from dravida.training.recipe_sets import SetResults, run_recipe_set
from dravida.training.recipes import Recipe, recipe_sets
from dravida.training.run import Run, RunOptions, run_recipe

SAMPLES = {"classify": "sample", "tag": "sample-tags"}


class StartOptions(Options, kw_only=True, frozen=True):
    model: Annotated[str | None, about("ngram or crf, an encoder to fine-tune, or a classifier to correct")] = None
    task: Task | None = None


class PushOptions(Options, kw_only=True, frozen=True):
    push_to_hub: Annotated[bool, about("upload the model once it is saved")] = False
    hub_model_id: Annotated[str | None, about("USER/NAME; by default the output folder's name")] = None
    hub_token: Annotated[str | None, about("by default that of `hf auth login` or HF_TOKEN; it is never saved")] = None
    public: Annotated[bool, about("new repositories are private without this")] = False


_DECLARATIONS = (StartOptions, RunOptions, LabelsOptions, ReadOptions, OutputOptions, PushOptions)


@dataclass
class _Request:
    """A call's arguments, checked."""

    recipes: list[Recipe]
    sources: dict[str, Data | None]  # by split; "train" may be a whole dataset
    reading: ReadOptions
    labels_file: str | None
    options: RunOptions
    command: str

    def inputs(self) -> list[object]:
        """What the run reads. A model that it starts from may be replaced by its successor."""
        return [*self.sources.values(), self.labels_file, *(recipe.inputs() for recipe in self.recipes)]

    def runs(self) -> list[tuple[Recipe, Dataset]]:
        loaded: dict[tuple[object, ...], Dataset] = {}
        views = [(recipe.task, recipe.dataset, recipe.text_column, recipe.label_column) for recipe in self.recipes]
        for recipe, view in zip(self.recipes, views):
            if view not in loaded:
                loaded[view] = self._dataset(recipe)
        return [(recipe, loaded[view]) for recipe, view in zip(self.recipes, views)]

    def _dataset(self, recipe: Recipe) -> Dataset:
        data, reading = self.sources["train"], self.reading
        data = recipe.dataset or SAMPLES[recipe.task] if data is None else data
        if recipe.dataset and dataset_name(data) == recipe.dataset:
            reading = reading.with_columns(recipe.text_column, recipe.label_column)
        held_out = self.sources
        found = dataset_of(
            recipe.task, data, reading, self.labels_file, validation=held_out["validation"], test=held_out["test"]
        )
        return found.with_metric(self.options.metric)


def _data_flags(sources: dict[str, Data | None]) -> dict[str, object]:
    flags: dict[str, object] = {}
    for split, data in sources.items():
        if name := dataset_name(data):
            flags["dataset"] = name
        elif isinstance(data, str | Path | list | tuple) and not is_frame(data):
            flags[f"{split}_file"] = [one if isinstance(one, Path) else split.upper() for one in tables_in(data)]
        elif data is not None:
            flags[f"{split}_file"] = split.upper()
    return flags


def _request(
    data: Data | None,
    recipe: str | Path | Recipe | None,
    validation: Rows | None,
    test: Rows | None,
    options: dict[str, object],
) -> _Request:
    """`options` no longer holds any secret or destination, so all of it may be shown on the card."""
    sources = {
        "train": one_of("data", data, options, "dataset", "train_file"),
        "validation": one_of("validation", validation, options, "validation_file"),
        "test": one_of("test", test, options, "test_file"),
    }
    if sources["train"] is None and any(rows is not None for rows in sources.values()):
        raise DravidaError("Validation and test rows go with rows to train on. Pass `train_file=` too.")
    shown = {name: value for name, value in options.items() if name != "task"}
    start, run_options = take(StartOptions, options), take(RunOptions, options)
    reading, labels = take(ReadOptions, options), take(LabelsOptions, options)
    recipes = chosen_recipes(recipe, start.model, start.task or task_of(sources["train"]))
    recipes = with_options(recipes, options, option_names(_DECLARATIONS))
    flags = ({"recipe": recipe} if recipe else {}) | _data_flags(sources) | shown
    command = (
        "" if isinstance(recipe, Recipe) else public_command(f"accelerate launch train/{recipes[0].task}.py", flags)
    )
    return _Request(recipes, sources, reading, labels.labels_file, run_options, command)


def _check_resumption(checkpoint: object, folder: Path | None) -> None:
    """A run finds its own checkpoints, so only one of those may be named."""
    if not isinstance(checkpoint, str | Path):
        return
    if not (folder and Path(checkpoint).exists() and Path(checkpoint).resolve().is_relative_to(work_folder(folder))):
        raise DravidaError(
            f"{checkpoint} is not a checkpoint of this run. An interrupted run resumes by itself when it is given the "
            "same `output_dir=`; to start from a trained model, pass `model=`."
        )


def _repository(push: PushOptions, folder: Path | None) -> str | None:
    if not push.push_to_hub:
        if push.public or push.hub_model_id:
            raise DravidaError("`hub_model_id=` and `public=True` change nothing without `push_to_hub=True`.")
        return None
    if folder is None:
        raise DravidaError("`push_to_hub=True` needs an `output_dir=`, so that a failed upload loses nothing.")
    repo_id = push.hub_model_id or folder.resolve().name
    import_module("dravida.hub.push").check_can_push(repo_id, push.hub_token, push.public)
    return repo_id


def _push(run: Run, repo_id: str, push: PushOptions) -> None:
    try:
        say(f"Pushed to {run.model.push_to_hub(repo_id, private=not push.public, token=push.hub_token)}")
    except DravidaError as error:
        warn(str(run))
        retry = shlex.join(["dravida", "push", str(run.output_dir), repo_id, *["--public"] * push.public])
        raise DravidaError(f"{error}\nThe model is saved. To try again: {retry}") from error


def _say_duration(recipe: Recipe, data: Dataset, options: RunOptions, can_resume: bool) -> None:
    if any(inner.family == "encoder" for inner in recipe.walk()):
        minutes = import_module("dravida.training.duration").expected_minutes(recipe, data)
        minutes = max(1, round(minutes * options.fit_count() / process_count()))
        duration = f"{minutes / 60:.1f} hours" if minutes > 90 else f"{minutes} minute{'s' * (minutes > 1)}"
        resuming = " If it is interrupted, the same command resumes it." * can_resume
        say(f"This will take about {duration} on this machine.{resuming}")


@naming_extras()
def train(
    data: Data | None = None,
    recipe: str | Path | Recipe | None = None,
    validation: Rows | None = None,
    test: Rows | None = None,
    output_dir: str | Path | None = None,
    **options: object,
) -> Run:
    """Train a classifier, or with `task="tag"` a tagger, and score it. Nothing is written without `output_dir`.

    `data` is a corpus's name, a Hub id, a file or several, a pandas, Polars or Arrow table, a `datasets` object, a
    mapping of columns or of splits, or a `Dataset`. With no validation rows, a tenth of the training rows is set aside.
    `recipe` is a name from `dravida recipes`, a YAML file or a `Recipe`: by default `ngram`, or `crf` for a tagger.
    `options` are the flags of `dravida train classify --help`, under the same names.
    """
    if isinstance(recipe, str) and recipe in recipe_sets():
        raise DravidaError(f"{recipe} is a set of recipes, and gives many models. Call `dravida.train_recipe_set`.")
    output, push = take(OutputOptions, options), take(PushOptions, options)
    checkpoint = options.pop("resume_from_checkpoint", None)
    request = _request(data, recipe, validation, test, options)
    folder = checked_output(output_dir, output.overwrite, recipe, *request.inputs())
    _check_resumption(checkpoint, folder)
    repo_id = _repository(push, folder)

    ((chosen, dataset),) = request.runs()
    size = (
        f"{len(dataset.train):,} examples, {len(dataset.labels)} labels" + ", any number a text" * dataset.multi_label
    )
    say(f"Training {chosen.name} on {dataset.source.name}: {size}.")
    _say_duration(chosen, dataset, request.options, can_resume=folder is not None)
    with fit_cache(folder) as fits:
        run = run_recipe(chosen, dataset, request.options, fits, request.command)
        if folder:
            run.save(folder, overwrite=output.overwrite)
    if repo_id and is_main_process():
        _push(run, repo_id, push)
    return run


@naming_extras()
def train_recipe_set(
    name: str,
    data: Data | None = None,
    validation: Rows | None = None,
    test: Rows | None = None,
    output_dir: str | Path | None = None,
    **options: object,
) -> SetResults:
    """Train every recipe of a set from `dravida recipes`, each into its own folder under `output_dir`.

    The rest is as for `train`. Called again with the same `output_dir`, it does only what is missing.
    """
    if name not in recipe_sets():
        raise unknown("set of recipes", name, recipe_sets())
    output = take(OutputOptions, options)
    if take(PushOptions, options) != PushOptions():
        raise DravidaError("A set of recipes gives many models. Push each with `dravida push`.")
    folder = None if output_dir is None else Path(output_dir).expanduser()
    _check_resumption(options.pop("resume_from_checkpoint", None), folder)
    request = _request(data, name, validation, test, options)
    if folder:
        check_spares_inputs(folder, *request.inputs())
    with fit_cache(folder) as fits:
        results = run_recipe_set(request.runs(), request.options, fits, folder, output.overwrite, request.command)
        fits.is_wanted_again = bool(results.not_run)
    return results
