"""From columns of cells to labelled texts, with an account of every row left out."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from dravida.data import columns as choose
from dravida.data.examples import Example
from dravida.data.files.layout import ReadOptions
from dravida.data.label_sets import Written, flagged_labels, settled_labels, written_labels
from dravida.data.table import RowNumbers, Table
from dravida.errors import DravidaError
from dravida.text.limits import MAX_CHARACTERS


def listed(numbers: list[int] | list[str], most: int = 5) -> str:
    return ", ".join(map(str, numbers[:most])) + (", …" if len(numbers) > most else "")


def usable(rows: Iterable[tuple[int, Example]], name: str) -> tuple[list[Example], list[str]]:
    """The numbered rows that can be learnt from or scored, and a note for each reason that others were dropped."""
    kept, dropped = [], defaultdict(list)
    for number, example in rows:
        text = example.text
        if not text.strip():
            dropped["no text"].append(number)
        elif len(text) > MAX_CHARACTERS:
            dropped[f"more than {MAX_CHARACTERS:,} characters"].append(number)
        elif not (example.labels or example.multi_label) or not all(label.strip() for label in example.labels):
            dropped["no label"].append(number)
        else:
            kept.append(example)
    if not any(example.labels for example in kept):
        raise DravidaError("No row has both a text and a label.")
    return kept, [f"{name}: dropped {len(at)} with {why} (row {listed(at)})." for why, at in dropped.items()]


def with_settled_labels(
    splits: Mapping[str, list[tuple[int, Example]]], options: ReadOptions
) -> Mapping[str, list[tuple[int, Example]]]:
    """The rows of `labelled_texts`, changed in place to hold one label each, or a set each."""
    examples = [example for rows in splits.values() for _, example in rows]
    labels = settled_labels((example.label for example in examples), options.several_labels)
    for example in examples:
        example.label = labels[example.label]
    return splits


def labelled_texts(
    columns: choose.Columns, options: ReadOptions, table: Table | None = None
) -> list[tuple[int, Example]]:
    """Each row with its number, and its labels as written. Given the columns' `table`, it says what was read."""
    if not any(len(cells) for cells in columns.values()):
        raise DravidaError("There are no rows.")
    text = choose.text_column(columns, options.text_column)
    choose.check_not_printed(columns[text], text)
    numbers = (table.row_numbers if table else RowNumbers()).of_first(len(columns[text]))
    labels: Iterable[Written]
    if options.label_columns:
        label, labels = None, flagged_labels(columns, options.label_columns, numbers)
    else:
        label = choose.label_column(columns, text, options.label_column)
        labels = map(written_labels, columns[label])
        if choose.is_correction(label) and choose.predicted_columns(columns):  # a blank there is "not looked at"
            labels = (None if isinstance(cell, str) and not cell.strip() else cell for cell in labels)
    if table:
        table.took(text, label)
    return list(zip(numbers, map(Example, choose.texts_of(columns[text], text), labels, choose.row_ids(columns))))
