"""From columns of cells to labelled texts, with an account of every row left out."""

from collections import defaultdict
from collections.abc import Iterable

from dravida.data import columns as choose
from dravida.data.examples import Example
from dravida.data.files.layout import ReadOptions, cell_text
from dravida.data.names import named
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
        elif not example.labels or not all(label.strip() for label in example.labels):
            dropped["no label"].append(number)
        else:
            kept.append(example)
    if not kept:
        raise DravidaError("No row has both a text and a label.")
    return kept, [f"{name}: dropped {len(at)} with {why} (row {listed(at)})." for why, at in dropped.items()]


def labelled_texts(columns: choose.Columns, options: ReadOptions, first_row: int = 1) -> list[tuple[int, Example]]:
    if not any(len(cells) for cells in columns.values()):
        raise DravidaError("There are no rows.")
    text = choose.text_column(columns, options.text_column)
    labels = columns[choose.label_column(columns, text, options.label_column)]
    if any(isinstance(label, (list, dict)) for label in labels):
        raise DravidaError("A label is a list. A classifier takes one label a row; for a tag a word, train a tagger.")
    ids = row_ids(columns)
    return [
        (first_row + index, Example(cell_text(cell), cell_text(label), ids[index]))
        for index, (cell, label) in enumerate(zip(columns[text], labels))
    ]


def row_ids(columns: choose.Columns) -> list[str]:
    """The table's own ids, else its rows counted from 1."""
    if found := named("id", columns):
        return list(map(cell_text, columns[found[0]]))
    return [str(number) for number in range(1, len(next(iter(columns.values()))) + 1)]
