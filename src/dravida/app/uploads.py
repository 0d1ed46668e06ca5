"""An uploaded table: reading it within the page's limits, labelling it, and paging through its rows."""

import zipfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import dravida
from dravida.data import columns as choose
from dravida.data.cells import cell_text
from dravida.data.files.layout import ReadOptions
from dravida.data.files.parquet import open_parquet, parquet_size
from dravida.data.files.tables import file_format, read_table
from dravida.data.files.workbooks import sheet_names
from dravida.data.files.writing import write_table
from dravida.data.table import Reading
from dravida.errors import DravidaError
from dravida.models.base import Classifier
from dravida.summary.results import NO_LABELS, Summary

MAX_UPLOAD_BYTES = 20 * 2**20
MAX_ROWS = 200_000
PAGE_ROWS = 25
_MAX_UNPACKED_BYTES = 10 * MAX_UPLOAD_BYTES
_SHOWN_COLUMNS = 30
_SHOWN_TEXTS = 3

Columns = dict[str, list[object]]


def _unpacked_size(path: Path, kind: str) -> int:
    if kind == "parquet":
        return parquet_size(open_parquet(path))
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            return sum(member.file_size for member in archive.infolist())
    return path.stat().st_size


def checked_format(path: Path | None, options: ReadOptions) -> tuple[Path, str]:
    if path is None:
        raise DravidaError("Upload a file first.")
    if not path.is_file():
        raise DravidaError("The upload has expired, and was deleted. Upload the file again.")
    kind = file_format(path, options)
    if _unpacked_size(path, kind) > _MAX_UNPACKED_BYTES:
        raise DravidaError("The file unpacks to more than this page takes. `dravida predict` has no such limit.")
    return path, kind


def sheets_of(path: Path | None) -> list[str]:
    path, kind = checked_format(path, ReadOptions())
    return sheet_names(path) if kind == "workbook" else []


class Page(NamedTuple):
    number: int
    pages: int
    matches: int
    columns: list[str]
    rows: list[list[str]]


@dataclass(frozen=True)
class Upload:
    columns: Columns
    reading: Reading

    @classmethod
    def read(cls, path: Path | None, options: ReadOptions) -> "Upload":
        table = read_table(checked_format(path, options)[0], options)
        columns = table.whole(MAX_ROWS)
        if not any(columns.values()):
            raise DravidaError(f"{table.reading.name} has no rows below its header.")
        return cls(columns, table.reading)

    def with_text_column(self, asked: str | None) -> "Upload":
        sample = {name: cells[: choose.SAMPLE_ROWS] for name, cells in self.columns.items()}
        column = choose.asked_column(sample, asked) if asked else choose.text_column(sample)
        return replace(self, reading=replace(self.reading, text_column=column))

    @property
    def texts(self) -> list[object]:
        return self.columns[str(self.reading.text_column)]

    def first_texts(self) -> list[str]:
        return list(islice(filter(None, map(cell_text, self.texts)), _SHOWN_TEXTS))

    def labelled_by(self, model: Classifier) -> "Labelled":
        columns = dravida.label(model, self.columns, text_column=self.reading.text_column)
        return Labelled(columns, self.reading, [name for name in columns if name not in self.columns])


@dataclass(frozen=True)
class Labelled(Upload):
    added: list[str]  # the label's column comes first

    @property
    def labels(self) -> list[object]:
        return self.columns[self.added[0]]

    def label_lists(self) -> Iterator[list[str]]:
        """Each row's labels, as a summary counts them."""
        return (
            (cell or [NO_LABELS]) if isinstance(cell, list) else [str(cell)] if cell else [] for cell in self.labels
        )

    def summary(self, by: str | None = None, day_first: bool | None = None) -> Summary:
        if not any(self.label_lists()):
            raise DravidaError(f"No row has a text in {self.reading.text_column!r}. Choose another `text_column=`.")
        summary = dravida.summarize(
            self.columns, by, day_first=day_first, label_column=self.added[0], text_column=self.reading.text_column
        )
        return replace(summary, title=self.reading.name)

    def write(self, folder: Path, suffix: str) -> Path:
        path = folder / f"{Path(self.reading.name).stem}-labelled{suffix}"
        # Without the byte-order mark, Excel reads a CSV's Tamil as Latin-1.
        write_table(path, list(self.columns), [dict(self.columns)], bom=True)
        return path

    def page(self, number: int, labels: Sequence[str], search: str) -> Page:
        """The nearest page that there is, with the text and the answers in front of the other columns."""
        wanted = search.casefold()
        matches = [
            index
            for index, (text, own) in enumerate(zip(self.texts, self.label_lists()))
            if (not labels or any(label in labels for label in own))
            and (not wanted or wanted in cell_text(text).casefold())
        ]
        pages = max(1, -(-len(matches) // PAGE_ROWS))
        number = min(max(1, number), pages)
        names = list(dict.fromkeys([str(self.reading.text_column), *self.added, *self.columns]))[:_SHOWN_COLUMNS]
        rows = [
            [self._shown(name, index) for name in names] for index in matches[(number - 1) * PAGE_ROWS :][:PAGE_ROWS]
        ]
        return Page(number, pages, len(matches), names, rows)

    def _shown(self, name: str, index: int) -> str:
        cell = self.columns[name][index]
        if name in self.added and isinstance(cell, list):
            return ", ".join(cell) or NO_LABELS
        return f"{cell:.2f}" if name in self.added and isinstance(cell, float) else cell_text(cell)
