"""Labelled examples and datasets, for both tasks."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import TYPE_CHECKING, Any, TypeAlias

import msgspec
import numpy as np

from dravida.data.names import label_spellings
from dravida.errors import DravidaError, unknown
from dravida.options import check_metric
from dravida.text.normalization import normalize

if TYPE_CHECKING:
    import pandas

SPLITS = ("train", "validation", "test")
LOCAL_FILE = "a local file"
IN_MEMORY = "a table in memory"

LabelSet: TypeAlias = tuple[str, ...]  # a multi-label text's labels, sorted; a list is a sentence's tags


def label_set(labels: Iterable[str]) -> LabelSet:
    return tuple(sorted(set(labels)))


def comparable(text: str) -> str:
    """The same for texts that differ only in case, spacing or Unicode spelling."""
    return normalize(text).casefold()


def text_fingerprint(text: str) -> int:
    """The same for texts that are `comparable`."""
    return int.from_bytes(hashlib.blake2b(comparable(text).encode(), digest_size=7).digest())


class Example(msgspec.Struct, gc=False):
    """A text and its label or `LabelSet`, or a sentence's words and their tags."""

    input: Any
    label: Any
    id: str
    languages: list[str] | None = None

    @property
    def text(self) -> str:
        return self.input if isinstance(self.input, str) else " ".join(self.input)

    @property
    def labels(self) -> list[str]:
        return [self.label] if isinstance(self.label, str) else self.label

    @property
    def multi_label(self) -> bool:
        return isinstance(self.label, tuple)

    @property
    def shown_label(self) -> str | list[str]:
        """As a table holds it."""
        return list(self.label) if self.multi_label else self.label

    def fingerprint(self) -> int:
        return text_fingerprint(self.text)

    def changed(self, **fields: Any) -> Example:
        return msgspec.structs.replace(self, **fields)


def inputs_of(examples: Iterable[Example]) -> list[Any]:
    return [example.input for example in examples]


def labels_of(examples: Iterable[Example]) -> list[str]:
    """Every label, or every tag, end to end."""
    labels = [example.label for example in examples]
    if set(map(type, labels)) == {str}:
        return labels
    return list(chain.from_iterable([label] if isinstance(label, str) else label for label in labels))


def indicators(sets: Sequence[Iterable[str]], labels: Sequence[str]) -> np.ndarray:
    """A row for each set and a column for each of `labels`: whether it has that label."""
    numbers, matrix = {label: at for at, label in enumerate(labels)}, np.zeros((len(sets), len(labels)), bool)
    for row, own in enumerate(sets):
        matrix[row, [numbers[label] for label in own if label in numbers]] = True
    return matrix


def fingerprints_of(examples: Iterable[Example]) -> np.ndarray:
    return np.array([example.fingerprint() for example in examples], np.int64)


def each(convert: Callable[[str], str], value: str | list[str] | LabelSet) -> str | list[str] | LabelSet:
    """`convert` applied to a text or label, to each label of a set, or to each of a sentence's words or tags."""
    if isinstance(value, str):
        return convert(value)
    return (label_set if isinstance(value, tuple) else list)(map(convert, value))


@dataclass(frozen=True)
class Source:
    """What cards and reports say about where data came from. It never holds a local path."""

    name: str
    languages: tuple[str, ...] = ()
    licence: str = "not stated"
    credit: str = ""
    caveat: str = ""  # shown beside every score
    spellings: dict[str, str] = field(default_factory=dict)  # each label as the organisers write it
    header: tuple[str, str] | None = None  # what they call the id and the label
    text_column: str | None = None
    label_column: str | None = None

    @property
    def is_users_own(self) -> bool:
        """Whether the name describes the data without identifying it."""
        return self.name in (LOCAL_FILE, IN_MEMORY)


@dataclass(frozen=True, repr=False)
class Dataset:
    """Labelled examples, by split."""

    task: str
    splits: dict[str, list[Example]]
    source: Source
    metric: str = "macro_f1"
    notes: tuple[str, ...] = ()  # rows that were dropped, and why
    heads: Sequence[list[str]] = ()  # in joint training, the groups of labels that compete with one another
    folds_take_test: bool = False  # see `Corpus`
    withheld: frozenset[int] = frozenset()  # fingerprints of the held-out texts as they were before cleaning

    def __repr__(self) -> str:
        sizes = ", ".join(f"{name} {len(rows):,}" for name, rows in self.splits.items())
        return f"<Dataset to {self.task}, from {self.source.name}: {sizes}>"

    def to_pandas(self, split: str = "train") -> pandas.DataFrame:
        import pandas

        if split not in self.splits:
            raise unknown("split", split, self.splits)
        names = ["id", "words", "tags"] if self.task == "tag" else ["id", "text", "label"]
        return pandas.DataFrame([(row.id, row.input, row.shown_label) for row in self.splits[split]], columns=names)

    @property
    def train(self) -> list[Example]:
        if "train" not in self.splits:
            raise DravidaError(f"{self.source.name} has no train split.")
        return self.splits["train"]

    @property
    def validation(self) -> list[Example]:
        """Empty while refitting."""
        return self.splits.get("validation", [])

    @property
    def labels(self) -> list[str]:
        return sorted(set(labels_of(self.train)))

    @property
    def multi_label(self) -> bool:
        """Whether a text has any number of labels, and not exactly one."""
        return any(row.multi_label for rows in self.splits.values() for row in rows[:1])

    def held_out_fingerprints(self) -> frozenset[int]:
        return self.withheld.union(
            row.fingerprint() for name in self.splits if name != "train" for row in self.splits[name]
        )

    def with_metric(self, metric: str | None) -> Dataset:
        check_metric(metric, self.multi_label)
        return replace(self, metric=metric or self.metric)

    def with_splits(self, **splits: list[Example]) -> Dataset:
        return replace(self, splits=splits)

    def mapped(self, change: Callable[[Example], Example]) -> Dataset:
        return self.with_splits(**{name: list(map(change, examples)) for name, examples in self.splits.items()})

    def with_unified_labels(self, known: Sequence[str] = ()) -> Dataset:
        """Each class under one spelling: that of `known`, else the commonest in training."""
        training = label_spellings(labels_of(self.splits.get("train", [])), known)
        spellings = label_spellings(labels_of(chain(*self.splits.values())), [*known, *training.values()])
        if all(label == spelling for label, spelling in spellings.items()):
            return self
        return self.mapped(lambda example: example.changed(label=each(spellings.__getitem__, example.label)))
