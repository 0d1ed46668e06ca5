"""Working out a table's separator and header from its first rows."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any

from dravida.data.cells import cell_text
from dravida.data.files.delimited import SEPARATORS, sample_rows
from dravida.data.names import COLUMN_NAMES, SENTIMENT_SPELLINGS, column_key, label_key
from dravida.errors import DravidaError
from dravida.options import about

_MOST_TITLE_ROWS = 10
_SEPARATOR_OF_SUFFIX = {".csv": ",", ".tsv": "\t", ".tab": "\t"}
Rows = Sequence[Sequence[Any]]


@dataclass(frozen=True)
class ReadOptions:
    """What the user has said about a file. Whatever is left unsaid is worked out."""

    text_column: Annotated[str | None, about("a name, or a number from 1")] = None
    label_column: Annotated[str | None, about("a name, or a number from 1")] = None
    separator: Annotated[str | None, about("one character, 'tab', or 'none' for a text a line")] = None
    header: Annotated[bool | None, about("whether the first row names the columns")] = None
    encoding: Annotated[str | None, about("for text that is neither UTF-8 nor UTF-16")] = None
    sheet: Annotated[str | None, about("a workbook's sheet")] = None


def _filled(row: Sequence[Any]) -> list[str]:
    return [text for cell in row if (text := cell_text(cell).strip())]


def _named_header(rows: Rows, options: ReadOptions) -> int | None:
    """The first row that holds a column name we know and has only titles above it."""
    asked = [name for name in (options.text_column, options.label_column) if name and not name.isdigit()]
    known = {column_key(name) for name in [*" ".join(COLUMN_NAMES.values()).split(), *asked]}
    widths = sorted(len(_filled(row)) for row in rows if _filled(row))
    for index, row in enumerate(rows[:_MOST_TITLE_ROWS]):
        cells = _filled(row)
        if not cells:
            continue
        is_title = len(cells) == 1 and widths[len(widths) // 2] > 1
        if not is_title and any(column_key(cell) in known and not _recurs(cell, rows[index + 1 :]) for cell in cells):
            return index
        # In a single column, only a blank line tells a title from a first comment.
        set_apart = len(cells) == 1 and index + 1 < len(rows) and not _filled(rows[index + 1])
        if not is_title and not set_apart and len(cells) >= widths[len(widths) // 2]:
            return None
    return None


def _recurs(cell: str, rows: Rows) -> bool:
    """Whether a word such as `pos` is a value in this table, not a column's name."""
    return sum(cell in _filled(row) for row in rows) > max(1, len(rows) // 20)


def _is_number(text: str) -> bool:
    return re.fullmatch(r"[-+]?\d[\d.,:/ -]*", text) is not None


def _first_row_is_data(rows: Rows) -> bool | None:
    """Judged by the columns that hold numbers or a few repeated values; None if there are none."""
    verdicts = []
    for index, first in enumerate(cell_text(cell).strip() for cell in rows[0]):
        below = [label_key(text) for row in rows[1:] if index < len(row) and (text := cell_text(row[index]).strip())]
        if not first or not below:
            continue
        if all(map(_is_number, below)):
            verdicts.append(_is_number(first))
        elif len(set(below)) <= len(below) / 2 or set(below) <= SENTIMENT_SPELLINGS.keys():
            verdicts.append(label_key(first) in below or label_key(first) in SENTIMENT_SPELLINGS)
    return any(verdicts) if verdicts else None


def find_header(rows: Rows, options: ReadOptions) -> tuple[int, bool]:
    """How many rows to skip, and whether the next one is the header."""
    if options.header is not False and (index := _named_header(rows, options)) is not None:
        return index, True
    wide = [index for index, row in enumerate(rows) if len(_filled(row)) > 1]
    if options.header is False or not wide:
        return 0, bool(options.header)
    is_data = False if options.header else _first_row_is_data(rows[wide[0] :])
    if is_data is None:
        raise DravidaError(
            f"Cannot tell whether the first row ({', '.join(_filled(rows[wide[0]])):.80}) names the columns. "
            "Pass --header or --no_header."
        )
    return (0, False) if is_data else (wide[0], True)


def find_separator(lines: list[str], suffix: str, options: ReadOptions) -> str | None:
    """The separator, or None for one text a line. Comments are full of commas, so a table has to show itself."""
    if options.separator is not None:
        return _asked_separator(options.separator)
    expected = _SEPARATOR_OF_SUFFIX.get(suffix)
    candidates = []
    for separator in SEPARATORS:
        rows, width = sample_rows(lines, separator)
        filled = [row for row in rows if any(row)]
        if width < 2 or not any(len(_filled(row)) > 1 for row in filled):
            continue
        regular = sum(len(row) == width for row in filled) / len(filled)
        header = _named_header(rows, options)
        if header is not None and len(_filled(rows[header])) < 2:
            continue
        if header is not None and (expected or (regular > 0.6 and len(filled) > 1)):
            candidates.append((2, regular, separator))
        elif regular > 0.8 and (separator in ("\t", expected) or _first_row_is_data(filled) is not None):
            candidates.append((1, regular, separator))
    if candidates:
        return max(candidates, key=lambda candidate: candidate[:2])[2]
    return None if expected == "," and _has_bare_commas(lines, options) else expected


def _has_bare_commas(lines: list[str], options: ReadOptions) -> bool:
    """Whether a `.csv` is really one comment a line, in which nobody quoted the commas."""
    rows, _ = sample_rows(lines, ",")
    header = _named_header(rows, options)
    return any(len(_filled(row)) > 1 for row in rows) and (header is None or len(_filled(rows[header])) == 1)


def _asked_separator(name: str) -> str | None:
    separator = {"tab": "\t", "\\t": "\t", "none": None}.get(name, name)
    if separator is not None and len(separator) != 1:
        raise DravidaError(f"--separator takes one character, 'tab' or 'none', not {name!r}.")
    return separator


def column_names(header: Sequence[Any], width: int) -> list[str]:
    """Distinct names for `width` columns."""
    names: list[str] = []
    for index in range(width):
        name = (cell_text(header[index]).strip() if index < len(header) else "") or f"column_{index + 1}"
        while name in names:
            name += f"_{index + 1}"
        names.append(name)
    return names
