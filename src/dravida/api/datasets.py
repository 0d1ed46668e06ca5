"""`dravida.load_dataset`, and the one reading of `data` that training and scoring share."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Annotated, Literal, TypeAlias, cast

from dravida.data.corpora import CORPORA
from dravida.data.examples import SPLITS, Dataset, Source, label_set, labels_of
from dravida.data.files.layout import ReadOptions
from dravida.data.frames import Frame, is_frame
from dravida.data.labelled import listed
from dravida.data.loading import SPLIT_ALIASES, check_label_count, from_name, from_tables, has_labels, is_by_split
from dravida.errors import DravidaError, naming_extras, unknown
from dravida.models.base import Classifier, Tagger
from dravida.options import Options, about, declared, refuse_unknown, take
from dravida.processes import warn

Rows: TypeAlias = str | Path | Frame | Sequence[str | Path | Frame]  # one split's files or tables
Data: TypeAlias = Rows | Mapping[str, Rows] | Dataset  # or a corpus's name, a Hub id or a built folder
Task: TypeAlias = Literal["classify", "tag"]

_FILE_OPTIONS = ("separator", "header", "encoding", "sheet")
_FILE_SUFFIXES = (".csv", ".tsv", ".txt", ".json", ".jsonl", ".xlsx", ".parquet", ".conll", ".conllu")


class LabelsOptions(Options, kw_only=True, frozen=True):
    labels_file: Annotated[str | None, about("ids and one or several raters' labels, to replace a corpus's")] = None


def one_of(name: str, value: Data | None, options: dict[str, object], *flags: str) -> Data | None:
    """An argument, which may come under the names of its flags instead."""
    given = {name: value} | {flag: options.pop(flag, None) for flag in flags}
    given = {key: each for key, each in given.items() if each is not None}
    if len(given) > 1:
        raise DravidaError(f"Give either {' or '.join(f'`{key}=`' for key in given)}, not both.")
    for key, each in given.items():
        return cast(Data, Path(each) if key.endswith("_file") and isinstance(each, str) else each)
    return None


def dataset_name(data: object) -> str | None:
    """The name, if `data` names a corpus, a Hub dataset or a built folder, and not files or tables."""
    if isinstance(data, Path):
        return str(data) if data.is_dir() else None
    if not isinstance(data, str):
        return None
    path = Path(data).expanduser()
    is_file_name = path.suffix.lower() in _FILE_SUFFIXES or (path.suffix and data.count("/") != 1)
    return data if data in CORPORA or path.is_dir() or not (path.exists() or is_file_name) else None


def tables_in(rows: object) -> list[Path | Frame]:
    several = rows if isinstance(rows, list | tuple) and rows and not is_frame(rows) else [rows]
    for one in several:
        if not (isinstance(one, str | Path) or is_frame(one)):
            raise DravidaError(
                f"A {type(one).__name__} is not a table of labelled rows. Pass a file, a pandas, Polars or Arrow "
                'table, a `datasets` object, or columns, as in {"text": texts, "label": labels}.'
            )
    return [Path(one).expanduser() if isinstance(one, str | Path) else cast(Frame, one) for one in several]


def _by_split(data: object, own_split: str, options: ReadOptions) -> dict[str, list[Path | Frame]]:
    if not isinstance(data, Mapping) or (is_frame(data) and not is_by_split(data)):
        return {own_split: tables_in(data)}
    splits = {SPLIT_ALIASES.get(str(name), str(name)): tables_in(rows) for name, rows in data.items()}
    if not splits.keys() & set(SPLITS):
        raise unknown("split", next(iter(splits)), SPLITS)
    for name in splits.keys() - set(SPLITS):
        warn(f"The split {name!r} is left out: only {', '.join(SPLITS)} are used.")
    return {name: splits[name] for name in SPLITS if name in splits and has_labels(splits[name], name, options)}


def _refuse_idle(options: ReadOptions, names: Iterable[str], reason: str) -> None:
    for name in names:
        if getattr(options, name) is not None:
            raise DravidaError(f"`{name}=` would change nothing: {reason}.")


def dataset_of(
    task: str,
    data: Data,
    options: ReadOptions,
    labels_file: str | None = None,
    own_split: str = "train",
    **more_splits: Data | None,
) -> Dataset:
    """`own_split` is what `data` stands for when it is files or tables with no split named."""
    more = {split: tables_in(rows) for split, rows in more_splits.items() if rows is not None}
    name = dataset_name(data)
    if more and (name or isinstance(data, Dataset)):
        raise DravidaError(f"{name or 'A Dataset'} has its own splits. A {' or '.join(more)} file goes with your own.")
    if labels_file and not name:
        raise DravidaError("`labels_file=` replaces a corpus's labels, so it goes with `dataset=`.")
    if isinstance(data, Dataset):
        if data.task != task:
            raise DravidaError(f"The dataset is for the task '{data.task}', not '{task}'.")
        _refuse_idle(options, declared(ReadOptions), "a Dataset has been read already")
        found = data
    elif name:
        _refuse_idle(options, _FILE_OPTIONS, f"it is for files, and {name} is a dataset")
        found = from_name(task, name, options, Path(labels_file) if labels_file else None)
    else:
        splits = _by_split(data, own_split, options)
        if twice := splits.keys() & more.keys():
            raise DravidaError(f"The data already has a {min(twice)} split. Give it once.")
        splits |= more
        if not any(isinstance(table, Path) for tables in splits.values() for table in tables):
            _refuse_idle(options, _FILE_OPTIONS, "it is for files, and these rows are in memory")
        found = from_tables(task, {split: splits[split] for split in SPLITS if split in splits}, options)
    check_label_count(found)
    for note in () if found is data else found.notes:
        warn(note)
    return found


def task_of(data: object) -> str | None:
    """The task that a dataset or a corpus is for."""
    if isinstance(data, Dataset):
        return data.task
    return CORPORA[data].task if isinstance(data, str) and data in CORPORA else None


def dataset_for(
    model: Classifier | Tagger,
    data: Data,
    options: ReadOptions,
    labels_file: str | None = None,
    own_split: str = "test",
) -> Dataset:
    """Rows to score a trained model on, with their labels spelled as the model spells them."""
    source = model.provenance.source or Source("")
    if source.name == dataset_name(data):  # the view and task that it was trained on
        options = options.with_columns(source.text_column, source.label_column)
    if options.multi_label is None and not isinstance(data, Dataset):
        options = replace(options, multi_label=model.multi_label)
    found = dataset_of(model.task, data, options, labels_file, own_split).with_unified_labels(model.labels)
    if found.multi_label and not model.multi_label:
        raise DravidaError("The rows are multi-label, and this model gives each text exactly one label.")
    if model.multi_label:
        found = found.mapped(lambda row: row.changed(label=label_set(row.labels)))
    labels = set(labels_of(chain(*found.splits.values())))
    if not labels.intersection(model.labels):
        raise DravidaError(
            f"None of the labels in {found.source.name} ({listed(sorted(labels))}) is one of the model's "
            f"({listed(model.labels)})."
        )
    return found


@naming_extras()
def load_dataset(
    data: Data, validation: Rows | None = None, test: Rows | None = None, *, task: Task | None = None, **options: object
) -> Dataset:
    """Read labelled texts, or with `task="tag"` tagged sentences, exactly as `train` would.

    `data` is a corpus's name, a Hub id, a file or several, a table in memory, or a mapping of splits. The options say
    how to read it: `text_column`, `label_column`, `label_columns`, `multi_label`, `separator`, `header`, `encoding`,
    `sheet` and `labels_file`.
    """
    if task not in (None, "classify", "tag"):
        raise unknown("task", task, ("classify", "tag"))
    reading, labels = take(ReadOptions, options), take(LabelsOptions, options)
    refuse_unknown(options, [*declared(ReadOptions), *declared(LabelsOptions)])
    chosen = task or task_of(data) or "classify"
    return dataset_of(chosen, data, reading, labels.labels_file, validation=validation, test=test)
