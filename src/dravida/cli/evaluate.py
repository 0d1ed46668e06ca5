"""`dravida evaluate`."""

from argparse import ArgumentParser
from pathlib import Path

from dravida.api.arguments import OutputOptions, name_of
from dravida.api.datasets import LabelsOptions
from dravida.api.evaluation import EvaluateOptions, evaluate
from dravida.cli.declared import add_options
from dravida.cli.options import add_reading, unused_folder
from dravida.processes import is_main_process


def main(parser: ArgumentParser, argv: list[str]) -> None:
    parser.add_argument("model", help="a bundled name, a folder or a Hub id")
    parser.add_argument("data", help="a labelled file, a corpus or a Hub dataset")
    parser.add_argument("--output_dir", type=Path, help="by default in runs/")
    add_options(parser, OutputOptions, EvaluateOptions, LabelsOptions)
    add_reading(parser)
    given = vars(parser.parse_args(argv))
    folder = given.pop("output_dir") or unused_folder(f"evaluation-{name_of(given['model'])}")
    evaluation = evaluate(output_dir=folder, **given)
    if is_main_process():
        print(f"{evaluation}\nThe report is {folder / 'report.html'}.")
