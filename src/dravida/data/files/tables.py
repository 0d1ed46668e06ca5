"""The one reader of users' tables. It streams, so memory does not grow with the file."""

import json
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import Any, TextIO

import msgspec

from dravida.data.cells import Cells, python_cells
from dravida.data.files.delimited import sample_rows, split_rows
from dravida.data.files.layout import ReadOptions, cell_text, column_names, find_header, find_separator
from dravida.errors import DravidaError, first_line, unknown

Batch = dict[str, Cells]

BATCH_ROWS = 65_536
_BATCH_CHARACTERS = 8_000_000
_CELL_OVERHEAD = 40  # what an empty cell takes in memory, in characters
_SAMPLE_LINES = 500
_SPREADSHEETS = (".xlsx", ".xlsm", ".xls", ".ods")


@dataclass
class Table:
    columns: list[str]
    batches: Iterator[Batch]
    first_row: int = 1  # where the data starts, as a spreadsheet numbers its rows
    arrow_schema: Any = None

    def whole(self, most_rows: int = sys.maxsize) -> dict[str, list[Any]]:
        columns: dict[str, list[Any]] = {name: [] for name in self.columns}
        for batch in self.batches:
            for name, cells in batch.items():
                columns[name] += python_cells(cells)
                if len(columns[name]) > most_rows:
                    raise DravidaError(f"The file has more than {most_rows:,} rows, which is the limit here.")
        return columns


def table_of(columns: dict[str, list[Any]]) -> Table:
    return Table(list(columns), iter([dict(columns)] if any(columns.values()) else []))


@contextmanager
def naming_file(path: Path) -> Iterator[None]:
    try:
        yield
    except UnicodeError as error:
        raise DravidaError(
            f"{path.name} is not UTF-8 or UTF-16 text. Save it as UTF-8, or pass --encoding (such as cp1252)."
        ) from error
    except DravidaError as error:
        raise DravidaError(f"{path.name}: {error}") from error


def open_text(path: Path, encoding: str | None = None) -> TextIO:
    with path.open("rb") as raw:
        encoding = encoding or json.detect_encoding(raw.read(4))
    try:
        return path.open(encoding=encoding, newline="")
    except LookupError:
        raise DravidaError(f"Unknown --encoding {encoding!r}.") from None


def read_table(path: Path, options: ReadOptions) -> Table:
    if not path.is_file():
        raise DravidaError(f"There is no file {path}.")
    suffix = path.suffix.lower()
    with naming_file(path):
        if suffix == ".parquet":
            table = _parquet(path)
        elif suffix in _SPREADSHEETS:
            table = _spreadsheet(path, options)
        else:
            table = _text(path, suffix, options)
    table.batches = _named_batches(path, table.batches)
    return table


def _named_batches(path: Path, batches: Iterator[Batch]) -> Iterator[Batch]:
    with naming_file(path):
        yield from batches


def _batch_rows(row_length: int, width: int) -> int:
    return max(1, min(BATCH_ROWS, _BATCH_CHARACTERS // (row_length + _CELL_OVERHEAD * width)))


def _text(path: Path, suffix: str, options: ReadOptions) -> Table:
    with open_text(path, options.encoding) as file:
        sample = list(islice(file, _SAMPLE_LINES))
    opening = "".join("".join(sample[:20]).split())[:3]
    if suffix in (".json", ".jsonl", ".ndjson") or (opening.startswith(('{"', '[{"')) and not options.separator):
        return _json(path, options, sample)
    hint = sample[0].strip() if sample else ""
    declared = hint[4:] if hint.startswith("sep=") and len(hint) == 5 else None  # Excel's own first line
    skipped = 1 if declared else 0
    separator = declared or find_separator(sample, suffix, options)
    rows, _ = sample_rows(sample[skipped:], separator)
    row_length = 1 + sum(map(len, sample)) // max(1, len(sample))

    def all_rows(width: int) -> Iterator[list[str]]:
        with open_text(path, options.encoding) as file:
            yield from split_rows(islice(file, skipped, None), separator, width)

    columns, start = _columns(rows, options)
    batch_rows = _batch_rows(row_length, len(columns))
    return _from_rows(all_rows(len(columns)), columns, start, batch_rows)


def _columns(rows: Sequence[Sequence[Any]], options: ReadOptions) -> tuple[list[str], int]:
    """The column names, and how many rows come before the data."""
    skip, has_header = find_header(rows, options)
    header = rows[skip] if has_header and rows else []
    # A header fixes the width, so that an unquoted comma in a text is noticed. Trailing tabs add nothing.
    within = len(header) if has_header else None
    used = [index + 1 for row in rows[skip:] for index, cell in enumerate(row[:within]) if cell_text(cell).strip()]
    width = max(used, default=1)
    return column_names(header or (["text"] if width == 1 else []), width), skip + has_header


def _from_rows(rows: Iterator[Sequence[Any]], columns: list[str], start: int, batch_rows: int = BATCH_ROWS) -> Table:
    def batches() -> Iterator[Batch]:
        data, number = islice(rows, start, None), start + 1
        while batch := list(islice(data, batch_rows)):
            first, number = number, number + len(batch)
            if set(map(len, batch)) != {len(columns)}:
                batch = list(_fitted(batch, len(columns), first))
            if batch:
                yield dict(zip(columns, zip(*batch)))

    return Table(columns, batches(), start + 1)


def _fitted(rows: Iterable[Sequence[Any]], width: int, first: int) -> Iterator[Sequence[Any]]:
    for number, row in enumerate(rows, first):
        if any(cell_text(cell).strip() for cell in row[width:]):
            raise DravidaError(
                f"Row {number} has {len(row)} cells, but the table has {width} columns. "
                "Put quotes around a text that holds the separator, or pass --separator."
            )
        # A blank line is an empty text in a single column, and no row at all in a wider table.
        if width == 1 or len(row) > 1 or any(cell_text(cell).strip() for cell in row):
            yield [*row[:width], *[""] * (width - len(row))]


def _spreadsheet(path: Path, options: ReadOptions) -> Table:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        book = CalamineWorkbook.from_path(path)
        if options.sheet and options.sheet not in book.sheet_names:
            raise unknown("sheet", options.sheet, book.sheet_names)
        sheets = {
            name: book.get_sheet_by_name(name, load_merged_cells=False)
            for name in book.sheet_names
            if options.sheet in (None, name)
        }
    except CalamineError as error:
        raise DravidaError(f"Not a readable workbook ({first_line(error)}).") from error
    filled = [name for name, sheet in sheets.items() if sheet.height]
    if len(filled) > 1:
        raise DravidaError(f"Several sheets hold data ({', '.join(filled)}). Pick one with --sheet.")
    # A workbook keeps whole numbers as floats.
    rows = [
        [int(cell) if isinstance(cell, float) and cell.is_integer() and abs(cell) < 2**53 else cell for cell in row]
        for name in filled
        for row in sheets[name].to_python()
    ]
    return _from_rows(iter(rows), *_columns(rows[:_SAMPLE_LINES], options))


def open_parquet(path: Path) -> Any:
    import pyarrow
    import pyarrow.parquet

    try:
        return pyarrow.parquet.ParquetFile(path, pre_buffer=False)
    except pyarrow.ArrowInvalid as error:
        raise DravidaError(f"Not a readable Parquet file ({first_line(error)}).") from error


def parquet_size(file: Any) -> int:
    """In bytes, uncompressed."""
    return sum(file.metadata.row_group(group).total_byte_size for group in range(file.metadata.num_row_groups))


def _parquet(path: Path) -> Table:
    file = open_parquet(path)
    footer = file.metadata
    row_length = parquet_size(file) // max(1, footer.num_rows)
    batches = (batch.to_pydict() for batch in file.iter_batches(_batch_rows(row_length, footer.num_columns)))
    return Table(file.schema_arrow.names, batches, arrow_schema=file.schema_arrow)


def _json(path: Path, options: ReadOptions, sample: list[str]) -> Table:
    filled = [line.strip() for line in sample if line.strip()]
    # By its content, whatever the extension: in JSON Lines the first line is a whole value, and more follow.
    is_lines = not filled or (len(filled) > 1 and _is_json(filled[0]))
    is_lines |= len(filled) == 1 and path.suffix.lower() in (".jsonl", ".ndjson") and filled[0].startswith("{")

    def record_batches() -> Iterator[list[dict[str, Any]]]:
        with open_text(path, options.encoding) as file:
            for values in _json_lines(file) if is_lines else [_json_document(file.read())]:
                if values:
                    yield [value if isinstance(value, dict) else {"text": value} for value in values]

    # A first pass, because any record may bring a new field.
    columns = list(dict.fromkeys(chain.from_iterable(chain.from_iterable(record_batches())))) or ["text"]
    batches: Iterator[Batch] = (
        {name: [record.get(name) for record in records] for name in columns} for records in record_batches()
    )
    return Table(columns, batches)


def _is_json(line: str) -> bool:
    try:
        json.loads(line)
    except ValueError:
        return False
    return True


def _json_lines(file: TextIO) -> Iterator[list[Any]]:
    decoder, number = msgspec.json.Decoder(), 1
    while lines := file.readlines(_BATCH_CHARACTERS // 2):
        try:
            yield list(map(decoder.decode, lines))
        except msgspec.DecodeError:
            # The slower parser takes the NaN that Python writes, and finds the line at fault.
            yield [_parsed(line, at) for at, line in enumerate(lines, number) if line.strip()]
        number += len(lines)


def _parsed(text: str, first_line_number: int = 1) -> Any:
    try:
        return json.loads(text.rstrip())
    except json.JSONDecodeError as error:
        raise DravidaError(f"Line {first_line_number + error.lineno - 1} is not valid JSON ({error.msg}).") from error


def _json_document(text: str) -> list[Any]:
    """The records of a list, of `{"data": [...]}`, or of columns as pandas writes them."""
    value = _parsed(text)
    if not isinstance(value, dict):
        return value if isinstance(value, list) else [value]
    nested = [item for item in value.values() if isinstance(item, list) and item and isinstance(item[0], dict)]
    if len(nested) == 1:
        return nested[0]
    columns = [list(item.values()) if isinstance(item, dict) else item for item in value.values()]
    if all(isinstance(column, list) for column in columns) and len(set(map(len, columns))) == 1:
        return [dict(zip(value, row)) for row in zip(*columns)]
    return [value]
