"""`dravida train classify|tag`, which is also what the scripts in `train/` run."""

import re
import shlex
from argparse import ArgumentParser, Namespace
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from typing import Any

from dravida.cli.flags import parse_open_flags, public_command, with_flags
from dravida.cli.options import (
    METRICS,
    add_output_dir,
    add_publicity,
    add_reading,
    check_spares_inputs,
    read_options,
    unused_folder,
)
from dravida.data.examples import SPLITS, Dataset
from dravida.data.loading import from_files, from_name
from dravida.errors import DravidaError, unknown
from dravida.files import check_output_folder
from dravida.processes import is_main_process, process_count, say
from dravida.training.fit_cache import FitCache
from dravida.training.recipe_sets import run_table
from dravida.training.recipes import Recipe, load_recipe, recipe_names, tables
from dravida.training.run import Plan, run, work_folder

_DEFAULTS = {"classify": ("ngram", "encoder", "sample"), "tag": ("crf", "tag-encoder", "sample-tags")}
_EPILOG = (
    "Any other flag is a setting of the recipe's family, such as --lora, --max_length 128 or --steps drop_urls "
    "(`dravida recipes NAME` lists them), or a field of transformers.TrainingArguments. An interrupted run resumes "
    "when the same command is given again."
)


def _add_arguments(parser: ArgumentParser) -> None:
    parser.epilog = _EPILOG
    parser.add_argument("--recipe", help="a recipe or table from `dravida recipes`, or a YAML file")
    parser.add_argument("--model", help="ngram or crf, or an encoder's Hub id or folder")
    parser.add_argument("--dataset", help="a corpus from `dravida data list`, a Hub id or a built folder")
    for split in SPLITS:
        parser.add_argument(f"--{split}_file", type=Path)
    parser.add_argument("--labels_file", type=Path, help="ids and one or several raters' labels, to replace a corpus's")
    add_output_dir(parser)
    parser.add_argument("--metric", choices=METRICS, help="selects the model; by default the corpus's, else macro_f1")
    parser.add_argument("--seed", type=int, default=42)
    parser.add_argument("--seeds", type=int, default=1, help="also train with the next seeds, for mean ± SD")
    parser.add_argument("--folds", type=int, default=0, help="also cross-validate over all the labelled rows")
    parser.add_argument("--splits", type=int, default=0, help="also score this many random 70:30 splits")
    parser.add_argument("--refit", action="store_true", help="train once more on train and validation together")
    parser.add_argument("--resume_from_checkpoint", nargs="?", help="not needed: the same command resumes by itself")
    parser.add_argument("--push_to_hub", action="store_true")
    parser.add_argument("--hub_model_id", help="USER/NAME; by default the output folder's name")
    parser.add_argument("--hub_token")
    add_publicity(parser)
    add_reading(parser)


def _recipes(task: str, arguments: Namespace) -> list[Recipe]:
    quick, encoder, _ = _DEFAULTS[task]
    is_family = arguments.model in recipe_names() and not Path(arguments.model, "config.json").is_file()
    name = arguments.recipe or (arguments.model if is_family else encoder if arguments.model else quick)
    recipes = [load_recipe(entry) for entry in tables().get(name, [name])]
    if is_family and arguments.recipe:
        family = load_recipe(arguments.model)
        inputs = ("dataset", "text_column", "label_column", "steps")
        recipes = [family.changed(**{field: getattr(recipe, field) for field in inputs}) for recipe in recipes]
    elif arguments.model and not is_family:
        if not any(inner.model for recipe in recipes for inner in recipe.walk()):
            raise DravidaError(f"{name} has no pretrained model for --model {arguments.model} to replace.")
        recipes = [recipe.with_encoder(arguments.model) for recipe in recipes]
    for recipe in recipes:
        if recipe.task != task:
            raise DravidaError(f"{recipe.name} is a recipe for `train {recipe.task}`, not `train {task}`.")
    return recipes


def _dataset(recipe: Recipe, arguments: Namespace) -> Dataset:
    files = {split: path for split in SPLITS if (path := getattr(arguments, f"{split}_file"))}
    options = read_options(arguments)
    if files and (arguments.dataset or arguments.labels_file or "train" not in files):
        raise DravidaError("Give either --dataset (and --labels_file), or --train_file with any other files.")
    if files:
        data = from_files(recipe.task, files, options)
    else:
        name = arguments.dataset or recipe.dataset or _DEFAULTS[recipe.task][2]
        if name == recipe.dataset:
            options = replace(
                options,
                text_column=options.text_column or recipe.text_column,
                label_column=options.label_column or recipe.label_column,
            )
        data = from_name(recipe.task, name, options, arguments.labels_file)
    return replace(data, metric=arguments.metric or data.metric)


def _push(model: Any, output_dir: Path, repo_id: str, arguments: Namespace) -> None:
    try:
        say(f"Pushed to {model.push_to_hub(repo_id, private=not arguments.public, token=arguments.hub_token)}")
    except DravidaError as error:
        retry = shlex.join(["dravida", "push", str(output_dir), repo_id, *["--public"] * arguments.public])
        raise DravidaError(f"{error}\nThe model is saved. To try again: {retry}") from error


def _say_duration(recipe: Recipe, data: Dataset, plan: Plan) -> None:
    if any(inner.family == "encoder" for inner in recipe.walk()):
        minutes = import_module("dravida.training.neural.duration").expected_minutes(recipe, data) * plan.fit_count()
        minutes = max(1, round(minutes / process_count()))
        duration = f"{minutes / 60:.1f} hours" if minutes > 90 else f"{minutes} minute{'s' * (minutes > 1)}"
        say(f"This will take about {duration} on this machine. If it is interrupted, the same command resumes it.")


def _train(task: str, parser: ArgumentParser, argv: list[str]) -> None:
    _add_arguments(parser)
    arguments, rest = parser.parse_known_args(argv)
    recipes = with_flags(_recipes(task, arguments), parse_open_flags(rest))
    for recipe in recipes:
        for inner in recipe.walk():
            inner.family_settings()
    is_table = arguments.recipe in tables()
    loaded: dict[Any, Dataset] = {}
    for recipe in recipes:
        if (view := (recipe.dataset, recipe.text_column, recipe.label_column)) not in loaded:
            loaded[view] = _dataset(recipe, arguments)
    runs = [(recipe, loaded[recipe.dataset, recipe.text_column, recipe.label_column]) for recipe in recipes]
    recipe, data = runs[0]
    for note in data.notes:
        say(note)

    subject = arguments.train_file.stem if arguments.train_file else data.source.name
    name = re.sub(r"[^\w.-]+", "-", f"{subject}-{Path(arguments.model or arguments.recipe or recipe.name).stem}")
    output_dir = arguments.output_dir or (Path("runs", arguments.recipe) if is_table else unused_folder(name))
    check_spares_inputs(
        output_dir, *(getattr(arguments, f"{split}_file") for split in (*SPLITS, "labels")), arguments.recipe
    )
    repo_id = arguments.hub_model_id or output_dir.name
    if arguments.push_to_hub:
        if is_table:
            raise DravidaError("A table is many models. Push each with `dravida push`.")
        import_module("dravida.hub.push").check_can_push(repo_id, arguments.hub_token)
    command = public_command(["accelerate", "launch", f"train/{task}.py"], argv)
    plan = Plan(
        arguments.seed,
        arguments.seeds,
        arguments.folds,
        arguments.splits,
        arguments.refit,
        arguments.overwrite,
        command,
    )
    fits = FitCache(work_folder(output_dir))

    if is_table:
        table, is_complete = run_table(runs, output_dir, plan, fits)
        if is_main_process():
            print(table)
        if not is_complete:
            raise DravidaError("Some recipes were not run. The same command again does only those.")
        fits.close()
        return
    check_output_folder(output_dir, arguments.overwrite)
    say(f"Training {recipe.name} on {data.source.name}: {len(data.train):,} examples, {len(data.labels)} labels.")
    _say_duration(recipe, data, plan)
    model, results = run(recipe, data, output_dir, plan, fits)
    fits.close()
    if is_main_process():
        print(f"{results.summary()}\nSaved to {output_dir}; the report is {output_dir / 'report.html'}.")
        if arguments.push_to_hub:
            _push(model, output_dir, repo_id, arguments)


def main(parser: ArgumentParser, argv: list[str]) -> None:
    tasks = [*_DEFAULTS, "adapt", "joint", "reform"]
    if not argv or argv[0].startswith("-"):
        parser.add_argument("task", choices=tasks)
        parser.parse_args(argv[:1])
    if argv[0] not in tasks:
        raise unknown("task", argv[0], tasks)
    parser.prog += f" {argv[0]}"
    if argv[0] in _DEFAULTS:
        _train(argv[0], parser, argv[1:])
    else:
        import_module(f"dravida.cli.train_{argv[0]}").main(parser, argv[1:])
