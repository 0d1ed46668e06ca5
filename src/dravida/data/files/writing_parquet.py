"""Parquet, in which each column takes the narrowest type that loses none of its values."""

import datetime
from collections.abc import Iterable
from pathlib import Path

import pyarrow
import pyarrow.parquet

from dravida.data.cells import Cells, is_arrow
from dravida.data.files.written_cells import exact_cells, written_text
from dravida.data.table import Batch

_ERRORS = (pyarrow.ArrowException, OverflowError)
# Arrow would make one of each pair into the other, and lose a time of day or a boolean.
_CLASHES = ({datetime.date, datetime.datetime}, {bool, int}, {bool, float})


def _as_texts(cells: Cells) -> pyarrow.Array:
    return pyarrow.array([None if cell is None else written_text(cell) for cell in exact_cells(cells)], "string")


def _array(cells: Cells) -> pyarrow.Array:
    if is_arrow(cells):
        return cells
    kinds = set(map(type, cells))
    if any(clash <= kinds for clash in _CLASHES) or (str in kinds and len(kinds - {type(None)}) > 1):
        return _as_texts(cells)
    try:
        array = pyarrow.array(cells)
    except _ERRORS:
        return _as_texts(cells)
    return _as_texts(cells) if "struct<>" in str(array.type) else array  # Parquet cannot hold `{}`


def _wider(one: pyarrow.DataType, other: pyarrow.DataType) -> pyarrow.DataType:
    for day, moment in ((one, other), (other, one)):
        if pyarrow.types.is_date(day) and pyarrow.types.is_timestamp(moment):
            return moment
    try:
        schemas = [pyarrow.schema({"cell": kind}) for kind in (one, other)]
        return pyarrow.unify_schemas(schemas, promote_options="permissive").types[0]
    except _ERRORS:
        return pyarrow.string()


def _cast(arrays: list[pyarrow.Array], schema: pyarrow.Schema) -> pyarrow.RecordBatch:
    def cast(array: pyarrow.Array, kind: pyarrow.DataType) -> pyarrow.Array:
        return _as_texts(array) if kind == pyarrow.string() != array.type else array.cast(kind)

    return pyarrow.RecordBatch.from_arrays(list(map(cast, arrays, schema.types)), schema=schema)


def _fits(arrays: Iterable[pyarrow.Array], kind: pyarrow.DataType) -> bool:
    try:
        for array in arrays:
            array.cast(kind)
    except _ERRORS:
        return False
    return True


def write_parquet(path: Path, columns: list[str], batches: Iterable[Batch]) -> None:
    writer, earlier = None, path.with_name(f"{path.name}.narrower")
    try:
        for batch in batches:
            arrays = [_array(batch[name]) for name in columns]
            writer = writer or pyarrow.parquet.ParquetWriter(path, pyarrow.table(arrays, columns).schema)
            kinds = [
                kind
                if kind == array.type
                else wider
                if _fits([array], wider := _wider(kind, array.type))
                else pyarrow.string()
                for kind, array in zip(writer.schema.types, arrays)
            ]
            if kinds != writer.schema.types:  # rare: what is written so far is written again, in the wider types
                writer.close()
                with pyarrow.parquet.ParquetFile(path.replace(earlier)) as written:
                    for at, (name, kind) in enumerate(zip(columns, kinds)):
                        parts = (part.column(0) for part in written.iter_batches(columns=[name]))
                        kinds[at] = kind if kind == writer.schema.types[at] or _fits(parts, kind) else pyarrow.string()
                    writer = pyarrow.parquet.ParquetWriter(path, pyarrow.schema(zip(columns, kinds)))
                    for part in written.iter_batches():
                        writer.write_batch(_cast(part.columns, writer.schema))
            writer.write_batch(_cast(arrays, writer.schema))
        writer = writer or pyarrow.parquet.ParquetWriter(path, pyarrow.schema(dict.fromkeys(columns, "string")))
    finally:
        if writer:
            writer.close()
