"""CSV and TSV, written by Arrow."""

import codecs
from collections.abc import Iterable
from itertools import chain
from pathlib import Path

import numpy as np
import pyarrow
import pyarrow.compute as compute
import pyarrow.csv

from dravida.data.cells import Cells, arrow_texts, is_arrow, is_arrow_text
from dravida.data.files.written_cells import exact_cells, written_text
from dravida.data.table import Batch

_FORMULA = r"^(?:[\t\r]|\s*[=+@-])"
_PLAIN_NUMBER = r"^[-+]?(\d+([.,]\d*)?|\.\d+)([eE][-+]?\d+)?$"
# A semicolon is quoted too: some spreadsheets split on it, which would start a new cell unguarded.
_NEED_QUOTES = b'"\r\n;'


def _array(cells: Cells) -> pyarrow.Array:
    array: pyarrow.Array = cells
    if is_arrow_text(cells) or (is_arrow(cells) and pyarrow.types.is_integer(array.type)):
        return array
    if is_arrow(cells) and pyarrow.types.is_float64(array.type) and not compute.is_nan(array).true_count:
        return array
    values = exact_cells(cells)
    return arrow_texts(values if set(map(type, values)) == {str} else list(map(written_text, values)))


def _guarded(array: pyarrow.Array) -> tuple[pyarrow.Array, int]:
    """With a `'` before each cell that a spreadsheet would run, and how many those are."""
    if not is_arrow_text(array) or not (runs := compute.match_substring_regex(array, _FORMULA)).true_count:
        return array, 0
    runs = compute.and_not(runs, compute.match_substring_regex(array, _PLAIN_NUMBER))
    quoted = compute.binary_replace_slice(array.filter(runs), 0, 0, "'")
    return compute.replace_with_mask(array, runs, quoted), runs.true_count


def _needs_quotes(array: pyarrow.Array, separator: str) -> bool:
    if not is_arrow_text(array):
        return False
    data = np.frombuffer(array.buffers()[2] or b"", np.uint8)
    return any((data == byte).any() for byte in separator.encode() + _NEED_QUOTES)


def write_csv(path: Path, columns: list[str], batches: Iterable[Batch], bom: bool, exact: bool) -> int:
    separator, changed = "\t" if path.suffix.lower() == ".tsv" else ",", 0
    with path.open("wb") as file:
        file.write(codecs.BOM_UTF8 * bom)
        header: Batch = {name: [name] for name in columns}
        for batch in chain([header], batches):
            arrays = [_array(batch[name]) for name in columns]
            if not exact:
                arrays, counts = map(list, zip(*map(_guarded, arrays)))
                changed += sum(counts)
            # Arrow quotes every text or none, and plain lines suit `cut` and a shared task's scorer best.
            style = "needed" if any(_needs_quotes(array, separator) for array in arrays) else "none"
            options = pyarrow.csv.WriteOptions(include_header=False, delimiter=separator, quoting_style=style)
            pyarrow.csv.write_csv(pyarrow.RecordBatch.from_arrays(arrays, columns), file, options)
    return changed
