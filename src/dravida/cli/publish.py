"""`dravida publish`."""

from argparse import ArgumentParser
from pathlib import Path

from dravida.api.publishing import publication_plan, publish
from dravida.cli.options import add_publicity
from dravida.data.corpora import CORPORA
from dravida.formatting import text_table


def main(parser: ArgumentParser, argv: list[str]) -> None:
    parser.add_argument("namespace", help="a Hub user or organisation")
    parser.add_argument("--models", nargs="*", type=Path, default=[], help="more model folders")
    parser.add_argument("--corpora", nargs="*", choices=CORPORA, metavar="NAME", help="by default all")
    parser.add_argument("--checkout", type=Path, default=Path(), help="where pyproject.toml and demo/ are")
    parser.add_argument("--no_space", action="store_false", dest="space", help="a Space needs a paid plan")
    parser.add_argument("--dry_run", "--dry-run", action="store_true", help="list what would be published, and stop")
    add_publicity(parser, corpora=True)
    arguments = parser.parse_args(argv)
    plan = publication_plan(
        arguments.namespace,
        models=arguments.models,
        corpora=arguments.corpora,
        checkout=arguments.checkout,
        space=arguments.space,
        public=arguments.public,
        accept_licence_risk=arguments.accept_licence_risk,
    )
    private = "private: licence not verified" if arguments.public else "private"
    rows = [[one.kind, one.repo_id, "public" if one.public else private] for one in plan]
    print(text_table([["kind", "repository", "if new"], *rows]), flush=True)
    for address in () if arguments.dry_run else publish(plan):
        print(address, flush=True)
