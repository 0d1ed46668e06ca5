"""Labelling a table, a batch at a time: one row out for each row in, with its own columns untouched."""

from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from itertools import chain
from typing import Any

import numpy as np

from dravida.data.columns import text_column
from dravida.data.files.layout import cell_text
from dravida.data.files.tables import Batch, Table
from dravida.data.names import named
from dravida.errors import DravidaError
from dravida.models.inputs import checked_sentences
from dravida.models.ngram.compiling import INTERPRETED_CHARACTERS, interpreted
from dravida.processes import across_processes, process_count
from dravida.text.limits import MAX_CHARACTERS

_ROWS_TO_NAME = 5


@dataclass
class Tally:
    rows: int = 0
    empty: int = 0
    too_long: int = 0
    long_rows: list[int] = field(default_factory=list)

    def __str__(self) -> str:
        parts = [f"Labelled {self.rows - self.empty - self.too_long:,} of {self.rows:,} rows."]
        if self.empty:
            parts.append(f"{self.empty:,} had empty text.")
        if self.too_long:
            rows = ", ".join(map(str, self.long_rows)) + (", …" if self.too_long > len(self.long_rows) else "")
            parts.append(f"{self.too_long:,} had more than {MAX_CHARACTERS:,} characters (row {rows}).")
        return " ".join(parts)


def _free_name(name: str, taken: Sequence[str]) -> str:
    candidates = chain(
        [name, f"predicted_{name}"], (f"predicted_{name}_{number}" for number in range(2, len(taken) + 3))
    )
    return next(candidate for candidate in candidates if candidate not in taken)


class Labelling:
    """Iterate over it for the labelled batches; `tally` counts as it goes."""

    def __init__(self, model: Any, table: Table, column: str | None = None, probabilities: bool = False) -> None:
        if model.task not in ("classify", "tag"):
            raise DravidaError("This model splits verse into words. Use `dravida reform --model`.")
        self.model, self.table, self.tally = model, table, Tally()
        self._ahead = deque(batch for _, batch in zip(range(2), table.batches))
        sample = self._ahead[0] if self._ahead else dict.fromkeys(table.columns, ())
        word_lists = named("word", table.columns) if model.task == "tag" else []
        self.column = text_column(sample, column or next(iter(word_lists), None))
        self._is_split = any(isinstance(cell, list) for cell in sample[self.column][:100])
        added = ["words"] if model.task == "tag" and not self._is_split else []
        added += ["label", "score", *getattr(model, "extra_columns", ())]
        added += [f"prob_{label}" for label in model.labels if probabilities]
        self.added = {name: _free_name(name, table.columns) for name in added}
        self.columns = [*table.columns, *self.added.values()]

    def __iter__(self) -> Iterator[Batch]:
        if len(self._ahead) < 2 or process_count() > 1:
            is_tiny = (
                sum(len(cell_text(cell)) for batch in self._ahead for cell in batch[self.column])
                < INTERPRETED_CHARACTERS
            )
            for batch in self._batches():
                with interpreted(is_tiny):
                    labelled = self._label(batch)
                yield labelled
            return
        # The model works on one batch while this thread writes the last and reads the next.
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

    def _usable(self, texts: Sequence[str]) -> list[int]:
        lengths = np.fromiter(map(len, texts), np.int64, len(texts))
        empty = (lengths == 0) | np.fromiter(map(str.isspace, texts), np.bool_, len(texts))
        too_long = np.flatnonzero((lengths > MAX_CHARACTERS) & ~empty)
        tally = self.tally
        tally.long_rows += (too_long + tally.rows + self.table.first_row).tolist()[
            : _ROWS_TO_NAME - len(tally.long_rows)
        ]
        tally.rows, tally.empty, tally.too_long = (
            tally.rows + len(texts),
            tally.empty + int(empty.sum()),
            tally.too_long + len(too_long),
        )
        return np.flatnonzero(~empty & (lengths <= MAX_CHARACTERS)).tolist()

    def _label(self, batch: Batch) -> Batch:
        inputs: Sequence[Any] = batch[self.column]
        texts = inputs
        if set(map(type, inputs)) != {str}:
            inputs = [list(map(cell_text, cell)) if isinstance(cell, list) else cell_text(cell) for cell in inputs]
            texts = [cell if isinstance(cell, str) else " ".join(cell) for cell in inputs]
        inputs = inputs if self.model.task == "tag" else texts
        usable = self._usable(texts)
        chosen = inputs if len(usable) == len(inputs) else [inputs[row] for row in usable]
        if process_count() > 1:
            rows = across_processes(lambda share: list(zip(*self._results(share))), chosen)
            results: Any = zip(*rows) if rows else [[] for _ in self.added]
        else:
            results = self._results(chosen)
        labelled = dict(batch)
        for name, cells in zip(self.added.values(), results):
            if len(usable) < len(inputs):
                cells, found = [None] * len(inputs), cells
                for row, cell in zip(usable, found):
                    cells[row] = cell
            labelled[name] = cells
        return labelled

    def _results(self, inputs: Sequence[Any]) -> list[Sequence[Any]]:
        """The cells of the added columns."""
        model = self.model
        wants_all = f"prob_{model.labels[0]}" in self.added
        if model.task == "tag":
            words = checked_sentences(inputs)
            sentences = model.predict_proba(words)
            found = {"words": words, "label": list(map(model.best_labels, sentences))}
            found["score"] = [rows.max(axis=1).round(6).tolist() for rows in sentences]
            shares = [
                [rows[:, at].round(6).tolist() for rows in sentences] for at in range(len(model.labels) * wants_all)
            ]
        else:
            rows, found = model.annotate(inputs)
            found |= {"label": model.best_labels(rows), "score": rows.max(axis=1).round(6).tolist()}
            shares = rows.T.round(6).tolist() if wants_all else []
        found |= {f"prob_{label}": cells for label, cells in zip(model.labels, shares)}
        return [found[name] for name in self.added]
