"""A table as every reader gives it: named columns, in batches of rows, and an account of how it was read."""

from __future__ import annotations

import sys
from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

from dravida.data.cells import Cells, cell_text, python_cells
from dravida.errors import DravidaError
from dravida.processes import say

if TYPE_CHECKING:
    import pyarrow

Batch = dict[str, Cells]

MAX_COLUMNS = 16_384  # as in Excel
BATCH_ROWS = 65_536
BATCH_CHARACTERS = 8_000_000
_CELL_OVERHEAD = 40  # what an empty cell takes in memory, in characters
_SEPARATOR_NAMES = {"\t": "tabs", ",": "commas", ";": "semicolons", "|": "bars"}


@dataclass(frozen=True)
class Reading:
    """What was taken from a file. As a string, it is the line that tells the user."""

    name: str = "table"
    kind: str = "columns"  # such as "JSON" or "a text a line"
    sheet: str | None = None
    separator: str | None = None
    header_row: int | None = None  # from 1; 0 if there is no header, and None if the format names its columns
    has_bom: bool = False
    text_column: str | None = None
    label_column: str | None = None
    further_texts: str | None = None  # a list inside the rows, such as replies, that gets no rows of its own

    def __str__(self) -> str:
        parts = [f"sheet {self.sheet!r}" if self.sheet else self.kind]
        if self.separator:
            parts = [f"separated by {_SEPARATOR_NAMES.get(self.separator, repr(self.separator))}"]
        if self.header_row is not None:
            parts.append(f"header in row {self.header_row}" if self.header_row else "no header")
        roles = {"text": self.text_column, "labels": self.label_column}
        parts += [f"{role} from {column!r}" for role, column in roles.items() if column]
        line, further = f"{self.name}: {', '.join(parts)}.", self.further_texts
        return f'{line} The texts in {further!r} are not read: pass `sheet="{further}"` for those.' if further else line


@dataclass
class RowNumbers:
    """Where each row of data stands, as a spreadsheet numbers its rows."""

    first: int = 1
    blanks: list[int] = field(default_factory=list)  # for each blank row passed over, how many rows of data precede it

    def __getitem__(self, index: int) -> int:
        return self.first + index + bisect_right(self.blanks, index)

    def of_first(self, count: int) -> Sequence[int]:
        return [self[index] for index in range(count)] if self.blanks else range(self.first, self.first + count)


@dataclass
class Table:
    columns: list[str]
    batches: Iterator[Batch]
    row_numbers: RowNumbers = field(default_factory=RowNumbers)
    arrow_schema: pyarrow.Schema | None = None
    reading: Reading = field(default_factory=Reading)
    is_live: bool = False  # still being typed or piped, so nobody may read ahead

    def took(self, text_column: str | None, label_column: str | None) -> None:
        """Note the columns that were chosen, and tell the user all that was read."""
        self.reading = replace(self.reading, text_column=text_column, label_column=label_column)
        say(str(self.reading))

    def whole(self, most_rows: int = sys.maxsize) -> dict[str, list[Any]]:
        columns: dict[str, list[Any]] = {name: [] for name in self.columns}
        for batch in self.batches:
            for name, cells in batch.items():
                columns[name] += python_cells(cells)
                if len(columns[name]) > most_rows:
                    raise DravidaError(f"The file has more than {most_rows:,} rows, which is the limit here.")
        return columns


def table_of(columns: Mapping[str, Sequence[Any]]) -> Table:
    return Table(list(columns), iter([dict(columns)] if any(map(len, columns.values())) else []))


def batch_rows(row_length: int, width: int) -> int:
    return max(1, min(BATCH_ROWS, BATCH_CHARACTERS // (row_length + _CELL_OVERHEAD * max(1, width))))


def check_width(width: int) -> None:
    if width > MAX_COLUMNS:
        raise DravidaError(f"It has {width:,} columns, and the limit is {MAX_COLUMNS:,}. Put each text in its own row.")


def column_names(header: Sequence[object], width: int) -> list[str]:
    """Distinct names for `width` columns."""
    names: dict[str, None] = {}
    for index in range(width):
        name = (cell_text(header[index]).strip() if index < len(header) else "") or f"column_{index + 1}"
        while name in names:
            name += f"_{index + 1}"
        names[name] = None
    return list(names)
