"""`dravida demo`."""

from argparse import ArgumentParser
from pathlib import Path

from dravida.app.catalog import Catalog, names_in_config


def main(parser: ArgumentParser, argv: list[str]) -> None:
    parser.add_argument(
        "models", nargs="*", metavar="MODEL", help="folders or Hub ids to offer beside the bundled ones"
    )
    parser.add_argument("--config", type=Path, help="a YAML file with a list under `models`")
    parser.add_argument("--port", type=int, help="by default GRADIO_SERVER_PORT, else 7860")
    arguments = parser.parse_intermixed_args(argv)
    names = [*arguments.models, *(names_in_config(arguments.config) if arguments.config else [])]

    from dravida.app.page import serve

    serve(Catalog(names), arguments.port)
