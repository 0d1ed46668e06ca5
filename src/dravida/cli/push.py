"""`dravida push`."""

from argparse import ArgumentParser

from dravida.cli.options import add_publicity
from dravida.hub.push import check_can_push
from dravida.models.loading import load


def main(parser: ArgumentParser, argv: list[str]) -> None:
    parser.add_argument("folder", help="a model folder or a bundled name")
    parser.add_argument("repo_id", help="USER/NAME")
    add_publicity(parser)
    arguments = parser.parse_args(argv)
    check_can_push(arguments.repo_id, None)
    print(load(arguments.folder).push_to_hub(arguments.repo_id, private=not arguments.public))
