"""`dravida data list|check|build`."""

import json
from argparse import ArgumentParser, Namespace
from itertools import chain
from pathlib import Path
from typing import Any

from dravida.cli.options import add_output_dir, add_publicity, add_reading, collecting_rarely, read_options
from dravida.data.audit import audit
from dravida.data.corpora import CORPORA
from dravida.data.examples import SPLITS, Dataset
from dravida.data.loading import from_name, from_tables
from dravida.data.raters import file_agreement
from dravida.data.tagged import looks_tagged
from dravida.errors import DravidaError
from dravida.formatting import text_table


def _list(arguments: Namespace) -> None:
    rows = [[name, corpus.task, corpus.metric, corpus.source.licence] for name, corpus in CORPORA.items()]
    print(text_table([["dataset", "task", "metric", "licence"], *rows]))


def _dataset(arguments: Namespace, files: dict[str, list[Path]]) -> Dataset:
    options = read_options(arguments)
    if files:
        return from_tables(
            arguments.task or ("tag" if looks_tagged(next(iter(files.values()))[0], options) else "classify"),
            files,
            options,
        )
    name = arguments.dataset or arguments.sources[0]
    return from_name(arguments.task or (CORPORA[name].task if name in CORPORA else "classify"), name, options)


def _agreement(arguments: Namespace, files: dict[str, list[Path]]) -> tuple[dict[str, Any] | None, bool]:
    """The raters' agreement, if a single file has several; and whether that file also holds texts."""
    path, *others = chain(*files.values())
    options = read_options(arguments)
    if others or arguments.task == "tag" or options.several_labels or looks_tagged(path, options):
        return None, True
    return file_agreement(path, options)


def _print_audit(facts: dict[str, Any]) -> None:
    splits = facts["splits"]
    counts = [[name, *(f"{split[key]:,}" for split in splits.values())] for key, name in _COUNTS.items()]
    for key in ("labels", "labels_a_text", "scripts"):
        names = dict.fromkeys(name for split in splits.values() for name in split.get(key, ()))
        counts += [[""] * (1 + len(splits)), [key.replace("_", " "), *[""] * len(splits)]] if names else []
        counts += [[f"  {name}", *(f"{split[key].get(name, 0):,}" for split in splits.values())] for name in names]
    print(text_table([["", *splits], *counts]), end="\n\n")
    for overlap in facts["overlap"]:
        print(f"overlap: {overlap['rows']:,} {overlap['split']} rows are also in {overlap['also_in']}")
    for note in facts["dropped"]:
        print(note)


_COUNTS = {"rows": "rows", "duplicates": "duplicates", "conflicting": "texts with conflicting labels"}


@collecting_rarely()
def _check(arguments: Namespace) -> None:
    files = {split: paths for split in SPLITS if (paths := getattr(arguments, f"{split}_file"))}
    if len(arguments.sources) > 1 or any(Path(name).is_file() or Path(name).suffix for name in arguments.sources):
        files |= {name if len(arguments.sources) > 1 else "train": [Path(name)] for name in arguments.sources}
    if not (files or arguments.sources or arguments.dataset):
        raise DravidaError("Name a dataset, or one or more files.")
    raters, has_text = _agreement(arguments, files) if files else (None, True)
    facts: dict[str, Any] = {"agreement": raters} if raters else {}
    if has_text or not raters:
        try:
            facts |= audit(_dataset(arguments, files))
        except DravidaError:
            if not raters:  # with several raters there need be no single label column
                raise
    if arguments.json:
        print(json.dumps(facts, ensure_ascii=False))
        return
    if "splits" in facts:
        _print_audit(facts)
    if raters:
        print(
            f"{raters['raters']} raters, {raters['items']} items, {raters['unanimous']} unanimous\n"
            f"percent agreement {raters['percent_agreement']:.1f} (over pairs of raters)\n"
            f"Fleiss' kappa {raters['fleiss_kappa']:.3f}\nGwet's AC1 {raters['gwet_ac1']:.3f}"
        )


def _build(arguments: Namespace) -> None:
    from dravida.api.dataset_building import build_dataset

    names = ("task", "overwrite", "push_to_hub", "public", "accept_licence_risk")
    options = {name: getattr(arguments, name) for name in names}
    for name in ("validation_file", "test_file"):
        options[name], *others = getattr(arguments, name) or [None]
        if others:
            raise DravidaError(f"A built dataset takes one --{name}. Join the files first.")
    built = build_dataset(arguments.name, arguments.output_dir, reading=read_options(arguments), **options)
    print(f"Built {built.folder}.", *filter(None, [built.address]), sep="\n")


def main(parser: ArgumentParser, argv: list[str]) -> None:
    actions = parser.add_subparsers(required=True, metavar="list|check|build")
    actions.add_parser("list", help="the registered corpora").set_defaults(action=_list)

    check = actions.add_parser("check", help="labels, scripts, duplicates, overlap and raters' agreement")
    check.add_argument("sources", nargs="*", metavar="DATASET|FILE")
    check.add_argument("--dataset")
    for split in SPLITS:
        check.add_argument(f"--{split}_file", type=Path, nargs="+", action="extend")
    check.add_argument("--task", choices=["classify", "tag"])
    check.add_argument("--json", action="store_true")
    add_reading(check)
    check.set_defaults(action=_check)

    build = actions.add_parser("build", help="write a corpus or your own labelled file as Parquet with a card")
    build.add_argument("name", metavar="CORPUS|FILE")
    for split in SPLITS[1:]:
        build.add_argument(f"--{split}_file", type=Path, action="append")
    build.add_argument("--task", choices=["classify", "tag"])
    add_reading(build)
    add_output_dir(build)
    build.add_argument("--push_to_hub", metavar="USER/NAME")
    add_publicity(build, corpora=True)
    build.set_defaults(action=_build)

    arguments = parser.parse_args(argv)
    arguments.action(arguments)
