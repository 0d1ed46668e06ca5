"""Text files that are not JSON: CSV and its kin, a text a line, and fastText's labelled lines."""

import io
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from dravida.data.files.delimited import Dialect, sample_rows
from dravida.data.files.layout import ReadOptions, find_separator
from dravida.data.files.rows import Grid, in_groups
from dravida.data.files.text import first_lines, lines_of, open_text
from dravida.data.table import Batch, Reading, Table, batch_rows

# Below this, importing Arrow would take longer than it saves.
ARROW_FROM_BYTES = 1 << 20
_FASTTEXT_LABEL = re.compile(r"(?<!\S)__label__(\S+)(?:\s+,(?=\s))?")


def is_fasttext(sample: list[str], options: ReadOptions) -> bool:
    lines = [line for line in sample if line.strip()]
    return not options.separator and sum(bool(_FASTTEXT_LABEL.search(line)) for line in lines) > 0.8 * len(lines)


def _fasttext_row(line: str) -> tuple[str, str | list[str]]:
    labels = _FASTTEXT_LABEL.findall(line)
    return _FASTTEXT_LABEL.sub("", line).strip(), labels if len(labels) > 1 else "".join(labels)


class LineLayout:
    """How a file's lines make a table, worked out from the first of them."""

    def __init__(self, sample: list[str], suffix: str, options: ReadOptions) -> None:
        self._is_fasttext = is_fasttext(sample, options)
        if self._is_fasttext:
            self.dialect, self.grid = Dialect(None), Grid.of([["text", "label"]], ReadOptions(header=True))
            self.grid.header_row, self.grid.numbers.first = 0, 1
            self.reading = Reading(kind="fastText lines")
            return
        hint = re.fullmatch(r'"?sep=(.)"?\s*', sample[0]) if sample else None  # Excel's own first line
        separator = hint[1] if hint else find_separator(sample, suffix, options)
        rows, _ = sample_rows(sample, separator)
        self.grid = Grid.of([[], *rows[1:]] if hint else rows, options)
        if hint and not self.grid.header_row:
            self.grid.header_row = 1
        if hint:
            self.grid.numbers.first = self.grid.header_row  # Excel does not show that line
        self.dialect = Dialect(separator, len(self.grid.columns))
        if not options.separator:
            self.dialect.learn(rows[self.grid.header_row :], sample)
        self.reading = Reading(
            kind="one column" if separator else "a text a line",
            separator=separator if len(self.grid.columns) > 1 else None,
            header_row=self.grid.numbers.first - 1,
        )

    def rows(self, lines: Iterable[str]) -> Iterator[Sequence[object]]:
        return map(_fasttext_row, lines) if self._is_fasttext else self.dialect.rows(lines, self.grid.rows_read + 1)

    def suits_arrow(self) -> bool:
        return not self._is_fasttext and (self.dialect.separator or "").isascii()

    def table(self, batches: Iterator[Batch]) -> Table:
        return Table(self.grid.columns, batches, self.grid.numbers, reading=self.reading)


def read_separated(path: Path, options: ReadOptions) -> Table:
    with open_text(path, options.encoding) as file:
        sample, encoding = first_lines(file), file.encoding
    layout = LineLayout(sample, path.suffix.lower(), options)
    size = batch_rows(1 + sum(map(len, sample)) // max(1, len(sample)), len(layout.grid.columns))
    is_quick = encoding in ("utf-8", "utf-8-sig") and path.stat().st_size >= ARROW_FROM_BYTES and layout.suits_arrow()

    def batches() -> Iterator[Batch]:
        with path.open("rb") as raw:
            if is_quick:
                from dravida.data.files.blocks import well_formed_batches

                yield from well_formed_batches(raw, layout.dialect, layout.grid)
            with io.TextIOWrapper(raw, encoding, newline="") as rest:
                yield from layout.grid.batches(in_groups(layout.rows(lines_of(rest)), size))

    return layout.table(batches())
