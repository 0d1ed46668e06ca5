"""A feature's name is a prefix and a piece of one of the word's columns, as in `suffix=ing`."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple
from zlib import crc32

import numpy as np

from dravida.models.ngram.compiling import compiled
from dravida.models.spelling import kernels
from dravida.models.threads import in_threads
from dravida.text.packed import Packed

_BLOCK_WORDS = 4_096


class Kind(NamedTuple):
    prefix: str
    column: str
    way: int = kernels.WHOLE
    size: int = 0


def beginnings(prefix: str, column: str, sizes: Iterable[int]) -> list[Kind]:
    """A shorter text is taken whole, here and by `endings`."""
    return [Kind(prefix, column, kernels.BEGINNING, size) for size in sizes]


def endings(prefix: str, column: str, sizes: Iterable[int]) -> list[Kind]:
    return [Kind(prefix, column, kernels.ENDING, size) for size in sizes]


def grams(prefix: str, column: str, size: int) -> Kind:
    return Kind(prefix, column, kernels.GRAMS, size)


def _hash(name: str) -> int:
    return crc32(name.encode(errors="replace"))


class Features(NamedTuple):
    """Many words' features end to end. A word's own lie between two of `bounds`."""

    hashes: np.ndarray  # the CRC-32 of each name
    pieces: np.ndarray  # each one's kind, and its start and end in `codes`
    bounds: np.ndarray
    codes: np.ndarray
    prefixes: list[str]  # by kind

    def names(self) -> list[list[str]]:
        kinds, starts, ends = self.pieces.T
        names = [self.prefixes[kind] + piece for kind, piece in zip(kinds, Packed(self.codes, starts, ends).texts())]
        return [names[start:end] for start, end in pairwise(self.bounds.tolist())]


class Cutter:
    def __init__(self, kinds: Sequence[Kind], once: bool = True) -> None:
        """With `once`, a name that a word has several times counts once."""
        self._once, self._prefixes = once, [kind.prefix for kind in kinds]
        self._columns = list(dict.fromkeys(kind.column for kind in kinds))
        self._kinds = np.array([[self._columns.index(column), *cut, _hash(prefix)] for prefix, column, *cut in kinds])
        self._gram_columns = [kind.column for kind in kinds if kind.way == kernels.GRAMS]

    def __call__(self, columns: Mapping[str, Packed]) -> Features:
        codes, starts, ends = zip(*map(columns.__getitem__, self._columns))
        offsets, joined = np.cumsum([0, *map(len, codes[:-1])])[:, None], np.concatenate(codes)
        most = len(starts[0]) * len(self._kinds) + sum(len(columns[name].codes) for name in self._gram_columns)
        spans = np.array(starts) + offsets, np.array(ends) + offsets
        return Features(*compiled(kernels.cut)(joined, *spans, self._kinds, self._once, most), joined, self._prefixes)


class KnownHashes:
    """Finds features by their hashes alone."""

    def __init__(self, ascending: np.ndarray) -> None:
        self.hashes, self._shift = ascending, 31 - len(ascending).bit_length()
        counts = np.bincount(ascending >> self._shift, minlength=1 << 32 - self._shift)
        self._firsts = (counts.cumsum() - counts).astype(np.int32)

    def rows(self, features: Features) -> np.ndarray:
        """Each feature's place among them, or the place after them."""
        return compiled(kernels.find)(features.hashes, self.hashes, self._firsts, self._shift)


class KnownNames:
    """Finds features by their names, even where two share a hash."""

    def __init__(self, names: Sequence[str]) -> None:
        hashes = np.fromiter(map(_hash, names), np.uint32, len(names))
        order = hashes.argsort()
        self._known, self._names = KnownHashes(hashes[order]), Packed.of(names).take(order)
        self._rows = np.append(order, len(names))

    def rows(self, features: Features) -> np.ndarray:
        """Each feature's place among them, or the place after them."""
        places, lengths = self._known.rows(features), np.array(list(map(len, features.prefixes)))
        compiled(kernels.confirm)(places, self._known.hashes, *self._names, features.codes, features.pieces, lengths)
        return self._rows[places]


def row_sums(table: np.ndarray, rows: np.ndarray, bounds: np.ndarray) -> np.ndarray:
    """For each word, the sum of the table's `rows` that lie between two of `bounds`. Unknown features add nothing."""
    return compiled(kernels.row_sums)(table, rows, bounds)


def in_blocks(work: Callable[[list[str]], np.ndarray], words: list[str]) -> np.ndarray:
    """A row a word, worked out for so few at a time that their features stay in the processor's cache."""
    blocks = [words[start : start + _BLOCK_WORDS] for start in range(0, len(words), _BLOCK_WORDS)]
    return np.concatenate(in_threads(work, blocks))
