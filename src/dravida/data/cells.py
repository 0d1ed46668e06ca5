"""A column's cells: Python values, or an Arrow array where the source is large or Arrow's own.

Arrow is imported only for those. Arrays are built from buffers, because `pyarrow.array` and `to_numpy` import pandas
wherever it is installed, which takes longer than labelling a small file.
"""

from __future__ import annotations

import ast
import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

if TYPE_CHECKING:
    import pyarrow

Cells: TypeAlias = "Sequence[Any] | pyarrow.Array"

_ITEM = r"""'(?:[^'\\\n]|\\.)*+'|"(?:[^"\\\n]|\\.)*+"|-?\d++"""
_PRINTED_LIST = re.compile(rf"\s*\[\s*(?:(?:{_ITEM})[\s,]*+)*+\]\s*")


def is_arrow(cells: Cells) -> bool:
    return hasattr(cells, "to_pylist")


def is_arrow_text(cells: Any) -> bool:
    return is_arrow(cells) and str(cells.type) in ("string", "large_string")


def is_nested(cell: object) -> bool:
    return isinstance(cell, (dict, list, tuple, np.ndarray))


def cell_text(cell: object) -> str:
    return "" if cell is None or cell != cell else str(cell)


def cell_list(cell: object) -> list[str] | None:
    """The items of a list, or of one that Python, NumPy or JSON printed into a cell; else None."""
    if isinstance(cell, (list, tuple, np.ndarray)):
        return list(map(cell_text, cell))
    if not isinstance(cell, str) or not _PRINTED_LIST.fullmatch(cell):
        return None
    try:
        return [whole_characters(str(ast.literal_eval(item))) for item in re.findall(_ITEM, cell)]
    except SyntaxError:
        return None


def whole_characters(text: str) -> str:
    """Half an emoji, left by a program that cut a text short, becomes U+FFFD."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def python_cells(cells: Cells) -> Sequence[Any]:
    if not is_arrow(cells):
        return cells
    import pyarrow

    array: pyarrow.Array = cells
    if getattr(array.type, "unit", None) == "ns":  # Python's times stop at microseconds
        if pyarrow.types.is_timestamp(array.type):
            coarser = pyarrow.timestamp("us", array.type.tz)
        else:
            coarser = pyarrow.duration("us") if pyarrow.types.is_duration(array.type) else pyarrow.time64("us")
        array = array.cast(coarser, safe=False)
    return array.to_pylist()


def arrow_texts(texts: Sequence[str]) -> pyarrow.Array:
    import pyarrow

    encoded = list(map(str.encode, texts))
    offsets = np.cumsum([0, *map(len, encoded)], dtype=np.int32)
    buffers = [None, pyarrow.py_buffer(offsets), pyarrow.py_buffer(b"".join(encoded))]
    return pyarrow.Array.from_buffers(pyarrow.string(), len(encoded), buffers)


def arrow_numbers(values: np.ndarray, present: np.ndarray | None = None) -> pyarrow.Array:
    """Null wherever `present` is false."""
    import pyarrow

    validity = None if present is None else pyarrow.py_buffer(np.packbits(present, bitorder="little"))
    buffers = [validity, pyarrow.py_buffer(np.ascontiguousarray(values))]
    return pyarrow.Array.from_buffers(pyarrow.from_numpy_dtype(values.dtype), len(values), buffers)
