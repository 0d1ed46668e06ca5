"""`dravida publish`."""

import tempfile
from argparse import ArgumentParser
from pathlib import Path

from dravida.app.starter_models import FOLDER, trained_folders
from dravida.cli.options import add_publicity
from dravida.data.corpora import CORPORA
from dravida.formatting import text_table
from dravida.hub.push import check_can_push, upload
from dravida.hub.space import build_space, check_checkout
from dravida.models.loading import bundled_names, load


def main(parser: ArgumentParser, argv: list[str]) -> None:
    parser.add_argument("namespace", help="a Hub user or organisation")
    parser.add_argument("--models", nargs="*", type=Path, help=f"more model folders; by default those in {FOLDER}")
    parser.add_argument("--corpora", nargs="*", choices=CORPORA, metavar="NAME", help="by default all")
    parser.add_argument("--checkout", type=Path, default=Path(), help="where pyproject.toml and demo/ are")
    parser.add_argument("--dry_run", "--dry-run", action="store_true", help="list what would be published, and stop")
    add_publicity(parser, corpora=True)
    arguments = parser.parse_args(argv)
    namespace, public = arguments.namespace, arguments.public
    check_checkout(arguments.checkout)

    names = (
        [name for name, corpus in CORPORA.items() if not corpus.is_sample]
        if arguments.corpora is None
        else arguments.corpora
    )
    is_open = {name: public and bool(CORPORA[name].licence_id or arguments.accept_licence_risk) for name in names}
    folders = trained_folders() if arguments.models is None else arguments.models
    extras = {f"{namespace}/{folder.resolve().name}": folder for folder in folders}
    models = {f"{namespace}/{name}": name for name in bundled_names()} | extras
    visibility = "public" if public else "private"
    plan = [
        *(
            [
                "dataset",
                f"{namespace}/{name}",
                visibility if is_open[name] or not public else "private: licence not verified",
            ]
            for name in names
        ),
        *(["model", repo_id, visibility] for repo_id in models),
        ["space", f"{namespace}/dravida", visibility],
    ]
    print(text_table([["kind", "repository", "if new"], *plan]), flush=True)
    if arguments.dry_run:
        return

    from dravida.hub.datasets import build_dataset, push_dataset

    check_can_push(f"{namespace}/dravida", None)
    with tempfile.TemporaryDirectory() as scratch:
        space = Path(scratch, "space")
        space.mkdir()
        build_space(arguments.checkout, space, list(extras))
        for name in names:
            folder, repo_id = Path(scratch, name), f"{namespace}/{name}"
            build_dataset(CORPORA[name], folder, repo_id=repo_id)
            print(push_dataset(CORPORA[name], folder, repo_id, is_open[name], arguments.accept_licence_risk))
        for repo_id, source in models.items():
            print(load(source).push_to_hub(repo_id, private=not public))
        print(upload(space, f"{namespace}/dravida", "space", not public, None, ["*.whl"]))
