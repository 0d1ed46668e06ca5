"""The quick way through a large CSV: Arrow parses it a block at a time, and no cell becomes a Python string.

Arrow forgives stray quotes, and would swallow rows. So each block is checked first, and from the first one that is not
plainly well formed the careful reader takes over, which either reads it or names the row at fault.
"""

import codecs
from collections.abc import Iterator
from typing import BinaryIO

import numpy as np
import pyarrow
import pyarrow.csv

from dravida.data.files.delimited import Dialect
from dravida.data.files.rows import Grid
from dravida.data.table import Batch

BLOCK_BYTES = 4 << 20
_QUOTE, _NEWLINE, _RETURN = b'"\n\r'
_NO_SEPARATOR = "\x1f"


def _row_ends(block: bytes, dialect: Dialect) -> np.ndarray | None:
    """The offset after each whole row, or None if the quotes need a closer look."""
    data = np.frombuffer(block, np.uint8)
    breaks = np.flatnonzero(data == _NEWLINE)
    quotes = np.flatnonzero(data == _QUOTE) if dialect.separator else breaks[:0]
    is_outside = np.searchsorted(quotes, breaks) % 2 == 0
    ends, inner_breaks = breaks[is_outside] + 1, breaks[~is_outside]
    if _RETURN in block:
        returns = np.flatnonzero(data[:-1] == _RETURN)
        returns = returns[data[returns + 1] != _NEWLINE]
        if (np.searchsorted(quotes, returns) % 2 == 0).any():
            return None  # a line that ends in a bare carriage return
        inner_breaks = np.append(inner_breaks, returns)
    quotes = quotes[quotes < ends.max(initial=0)]
    opening, closing = quotes[::2], quotes[1::2]
    beside = np.concatenate([data[opening[opening > 0] - 1], data[closing + 1]])
    if not np.isin(beside, list(b'"\r\n' + (dialect.separator or "").encode())).all():
        return None
    joined = np.unique(np.searchsorted(ends, inner_breaks, side="right"))
    joined = joined[joined < len(ends)]
    for start, end in zip(np.append(0, ends)[joined].tolist(), ends[joined].tolist()):
        if dialect.are_rows([line.decode(errors="replace") for line in block[start:end].splitlines()]):
            return None
    return ends


def _parsed(rows: memoryview, dialect: Dialect, columns: list[str]) -> pyarrow.Table:
    return pyarrow.csv.read_csv(
        pyarrow.BufferReader(rows),
        pyarrow.csv.ReadOptions(column_names=columns, use_threads=False, block_size=len(rows) + 1),
        pyarrow.csv.ParseOptions(
            delimiter=dialect.separator or _NO_SEPARATOR,
            quote_char='"' if dialect.separator else False,
            newlines_in_values=True,
            ignore_empty_lines=len(columns) > 1,
        ),
        pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(columns, pyarrow.string())),
    )


def well_formed_batches(file: BinaryIO, dialect: Dialect, grid: Grid) -> Iterator[Batch]:
    """The batches of a UTF-8 file's well-formed beginning. The file and the grid are left at the row after them."""
    position = len(codecs.BOM_UTF8) if file.read(3) == codecs.BOM_UTF8 else 0
    while True:
        file.seek(position)
        block = file.read(BLOCK_BYTES)
        ends, titles = _row_ends(block, dialect), max(0, grid.header_row - grid.rows_read)
        if ends is None or len(ends) <= titles:
            break
        start = int(ends[titles - 1]) if titles else 0
        try:
            table = _parsed(memoryview(block)[start : ends[-1]], dialect, grid.columns)
        except pyarrow.ArrowInvalid:
            break
        if table.num_rows != len(ends) - titles:
            break  # blank rows
        position, grid.rows_read = position + int(ends[-1]), grid.rows_read + len(ends)
        (batch,) = table.combine_chunks().to_batches()
        yield dict(zip(grid.columns, batch.columns))
    file.seek(position)
