"""A dataset from a corpus name, a Hub id, a folder or the user's files."""

import json
from collections.abc import Callable, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeGuard

from dravida.data.corpora import CORPORA
from dravida.data.examples import IN_MEMORY, LOCAL_FILE, SPLITS, Dataset, Source, labels_of
from dravida.data.files.layout import ReadOptions
from dravida.data.files.tables import Table, naming_file, read_table
from dravida.data.frames import Frame, from_frame
from dravida.data.labelled import labelled_texts, listed, usable, with_settled_labels
from dravida.data.names import named
from dravida.data.tagged import Numbered, is_tagged_table, read_tagged, tagged_sentences
from dravida.errors import DravidaError, first_line, unknown

NamedTables = dict[str, dict[str, list[Any]]]
SPLIT_ALIASES = {"dev": "validation", "valid": "validation", "val": "validation"}
_FEW_LABELS, _MOST_LABELS = 100, 1_000


def _assemble(task: str, rows: Mapping[str, Numbered], source: Source, options: ReadOptions) -> Dataset:
    if task == "classify":
        rows = with_settled_labels(rows, options)
    elif options.several_labels:
        raise DravidaError("A word has one tag. `multi_label=True` and `label_columns=` are for classifiers.")
    splits, notes = {}, []
    for split, numbered in rows.items():
        with naming_file(Path(split)):
            splits[split], dropped = usable(numbered, split)
        notes += dropped
    return Dataset(task, splits, source, notes=tuple(notes)).with_unified_labels()


def _converter(task: str) -> Callable[..., Numbered]:
    return tagged_sentences if task == "tag" else labelled_texts


def _table(source: Path | Frame, options: ReadOptions) -> Table:
    return read_table(source, options) if isinstance(source, Path) else from_frame(source)


def columns_of(source: Path | Frame, options: ReadOptions) -> dict[str, list[Any]]:
    table = _table(source, options)
    return _with_class_names(table.whole(), table.arrow_schema)


def is_by_split(data: object) -> TypeGuard[Mapping[str, object]]:
    """Whether it is a mapping of splits, and not of columns."""
    return isinstance(data, Mapping) and bool(data) and data.keys() <= {*SPLITS, *SPLIT_ALIASES}


def has_labels(sources: Sequence[Path | Frame], split: str, options: ReadOptions) -> bool:
    """A file that the user names is meant to be scored; a `datasets` object may hold a split with no labels."""
    return any(
        isinstance(one, Path) or _is_labelled({split: columns_of(one, options)}, split, options) for one in sources
    )


def _numbered(task: str, source: Path | Frame, options: ReadOptions) -> tuple[Numbered, str | None]:
    """The rows, and the name that the table's header gives to the labels."""
    if task == "tag" and isinstance(source, Path) and not is_tagged_table(source, options):
        return read_tagged(source, options), None
    table = _table(source, options)
    columns = _with_class_names(table.whole(), table.arrow_schema)
    with naming_file(source) if isinstance(source, Path) else nullcontext():
        rows = _converter(task)(columns, options, table)
    return rows, None if table.reading.header_row == 0 else table.reading.label_column


def from_tables(task: str, splits: Mapping[str, Sequence[Path | Frame]], options: ReadOptions) -> Dataset:
    """From the user's files or tables in memory, any number for each split."""
    rows: dict[str, Numbered] = {}
    header: tuple[str, str] | None = None
    for split, sources in splits.items():
        rows[split] = []
        for position, source in enumerate(sources, 1):
            numbered, label_name = _numbered(task, source, options)
            header = header or (("id", label_name) if label_name else None)
            if len(sources) > 1:  # each has its own ids
                numbered = [(number, row.changed(id=f"{position}/{row.id}")) for number, row in numbered]
            rows[split] += numbered
    are_files = all(isinstance(source, Path) for sources in splits.values() for source in sources)
    return _assemble(task, rows, Source(LOCAL_FILE if are_files else IN_MEMORY, header=header), options)


def from_files(task: str, files: Mapping[str, Path], options: ReadOptions) -> Dataset:
    return from_tables(task, {split: [path] for split, path in files.items()}, options)


def _with_class_names(columns: dict[str, list[Any]], schema: Any) -> dict[str, list[Any]]:
    """Parquet written by `datasets` holds class numbers, and their names in its metadata."""
    metadata = json.loads((getattr(schema, "metadata", None) or {}).get(b"huggingface", "{}"))
    for column, feature in metadata.get("info", {}).get("features", {}).items():
        if isinstance(feature, dict) and (names := feature.get("feature", feature).get("names")):
            columns[column] = [_class_name(names, cell) for cell in columns[column]]
    return columns


def _class_name(names: list[str], cell: Any) -> Any:
    if isinstance(cell, list):
        return [_class_name(names, item) for item in cell]
    return names[cell] if cell is not None and cell >= 0 else None


def dataset_tables(name: str) -> NamedTables:
    """Every split's columns, for a registered corpus, a Hub dataset or a folder that `dravida data build` wrote."""
    if name in CORPORA:
        return CORPORA[name].tables()
    built = {path.stem: path for path in sorted(Path(name, "data").glob("*.parquet"))}
    if not built and "/" not in name and not Path(name).is_dir():
        raise unknown("dataset", name, CORPORA)
    if Path(name).is_file():
        raise DravidaError(f"{name} is a file. Pass it as `train_file=`.")
    import datasets
    from httpx2 import TransportError

    try:
        # By files, because load_dataset(folder) goes on serving cached rows after they are rewritten.
        files = {split: str(path) for split, path in built.items()}
        loaded = datasets.load_dataset("parquet", data_files=files) if "train" in built else datasets.load_dataset(name)
    except (OSError, ValueError, RuntimeError, TransportError) as error:
        raise DravidaError(f"Cannot load the dataset {name}: {first_line(error)}") from error
    return {
        SPLIT_ALIASES.get(split, str(split)): _with_class_names(rows.to_dict(), rows.features.arrow_schema)
        for split, rows in loaded.items()
    }


def from_name(task: str, name: str, options: ReadOptions, labels_file: Path | None = None) -> Dataset:
    corpus = CORPORA.get(name)
    if corpus and corpus.task != task:
        raise DravidaError(f"{name} is a corpus for the task '{corpus.task}', not '{task}'.")
    tables = dataset_tables(name)
    source = corpus.source if corpus else Source(Path(name).name if Path(name).exists() else name)
    if corpus:
        options = options.with_columns(corpus.text_column, corpus.label_column)
        if corpus.model_labelled not in (None, options.label_column) or labels_file:
            source = replace(source, caveat="")
    source = replace(
        source, text_column=options.text_column, label_column=None if labels_file else options.label_column
    )
    if labels_file:
        from dravida.data.raters import relabel

        tables, options = relabel(tables, labels_file), replace(options, label_column="label")
    rows = {}
    for split in SPLITS:
        with naming_file(Path(name)):
            numbered = _converter(task)(tables[split], options) if _is_labelled(tables, split, options) else []
        if numbered:
            rows[split] = numbered
    data = _assemble(task, rows, source, options)
    return replace(data, metric=corpus.metric, folds_take_test=corpus.folds_take_test) if corpus else data


def from_file_or_name(name: str, options: ReadOptions) -> Dataset:
    """Labelled texts to learn from."""
    if Path(name).is_file():
        return from_files("classify", {"train": Path(name)}, options)
    return from_name("classify", name, options)


def _is_labelled(tables: NamedTables, split: str, options: ReadOptions) -> bool:
    """Hub datasets often publish a test split whose labels are all withheld."""
    columns = tables.get(split, {})
    asked = [name for name in options.label_columns or [options.label_column or ""] if name in columns]
    labels = asked or named("label", columns)
    return bool(columns) and (split == "train" or not labels or any(cell is not None for cell in columns[labels[0]]))


def check_label_count(data: Dataset) -> None:
    """Ids or free text taken for the label would cost hours and gigabytes, and mean nothing."""
    for split, rows in data.splits.items():
        labels = labels_of(rows)
        distinct = list(dict.fromkeys(labels))
        if len(distinct) > min(_MOST_LABELS, max(_FEW_LABELS, len(labels) / 2)):
            raise DravidaError(
                f"The {len(labels):,} labels of {split} take {len(distinct):,} different values "
                f"({listed([label[:20] for label in distinct])}), so they look like ids or texts. There can be "
                f"{_MOST_LABELS:,} classes at most. Name the column of labels with `label_column=`."
            )
