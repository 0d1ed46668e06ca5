"""Splitting lines of text into cells."""

import csv
import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from dravida.data.files.text import MAX_LINE_CHARACTERS
from dravida.errors import DravidaError

SEPARATORS = ("\t", ",", ";", "|")
_MOST_LINES_IN_A_CELL = 200
_MANY_LINES = 8
_QUOTING_ADVICE = 'Put that cell in quotes and write each " inside it as "".'

# An over-long text is refused row by row, later; the reader must get past it.
csv.field_size_limit(MAX_LINE_CHARACTERS)


def _shape(cell: str) -> str:
    return re.sub(r"\d+", "0", cell.strip().casefold())


@dataclass
class Dialect:
    """How a file's lines become rows. With no separator, each line is one cell, exactly as typed."""

    separator: str | None
    width: int = 1
    shapes: list[set[str]] = field(default_factory=list)  # what each column's cells look like; none to trust quotes
    quotes_cells: bool = True

    def learn(self, rows: Sequence[Sequence[str]], lines: Sequence[str]) -> None:
        whole = [row for row in rows if len(row) == self.width and not any("\n" in cell for cell in row)]
        self.shapes = [{_shape(row[index]) for row in whole} for index in range(self.width)]
        self.quotes_cells = sum(line.startswith('"') for line in lines) > 1

    def are_rows(self, lines: Sequence[str]) -> bool:
        """Whether lines that a pair of quotes would join into one row are each a row in their own right."""
        separator = self.separator or ""
        if separator == "\t":
            return all(line.count("\t") + 1 >= self.width for line in lines)
        if not self.shapes:
            return False
        if self.width == 1:
            return len(lines) > _MANY_LINES and not self.quotes_cells
        rows = [line.split(separator) for line in lines if line.strip()]
        if any(len(row) < self.width for row in rows):
            return False
        if len(rows) > _MANY_LINES and all(len(row) == self.width for row in rows):
            return True
        # A comment's lines may hold commas too, but they do not begin with an id or end with a label.
        return any(all(_shape(row[end]) in self.shapes[end] - {""} for row in rows) for end in (0, -1))

    def rows(self, lines: Iterable[str], first: int = 1) -> Iterator[list[str]]:
        if self.separator is None:
            return ([line.rstrip("\r\n")] for line in lines)
        if self.separator == "\t":
            return self._tab_rows(iter(lines))
        return self._quoted_rows(iter(lines), self.separator, first)

    def _quoted_rows(self, lines: Iterator[str], separator: str, first: int) -> Iterator[list[str]]:
        for number, line in enumerate(lines, first):
            if '"' not in line:
                yield line.rstrip("\r\n").split(separator)  # three times as fast as the reader
                continue
            spanned = [line]
            try:
                row = next(csv.reader(_recording(spanned, lines), delimiter=separator, strict=True))
            except csv.Error as error:
                raise DravidaError(f"Row {number} has a stray quotation mark ({error}). {_QUOTING_ADVICE}") from error
            if len(spanned) > 1 and self.are_rows(spanned):
                raise DravidaError(
                    f"Row {number} has a stray quotation mark, which would swallow the next {len(spanned) - 1} rows. "
                    f"{_QUOTING_ADVICE} If those lines really are one cell, pass `separator=`."
                )
            yield row

    def _tab_rows(self, lines: Iterator[str]) -> Iterator[list[str]]:
        """Some programs quote the cells of a TSV and others never do, so quotes count only where well formed."""
        ahead: deque[str] = deque()

        def following() -> str:
            return ahead.popleft() if ahead else next(lines, "")

        while line := following():
            cells, spanned = line.rstrip("\r\n").split("\t"), [line]
            if '"' in line:
                more = (following() for _ in range(_MOST_LINES_IN_A_CELL))
                try:
                    quoted = next(csv.reader(_recording(spanned, filter(None, more)), delimiter="\t", strict=True))
                    if len(spanned) == 1 or not self.are_rows(spanned):
                        cells, spanned = quoted, [line]
                except csv.Error:
                    pass
                ahead.extendleft(reversed(spanned[1:]))
            yield cells


def _recording(spanned: list[str], lines: Iterator[str]) -> Iterator[str]:
    """The line in `spanned`, then as many more as are asked for, which are added to it."""
    yield spanned[0]
    for line in lines:
        spanned.append(line)
        yield line


def sample_rows(lines: list[str], separator: str | None) -> tuple[list[list[str]], int]:
    """The rows of a file's first lines, up to any that is cut off or malformed, and their usual width."""
    width = max((line.rstrip().count("\t") + 1 for line in lines), default=1) if separator == "\t" else 2
    rows = []
    try:
        for row in Dialect(separator, width).rows(lines):
            rows.append(row)
    except DravidaError:
        pass  # the real read reports it, if it is more than the end of the sample
    return rows, usual_width(rows)


def usual_width(rows: Sequence[Sequence[object]]) -> int:
    widths = Counter(len(row) for row in rows if any(str(cell).strip() for cell in row))
    return max(widths, key=lambda size: (widths[size], size), default=1)
