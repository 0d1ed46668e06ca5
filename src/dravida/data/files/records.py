"""JSON and JSON Lines."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any

import msgspec

from dravida.data.cells import whole_characters
from dravida.data.files.layout import ReadOptions
from dravida.data.files.nesting import (
    Record,
    document_records,
    flattened,
    further_texts,
    has_list,
    holds_text,
    inner_list,
    unwrapped,
)
from dravida.data.files.rows import Grid, in_groups
from dravida.data.files.text import MAX_LINE_CHARACTERS, SAMPLE_LINES, lines_of, open_text
from dravida.data.table import BATCH_CHARACTERS, Batch, Reading, Table, batch_rows, check_width
from dravida.errors import DravidaError

MAX_DOCUMENT_BYTES = 200 << 20
_LINES_SUFFIXES = (".jsonl", ".ndjson")
_SPACE = re.compile(r"\s*")


def looks_like_json(opening: str) -> bool:
    return re.match(r'\s*(\[\s*)?\{\s*"', opening) is not None


def parsed_values(text: str, first_line: int = 1) -> list[Any]:
    """The JSON values in a text, one after another."""
    try:
        return [msgspec.json.decode(text)]
    except msgspec.DecodeError:
        pass  # the slower parser takes the NaN that Python writes and half an emoji, and finds the line at fault
    decoder, values, position, text = json.JSONDecoder(strict=False), [], 0, text.rstrip()
    try:
        while position < len(text):
            value, position = decoder.raw_decode(text, _SPACE.match(text, position).end())  # type: ignore[union-attr]
            values.append(value)
    except ValueError as error:
        line = first_line + getattr(error, "lineno", 1) - 1
        raise DravidaError(f"Line {line} is not valid JSON ({getattr(error, 'msg', error)}).") from error
    return json.loads(whole_characters(json.dumps(values, ensure_ascii=False))) if "\\u" in text else values


def line_values(lines: list[str], first_line: int) -> list[Any]:
    try:
        return list(map(msgspec.json.Decoder().decode, lines))
    except msgspec.DecodeError:
        return [value for number, line in enumerate(lines, first_line) for value in parsed_values(line, number)]


def is_whole_value(line: str) -> bool:
    try:
        return len(parsed_values(line)) == 1
    except DravidaError:
        return False


class RecordLayout:
    """How a file's values become flat records, worked out from the first of them."""

    def __init__(self, sample: list[Any], options: ReadOptions, keep_nesting: bool) -> None:
        records = self._wrapped(sample if options.sheet else sample[:SAMPLE_LINES])
        self._inner_lists: list[str] = []  # the way down to the rows
        if not has_list(records, options.sheet) and (wrapped := inner_list(records, options)):
            self._inner_lists, records = [wrapped], list(unwrapped(records, wrapped))
        if options.sheet and has_list(records, options.sheet):
            self._inner_lists.append(options.sheet)
            records = list(unwrapped(records, options.sheet))
        self._keeps_nesting = keep_nesting and not self._inner_lists and holds_text(records[:SAMPLE_LINES], options)
        own = ({key: value for key, value in record.items() if key != "parent"} for record in records[:SAMPLE_LINES])
        self._further_texts = None if options.sheet else further_texts(own)

    @staticmethod
    def _wrapped(values: list[Any]) -> list[Record]:
        return [value if type(value) is dict else {"text": value} for value in values]

    def reading(self, kind: str) -> Reading:
        return Reading(kind=kind, further_texts=self._further_texts)

    def records(self, values: list[Any]) -> list[Record]:
        records = self._wrapped(values)
        for name in self._inner_lists:
            records = list(unwrapped(records, name))
        if self._keeps_nesting or {dict, list}.isdisjoint(map(type, chain.from_iterable(map(dict.values, records)))):
            return records
        return list(map(flattened, records))


def field_names(records: Iterable[Record]) -> list[str]:
    names = list(dict.fromkeys(chain.from_iterable(records)))
    check_width(len(names))
    return names or ["text"]


def record_batches(records: list[Record], columns: list[str]) -> Iterator[Batch]:
    size = batch_rows(0, len(columns))
    for start in range(0, len(records), size):
        yield {name: [record.get(name) for record in records[start : start + size]] for name in columns}


def _line_groups(path: Path, options: ReadOptions) -> Iterator[list[Any]]:
    with open_text(path, options.encoding) as file:
        lines, size, first = [], 0, 1
        for line in lines_of(file):
            lines.append(line)
            if (size := size + len(line)) > BATCH_CHARACTERS // 2:
                yield line_values(lines, first)
                lines, size, first = [], 0, first + len(lines)
        yield line_values(lines, first)


def _is_json_lines(path: Path, options: ReadOptions) -> bool:
    """By its content, whatever the extension: the first line is a whole object or string, and more follow."""
    with open_text(path, options.encoding) as file:
        lines = iter(lambda: file.readline(MAX_LINE_CHARACTERS), "")
        first, *more = list(islice(filter(str.strip, lines), 2)) or [""]
    return (
        (bool(more) or path.suffix.lower() in _LINES_SUFFIXES) and first.lstrip()[:1] != "[" and is_whole_value(first)
    )


def _document(path: Path, options: ReadOptions) -> list[Any]:
    if (size := path.stat().st_size) > MAX_DOCUMENT_BYTES:
        raise DravidaError(
            f"It is one JSON value of {size >> 20:,} MB, and the limit is {MAX_DOCUMENT_BYTES >> 20} MB. "
            "Save it as JSON Lines, with a record a line, which has no limit."
        )
    with open_text(path, options.encoding) as file:
        values = parsed_values(file.read())
    values = document_records(values[0], options) if len(values) == 1 else values
    # Pages that were each saved as a list.
    is_paged = all(type(page) is list and all(type(item) is dict for item in page) for page in values)
    return list(chain.from_iterable(values)) if is_paged else values


def read_json(path: Path, options: ReadOptions, keep_nesting: bool) -> Table:
    if _is_json_lines(path, options):
        layout = RecordLayout(next(_line_groups(path, options)), options, keep_nesting)
        # A first pass, because any record may bring a new field.
        columns = field_names(chain.from_iterable(map(layout.records, _line_groups(path, options))))
        groups = (record_batches(layout.records(values), columns) for values in _line_groups(path, options))
        return Table(columns, chain.from_iterable(groups), reading=layout.reading("JSON Lines"))
    values = _document(path, options)
    if values and all(type(value) is list for value in values) and len(set(map(len, values))) == 1:
        grid = Grid.of(values[:SAMPLE_LINES], options)
        batches = grid.batches(in_groups(iter(values), batch_rows(0, len(grid.columns))))
        return Table(grid.columns, batches, grid.numbers, reading=Reading(kind="JSON", header_row=grid.header_row))
    layout = RecordLayout(values, options, keep_nesting)
    records = layout.records(values)
    columns = field_names(records)
    return Table(columns, record_batches(records, columns), reading=layout.reading("JSON"))
