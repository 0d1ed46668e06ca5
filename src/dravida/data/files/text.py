"""Opening a file as lines of text, and naming the file in whatever goes wrong."""

import codecs
import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO, TypeVar

from dravida.errors import DravidaError

Item = TypeVar("Item")

MAX_LINE_CHARACTERS = 16_000_000
LONG_LINE = f"A line is over {MAX_LINE_CHARACTERS:,} characters long. Put each text on its own line."
SAMPLE_LINES = 500
_SAMPLE_CHARACTERS = 2_000_000


@contextmanager
def naming_file(path: Path) -> Iterator[None]:
    try:
        yield
    except UnicodeError as error:
        raise DravidaError(
            f"{path.name} is not UTF-8 or UTF-16 text. Save it as UTF-8, or pass `encoding=` (such as cp1252)."
        ) from error
    except RecursionError:
        raise DravidaError(f"{path.name}: Its values are nested too deeply to be a table.") from None
    except DravidaError as error:
        if str(error).startswith(path.name + ":"):
            raise
        raise DravidaError(f"{path.name}: {error}") from error


def naming_file_in(path: Path, items: Iterable[Item]) -> Iterator[Item]:
    with naming_file(path):
        yield from items


def text_encoding(opening: bytes, asked: str | None) -> str:
    try:
        encoding = codecs.lookup(asked or json.detect_encoding(opening[:4])).name
    except LookupError:
        raise DravidaError(f"`encoding=` names no known encoding: {asked!r}.") from None
    return "utf-8-sig" if encoding == "utf-8" and opening.startswith(codecs.BOM_UTF8) else encoding


def open_text(path: Path, encoding: str | None = None) -> TextIO:
    with path.open("rb") as raw:
        return path.open(encoding=text_encoding(raw.read(4), encoding), newline="")


def lines_of(file: TextIO) -> Iterator[str]:
    """Its lines, of which none can fill the memory."""
    while line := file.readline(MAX_LINE_CHARACTERS):
        if len(line) == MAX_LINE_CHARACTERS:
            raise DravidaError(LONG_LINE)
        yield line


def first_lines(file: TextIO) -> list[str]:
    """Enough of a file to work out its layout from."""
    lines, size = [], 0
    for line in lines_of(file):
        lines.append(line)
        size += len(line)
        if len(lines) == SAMPLE_LINES or size > _SAMPLE_CHARACTERS:
            break
    return lines
