"""`dravida train`, which is also what the scripts in `train/` run."""

import re
from argparse import SUPPRESS, ArgumentParser
from pathlib import Path
from typing import Any

from dravida.api.adaptation import AdaptOptions, adapt
from dravida.api.arguments import OutputOptions
from dravida.api.datasets import LabelsOptions
from dravida.api.joint_training import JointOptions, train_jointly
from dravida.api.reform_training import train_reform
from dravida.api.training import SAMPLES, PushOptions, StartOptions, train, train_recipe_set
from dravida.cli.declared import add_options, add_settings, parse_with_training_arguments
from dravida.cli.options import add_reading, unused_folder
from dravida.data.examples import SPLITS
from dravida.errors import DravidaError, unknown
from dravida.formatting import text_table
from dravida.processes import is_main_process
from dravida.training.choosing import chosen_recipes
from dravida.training.recipes import TextOptions, recipe_sets
from dravida.training.run import RunOptions
from dravida.training.settings import SETTINGS

_EPILOG = (
    "Any other flag is a field of transformers.TrainingArguments, such as --learning_rate. --no_NAME turns a switch "
    "off. An interrupted run resumes when the same command is given again."
)


def _show(text: object) -> None:
    if is_main_process():
        print(text)


def _add_files(parser: ArgumentParser, name: str, about: str) -> None:
    parser.add_argument(f"--{name}", nargs="+", action="extend", type=Path, metavar="FILE", help=about)


def _add_output(parser: ArgumentParser, required: bool = False) -> None:
    parser.add_argument("--output_dir", type=Path, required=required, help=None if required else "by default in runs/")
    add_options(parser, OutputOptions, has_positionals=False)


def _default_folder(task: str, given: dict[str, Any]) -> Path:
    recipe = chosen_recipes(given.get("recipe"), given.get("model"), task)[0]
    corpus = Path(given.get("dataset") or recipe.dataset or SAMPLES[task]).name
    subject = given["train_file"][0].stem if "train_file" in given else corpus
    method = Path(given.get("model") or given.get("recipe") or recipe.name).stem
    return unused_folder(re.sub(r"[^\w.-]+", "-", f"{subject}-{method}"))


def _supervised(task: str, parser: ArgumentParser, argv: list[str]) -> None:
    parser.add_argument("--recipe", help="a recipe or a set of them from `dravida recipes`, or a YAML file")
    add_options(parser, StartOptions, leave_out=["task"])
    parser.add_argument("--dataset", help="a corpus from `dravida data list`, a Hub id or a built folder")
    for split in SPLITS:
        _add_files(parser, f"{split}_file", "one or several")
    _add_output(parser)
    add_options(parser, LabelsOptions, RunOptions, TextOptions, has_positionals=False)
    parser.add_argument("--resume_from_checkpoint", nargs="?", const=True, help=SUPPRESS)
    add_options(parser.add_argument_group("the Hub"), PushOptions, has_positionals=False)
    add_reading(parser)
    add_settings(parser, SETTINGS)
    given = parse_with_training_arguments(parser, argv) | {"task": task}

    if given.get("recipe") in recipe_sets():
        name = given.pop("recipe")
        results = train_recipe_set(name, **{"output_dir": Path("runs", name)} | given)
        _show(results)
        if results.not_run:
            raise DravidaError("Some recipes were not run. The same command again does only those.")
    else:
        folder = Path(given.pop("output_dir", None) or _default_folder(task, given))
        run = train(output_dir=folder, **given)
        report = f"; the report is {folder / 'report.html'}" if run.metrics else ""
        _show(f"{run}\nSaved to {folder}{report}.")


def _adapt(parser: ArgumentParser, argv: list[str]) -> None:
    about = "their training splits; by default every sentiment corpus"
    parser.add_argument("--dataset", nargs="+", action="extend", help=about)
    _add_files(parser, "train_file", "tables, or a text a line")
    _add_files(parser, "exclude", "validation or test text to keep out")
    add_options(parser, AdaptOptions)
    _add_output(parser)
    add_reading(parser, labels=False)
    folder = adapt(**{"output_dir": unused_folder("adapted")} | parse_with_training_arguments(parser, argv))
    _show(f"Saved to {folder}. Fine-tune it with --model {folder}.")


def _joint(parser: ArgumentParser, argv: list[str]) -> None:
    about = "corpora or files, by default the sentiment ones; each one's model is saved in OUTPUT_DIR/NAME"
    parser.add_argument("--dataset", dest="data", nargs="+", action="extend", help=about)
    parser.add_argument("--recipe", help="by default encoder")
    add_options(parser, JointOptions, TextOptions)
    _add_output(parser, required=True)
    add_reading(parser)
    add_settings(parser, {"encoder": SETTINGS["encoder"]})
    for run in train_jointly(**parse_with_training_arguments(parser, argv)).values():
        _show(f"{run}\nSaved to {run.output_dir}.")


def _reform(parser: ArgumentParser, argv: list[str]) -> None:
    parser.epilog = None
    _add_files(parser, "train_file", "tables with `verse` and `words`; by default Kuruntokai")
    _add_files(parser, "test_file", "likewise")
    _add_output(parser)
    given = vars(parser.parse_args(argv))
    folder = given.get("output_dir") or unused_folder("reform")
    overwrite = given.get("overwrite") is True
    model = train_reform(given.get("train_file"), given.get("test_file"), folder, overwrite=overwrite)
    rows = [
        [split, row["n"], *(f"{row[name]:.3f}" for name in ("word_f1", "paper_rule", "unchanged"))]
        for split, row in model.metrics.items()
    ]
    _show(text_table([["split", "poems", "word F1", "the paper's rule", "feet left alone"], *rows]))
    _show(f"Saved to {folder}.")


def main(parser: ArgumentParser, argv: list[str]) -> None:
    others = {"adapt": _adapt, "joint": _joint, "reform": _reform}
    tasks = [*SAMPLES, *others]
    if not argv or argv[0].startswith("-"):
        parser.add_argument("task", choices=tasks)
        parser.parse_args(argv[:1])
    task, *flags = argv
    if task not in tasks:
        raise unknown("task", task, tasks)
    parser.prog += f" {task}"
    parser.usage, parser.epilog, parser.argument_default = "%(prog)s [options]", _EPILOG, SUPPRESS
    if task in others:
        others[task](parser, flags)
    else:
        _supervised(task, parser, flags)
