"""Building a Hub dataset from a registered corpus or from the user's own files."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Literal, NamedTuple

from dravida.api.publishing import push_corpus
from dravida.data.corpora import CORPORA
from dravida.data.corpora.corpus import Corpus, Tables
from dravida.data.examples import Example, Source, inputs_of
from dravida.data.files.layout import ReadOptions
from dravida.data.loading import from_files
from dravida.data.tagged import looks_tagged
from dravida.errors import DravidaError, naming_extras, unknown
from dravida.files import check_output_folder, our_files, whole_folder
from dravida.hub.push import check_can_push
from dravida.processes import warn


class BuiltDataset(NamedTuple):
    folder: Path
    address: str | None  # on the Hub, if it was pushed


def _own_corpus(files: Mapping[str, Path], task: str | None, options: ReadOptions) -> Corpus:
    """Only texts and labels: a file's other columns may name the people who wrote them."""
    data = from_files(task or ("tag" if looks_tagged(files["train"], options) else "classify"), files, options)
    for note in data.notes:
        warn(note)
    inputs, labels = ("tokens", "tags") if data.task == "tag" else ("text", "label")
    has_languages = all(row.languages for rows in data.splits.values() for row in rows)

    def columns(rows: list[Example]) -> dict[str, list]:
        table = {inputs: inputs_of(rows), labels: [row.shown_label for row in rows]}
        return table | ({"languages": [row.languages for row in rows]} if has_languages else {})

    tables: Tables = {split: columns(rows) for split, rows in data.splits.items()}
    return Corpus(Source(files["train"].stem), data.task, "", lambda: tables, class_columns=(labels,))


def build_dataset(
    source: str | Path,
    output_dir: Path | None = None,
    *,
    validation_file: Path | None = None,
    test_file: Path | None = None,
    task: Literal["classify", "tag"] | None = None,
    reading: ReadOptions | None = None,
    overwrite: bool = False,
    push_to_hub: str | None = None,
    public: bool = False,
    accept_licence_risk: bool = False,
    token: str | None = None,
) -> BuiltDataset:
    """Write a corpus, or a labelled file as the training split, as Parquet with typed features and a card."""
    with naming_extras():
        from dravida.hub.datasets import write_dataset

    named = {"train": Path(source), "validation": validation_file, "test": test_file}
    files = {split: path for split, path in named.items() if path}
    folder = output_dir or Path("runs", "datasets", Path(source).stem)
    check_output_folder(folder, overwrite)
    if isinstance(source, str) and source in CORPORA:
        if len(files) > 1:
            raise DravidaError(f"{source} has its own splits. `validation_file=` and `test_file=` go with a file.")
        corpus = replace(CORPORA[source], tables=cache(CORPORA[source].tables))
    elif Path(source).suffix or Path(source).exists():
        if {(folder / name).resolve() for name in our_files(folder)} & {path.resolve() for path in files.values()}:
            raise DravidaError(f"{folder} holds a file that this reads. Name another `output_dir=`.")
        corpus = _own_corpus(files, task, reading or ReadOptions())
    else:
        raise unknown("corpus or file", source, CORPORA)
    if push_to_hub:
        if public and not (corpus.licence_id or accept_licence_risk):
            raise DravidaError(
                f"The licence of {corpus.source.name} is: {corpus.source.licence}. Pass `accept_licence_risk=True` if "
                "you have the right to publish it."
            )
        check_can_push(push_to_hub, token, public, "dataset")
    with whole_folder(folder, overwrite) as staged:
        write_dataset(corpus, corpus.tables(), staged, push_to_hub)
    return BuiltDataset(folder, push_corpus(corpus, push_to_hub, public, token) if push_to_hub else None)
