"""`dravida push`."""

from argparse import ArgumentParser

from dravida.api.publishing import push
from dravida.cli.options import add_publicity


def main(parser: ArgumentParser, argv: list[str]) -> None:
    parser.add_argument("folder", help="a model folder or a bundled name")
    parser.add_argument("repo_id", help="USER/NAME")
    add_publicity(parser)
    arguments = parser.parse_args(argv)
    print(push(arguments.folder, arguments.repo_id, public=arguments.public))
