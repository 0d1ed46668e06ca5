"""Writing tables in batches. No cell can run as a formula, and JSON Lines and Parquet keep every value exact."""

import io
import re
import sys
from collections.abc import Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO

import msgspec

from dravida.data.files.layout import cell_text
from dravida.data.files.tables import Batch
from dravida.errors import DravidaError, first_line, unknown
from dravida.files import whole_file

_FORMULA_STARTS = frozenset("=+-@\t\r ")
_FORMULA = re.compile(r"[\t\r]|\s*[=+@-]")
_PLAIN_NUMBER = re.compile(r"[-+]?(\d+([.,]\d*)?|\.\d+)([eE][-+]?\d+)?")
_SAMPLE_CELLS = 200
_EXCEL_ROWS, _EXCEL_CELL_CHARACTERS, _EXCEL_EXACT_INTEGERS = 1_048_576, 32_767, 10**15


def _as_text(cell: Any) -> str:
    return msgspec.json.encode(cell).decode() if isinstance(cell, (dict, list)) else cell_text(cell)


def _guarded(text: str) -> str:
    return "'" + text if _FORMULA.match(text) and not _PLAIN_NUMBER.fullmatch(text) else text


def _delimited_cells(cells: Sequence[Any], separator: str) -> list[str]:
    # Written by hand because csv.writer takes three times as long, and would be most of a prediction's time.
    kinds = set(map(type, cells))
    if kinds <= {float, int, type(None)}:
        return msgspec.json.encode(cells).decode()[1:-1].replace("null", "").split(",")
    if kinds == {str} and len(set(cells[:_SAMPLE_CELLS])) * 10 < min(len(cells), _SAMPLE_CELLS):  # labels, say
        distinct = list(set(cells))
        return list(map(dict(zip(distinct, _escaped(distinct, separator))).__getitem__, cells))
    return _escaped(cells if kinds == {str} else map(_as_text, cells), separator)


def _escaped(texts: Iterable[str], separator: str) -> list[str]:
    safe = [_guarded(text) if text[:1] in _FORMULA_STARTS else text for text in texts]
    return [
        '"' + text.replace('"', '""') + '"'
        # A semicolon is quoted too: some spreadsheets split on it, which would start a new cell unguarded.
        if separator in text or '"' in text or "\n" in text or "\r" in text or ";" in text
        else text
        for text in safe
    ]


def _write_delimited(separator: str, path: Path, columns: list[str], batches: Iterable[Batch], schema: Any) -> None:
    with path.open("wb") as file:
        file.write(separator.join(_delimited_cells(columns, separator)).encode() + b"\n")
        for batch in batches:
            rows = zip(*(_delimited_cells(batch[name], separator) for name in columns))
            # Row by row, because one emoji would make a joined string four bytes a character.
            file.writelines([b"\n".join(map(str.encode, map(separator.join, rows))), b"\n"])


def _write_records(file: BinaryIO, columns: list[str], batches: Iterable[Batch]) -> None:
    fields = {f"field_{index}": name for index, name in enumerate(columns)}
    plain = all(name.isprintable() and not {'"', "\\"} & set(name) for name in columns)
    # A struct is several times quicker to build than a dict, but takes only plain names.
    record = msgspec.defstruct("Row", list(fields), rename=fields, gc=False) if plain else None
    for batch in batches:
        cells = [batch[name] for name in columns]
        rows = map(record, *cells) if record else (dict(zip(columns, row)) for row in zip(*cells))
        file.write(msgspec.json.Encoder().encode_lines(rows))


def _write_json_lines(path: Path, columns: list[str], batches: Iterable[Batch], schema: Any) -> None:
    with path.open("wb") as file:
        _write_records(file, columns, batches)


def _write_parquet(path: Path, columns: list[str], batches: Iterable[Batch], schema: Any) -> None:
    import pyarrow
    import pyarrow.parquet

    types = {field.name: field.type for field in schema or []}
    writer = None
    try:
        for batch in batches:
            arrays = []
            for name in columns:
                try:
                    # Inferring first, then casting safely, refuses a 1.5 in a column that began with integers.
                    array = pyarrow.array(batch[name], types[name] if schema and name in schema.names else None)
                    found = pyarrow.string() if pyarrow.types.is_null(array.type) else array.type
                    arrays.append(array.cast(types.setdefault(name, found)))
                except (pyarrow.ArrowException, OverflowError) as error:
                    raise DravidaError(
                        f"Column {name!r} does not fit one Parquet type ({first_line(error)}). Write .jsonl instead."
                    ) from error
            table = pyarrow.table(arrays, names=columns)
            writer = writer or pyarrow.parquet.ParquetWriter(path, table.schema)
            writer.write_table(table)
        if writer is None:
            empty = pyarrow.schema({name: types.get(name, pyarrow.string()) for name in columns})
            writer = pyarrow.parquet.ParquetWriter(path, empty)
    finally:
        if writer:
            writer.close()


def _write_excel(path: Path, columns: list[str], batches: Iterable[Batch], schema: Any) -> None:
    import xlsxwriter

    archive = io.BytesIO()  # on a full disk, XlsxWriter would leave its own half closed and complain at exit
    with xlsxwriter.Workbook(archive, {"constant_memory": True}) as book:
        sheet = book.add_worksheet()
        for column, name in enumerate(columns):
            sheet.write_string(0, column, name)
        rows = (row for batch in batches for row in zip(*(batch[name] for name in columns)))
        for number, row in enumerate(rows, 1):
            if number == _EXCEL_ROWS:
                raise DravidaError(f"A worksheet holds only {_EXCEL_ROWS:,} rows. Write .csv or .parquet instead.")
            for column, cell in enumerate(row):
                if type(cell) in (int, float) and abs(cell) < _EXCEL_EXACT_INTEGERS:
                    sheet.write_number(number, column, cell)
                elif len(text := _as_text(cell)) > _EXCEL_CELL_CHARACTERS:
                    raise DravidaError(f"Row {number + 1} has a cell too long for Excel. Write .csv instead.")
                elif text.startswith("<r>") and text.endswith("</r>"):
                    # XlsxWriter would copy such a string into the sheet as markup.
                    sheet.write_rich_string(number, column, text[:1], text[1:2], text[2:])
                elif text:
                    sheet.write_string(number, column, text)
    path.write_bytes(archive.getbuffer())


_WRITERS: dict[str, Any] = {
    ".csv": partial(_write_delimited, ","),
    ".tsv": partial(_write_delimited, "\t"),
    ".jsonl": _write_json_lines,
    ".parquet": _write_parquet,
    ".xlsx": _write_excel,
}


def write_table(path: Path | None, columns: list[str], batches: Iterable[Batch], arrow_schema: Any = None) -> None:
    """Write in the format that the name ends in, or JSON Lines to standard output."""
    if path is None:
        _write_records(sys.stdout.buffer, columns, batches)
        sys.stdout.buffer.flush()
        return
    if path.suffix.lower() not in _WRITERS:
        raise unknown("output format", path.suffix, _WRITERS)
    with whole_file(path) as staged:
        _WRITERS[path.suffix.lower()](staged, columns, batches, arrow_schema)
