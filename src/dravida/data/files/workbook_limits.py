"""Measuring a workbook before it is opened.

Its reader holds every cell up to the farthest one, even blank, and a copy of a shared text for each cell that has it.
"""

import re
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import IO, NamedTuple
from xml.parsers import expat

import numpy as np

from dravida.errors import DravidaError, first_line

MAX_UNPACKED_BYTES = 400 << 20
MAX_TEXT_BYTES = 600 << 20
_MAX_CELLS = 20_000_000
_MAX_BLANK_CELLS = 5_000_000
_CHUNK_BYTES = 4 << 20
_FILLED_CELL = re.compile(rb"""[<:]c\s(?:[^>]*?\s)?r=["']([A-Za-z]+)(\d+)["'][^>]*(?<!/)>(?!</)""")
_SHARED_TEXT_END = re.compile(rb"/(?:\w+:)?si>|si/>")
_SHARED_TEXT_USE = re.compile(rb"""t=["']s["'][^>]*>\s*<[\w:]*v>\s*(\d{1,15})""")


class _Extent(NamedTuple):
    """The last row and column that hold anything, how many cells do, and the size of the text that they repeat."""

    rows: int
    columns: int
    filled: int
    text: int


def _chunks(part: IO[bytes]) -> Iterator[bytes]:
    """Each ends between two tags, unless it has none."""
    rest = b""
    while chunk := part.read(_CHUNK_BYTES):
        whole, end, rest = (rest + chunk).rpartition(b">")
        yield whole + end if end else rest
        rest = rest if end else b""


def _shared_sizes(part: IO[bytes]) -> np.ndarray:
    ends, offset = [np.zeros(1, np.int64)], 0
    for chunk in _chunks(part):
        ends.append(offset + np.fromiter(map(re.Match.end, _SHARED_TEXT_END.finditer(chunk)), np.int64))
        offset += len(chunk)
    return np.diff(np.concatenate(ends))


def _excel_extent(part: IO[bytes], shared_sizes: np.ndarray) -> _Extent:
    rows = columns = filled = text = 0
    for chunk in _chunks(part):
        if found := _FILLED_CELL.findall(chunk):
            letters, numbers = zip(*found)
            last = max(set(letters), key=lambda name: (len(name), name)).upper()
            columns = max(columns, sum((letter - 64) * 26**place for place, letter in enumerate(last[::-1])))
            rows, filled = max(rows, *map(int, set(numbers))), filled + len(found)
        if len(shared_sizes):
            used = np.fromiter(map(int, _SHARED_TEXT_USE.findall(chunk)), np.int64)
            text += int(shared_sizes.take(used, mode="clip").sum())
    return _Extent(rows, columns, filled, text)


def _open_document_extent(part: IO[bytes]) -> _Extent:
    """In OpenDocument, a row or a cell says how many times it is repeated."""
    row = column = rows = columns = filled = text = height = width = 0

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal row, column, rows, columns, filled, height, width
        if tag == "table:table":
            row = 0
        elif tag == "table:table-row":
            height = int(attributes.get("table:number-rows-repeated", 1))
            row, column = row + height, 0
        elif tag.endswith("table-cell"):
            width = int(attributes.get("table:number-columns-repeated", 1))
            column += width
            if "office:value-type" in attributes:
                rows, columns, filled = max(rows, row), max(columns, column), filled + 1

    def characters(data: str) -> None:
        nonlocal text
        text += len(data.strip().encode()) * height * width

    parser = expat.ParserCreate()
    parser.StartElementHandler, parser.CharacterDataHandler = start, characters
    parser.ParseFile(part)
    return _Extent(rows, columns, filled, text)


def _extents(archive: zipfile.ZipFile, names: list[str]) -> Iterator[_Extent]:
    shared_sizes = np.zeros(0, np.int64)
    for name in sorted(names, key=lambda name: "sharedstrings" not in name.lower()):
        with archive.open(name) as part:
            if "sharedstrings" in name.lower():
                shared_sizes = _shared_sizes(part)
            else:
                yield _open_document_extent(part) if name == "content.xml" else _excel_extent(part, shared_sizes)


def _check_size(what: str, size: int, limit: int) -> None:
    if size > limit:
        raise DravidaError(
            f"{what} to {size >> 20:,} MB, and the limit is {limit >> 20} MB. Save it as CSV, which has no limit."
        )


def check_workbook(path: Path) -> None:
    if not zipfile.is_zipfile(path):
        return  # an .xls, whose format has limits of its own
    try:
        with zipfile.ZipFile(path) as archive:
            parts = [part for part in archive.infolist() if "/media/" not in part.filename]
            _check_size("The workbook unpacks", sum(part.file_size for part in parts), MAX_UNPACKED_BYTES)
            sheets = list(_extents(archive, [part.filename for part in parts if part.filename.endswith(".xml")]))
    except (zipfile.BadZipFile, zlib.error, expat.ExpatError, EOFError, NotImplementedError, RuntimeError) as error:
        raise DravidaError(f"Not a readable workbook ({first_line(error)}).") from error
    cells, filled = sum(sheet.rows * sheet.columns for sheet in sheets), sum(sheet.filled for sheet in sheets)
    if cells > min(_MAX_CELLS, _MAX_BLANK_CELLS + 4 * filled):
        largest = max(sheets, key=lambda sheet: sheet.rows * sheet.columns)
        raise DravidaError(
            f"A sheet reaches row {largest.rows:,} and column {largest.columns:,}, which is too many cells to read. "
            "Delete any stray cell far from the table, or save it as CSV."
        )
    _check_size("The texts in its cells come", sum(sheet.text for sheet in sheets), MAX_TEXT_BYTES)
