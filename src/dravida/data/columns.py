"""Choosing the column that holds the text, and the one that holds the label."""

import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import islice
from typing import Any

from dravida.data.cells import cell_list, cell_text, is_nested
from dravida.data.names import SENTIMENT_SPELLINGS, column_key, is_number, label_key, named, own_key
from dravida.errors import DravidaError, unknown
from dravida.processes import warn

Columns = Mapping[str, Sequence[Any]]
SAMPLE_ROWS = 2_000
_SURE_TEXT_KEYS = ("text", "textoriginal", "fulltext")
_CORRECTION = re.compile(r"correct|fixed|revised|reviewed|manual|human|actual|true|gold|திருத்த")
_GUESS = re.compile(r"predict|draft|suggest")
_PRINTED_DICTIONARY = re.compile(r"""\s*(\[\s*)?\{\s*(["'])[^"']*\2\s*:.*[}\]]\s*""", re.DOTALL)
_VERDICTS = {"yes", "no", "y", "n", "true", "false", "ok", "x", "wrong", "right", "0", "1"}
_TRUTHS = dict.fromkeys(["1", "true", "yes", "y", "x", "✓"], True) | dict.fromkeys(["0", "false", "no", "n", ""], False)


def asked_column(columns: Columns, name: str) -> str:
    """A column by its name in any case, by the last part of its dotted name, or by its number from 1."""
    names = list(columns)
    matches = [name] if name in names else [column for column in names if column_key(column) == column_key(name)]
    if matches := matches or sorted((c for c in names if own_key(c) == column_key(name)), key=lambda c: c.count(".")):
        return matches[0]
    if name.isdigit() and 1 <= int(name) <= len(names):
        return names[int(name) - 1]
    raise unknown("column", name, names)


def filled_cells(cells: Iterable[Any]) -> list[Any]:
    """A sample: the first that hold anything, however far down."""
    filled = (
        cell for cell in cells if (cell.strip() if type(cell) is str else is_nested(cell) or cell_text(cell).strip())
    )
    return list(islice(filled, SAMPLE_ROWS))


def _values(cells: Sequence[Any]) -> list[str]:
    """A list stands for its items."""
    lists = (cell_list(cell) if is_nested(cell) else [str(cell)] for cell in filled_cells(cells))
    return [item.strip() for items in lists for item in items or []]


def truth_of(text: str) -> bool | None:
    """What a cell says in a column that stands for one label; None if it is no yes or no."""
    return _TRUTHS.get(label_key(text))


def _unclear(role: str, names: Sequence[str], further: str = "") -> DravidaError:
    if not names:
        return DravidaError(f"There is no column left for the {role}. If cells ran together, pass `separator=`.")
    listing = ", ".join(names[:30]) + (", …" if len(names) > 30 else "")
    return DravidaError(f"Cannot tell which column holds the {role} ({listing:.1000}). Pass `{role}_column=`{further}.")


def texts_of(cells: Sequence[Any], column: str) -> Sequence[str]:
    """A text column's cells as strings. A dictionary or a list is never a text."""
    if set(map(type, cells)) <= {str}:
        return cells
    for cell in filter(is_nested, cells):
        raise DravidaError(
            f"Column {column!r} holds {'dictionaries' if isinstance(cell, dict) else 'lists'}, not texts "
            f"({cell!s:.60}). Name a column of texts with `text_column=`."
        )
    return list(map(cell_text, cells))


def check_not_printed(cells: Sequence[object], column: str, lists_too: bool = True) -> None:
    """A table of nested values that was saved as CSV has them printed in its cells. One such cell may be a comment."""
    texts = [cell for cell in filled_cells(cells[:SAMPLE_ROWS]) if isinstance(cell, str)]
    bracketed = (text for text in texts if "[" in text or "{" in text)
    printed = [text for text in bracketed if _PRINTED_DICTIONARY.fullmatch(text) or (lists_too and cell_list(text))]
    if len(printed) > max(1, len(texts) / 2):
        raise DravidaError(
            f"Column {column!r} holds printed lists or dictionaries, not texts ({printed[0]:.60}). Use the JSON that "
            "they came from, or name a column of texts with `text_column=`."
        )


def may_be_text(cells: Sequence[Any]) -> bool:
    filled = filled_cells(cells)
    return sum(isinstance(cell, str) and not is_number(cell.strip()) for cell in filled) * 2 >= len(filled)


def _are_counts(cells: Sequence[object]) -> bool:
    values = _values(cells)
    return len(values) > 2 and all(map(is_number, values))


def text_column(columns: Columns, name: str | None = None) -> str:
    if name:
        return asked_column(columns, name)
    if len(columns) == 1:
        return next(iter(columns))
    sample = {column: cells[:SAMPLE_ROWS] for column, cells in columns.items()}
    # A column named `Comments` often counts them. One named `text` may begin with a few comments that are numbers.
    possible = [
        column
        for column, cells in sample.items()
        if may_be_text(cells) or (column_key(column) == "text" and not _are_counts(cells))
    ]
    values = {column: _values(sample[column]) for column in possible}
    by_name = named("text", [column for column in possible if not column.startswith("parent.")] or possible)
    by_name = [column for column in by_name if values[column]] or by_name
    # Running text has varied values with spaces in them, and far more of them than any other column.
    spaces = {column: sum(value.count(" ") for value in set(cells)) for column, cells in values.items()}
    likely = [column for column, count in spaces.items() if count * 3 >= max(spaces.values())]
    if by_name and own_key(first := by_name[0]) in _SURE_TEXT_KEYS:
        return first
    if len(by_name) == 1:
        # A `Post` that repeats down the rows is what the comments are about.
        if spaces[first] < max(spaces.values()) and len(set(values[first])) * 2 <= len(values[first]):
            raise _unclear("text", list(columns))
        return first
    likely = [column for column in likely if column in by_name or not by_name]
    if len(likely) != 1:
        raise _unclear("text", list(columns))
    return likely[0]


def _are_probabilities(cells: Sequence[Any]) -> bool:
    values = set(_values(cells)) - {"1"}
    return bool(values) and all(re.fullmatch(r"0[.,]\d+|1[.,]0+|[\d.,]+ ?%", value) for value in values)


def predicted_columns(columns: Columns) -> dict[str, str | None]:
    """The columns of labels that `predict` wrote, the first model's first, each with its column of scores."""
    found: dict[str, str | None] = {}
    waiting = {}
    for name in columns:
        if parts := re.fullmatch(r"(predicted_)?(.+_)?(label|score)(?:_\d+)?", name):
            is_renamed, model, kind = parts.groups()
            if kind == "label":
                waiting[model] = name
                found |= {name: None} if is_renamed else {}
            elif model in waiting and _are_probabilities(columns[name]):
                found[waiting.pop(model)] = name
    return found


def is_guess(column: str) -> bool:
    """Whether its name says that it holds a model's labels, as in an annotation tool's `predictions`."""
    return _GUESS.search(column) is not None


def is_correction(column: str) -> bool:
    return _CORRECTION.search(column_key(column)) is not None


def _corrections(others: Columns, predicted: list[str]) -> str | None:
    """The column in which someone put right the labels of another. Where it is blank, the row goes unused: a blank may
    mean "right" or "not looked at", and only what a person has written is known to be true."""
    labels = predicted or named("label", others)
    known = {label_key(value) for name in labels for value in set(_values(others[name]))}
    found, doubtful = [], []
    for name in (name for name in others if labels and name not in [*predicted, labels[0]]):
        is_named, is_label = is_correction(name), "label" in column_key(name)
        if not is_named and not predicted:
            continue
        values = set(map(label_key, set(_values(others[name]))))
        is_sure = name == "label" or (is_named and is_label and not values <= _VERDICTS)
        if values and (is_sure or len(values & known) * 2 >= len(values)):
            found.append(name)
        elif is_named and predicted and not values:
            raise DravidaError(
                f"{name!r} is empty, and {predicted[0]!r} holds a model's own predictions. Write the right labels in "
                f'{name!r}, or pass `label_column="{predicted[0]}"` if you corrected them in place.'
            )
        elif values and predicted and (is_named or is_label or named("label", [name])):
            doubtful.append(name)
    found = [name for name in found if is_correction(name)] or found
    if len(found) > 1 or (doubtful and not found):
        raise _unclear("label", found or [*predicted, *doubtful])
    return next(iter(found), None)


def label_column(columns: Columns, text: str, name: str | None = None) -> str:
    if name:
        return asked_column(columns, name)
    ids, predicted = named("id", columns), list(predicted_columns(columns))
    others = {column: cells for column, cells in columns.items() if column != text and column not in ids}
    if corrected := _corrections(others, predicted):
        return corrected
    if predicted:
        warn(f"{predicted[0]!r} was written by a model. It teaches something only where you have corrected it.")
        return predicted[0]
    by_name = [column for column in named("label", others) if not is_guess(column)]
    if len(by_name) == 1 or (by_name and column_key(by_name[0]) == "label"):
        return by_name[0]
    likely = []
    for column in by_name or others:
        values = _values(others[column])
        if values and len(set(map(label_key, set(values)))) <= max(len(values) / 2, min(len(values) - 1, 10)):
            likely.append(column)
    # One value for every row, such as a project's number, is a label only if nothing else can be.
    likely = [column for column in likely if len(set(_values(others[column]))) > 1] or likely * (len(others) == 1)
    spellings = SENTIMENT_SPELLINGS.keys()
    likely = [column for column in likely if set(map(label_key, set(_values(others[column])))) <= spellings] or likely
    if len(likely) != 1:
        flags = [name for name in others if None not in map(truth_of, set(_values(others[name])))]
        raise _unclear("label", list(others), ", or `label_columns=` for a column for each label" * (len(flags) > 1))
    return likely[0]


def row_ids(columns: Columns) -> list[str]:
    """The table's own ids, else its rows counted from 1."""
    if found := named("id", columns):
        return list(map(cell_text, columns[found[0]]))
    return [str(number) for number in range(1, len(next(iter(columns.values()))) + 1)]
