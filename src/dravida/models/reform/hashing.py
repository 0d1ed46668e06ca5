"""CRC-32 of many short strings at once, without making the strings.

A string is a column of symbols' numbers, in which 0 is a blank. A CRC is linear: it is the XOR of what each symbol
contributes, given how many bytes follow it. So strings are hashed from their ends, with one table look-up a symbol.
"""

from collections.abc import Iterable, Mapping
from functools import cache
from zlib import crc32

import numpy as np

from dravida.text.transliteration import CONSONANTS, VOWELS

_WORDS = ("True", "False", "None", "feet", "split", *map(str, range(-1, 100)))
_SYMBOLS = ["", *dict.fromkeys([*VOWELS, *CONSONANTS, *"ḵ^$*| bdfgwFHLPSTUW", *_WORDS])]
NUMBER = {symbol: number for number, symbol in enumerate(_SYMBOLS)}
_MOST_BYTES = 80
_STRIDE = 256


def hashed(text: str) -> int:
    return crc32(text.encode())


def numbers(symbols: Iterable[str]) -> np.ndarray:
    return np.array([NUMBER[symbol] for symbol in symbols], np.int64)


@cache
def _steps() -> np.ndarray:
    """A state is a CRC in its upper half and a row of this table in its lower. One XOR moves both on."""
    steps = np.zeros((_MOST_BYTES, _STRIDE), np.uint64)
    symbols = [symbol.encode() for symbol in _SYMBOLS]
    for size in range(_MOST_BYTES):
        rest = bytes(size)
        steps[size, : len(symbols)] = [
            (crc32(symbol + rest) ^ crc32(rest)) << 32 | (size ^ (size + len(symbol))) * _STRIDE for symbol in symbols
        ]
    return steps.ravel().view(np.int64)


def joined(*pieces: str | np.ndarray, then: np.ndarray | None = None) -> np.ndarray:
    """The states of strings made of `pieces`, followed by the strings whose states are `then`.

    A piece is a symbol that all share, a row with a symbol for each string, or several such rows.
    """
    steps, states = _steps(), np.zeros(1, np.int64) if then is None else then
    for piece in reversed(pieces):
        for row in [NUMBER[piece]] if isinstance(piece, str) else [piece] if piece.ndim == 1 else piece[::-1]:
            states = states ^ steps.take(states & 0xFFFF | row)
    return states


def crc(states: np.ndarray) -> np.ndarray:
    """What `hashed` gives for those strings."""
    return states >> 32 & 0xFFFFFFFF


class Lexicon:
    """Counts of words, and of their beginnings (`word*`), by their hashes. So it holds no text."""

    def __init__(self, counts: Mapping[int, int]) -> None:
        self.counts = dict(counts)
        ordered = sorted(counts)
        self._hashes, self._counts = np.array([*ordered, 2**32]), np.array([*map(counts.get, ordered), 0])
        # Most strings that are asked about are no word, and their low bits show it.
        self._may_hold = np.zeros(2**18, np.bool_)
        self._may_hold[self._hashes & 2**18 - 1] = True

    def __call__(self, hashes: np.ndarray) -> np.ndarray:
        likely = np.flatnonzero(self._may_hold[hashes & 2**18 - 1])
        places, counts = self._hashes.searchsorted(hashes[likely]), np.zeros(len(hashes), np.int64)
        counts[likely] = self._counts[places] * (self._hashes[places] == hashes[likely])
        return counts


def lexicon_entries(word: str) -> list[int]:
    """What one occurrence of a word adds to the lexicon."""
    return [hashed(word), *(hashed(f"{word[:size]}*") for size in range(3, len(word) + 1))]
