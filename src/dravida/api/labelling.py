"""Labelling a table, a batch at a time: one row out for each row in, with its own columns untouched."""

from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from itertools import chain, count, islice

import numpy as np

from dravida.api.predicting import Predictor
from dravida.data.cells import Cells, arrow_numbers, cell_list, is_arrow, is_arrow_text, python_cells
from dravida.data.columns import SAMPLE_ROWS, asked_column, check_not_printed, text_column, texts_of
from dravida.data.names import named
from dravida.data.table import Batch, Reading, Table
from dravida.models.ngram.compiling import INTERPRETED_CHARACTERS, interpreted
from dravida.processes import process_count
from dravida.text.limits import MAX_CHARACTERS

_ROWS_TO_NAME = 5


@dataclass
class Tally:
    rows: int = 0
    empty: int = 0
    too_long: int = 0
    long_rows: list[int] = field(default_factory=list)

    def __add__(self, other: "Tally") -> "Tally":
        long_rows = (self.long_rows + other.long_rows)[:_ROWS_TO_NAME]
        return Tally(self.rows + other.rows, self.empty + other.empty, self.too_long + other.too_long, long_rows)

    def __str__(self) -> str:
        parts = [f"Labelled {self.rows - self.empty - self.too_long:,} of {self.rows:,} rows."]
        if self.empty:
            parts.append(f"{self.empty:,} had empty text.")
        if self.too_long:
            rows = ", ".join(map(str, self.long_rows)) + (", …" if self.too_long > len(self.long_rows) else "")
            parts.append(f"{self.too_long:,} had more than {MAX_CHARACTERS:,} characters (row {rows}).")
        return " ".join(parts)


def free_name(name: str, taken: Sequence[str], prefix: str = "predicted") -> str:
    candidates = chain([name, f"{prefix}_{name}"], (f"{prefix}_{name}_{number}" for number in count(2)))
    return next(candidate for candidate in candidates if candidate not in taken)


def _lengths(texts: Cells) -> np.ndarray:
    """Each text's length, and 0 for a blank one."""
    if not is_arrow(texts):
        return np.fromiter((0 if text.isspace() else len(text) for text in texts), np.int64, len(texts))
    import pyarrow.compute as compute

    lengths, blanks = compute.utf8_length(texts), compute.utf8_is_space(texts)
    if lengths.null_count:
        lengths, blanks = lengths.fill_null(0), blanks.fill_null(True)
    return np.from_dlpack(lengths) * (np.from_dlpack(blanks.cast("uint8")) == 0)


class Labelling:
    """Iterate over it for the labelled batches; `tally` counts as it goes."""

    def __init__(self, predictor: Predictor, table: Table, column: str | None = None) -> None:
        self.predictor, self.table, self.tally = predictor, table, Tally()
        self._ahead = deque(islice(table.batches, 1 if table.is_live else 2))
        first = self._ahead[0] if self._ahead else dict.fromkeys(table.columns, ())
        self.sample = {name: python_cells(cells[:SAMPLE_ROWS]) for name, cells in first.items()}
        word_lists = named("word", table.columns) if predictor.tags else []
        self.column = (
            asked_column(first, column) if column else next(iter(word_lists), None) or text_column(self.sample)
        )
        check_not_printed(self.sample[self.column], self.column, lists_too=not predictor.tags)
        self._is_split = predictor.tags and any(cell_list(cell) for cell in self.sample[self.column][:100])
        self.name_columns(table.columns)

    def name_columns(self, taken: Sequence[str]) -> None:
        """Give the added columns names that are not among those taken."""
        wanted = [name for name in self.predictor.columns if not (self._is_split and name == "words")]
        self.added: Mapping[str, str] = {name: free_name(name, taken) for name in wanted}
        self.columns = [*self.table.columns, *self.added.values()]

    @property
    def reading(self) -> Reading:
        return replace(self.table.reading, text_column=self.column)

    def __iter__(self) -> Iterator[Batch]:
        if len(self._ahead) < 2 or process_count() > 1:
            characters = 0
            for batch in self._batches():
                if characters < INTERPRETED_CHARACTERS:
                    characters += sum(len(str(cell)) for cell in batch[self.column][:INTERPRETED_CHARACTERS])
                with interpreted(characters < INTERPRETED_CHARACTERS):
                    labelled = self._label(batch)
                yield labelled
            return
        # The models work on one batch while this thread writes the last and reads the next.
        with ThreadPoolExecutor(1) as pool:
            pending: deque[Future[Batch]] = deque()
            for batch in self._batches():
                pending.append(pool.submit(self._label, batch))
                if len(pending) > 1:
                    yield pending.popleft().result()
            yield from (future.result() for future in pending)

    def _batches(self) -> Iterator[Batch]:
        while self._ahead:
            yield self._ahead.popleft()
        yield from self.table.batches

    def _usable(self, texts: Cells) -> np.ndarray:
        lengths = _lengths(texts)
        too_long = np.flatnonzero(lengths > MAX_CHARACTERS).tolist()
        long_rows = [self.table.row_numbers[self.tally.rows + row] for row in too_long[:_ROWS_TO_NAME]]
        self.tally += Tally(len(lengths), int((lengths == 0).sum()), len(too_long), long_rows)
        return (lengths > 0) & (lengths <= MAX_CHARACTERS)

    def _label(self, batch: Batch) -> Batch:
        inputs = texts = batch[self.column]
        if self._is_split:
            inputs = [cell_list(cell) or texts_of([cell or None], self.column)[0] for cell in python_cells(inputs)]
            texts = [cell if isinstance(cell, str) else " ".join(cell) for cell in inputs]
        elif not (is_arrow_text(inputs) and self.predictor.takes_arrow):
            inputs = texts = texts_of(python_cells(inputs), self.column)
        usable = self._usable(texts)
        if not usable.all():
            rows = np.flatnonzero(usable)
            inputs = inputs.take(arrow_numbers(rows)) if is_arrow(inputs) else [inputs[row] for row in rows.tolist()]  # type: ignore[union-attr]
        found = self.predictor.cells(inputs, usable)
        return {**batch, **{column: found[name] for name, column in self.added.items()}}
