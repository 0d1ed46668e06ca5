"""A dataset from a corpus name, a Hub id, a folder or the user's files."""

import json
from collections.abc import Callable, Mapping
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any

from dravida.data.corpora import CORPORA
from dravida.data.examples import LOCAL_FILE, SPLITS, Dataset, Source, labels_of
from dravida.data.files.layout import ReadOptions
from dravida.data.files.tables import naming_file, read_table
from dravida.data.files.tagged import Numbered, read_tagged, tagged_sentences
from dravida.data.labelled import labelled_texts, listed, usable
from dravida.data.names import named
from dravida.errors import DravidaError, first_line, unknown

NamedTables = dict[str, dict[str, list[Any]]]
_SPLIT_ALIASES = {"dev": "validation", "valid": "validation", "val": "validation"}


def _assemble(task: str, rows: Mapping[str, Numbered], source: Source, metric: str = "macro_f1") -> Dataset:
    splits, notes = {}, []
    for split, numbered in rows.items():
        with naming_file(Path(split)):
            splits[split], dropped = usable(numbered, split)
        notes += dropped
    return Dataset(task, splits, source, metric, tuple(notes)).with_unified_labels()


def _converter(task: str) -> Callable[..., Numbered]:
    return tagged_sentences if task == "tag" else labelled_texts


def from_files(task: str, files: Mapping[str, Path], options: ReadOptions) -> Dataset:
    rows = {}
    for split, path in files.items():
        if task == "tag":
            rows[split] = read_tagged(path, options)
            continue
        table = read_table(path, options)
        columns = _with_class_names(table.whole(), table.arrow_schema)
        with naming_file(path):
            rows[split] = labelled_texts(columns, options, table.first_row)
    return _assemble(task, rows, Source(LOCAL_FILE))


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
        raise DravidaError(f"{name} is a file. Pass it as --train_file.")
    import datasets

    try:
        # By files, because load_dataset(folder) goes on serving cached rows after they are rewritten.
        files = {split: str(path) for split, path in built.items()}
        loaded = datasets.load_dataset("parquet", data_files=files) if "train" in built else datasets.load_dataset(name)
    except (OSError, ValueError, RuntimeError) as error:
        raise DravidaError(f"Cannot load the dataset {name}: {first_line(error)}") from error
    return {
        _SPLIT_ALIASES.get(split, str(split)): _with_class_names(rows.to_dict(), rows.features.arrow_schema)
        for split, rows in loaded.items()
    }


def from_name(task: str, name: str, options: ReadOptions, labels_file: Path | None = None) -> Dataset:
    corpus = CORPORA.get(name)
    if corpus and corpus.task != task:
        raise DravidaError(f"{name} is a corpus for the task '{corpus.task}', not '{task}'.")
    tables = dataset_tables(name)
    source = corpus.source if corpus else Source(Path(name).name if Path(name).exists() else name)
    if corpus:
        options = replace(
            options,
            text_column=options.text_column or corpus.text_column,
            label_column=options.label_column or corpus.label_column,
        )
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
    return _assemble(task, rows, source, corpus.metric if corpus else "macro_f1")


def from_file_or_name(name: str, options: ReadOptions) -> Dataset:
    """Labelled texts to learn from."""
    if Path(name).is_file():
        return from_files("classify", {"train": Path(name)}, options)
    return from_name("classify", name, options)


def _is_labelled(tables: NamedTables, split: str, options: ReadOptions) -> bool:
    """Hub datasets often publish a test split whose labels are all withheld."""
    columns = tables.get(split, {})
    labels = [options.label_column] if options.label_column in columns else named("label", columns)
    return bool(columns) and (split == "train" or not labels or any(cell is not None for cell in columns[labels[0]]))


def for_model(
    model: Any, name: str, options: ReadOptions, labels_file: Path | None = None, file_split: str = "test"
) -> Dataset:
    """A file or dataset to score a trained model on, with its labels spelled as the model spells them."""
    if model.task not in ("classify", "tag"):
        raise DravidaError(
            "Only classifiers and taggers can be scored here. `dravida train reform` scores the splitter."
        )
    if Path(name).is_file() or (Path(name).suffix and name.count("/") != 1 and not Path(name).exists()):
        data = from_files(model.task, {file_split: Path(name)}, options)
    else:
        source = model.provenance.source
        if source and source.name == name:  # the view and task that it was trained on
            asked = {key: getattr(options, key) or getattr(source, key) for key in ("text_column", "label_column")}
            options = replace(options, **asked)
        data = from_name(model.task, name, options, labels_file)
    data = data.with_unified_labels(model.labels)
    found = set(labels_of(chain(*data.splits.values())))
    if not found.intersection(model.labels):
        raise DravidaError(
            f"None of the labels in {name} ({listed(sorted(found))}) is one of the model's ({listed(model.labels)})."
        )
    return data


def held_out_split(data: Dataset, asked: str | None) -> str:
    split = asked or next((name for name in ("test", "validation") if name in data.splits), "test")
    if split not in data.splits:
        raise unknown("labelled split", split, data.splits)
    return split
