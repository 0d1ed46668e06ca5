"""Many texts as one array of code points, so that a question about their characters is asked of all at once."""

import sys
from collections.abc import Callable, Sequence
from typing import NamedTuple, Self

import numpy as np

# So few texts are read by Python before NumPy has packed them.
_WORTH_PACKING = 40


class Packed(NamedTuple):
    codes: np.ndarray
    starts: np.ndarray
    ends: np.ndarray

    @classmethod
    def of(cls, texts: Sequence[str]) -> Self:
        lengths = np.fromiter(map(len, texts), np.int64, len(texts))
        ends = lengths.cumsum()
        return cls(np.frombuffer("".join(texts).encode("utf-32-le", "surrogatepass"), np.int32), ends - lengths, ends)

    def texts(self) -> list[str]:
        whole = self.codes.tobytes().decode("utf-32-le", "surrogatepass")
        return [whole[start:end] for start, end in zip(self.starts.tolist(), self.ends.tolist())]

    @property
    def lengths(self) -> np.ndarray:
        return self.ends - self.starts

    def take(self, rows: np.ndarray) -> "Packed":
        return Packed(self.codes, self.starts[rows], self.ends[rows])

    def reduced(self, operation: np.ufunc, values: np.ndarray) -> np.ndarray:
        """For texts laid end to end, and a value for each character: one for each text, and 0 for an empty one."""
        results, filled = np.zeros(len(self.starts), values.dtype), self.ends > self.starts
        results[filled] = operation.reduceat(values, self.starts[filled])
        return results


class CharacterTable:
    """A function of a character, for arrays of code points. Each character is put to it once, when first met."""

    def __init__(self, describe: Callable[[str], int], dtype: type[np.generic] = np.uint8) -> None:
        self._describe, self._is_met = describe, np.zeros(sys.maxunicode + 1, np.bool_)
        self._values = np.zeros(sys.maxunicode + 1, dtype)

    def covering(self, codes: np.ndarray) -> np.ndarray:
        """The whole table, of which at least these entries are filled."""
        is_met = self._is_met.take(codes)
        if not is_met.all():
            for code in np.flatnonzero(np.bincount(codes[~is_met])).tolist():
                self._values[code] = self._describe(chr(code))
                self._is_met[code] = True
        return self._values

    def __call__(self, codes: np.ndarray) -> np.ndarray:
        return self.covering(codes).take(codes)


def suspects(texts: Sequence[str], flag: Callable[[np.ndarray], np.ndarray]) -> Sequence[int]:
    """The rows worth Python's time: at least those with a character that `flag` marks among all the code points."""
    if len(texts) < _WORTH_PACKING:
        return range(len(texts))
    packed = Packed.of(texts)
    return list(dict.fromkeys(packed.ends.searchsorted(np.flatnonzero(flag(packed.codes)), "right").tolist()))


def rewritten(
    texts: Sequence[str], rewrite: Callable[[str], str], flag: Callable[[np.ndarray], np.ndarray]
) -> list[str]:
    """`map(rewrite, texts)`, given that it changes only texts with a character that `flag` marks."""
    results = list(texts)
    for row in suspects(texts, flag):
        results[row] = rewrite(texts[row])
    return results
