"""`dravida bundle`."""

from argparse import ArgumentParser
from pathlib import Path

from dravida.api.bundling import BUILDERS, bundle
from dravida.models.folder import BUNDLED


def main(parser: ArgumentParser, argv: list[str]) -> None:
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"of {', '.join(BUILDERS)} and cards; by default all")
    parser.add_argument("--output_dir", type=Path, default=BUNDLED, help="by default the package's own folder")
    parser.add_argument("--cards_dir", type=Path, default=Path("cards"))
    arguments = parser.parse_args(argv)
    bundle(arguments.names, arguments.output_dir, arguments.cards_dir)
