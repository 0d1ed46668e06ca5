"""Choosing the column that holds the text, and the one that holds the label."""

from collections.abc import Mapping, Sequence
from typing import Any

from dravida.data.files.layout import cell_text
from dravida.data.names import column_key, label_key, named
from dravida.errors import DravidaError, unknown

Columns = Mapping[str, Sequence[Any]]
_SAMPLE_ROWS = 2_000


def asked_column(columns: Columns, name: str) -> str:
    """A column by its name in any case, or by its number from 1."""
    names = list(columns)
    matches = [name] if name in names else [column for column in names if column_key(column) == column_key(name)]
    if matches:
        return matches[0]
    if name.isdigit() and 1 <= int(name) <= len(names):
        return names[int(name) - 1]
    raise unknown("column", name, names)


def _values(cells: Sequence[Any]) -> list[str]:
    return [text for cell in cells[:_SAMPLE_ROWS] if (text := cell_text(cell).strip())]


def _choose(role: str, columns: Columns, likely: list[str]) -> str:
    by_name = named(role, columns)
    if len(by_name) == 1 or (by_name and column_key(by_name[0]) == role):
        return by_name[0]
    likely = [name for name in likely if not by_name or name in by_name]
    if len(likely) == 1:
        return likely[0]
    if not columns:
        raise DravidaError(f"There is no column left for the {role}. If cells ran together, pass --separator.")
    raise DravidaError(f"Cannot tell which column holds the {role} ({', '.join(columns)}). Pass --{role}_column.")


def text_column(columns: Columns, name: str | None = None) -> str:
    if name:
        return asked_column(columns, name)
    if len(columns) == 1:
        return next(iter(columns))
    # Running text has varied values with spaces in them, and far more of them than any other column.
    spaces = {column: sum(value.count(" ") for value in set(_values(cells))) for column, cells in columns.items()}
    most = max(spaces.values(), default=0)
    return _choose("text", columns, [column for column, count in spaces.items() if count * 3 >= most])


def label_column(columns: Columns, text: str, name: str | None = None) -> str:
    if name:
        return asked_column(columns, name)
    others = {
        column: cells for column, cells in columns.items() if column != text and column not in named("id", columns)
    }
    likely = []
    for column, cells in others.items():
        values = _values(cells)
        if values and len(set(map(label_key, values))) <= max(len(values) / 2, min(len(values) - 1, 10)):
            likely.append(column)
    return _choose("label", others, likely)
