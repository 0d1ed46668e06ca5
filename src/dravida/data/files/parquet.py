"""Parquet files, read as Arrow batches."""

from collections.abc import Iterator
from pathlib import Path

import pyarrow
import pyarrow.parquet

from dravida.data.files.layout import ReadOptions
from dravida.data.files.nesting import names_text
from dravida.data.table import Batch, Reading, Table, batch_rows, check_width, column_names
from dravida.errors import DravidaError, first_line


def open_parquet(path: Path) -> pyarrow.parquet.ParquetFile:
    try:
        return pyarrow.parquet.ParquetFile(path, pre_buffer=False)
    except (pyarrow.ArrowException, OSError) as error:
        raise DravidaError(f"Not a readable Parquet file ({first_line(error)}).") from error


def parquet_size(file: pyarrow.parquet.ParquetFile) -> int:
    """In bytes, uncompressed."""
    return sum(file.metadata.row_group(group).total_byte_size for group in range(file.metadata.num_row_groups))


def _flat(table: pyarrow.Table) -> pyarrow.Table:
    return _flat(table.flatten()) if any(map(pyarrow.types.is_struct, table.schema.types)) else table


def read_parquet(path: Path, options: ReadOptions, keep_nesting: bool) -> Table:
    file = open_parquet(path)
    footer, schema = file.metadata, file.schema_arrow
    check_width(footer.num_columns)
    plain = [field.name for field in schema if not pyarrow.types.is_nested(field.type)]
    shape = (lambda table: table) if keep_nesting and names_text(plain, options) else _flat
    names = shape(pyarrow.Table.from_batches([], schema)).column_names
    columns = column_names(names, len(names))

    def batches() -> Iterator[Batch]:
        size = batch_rows(parquet_size(file) // max(1, footer.num_rows), footer.num_columns)
        try:
            for batch in file.iter_batches(size):
                for shaped in shape(pyarrow.Table.from_batches([batch])).to_batches():
                    yield dict(zip(columns, shaped.columns))
        except (pyarrow.ArrowException, OSError) as error:
            raise DravidaError(f"Not a readable Parquet file ({first_line(error)}).") from error

    return Table(columns, batches(), arrow_schema=schema, reading=Reading(kind="Parquet"))
