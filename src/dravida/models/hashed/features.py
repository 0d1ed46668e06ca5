"""What the network sees of a word: hashes of its form, its shape, and its pieces as spelt and as they sound."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import chain
from zlib import crc32

import numpy as np

from dravida.models.crf_features import word_shape
from dravida.text.key import cross_script_key
from dravida.text.normalization import normalize

_LONGEST = 40  # characters; a longer word is known by its two ends
_STRETCHED, _DIGIT = re.compile(r"(.)\1\1+"), re.compile(r"\d")


def _ends(marked: str, beginnings: range, endings: range) -> list[str]:
    return [marked[:size] for size in beginnings] + [marked[-size:] for size in endings]


@lru_cache(maxsize=50_000)
def _hashes(word: str) -> bytes:
    normal = normalize(word)
    if len(normal) > _LONGEST:
        normal = normal[: _LONGEST // 2] + normal[-_LONGEST // 2 :]
    form = _DIGIT.sub("0", _STRETCHED.sub(r"\1\1", normal.lower()))
    spelt = f"<{form}>"
    names = [spelt, f"shape {word_shape(normal)}", f"length {min(len(form), 14)}"]
    if key := cross_script_key(form):
        sounded = f"[{key}]"
        names += [sounded, *_ends(sounded, range(4, 8), range(3, 8)), *_ends(spelt, range(2, 7), range(2, 9))]
        names += [spelt[at : at + 3] for at in range(1, len(form) - 1)]
        names += ["~" + key[at : at + 4] for at in range(len(key) - 3)]
    return np.array([crc32(name.encode(errors="replace")) for name in dict.fromkeys(names)], np.uint32).tobytes()


def word_hashes(words: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
    """The words' features end to end, and how many each has."""
    packed = list(map(_hashes, words))
    return np.frombuffer(b"".join(packed), np.uint32), np.fromiter(map(len, packed), np.int64, len(packed)) // 4


def feature_rows(words: Sequence[str], known: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """As `word_hashes`, with each hash's place among the sorted `known` ones, or the place after them."""
    hashes, counts = word_hashes(words)
    places = known.searchsorted(hashes)
    return np.where(known.take(places, mode="clip") == hashes, places, len(known)), counts


def numbered(sentences: Sequence[Sequence[str]]) -> tuple[list[str], np.ndarray]:
    """The distinct words, and each word's place among them."""
    words = list(chain.from_iterable(sentences))
    places = {word: place for place, word in enumerate(dict.fromkeys(words))}
    return list(places), np.fromiter(map(places.__getitem__, words), np.int64, len(words))
