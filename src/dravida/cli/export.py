"""`dravida export`."""

from argparse import ArgumentParser
from pathlib import Path

from dravida.api.arguments import OutputOptions
from dravida.api.exporting import ExportOptions, export
from dravida.cli.declared import add_options
from dravida.cli.options import add_reading


def main(parser: ArgumentParser, argv: list[str]) -> None:
    parser.add_argument("model", help="a folder or a Hub id")
    parser.add_argument(
        "--validation_file", type=Path, action="append", help="to compare on; by default the run's rows"
    )
    parser.add_argument("--output_dir", type=Path, required=True)
    add_options(parser, OutputOptions, ExportOptions)
    add_reading(parser)
    given = vars(parser.parse_args(argv))
    print(f"{export(**given).provenance.notes[-1]}\nSaved to {given['output_dir']}.")
