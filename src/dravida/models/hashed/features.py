"""What the network sees of a word: hashes of its form, its shape, and its pieces as spelt and as they sound."""

from collections.abc import Sequence

import numpy as np

from dravida.models.spelling import columns
from dravida.models.spelling.features import Cutter, Features, Kind, beginnings, endings, grams
from dravida.text.packed import Packed, rewritten

_LONGEST = 40  # characters; a longer word is known by its two ends
_CUTTER = Cutter(
    [
        Kind("", "whole"),
        Kind("shape ", "shape"),
        Kind("length ", "length"),
        Kind("", "sounded"),
        *beginnings("", "sounded", range(4, 8)),
        *endings("", "sounded", range(3, 8)),
        *beginnings("", "spelt", range(2, 7)),
        *endings("", "spelt", range(2, 9)),
        grams("", "form", 3),
        grams("~", "key", 4),
    ]
)


def _levelled(form: str) -> str:
    return columns.DIGIT.sub("0", columns.STRETCHED.sub(r"\1\1", form))


def word_features(words: Sequence[str]) -> Features:
    half = _LONGEST // 2
    normal = [word if len(word) <= _LONGEST else word[:half] + word[-half:] for word in columns.normal_forms(words)]
    forms = rewritten(
        list(map(str.lower, normal)), _levelled, lambda codes: columns.digits(codes) | columns.stretches(codes)
    )
    whole, sounded = Packed.of([f"<{form}>" for form in forms]), columns.marked_keys(forms)
    # Only a word that has a sound is cut into pieces.
    spelt, sounded = (columns.only(column, sounded.lengths > 2) for column in (whole, sounded))
    return _CUTTER(
        {
            "whole": whole,
            "shape": columns.shapes(normal),
            "length": columns.numbers(np.minimum(whole.lengths - 2, 14)),
            "spelt": spelt,
            "form": columns.inner(spelt),
            "sounded": sounded,
            "key": columns.inner(sounded),
        }
    )
