"""From rows of cells, as a sheet or a CSV has them, to batches of columns."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

from dravida.data.cells import cell_text
from dravida.data.files.delimited import usual_width
from dravida.data.files.layout import ReadOptions, Rows, find_header
from dravida.data.table import Batch, RowNumbers, check_width, column_names
from dravida.errors import DravidaError


def _is_blank(cells: Sequence[Any]) -> bool:
    return not any(cell_text(cell).strip() for cell in cells)


@dataclass
class Grid:
    """A table's columns, and how far down it has been read."""

    columns: list[str]
    header_row: int  # from 1, or 0 if there is none; the data starts below it
    most_cells: int | None  # where a longer row can only mean a separator inside a text
    numbers: RowNumbers
    rows_read: int = 0  # titles, the header and blank rows included

    @classmethod
    def of(cls, sample: Rows, options: ReadOptions) -> "Grid":
        check_width(max(map(len, sample), default=0))
        skip, has_header = find_header(sample, options)
        header = sample[skip] if has_header and sample else []
        # The header or the usual row fixes the width, so that a stray separator is noticed. Trailing ones add nothing.
        usual = max(len(header), usual_width(sample[skip:]))
        regular = [row[: len(header) or usual] for row in sample[skip:] if len(row) <= usual]
        width = max((at + 1 for row in regular for at, cell in enumerate(row) if cell_text(cell).strip()), default=1)
        columns = column_names(header or (["text"] if width == 1 else []), width)
        # If the last column is mostly empty, a stray separator pushes nothing out of the table, but shifts the row.
        is_sparse = sum(_is_blank(row[width - 1 : width]) for row in regular if not _is_blank(row)) * 2 > len(regular)
        return cls(columns, skip + has_header, usual if is_sparse else None, RowNumbers(skip + has_header + 1))

    def batches(self, groups: Iterable[Rows]) -> Iterator[Batch]:
        """A batch for each group of the rows that come next."""
        for group in groups:
            rows = group[max(0, self.header_row - self.rows_read) :]
            self.rows_read += len(group)
            if set(map(len, rows)) != {len(self.columns)}:
                rows = list(self._fitted(rows, self.rows_read - len(rows) + 1))
            if rows:
                yield dict(zip(self.columns, zip(*rows)))

    def _fitted(self, rows: Rows, first: int) -> Iterator[Sequence[Any]]:
        width = len(self.columns)
        for number, row in enumerate(rows, first):
            is_shifted = len(row) > (self.most_cells or len(row)) and not _is_blank(row[width - 1 : width])
            if is_shifted or not _is_blank(row[width:]):
                raise DravidaError(
                    f"Row {number} has {len(row)} cells, but the table has {width} columns. "
                    "Put quotes around a text that holds the separator, or pass `separator=`."
                )
            # A blank line is an empty text in a single column, and no row at all in a wider table.
            if width == 1 or len(row) > 1 or not _is_blank(row):
                yield [*row[:width], *[""] * (width - len(row))]
            else:
                self.numbers.blanks.append(number - self.numbers.first - len(self.numbers.blanks))


def in_groups(rows: Iterator[Sequence[Any]], size: int) -> Iterator[Rows]:
    return iter(lambda: list(islice(rows, size)), [])
