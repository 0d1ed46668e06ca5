"""Splitting lines of text into cells."""

import csv
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from itertools import islice

from dravida.errors import DravidaError

SEPARATORS = ("\t", ",", ";", "|")
_MOST_LINES_IN_A_CELL = 200

# An over-long text is refused row by row, later; the reader must get past it.
csv.field_size_limit(2**31 - 1)


def split_rows(lines: Iterable[str], separator: str | None, width: int = 1) -> Iterator[list[str]]:
    """Rows of cells. With no separator, each line is one cell, exactly as typed."""
    if separator is None:
        return ([line.rstrip("\r\n")] for line in lines)
    if separator == "\t":
        return _tab_rows(iter(lines), width)
    return _quoted_rows(lines, separator)


def _quoted_rows(lines: Iterable[str], separator: str) -> Iterator[list[str]]:
    numbered, opened = enumerate(lines, 1), list[str]()
    source = iter(lambda: opened.pop() if opened else next(numbered, (0, None))[1], None)
    reader = csv.reader(source, delimiter=separator, strict=True)
    try:
        for number, line in numbered:  # noqa: B007 - the error names it
            if '"' in line:
                opened.append(line)
                yield next(reader)
            else:
                yield line.rstrip("\r\n").split(separator)  # three times as fast as the reader
    except csv.Error as error:
        raise DravidaError(
            f"The row that starts on line {number} has a stray quotation mark ({error}). "
            'Put that cell in quotes and write each " inside it as "".'
        ) from error


def _tab_rows(lines: Iterator[str], width: int) -> Iterator[list[str]]:
    """Some programs quote the cells of a TSV and others never do, so quotes count only where they are well formed."""
    ahead: deque[str] = deque()
    while line := ahead.popleft() if ahead else next(lines, ""):
        cells = line.rstrip("\r\n").split("\t")
        if '"' in line:
            ahead.extend(islice(lines, _MOST_LINES_IN_A_CELL - len(ahead)))
            reader = csv.reader([line, *ahead], delimiter="\t", strict=True)
            try:
                quoted = next(reader)
            except csv.Error:
                yield cells
                continue
            spanned = [line, *islice(ahead, reader.line_num - 1)]
            # Lines that each make a whole row are rows, even if one opens a quotation and another closes it.
            if len(spanned) == 1 or any(part.count("\t") + 1 < width for part in spanned):
                cells = quoted
                for _ in spanned[1:]:
                    ahead.popleft()
        yield cells


def sample_rows(lines: list[str], separator: str | None) -> tuple[list[list[str]], int]:
    """The rows of a file's first lines, up to any that is cut off or malformed, and their usual width."""
    width = 1
    if separator == "\t":
        width = max((line.rstrip().count("\t") + 1 for line in lines), default=1)
    rows = []
    try:
        for row in split_rows(lines, separator, width):
            rows.append(row)
    except DravidaError:
        pass  # the real read reports it, if it is more than the end of the sample
    widths = Counter(len(row) for row in rows if any(row))
    return rows, max(widths, key=lambda size: (widths[size], size), default=1)
