"""Cells as the writers need them."""

from collections.abc import Sequence
from typing import Any

import msgspec

from dravida.data.cells import Cells, cell_text, is_arrow, is_nested, python_cells

JSON = msgspec.json.Encoder(enc_hook=lambda value: value.tolist() if hasattr(value, "tolist") else str(value))


def written_text(cell: object) -> str:
    """A cell for a format that has only text to hold it in."""
    return JSON.encode(cell).decode() if is_nested(cell) else cell_text(cell)


def exact_cells(cells: Cells) -> Sequence[Any]:
    """Python's values, but for times with nanoseconds, which only a string can hold."""
    array: Any = cells
    if is_arrow(cells) and str(array.type).startswith("timestamp[ns"):
        counts = array.cast("int64").to_pylist()
        if any(count % 1000 for count in counts if count):
            return [text and text.replace(" ", "T") for text in array.cast("string").to_pylist()]
    return python_cells(cells)
