"""`dravida compare`."""

from argparse import ArgumentParser
from pathlib import Path

from dravida.api.evaluation import CompareOptions, compare
from dravida.cli.declared import add_options


def main(parser: ArgumentParser, argv: list[str]) -> None:
    parser.add_argument("folders", nargs="+", type=Path, metavar="DIR", help="output folders of training or evaluate")
    add_options(parser, CompareOptions)
    given = vars(parser.parse_args(argv))
    print(compare(given.pop("folders"), **given))
