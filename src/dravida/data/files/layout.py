"""Working out a table's separator and header from its first rows."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain
from statistics import median_high
from typing import Annotated, Any

from dravida.data.cells import cell_text
from dravida.data.files.delimited import SEPARATORS, sample_rows
from dravida.data.names import KNOWN_COLUMN_KEYS, SENTIMENT_SPELLINGS, column_key, is_number, label_key
from dravida.data.table import MAX_COLUMNS, check_width
from dravida.errors import DravidaError
from dravida.options import about

_MOST_TITLE_ROWS = 20
_SEPARATOR_OF_SUFFIX = {".csv": ",", ".tsv": "\t", ".tab": "\t"}
_SENTENCE_WORDS = 4
_JUDGED_COLUMNS = 50
Rows = Sequence[Sequence[Any]]


@dataclass(frozen=True)
class ReadOptions:
    """What the user has said about a file. Whatever is left unsaid is worked out."""

    text_column: Annotated[str | None, about("a name, or a number from 1")] = None
    label_column: Annotated[str | None, about("a name, or a number from 1")] = None
    separator: Annotated[str | None, about("one character, 'tab', or 'none' for a text a line")] = None
    header: Annotated[bool | None, about("the first row names the columns; --no_header says it is data")] = None
    encoding: Annotated[str | None, about("for text that is neither UTF-8 nor UTF-16")] = None
    sheet: Annotated[str | None, about("a workbook's sheet, or a JSON file's list of records")] = None
    label_columns: Annotated[list[str] | None, about("for multi-label rows: a column of 0 and 1 for each label")] = None
    multi_label: Annotated[bool | None, about("a text has any number of labels; --no_multi_label says it has one")] = (
        None
    )

    def __post_init__(self) -> None:
        if self.label_column and self.label_columns:
            raise DravidaError("Give either `label_column=` or `label_columns=`, not both")

    def with_columns(self, text_column: str | None, label_column: str | None) -> "ReadOptions":
        """With these columns, unless the user has named others."""
        label_column = None if self.label_columns else self.label_column or label_column
        return replace(self, text_column=self.text_column or text_column, label_column=label_column)

    @property
    def several_labels(self) -> bool | None:
        """Whether a text can have several labels, if the user has said."""
        return True if self.multi_label is None and self.label_columns else self.multi_label


def _filled(row: Sequence[Any]) -> list[str]:
    return [text for cell in row if (text := cell_text(cell).strip())]


def _is_title(cells: list[str], width: int) -> bool:
    """Whether a row that fills these cells is a blank, a title or a note such as `Exported: | 1 May`."""
    return len(cells) < min(2, width) or len(cells) * 2 < width or (len(cells) <= 2 and cells[0].endswith(":"))


def named_header(rows: Rows, options: ReadOptions) -> int | None:
    """The row that holds a column name we know and has only titles above it."""
    given = [options.text_column, options.label_column, *(options.label_columns or [])]
    asked = [name for name in given if name and not name.isdigit()]
    known = KNOWN_COLUMN_KEYS | set(map(column_key, asked))
    filled = [_filled(row) for row in rows]
    counts = Counter(chain.from_iterable(map(set, filled)))
    width = median_high([len(cells) for cells in filled if cells] or [1])
    found = None
    for index, cells in enumerate(filled[:_MOST_TITLE_ROWS]):
        # A word such as `pos` that recurs is a value in this table, not a column's name.
        names = [cell for cell in cells if column_key(cell) in known and counts[cell] <= max(2, len(rows) // 20)]
        if not names or (cells[0].endswith(":") and len(cells) <= 2 < width):
            continue
        above = [earlier for earlier in filled[:index] if earlier]
        if above and _first_row_is_data(rows[index:]):
            continue
        # Above a table as narrow as its title, only a blank line tells the title from a first comment.
        is_set_apart = bool(above) and not filled[index - 1] and len(above) <= 5 and len(cells) >= width
        is_set_apart &= width > 1 or all(filled[index + 1 : index + 2])  # else every comment is set apart
        if not is_set_apart and not all(len(row) < len(cells) or _is_title(row, width) for row in above):
            continue
        is_narrow = _is_title(cells, width) and bool(cell_text(rows[index][0]).strip())
        below = [row for row, held in zip(rows[index + 1 :], filled[index + 1 :]) if held]
        if is_narrow and (len(rows[index]) > 1 or _first_row_is_data(below) is not None):
            continue  # a title such as "Comments"
        if found is None or len(cells) > len(filled[found]) or filled[found][0].endswith(":"):
            found = index
    return found


def _first_row_is_data(rows: Rows) -> bool | None:
    """Judged by the columns that hold numbers or a few repeated values; None if there are none."""
    by_numbers, by_labels = [], []
    firsts = [cell_text(cell).strip() for cell in rows[0][:_JUDGED_COLUMNS]] if rows else []
    for index, first in enumerate(firsts):
        below = [text for row in rows[1:] if index < len(row) and (text := cell_text(row[index]).strip())]
        if not first or not below:
            continue
        if sum(map(is_number, below)) >= 0.9 * len(below):
            by_numbers.append(is_number(first))
        elif len(set(below)) <= max(len(below) / 2, len(SENTIMENT_SPELLINGS)):
            labels = set(map(label_key, set(below)))
            if len(labels) <= len(below) / 2 or labels <= SENTIMENT_SPELLINGS.keys():
                by_labels.append(label_key(first) in labels or label_key(first) in SENTIMENT_SPELLINGS)
    if any(by_numbers + by_labels):
        return True
    # A label that is seen only once may be a rare class, if what stands beside it reads like a comment.
    is_comment = any(len(first.split()) >= _SENTENCE_WORDS and not first.endswith("?") for first in firsts)
    return False if by_numbers or (by_labels and not is_comment) else None


def _first_full_row(rows: Rows) -> int | None:
    filled = [_filled(row) for row in rows]
    width = max(2, median_high([len(cells) for cells in filled if cells] or [1]))
    return next((index for index, cells in enumerate(filled) if not _is_title(cells, width)), None)


def find_header(rows: Rows, options: ReadOptions) -> tuple[int, bool]:
    """How many rows to skip, and whether the next one is the header."""
    if options.header is not False and (index := named_header(rows, options)) is not None:
        return index, True
    first = _first_full_row(rows)
    if options.header is False or first is None:
        return 0, bool(options.header)
    is_data = False if options.header else _first_row_is_data(rows[first:])
    if is_data is None or (not is_data and first >= _MOST_TITLE_ROWS):
        raise DravidaError(
            f"Cannot tell whether row {first + 1} ({', '.join(_filled(rows[first])):.80}) names the columns. "
            "Pass `header=True` or `header=False`."
        )
    return (0, False) if is_data else (first, True)


def find_separator(lines: list[str], suffix: str, options: ReadOptions) -> str | None:
    """The separator, or None for one text a line. Comments are full of commas, so a table has to show itself."""
    if options.separator is not None:
        return _asked_separator(options.separator)
    expected = _SEPARATOR_OF_SUFFIX.get(suffix)
    candidates = []
    for separator in SEPARATORS:
        if not any(separator in line for line in lines):
            continue
        rows, width = sample_rows(lines, separator)
        if width > MAX_COLUMNS and (separator == expected or sum(len(row) == width for row in rows) > 1):
            check_width(width)
        if not 2 <= width <= MAX_COLUMNS or not any(len(_filled(row)) > 1 for row in rows):
            continue
        header = named_header(rows, options)
        is_named = header is not None and len(rows[header]) > 1
        start = header if is_named else _first_full_row(rows[:_MOST_TITLE_ROWS])
        body = [row for row in rows[start:] if _filled(row)]
        regular = sum(len(row) == width for row in body) / len(body)
        if is_named and (expected or (regular > 0.6 and len(body) > 1)):
            candidates.append((3, regular, separator))
        elif regular > 0.8 and len(body) * 2 >= sum(map(any, rows)):
            is_tight = len(body) > 2 and not any(cell.startswith(" ") for cell in body[0])
            if _first_row_is_data(body) is not None:
                candidates.append((2, regular, separator))
            elif header is None and (separator in ("\t", expected) or (expected and regular == 1 and is_tight)):
                candidates.append((1, regular, separator))
    if candidates:
        return max(candidates, key=lambda candidate: candidate[:2])[2]
    return None if expected == "," and _has_bare_commas(lines, options) else expected


def _has_bare_commas(lines: list[str], options: ReadOptions) -> bool:
    """Whether a `.csv` is really one comment a line, in which nobody quoted the commas."""
    rows, _ = sample_rows(lines, ",")
    header = named_header(rows, options)
    return any(len(_filled(row)) > 1 for row in rows) and (header is None or len(rows[header]) == 1)


def _asked_separator(name: str) -> str | None:
    separator = {"tab": "\t", "\\t": "\t", "none": None}.get(name, name)
    if separator is not None and not re.fullmatch(r'[^"\r\n]', separator):
        raise DravidaError(f"`separator=` takes one character, 'tab' or 'none', not {name!r}.")
    return separator
