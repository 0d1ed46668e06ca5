"""Writing tables in batches. No cell can run as a formula, and JSON Lines and Parquet keep every value exact."""

import sys
from collections.abc import Iterable
from pathlib import Path
from typing import BinaryIO

import msgspec

from dravida.data.files.written_cells import JSON, exact_cells
from dravida.data.table import Batch
from dravida.errors import DravidaError, unknown
from dravida.files import whole_file

OUTPUT_FORMATS = (".csv", ".tsv", ".jsonl", ".parquet", ".xlsx")


def _write_records(file: BinaryIO, batches: Iterable[Batch]) -> None:
    for batch in batches:
        fields = {f"field_{index}": name for index, name in enumerate(batch)}
        cells = list(map(exact_cells, batch.values()))
        rows: Iterable[object]
        if all(name.isprintable() and not {'"', "\\"} & set(name) for name in batch):
            # A struct is several times quicker to build than a dict, but takes only plain names.
            rows = map(msgspec.defstruct("Row", list(fields), rename=fields, gc=False), *cells)
        else:
            rows = (dict(zip(batch, row)) for row in zip(*cells))
        file.write(JSON.encode_lines(rows))
        file.flush()


def check_output_file(path: Path) -> None:
    if path.suffix.lower() not in OUTPUT_FORMATS:
        raise unknown("output format", path.suffix, OUTPUT_FORMATS)
    if path.is_dir():
        raise DravidaError(f"{path} is a folder. Name a file for the output.")


def write_table(
    path: Path | None, columns: list[str], batches: Iterable[Batch], *, bom: bool = False, exact: bool = False
) -> int:
    """Write in the format that the name ends in, or JSON Lines to standard output.

    Returns how many cells of a CSV or TSV got a leading `'`, lest a spreadsheet run them. With `exact`, none does.
    """
    if path is None:
        _write_records(sys.stdout.buffer, batches)
        return 0
    check_output_file(path)
    suffix = path.suffix.lower()
    with whole_file(path) as staged:
        if suffix == ".jsonl":
            with staged.open("wb") as file:
                _write_records(file, batches)
        elif suffix == ".xlsx":
            from dravida.data.files.writing_excel import write_excel

            write_excel(staged, columns, batches)
        elif suffix == ".parquet":
            from dravida.data.files.writing_parquet import write_parquet

            write_parquet(staged, columns, batches)
        else:
            from dravida.data.files.writing_csv import write_csv

            return write_csv(staged, columns, batches, bom, exact)
    return 0
