"""Standard input and other pipes. Lines are answered as they come; anything else is copied to a file first."""

import codecs
import io
import os
import queue
import shutil
import stat
import threading
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO, TypeVar

from dravida.data.files.conll import has_conll_layout, tag_joiner
from dravida.data.files.layout import ReadOptions
from dravida.data.files.records import (
    RecordLayout,
    field_names,
    is_whole_value,
    line_values,
    looks_like_json,
    record_batches,
)
from dravida.data.files.separated import LineLayout
from dravida.data.files.text import (
    LONG_LINE,
    MAX_LINE_CHARACTERS,
    SAMPLE_LINES,
    lines_of,
    naming_file,
    naming_file_in,
    text_encoding,
)
from dravida.data.names import KNOWN_COLUMN_KEYS, column_key
from dravida.data.table import Batch, Table, batch_rows
from dravida.errors import DravidaError
from dravida.scratch import scratch_folder

Row = TypeVar("Row")

NAME = Path("standard input")
_CHUNK_BYTES = 1 << 16
_PLENTY_BYTES = 1 << 20
_PAUSE_SECONDS = 0.2


class Feed:
    """A pipe that another thread reads, so that we can tell whether its writer has paused."""

    def __init__(self, descriptor: int) -> None:
        self._arriving: queue.Queue[bytes] = queue.Queue(64)
        self._held, self._lines, self.has_ended = bytearray(), deque[str](), False
        threading.Thread(target=self._listen, args=(descriptor,), daemon=True).start()

    def _listen(self, descriptor: int) -> None:
        try:
            while chunk := os.read(descriptor, _CHUNK_BYTES):
                self._arriving.put(chunk)
        finally:
            self._arriving.put(b"")

    def _receive(self, seconds: float | None = None) -> bool:
        with suppress(queue.Empty):
            if not self.has_ended and (chunk := self._arriving.get(timeout=seconds)):
                self._held += chunk
                return True
            self.has_ended = True
        return False

    def opening(self) -> bytes:
        """All that has come, after waiting for more and then for a pause. It can still be read."""
        self._receive()
        while len(self._held) < _PLENTY_BYTES and self._receive(_PAUSE_SECONDS):
            pass
        return bytes(self._held)

    def read(self, size: int = -1) -> bytes:
        if not self._held:
            self._receive()
        chunk, self._held = bytes(self._held), bytearray()
        return chunk

    def _has_line(self, seconds: float | None = None) -> bool:
        while not self._lines:
            if end := len(self._held) if self.has_ended else self._held.rfind(b"\n") + 1:
                self._lines.extend(lines_of(io.StringIO(self._held[:end].decode("utf-8-sig"), newline="")))
                del self._held[:end]
            elif len(self._held) > MAX_LINE_CHARACTERS:
                raise DravidaError(LONG_LINE)
            elif not self._receive(seconds) and not (self.has_ended and self._held):
                return False
        return True

    def lines(self) -> Iterator[str]:
        while self._has_line():
            yield self._lines.popleft()

    def groups(self, rows: Iterator[Row], most: int) -> Iterator[list[Row]]:
        """The rows made of its lines, in groups that end where the writer pauses."""
        group = []
        for row in rows:
            group.append(row)
            if len(group) == most or not (self._lines or self._has_line(0.002)):
                yield group
                group = []
        yield group


@contextmanager
def copied(stream: BinaryIO | Feed) -> Iterator[Path]:
    """A file, which can be read twice, of all that is left in the stream."""
    with scratch_folder() as scratch:
        with (scratch / NAME).open("wb") as copy:
            shutil.copyfileobj(stream, copy)
        yield scratch / NAME


def is_pipe(stream: BinaryIO) -> bool:
    try:
        return not stat.S_ISREG(os.fstat(stream.fileno()).st_mode)
    except OSError:
        return False


def _whole_lines(opening: bytes) -> list[str]:
    text = opening[: opening.rfind(b"\n") + 1].decode("utf-8-sig")
    return list(io.StringIO(text, newline=""))[:SAMPLE_LINES]


def _is_header_alone(lines: list[str]) -> bool:
    cells = "".join(lines).translate(dict.fromkeys(b",;|\n", "\t")).split("\t")
    return len(lines) == 1 and any(column_key(cell) in KNOWN_COLUMN_KEYS for cell in cells)


def _json_table(sample: list[str], feed: Feed, size: int, options: ReadOptions) -> Table:
    values = line_values(sample, 1)
    layout = RecordLayout(values, options, keep_nesting=True)
    columns = field_names(layout.records(values))

    def batches() -> Iterator[Batch]:
        first = 1
        for lines in feed.groups(feed.lines(), size):
            records, first = layout.records(line_values(lines, first)), first + len(lines)
            yield from record_batches(records, field_names([dict.fromkeys(columns), *records]))

    return Table(columns, batches(), reading=layout.reading("JSON Lines"))


def live_table(feed: Feed, options: ReadOptions, tags: bool = False) -> Table | None:
    """The table of a pipe that is still open, or None if it has ended or can only be read whole."""
    with naming_file(NAME):
        while (opening := feed.opening()) and not feed.has_ended:
            is_plenty = len(opening) >= _PLENTY_BYTES
            if b"\0" in opening or not text_encoding(opening, options.encoding).startswith("utf-8"):
                return None
            try:
                sample = _whole_lines(opening)
                first = next(filter(str.strip, sample), "")
                if not first or _is_header_alone(sample):
                    raise DravidaError("There are no rows yet.")
                if tags and (has_conll_layout(sample) or tag_joiner(sample)):
                    return None
                size = batch_rows(sum(map(len, sample)) // len(sample), 1)
                if first.strip() in ("[", "{") or looks_like_json(first):
                    if first.lstrip().startswith("[") or not is_whole_value(first):
                        return None
                    table = _json_table(sample, feed, size, options)
                else:
                    layout = LineLayout(sample, "", options)
                    groups = feed.groups(layout.rows(feed.lines()), size)
                    table = layout.table(layout.grid.batches(groups))
            except (DravidaError, UnicodeError):  # more lines may settle it; if not, reading it whole says why
                if is_plenty:
                    return None
                continue
            reading = replace(table.reading, name=NAME.name, has_bom=opening.startswith(codecs.BOM_UTF8))
            return replace(table, batches=naming_file_in(NAME, table.batches), reading=reading, is_live=True)
    return None
