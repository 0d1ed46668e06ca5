"""From columns of cells to labelled texts, with an account of every row left out."""

from collections import defaultdict
from collections.abc import Iterable

from dravida.data import columns as choose
from dravida.data.cells import cell_list, cell_text
from dravida.data.examples import Example
from dravida.data.files.layout import ReadOptions
from dravida.data.names import label_key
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
        elif not example.labels or not all(label.strip() for label in example.labels):
            dropped["no label"].append(number)
        else:
            kept.append(example)
    if not kept:
        raise DravidaError("No row has both a text and a label.")
    return kept, [f"{name}: dropped {len(at)} with {why} (row {listed(at)})." for why, at in dropped.items()]


def _one_label(cell: object, number: int) -> str:
    """Annotation tools give a list even for one label, or for several annotators who agree."""
    labels = cell_list(cell) if not isinstance(cell, str) or cell.startswith("[") else None
    if labels is None and not isinstance(cell, dict):
        return cell_text(cell)
    if labels is None or len(set(map(label_key, labels))) > 1:
        raise DravidaError(
            f"Row {number} has several labels ({cell!s:.60}). A classifier takes one label a row; for a tag a word, "
            "train a tagger."
        )
    return labels[0] if labels else ""


def labelled_texts(
    columns: choose.Columns, options: ReadOptions, table: Table | None = None
) -> list[tuple[int, Example]]:
    """Each row with its number. Given the `table` that the columns are from, it tells the user what was read."""
    if not any(len(cells) for cells in columns.values()):
        raise DravidaError("There are no rows.")
    text = choose.text_column(columns, options.text_column)
    choose.check_not_printed(columns[text], text)
    label = choose.label_column(columns, text, options.label_column)
    if table:
        table.took(text, label)
    numbers = (table.row_numbers if table else RowNumbers()).of_first(len(columns[text]))
    texts = choose.texts_of(columns[text], text)
    return list(zip(numbers, map(Example, texts, map(_one_label, columns[label], numbers), choose.row_ids(columns))))
