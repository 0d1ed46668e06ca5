"""A column's cells: Python values, or an Arrow array where the source is Arrow's. Arrow is imported only for those."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, TypeAlias

if TYPE_CHECKING:
    import pyarrow

Cells: TypeAlias = "Sequence[Any] | pyarrow.Array"


def is_arrow(cells: Cells) -> bool:
    return hasattr(cells, "to_pylist")


def cell_text(cell: object) -> str:
    return "" if cell is None or cell != cell else str(cell)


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
