"""Sentences as a tagger takes them, so that it can do its work on a word once, however often the word occurs."""

from collections import defaultdict
from collections.abc import Callable, Sequence, Sized
from itertools import accumulate, chain, count, pairwise
from typing import NamedTuple, Self, TypeVar

import numpy as np

from dravida.models.threads import in_threads

Rows = TypeVar("Rows", np.ndarray, list)


class NumberedSentences(NamedTuple):
    words: list[str]  # the distinct ones
    places: np.ndarray  # of every word among those, with the sentences end to end
    lengths: np.ndarray

    @classmethod
    def of(cls, sentences: Sequence[Sequence[str]]) -> Self:
        lengths = np.fromiter(map(len, sentences), np.int64, len(sentences))
        numbers: dict[str, int] = defaultdict(count().__next__)
        places = np.fromiter(map(numbers.__getitem__, chain.from_iterable(sentences)), np.int64, lengths.sum())
        return cls(list(numbers), places, lengths)

    def lists(self) -> list[list[str]]:
        words = list(map(self.words.__getitem__, self.places.tolist()))
        return [words[start:end] for start, end in pairwise([0, *self.lengths.cumsum().tolist()])]

    def rows_by_block(self, work: Callable[[slice, np.ndarray], np.ndarray], size: int, width: int) -> np.ndarray:
        """A row for every word. `work` gets whole sentences of about `size` words: which of `places`, and lengths."""
        results, bounds = np.empty((len(self.places), width)), np.append(0, self.lengths.cumsum())

        def fill(batch: slice) -> None:
            block = slice(bounds[batch.start], bounds[batch.stop])
            results[block] = work(block, self.lengths[batch])

        in_threads(fill, batches_of(self.lengths, size))
        return results


def batches_of(lengths: np.ndarray, size: int) -> list[slice]:
    """Neighbours whose lengths add up to about `size`."""
    numbers = (lengths.cumsum() - lengths) // size
    cuts = np.flatnonzero(numbers[1:] != numbers[:-1]) + 1
    return [slice(*ends) for ends in pairwise([0, *cuts.tolist(), len(lengths)])]


def by_sentence(rows: Rows, sentences: Sequence[Sized]) -> list[Rows]:
    """Rows for all the words, cut back into their sentences."""
    return [rows[start:end] for start, end in pairwise(accumulate(map(len, sentences), initial=0))]
