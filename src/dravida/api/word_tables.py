"""Tagging a table that has a row for each word."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from dravida.api.labelling import Labelling, Tally, free_name
from dravida.api.predicting import Predictor
from dravida.data.cells import cell_text
from dravida.data.columns import asked_column
from dravida.data.files.layout import ReadOptions
from dravida.data.names import named
from dravida.data.table import Batch, Table, table_of
from dravida.data.tagged import (
    has_a_row_a_word,
    sentence_marker,
    sentences_of_words,
    table_of_sentences,
    tagged_sentences,
)

_TAGGED_ROWS = 10_000  # in a batch: as Python objects, their words and scores take far more room than the texts


class WordLabelling(Labelling):
    """Each word is tagged within its sentence, and each row gets its own word's tag."""

    def __init__(self, predictor: Predictor, table: Table, columns: dict[str, list[object]], word: str) -> None:
        words = [cell_text(cell).strip() for cell in columns[word]]
        marks = sentences_of_words(columns, word, table.row_numbers.of_first(len(words)))
        groups = ([row for row in rows if words[row]] for _, rows in groupby(range(len(words)), marks.__getitem__))
        self._rows = [rows for rows in groups if rows]
        sentences = [[words[row] for row in rows] for rows in self._rows]
        self.sentences = Labelling(predictor, table_of({"words": sentences}))
        super().__init__(predictor, replace(table, batches=table_of(columns).batches), word)

    def name_columns(self, taken: Sequence[str]) -> None:
        self.added = {name: free_name(name, taken) for name in self.predictor.columns if name != "words"}
        self.columns = [*self.table.columns, *self.added.values()]

    def __iter__(self) -> Iterator[Batch]:
        for batch, tagged in zip(self._batches(), [*self.sentences] or [{}]):
            size = len(batch[self.column])
            for name, column in self.added.items():
                cells: list[object] = [None] * size
                for rows, found in zip(self._rows, tagged.get(name, ())):
                    for row, cell in zip(rows, found if isinstance(found, list) else [found] * len(rows)):
                        cells[row] = cell
                batch[column] = cells
            self.tally = Tally(size, batch[self.added["label"]].count(None))
            yield batch


def _cut(table: Table) -> Iterator[Batch]:
    for batch in table.batches:
        for start in range(0, max([1, *map(len, batch.values())]), _TAGGED_ROWS):
            yield {name: cells[start : start + _TAGGED_ROWS] for name, cells in batch.items()}


def labelling_of(predictor: Predictor, table: Table, column: str | None, keep_rows: bool) -> Labelling:
    """With `keep_rows`, a table with sentence ids keeps its row a word; without, it gives a row a sentence."""
    words = named("word", table.columns) if predictor.tags and not table.is_live else []
    if column and words:
        words = [name for name in words if name == asked_column(dict.fromkeys(table.columns, ()), column)]
    if not words:
        return Labelling(predictor, replace(table, batches=_cut(table)) if predictor.tags else table, column)
    columns = table.whole()
    if not has_a_row_a_word(columns[words[0]]):
        return Labelling(predictor, replace(table, batches=table_of(columns).batches), column)
    if keep_rows or not sentence_marker(columns, words[0]):
        return WordLabelling(predictor, table, columns, words[0])
    found = tagged_sentences(columns, ReadOptions(text_column=words[0]), table, need_tags=False)
    return Labelling(predictor, replace(table_of_sentences(found), reading=table.reading))
