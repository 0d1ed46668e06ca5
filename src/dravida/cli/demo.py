"""`dravida demo`."""

from argparse import ArgumentParser
from pathlib import Path

from dravida.app.catalog import Catalog, names_in_config
from dravida.app.starter_models import FOLDER, train_quick_models, trained_folders
from dravida.processes import say


def main(parser: ArgumentParser, argv: list[str]) -> None:
    parser.add_argument(
        "models", nargs="*", metavar="MODEL", help="folders or Hub ids to offer beside the bundled ones"
    )
    parser.add_argument("--config", type=Path, help="a YAML file with a list under `models`")
    parser.add_argument("--train", action="store_true", help=f"first train the quick models into {FOLDER}")
    parser.add_argument("--port", type=int, help="by default GRADIO_SERVER_PORT, else 7860")
    arguments = parser.parse_intermixed_args(argv)
    names = [*arguments.models, *(names_in_config(arguments.config) if arguments.config else [])]

    from dravida.app.page import serve

    if arguments.train:
        for message in train_quick_models():
            say(message)
    serve(Catalog([*names, *map(str, trained_folders())]), arguments.port)
