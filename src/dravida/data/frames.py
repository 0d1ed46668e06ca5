"""Tables that are already in memory: pandas, Polars, Arrow, `datasets`, a mapping of columns or a list of records.

None of those libraries is imported here unless the caller's table is theirs.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, Protocol, TypeAlias, TypeVar

from dravida.data.cells import Cells, is_arrow, python_cells
from dravida.data.table import BATCH_ROWS, Batch, Table, column_names
from dravida.errors import DravidaError


class HasShape(Protocol):
    """What the tables of pandas, Polars, Arrow and `datasets` have in common."""

    @property
    def shape(self) -> tuple[int, ...]: ...


Frame: TypeAlias = HasShape | Mapping[str, Iterable[object]] | Sequence[Mapping[str, object]]
SameFrame = TypeVar("SameFrame", bound=Frame)

_TABLE_CLASSES = {
    ("pandas", "DataFrame"),
    ("polars", "DataFrame"),
    ("pyarrow", "Table"),
    ("pyarrow", "RecordBatch"),
    ("datasets", "Dataset"),
}


def _kind(data: object) -> str | None:
    for base in type(data).__mro__:
        if (library := base.__module__.partition(".")[0], base.__name__) in _TABLE_CLASSES:
            return library
    if isinstance(data, Mapping):
        # A mapping of tables, such as a DatasetDict, holds splits and not columns.
        return None if any(_kind(value) not in (None, "records") for value in data.values()) else "columns"
    if isinstance(data, (list, tuple)) and data and all(isinstance(row, Mapping) for row in data):
        return "records"
    return None


def is_frame(data: object) -> bool:
    return _kind(data) is not None


def _series_cells(series: Any) -> Cells:
    import pyarrow

    try:
        array = pyarrow.array(series, from_pandas=True)
    except (pyarrow.ArrowException, OverflowError, UnicodeError):  # an object column of mixed types
        return series.astype(object).where(series.notna(), None).tolist()
    return array


def _cells(name: object, values: Any) -> Cells:
    if isinstance(values, (str, bytes, Mapping)) or not isinstance(values, Iterable):
        raise DravidaError(f"Column {name!r} is {values!r:.40}. A column is a list, with a value for each row.")
    source: Any = values
    if hasattr(source, "notna"):
        return _series_cells(source)
    return source if is_arrow(source) else source.tolist() if hasattr(source, "tolist") else list(source)


def from_frame(data: Frame) -> Table:
    """Our table of `data`. A `datasets` object's class names travel in its `arrow_schema`."""
    frame: Any = data
    kind, schema = _kind(data), None
    if kind == "pandas":
        names, columns = list(frame.columns), [_series_cells(series) for _, series in frame.items()]
    elif kind == "columns":
        names, columns = list(frame), [_cells(name, values) for name, values in frame.items()]
    elif kind == "records":
        names = list(dict.fromkeys(name for row in frame for name in row))
        columns = [[row.get(name) for row in frame] for name in names]
    elif kind:
        arrow = frame.with_format("arrow")[:] if kind == "datasets" else frame.to_arrow() if kind == "polars" else frame
        schema = frame.features.arrow_schema if kind == "datasets" else arrow.schema
        names, columns = arrow.column_names, arrow.columns
    else:
        raise DravidaError(
            f"A {type(data).__name__} is not one table. Pass a pandas, Polars or Arrow table, one split of a "
            "`datasets` dataset, a mapping of columns or a list of records."
        )
    if len(set(map(len, columns))) > 1:
        lengths = ", ".join(f"{name}: {len(cells):,}" for name, cells in zip(names, columns))
        raise DravidaError(f"The columns differ in length ({lengths}).")
    names = column_names(names, len(names))
    return Table(names, _batches(dict(zip(names, columns))), arrow_schema=schema)


def _batches(columns: Mapping[str, Any]) -> Iterator[Batch]:
    for start in range(0, max(map(len, columns.values()), default=0), BATCH_ROWS):
        parts = {name: cells[start : start + BATCH_ROWS] for name, cells in columns.items()}
        yield {name: part.combine_chunks() if hasattr(part, "chunks") else part for name, part in parts.items()}


def with_columns(data: SameFrame, added: Mapping[str, Cells]) -> SameFrame:
    """A copy of `data`, of its own type and with its own index, that has further columns."""
    frame: Any = data
    kind = _kind(data)
    lists = {name: list(python_cells(cells)) for name, cells in added.items()}
    if kind == "pandas":
        frame = frame.copy(deep=False)
        for name, cells in lists.items():
            frame[name] = cells
    elif kind == "polars":
        import polars

        frame = frame.with_columns(polars.Series(name, cells) for name, cells in lists.items())
    elif kind == "pyarrow":
        import pyarrow

        for name, cells in lists.items():
            frame = frame.append_column(name, pyarrow.array(cells))
    elif kind == "datasets":
        for name, cells in lists.items():
            frame = frame.add_column(name, cells)
    elif kind == "records":
        frame = [{**row, **dict(zip(lists, cells))} for row, cells in zip(frame, zip(*lists.values()))]
    else:
        frame = {**frame, **lists}
    return frame
