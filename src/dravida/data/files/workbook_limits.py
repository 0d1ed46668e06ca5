"""Measuring a workbook before it is opened, because its reader holds every cell up to the farthest one, even blank."""

import re
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import IO
from xml.parsers import expat

from dravida.errors import DravidaError, first_line

MAX_UNPACKED_BYTES = 400 << 20
_MAX_CELLS = 20_000_000
_MAX_BLANK_CELLS = 5_000_000
_CHUNK_BYTES = 4 << 20
_FILLED_CELL = re.compile(rb"""[<:]c\s(?:[^>]*?\s)?r=["']([A-Za-z]+)(\d+)["'][^>]*(?<!/)>(?!</)""")


def _chunks(part: IO[bytes]) -> Iterator[bytes]:
    """Each ends between two tags."""
    rest = b""
    while chunk := part.read(_CHUNK_BYTES):
        whole, end, rest = (rest + chunk).rpartition(b">")
        yield whole + end
        rest = rest[-_CHUNK_BYTES:]


def _excel_extent(part: IO[bytes]) -> tuple[int, int, int]:
    """The last row and column that hold anything, and how many cells do."""
    rows = columns = filled = 0
    for chunk in _chunks(part):
        if found := _FILLED_CELL.findall(chunk):
            letters, numbers = zip(*found)
            last = max(set(letters), key=lambda name: (len(name), name)).upper()
            columns = max(columns, sum((letter - 64) * 26**place for place, letter in enumerate(last[::-1])))
            rows, filled = max(rows, *map(int, set(numbers))), filled + len(found)
    return rows, columns, filled


def _open_document_extent(part: IO[bytes]) -> tuple[int, int, int]:
    """The same for OpenDocument, where a row or a cell says how many times it is repeated."""
    row = column = rows = columns = filled = 0

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal row, column, rows, columns, filled
        if tag == "table:table":
            row = 0
        elif tag == "table:table-row":
            row, column = row + int(attributes.get("table:number-rows-repeated", 1)), 0
        elif tag.endswith("table-cell"):
            column += int(attributes.get("table:number-columns-repeated", 1))
            if "office:value-type" in attributes:
                rows, columns, filled = max(rows, row), max(columns, column), filled + 1

    parser = expat.ParserCreate()
    parser.StartElementHandler = start
    parser.ParseFile(part)
    return rows, columns, filled


def check_workbook(path: Path) -> None:
    if not zipfile.is_zipfile(path):
        return  # an .xls, whose format has limits of its own
    try:
        with zipfile.ZipFile(path) as archive:
            parts = [part for part in archive.infolist() if "/media/" not in part.filename]
            if (size := sum(part.file_size for part in parts)) > MAX_UNPACKED_BYTES:
                raise DravidaError(
                    f"The workbook unpacks to {size >> 20:,} MB, and the limit is {MAX_UNPACKED_BYTES >> 20} MB. "
                    "Save it as CSV, which has no limit."
                )
            for part in (part for part in parts if part.filename.endswith(".xml")):
                with archive.open(part) as content:
                    measure = _open_document_extent if part.filename == "content.xml" else _excel_extent
                    rows, columns, filled = measure(content)
                if rows * columns > min(_MAX_CELLS, _MAX_BLANK_CELLS + 4 * filled):
                    raise DravidaError(
                        f"A sheet reaches row {rows:,} and column {columns:,}, which is too many cells to read. "
                        "Delete any stray cell far from the table, or save it as CSV."
                    )
    except (zipfile.BadZipFile, zlib.error, expat.ExpatError, EOFError, NotImplementedError, RuntimeError) as error:
        raise DravidaError(f"Not a readable workbook ({first_line(error)}).") from error
