"""What can be said of each of many words, as columns of texts that features are cut from."""

import re
import unicodedata
from collections.abc import Sequence

import numpy as np

from dravida.models.ngram import characters
from dravida.models.ngram.compiling import compiled
from dravida.models.ngram.kernels import sound_keys
from dravida.models.spelling import kernels
from dravida.text import key
from dravida.text.normalization import normalize
from dravida.text.packed import CharacterTable, Packed, rewritten, suspects
from dravida.text.scripts import script_mixes

STRETCHED, DIGIT = re.compile(r"(.)\1\1+"), re.compile(r"\d")

_IS_UNSTEADY = CharacterTable(
    lambda one: one == " " or normalize(f"0{one}0") != f"0{one}0" or characters.depends_on_neighbours(one), np.bool_
)
_COMPOSES_WITH_NEXT = CharacterTable(lambda one: ord(one) in characters.COMPOSITIONS[:, 1], np.bool_)
_CATEGORIES = CharacterTable(lambda one: characters.packed(unicodedata.category(one)), np.uint16)
_SPELLINGS = CharacterTable(lambda one: characters.packed(key.spell(one)), np.int32)
_NUMBERS = Packed.of(list(map(str, range(100))))

digits = CharacterTable(str.isdecimal, np.bool_)


def _maybe_not_normal(codes: np.ndarray) -> np.ndarray:
    flags = _IS_UNSTEADY(codes)
    flags[1:] |= _COMPOSES_WITH_NEXT(codes[:-1]) & characters.COMPOSES.take(codes[1:])
    return flags


def stretches(codes: np.ndarray) -> np.ndarray:
    flags = np.zeros(len(codes), np.bool_)
    flags[2:] = (codes[2:] == codes[1:-1]) & (codes[2:] == codes[:-2])
    return flags


def normal_forms(words: Sequence[str]) -> list[str]:
    return rewritten(words, normalize, _maybe_not_normal)


def lookup_forms(words: Sequence[str]) -> list[str]:
    return list(map(str.lower, normal_forms(words)))


def are_stretched(words: Sequence[str]) -> np.ndarray:
    found = np.zeros(len(words), np.bool_)
    found[[row for row in suspects(words, stretches) if STRETCHED.search(words[row])]] = True
    return found


def word_mixes(words: Sequence[str]) -> np.ndarray:
    """Each word's place in `scripts.MIXES`."""
    return script_mixes(normal_forms(words))


def only(column: Packed, has_it: np.ndarray) -> Packed:
    """The other words get no feature from it."""
    return Packed(column.codes, column.starts, np.where(has_it, column.ends, -1))


def flags(holds: np.ndarray) -> Packed:
    """For a feature that is only a prefix."""
    return Packed(np.empty(0, np.int32), np.zeros(len(holds), np.int64), holds - 1)


def numbers(values: np.ndarray) -> Packed:
    return _NUMBERS.take(values)


def inner(column: Packed) -> Packed:
    """Without the marks at both ends."""
    return Packed(column.codes, column.starts + 1, column.ends - 1)


def shapes(words: Sequence[str]) -> Packed:
    """`Vijay66` gives `LuLlNd`: Unicode's categories, less their repeats."""
    codes, starts, ends = Packed.of(words)
    letters, counts = compiled(kernels.shapes)(_CATEGORIES(codes).view(np.uint8), starts, ends)
    starts = np.arange(len(words)) * letters.shape[1]
    return Packed(letters.ravel(), starts, starts + counts)


def marked_keys(words: Sequence[str]) -> Packed:
    """Each word's `cross_script_key`, in square brackets."""
    codes, starts, ends = Packed.of(lookup_forms(words))
    sounding = _SPELLINGS.covering(codes), characters.PAIRS, characters.FOLDS
    letters, bounds = compiled(sound_keys)(codes, starts, ends, sounding)
    letters[bounds[:-1]], letters[bounds[1:] - 1] = ord("["), ord("]")
    return Packed(letters, bounds[:-1], bounds[1:])
