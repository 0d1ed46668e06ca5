"""What a CRF sees of a word. Every feature belongs to one word or one language, as seen from an offset.

So a tagger sums each distinct word's weights once, however often the word occurs.
"""

import re
import unicodedata
from functools import lru_cache

import msgspec

from dravida.text.key import cross_script_key
from dravida.text.normalization import normalize

OFFSETS = (0, -1, 1, -2, 2)
EDGE = None  # stands for the words before the first and after the last
UNIDENTIFIED = ""  # the language of a word in a script that the identifier has not seen


class FeatureSet(msgspec.Struct, frozen=True):
    structure: bool = False  # shapes, digits, punctuation and wider context
    subwords: bool = False  # character trigrams and the cross-script key


@lru_cache(maxsize=100_000)
def lookup_form(word: str) -> str:
    return normalize(word).lower()


def word_shape(word: str) -> str:
    return re.sub(r"(..)\1+", r"\1", "".join(map(unicodedata.category, word)))[:12]


def word_features(word: str | None, kinds: FeatureSet, gazetteer: dict[str, str]) -> list[list[str]]:
    """The word's features for each of `OFFSETS`: as the word being tagged, as the one before it, and so on."""
    if word is EDGE:
        return [[], ["edge"], ["edge"], [], []]
    form = lookup_form(word)
    case = [name for name, holds in (("title", word.istitle()), ("upper", word.isupper())) if holds]
    own = ["bias", f"word={form}", *case]
    for size in range(1, min(4, len(form)) + 1):
        own += [f"prefix={form[:size]}", f"suffix={form[-size:]}"]
    near, far = [f"word={form}", *case], []
    if kinds.structure:
        shape = f"shape={word_shape(word)}"
        vowels = sum(letter in "aeiou" for letter in form)
        own += [shape, f"length={min(len(form), 12)}", f"vowels={round(4 * vowels / max(1, len(form)))}"]
        own += [name for name, pattern in _PATTERNS.items() if pattern.search(form)]
        near += [shape, f"suffix={form[-2:]}", f"suffix={form[-3:]}"]
        far = [f"word={form}"]
    if kinds.subwords:
        key = cross_script_key(form)
        own += [f"key={key}", f"key_suffix={key[-3:]}", *{f"gram={form[at : at + 3]}" for at in range(len(form) - 2)}]
    if form in gazetteer:
        own.append(f"gazetteer={gazetteer[form]}")
        near.append(own[-1])
    return [own, near, near, far, far]


def language_features(language: str | None) -> list[list[str]]:
    features = [] if language in (EDGE, UNIDENTIFIED) else [f"language={language}"]
    return [features, features, features, [], []]


_PATTERNS = {"digit": re.compile(r"\d"), "hyphen": re.compile("-"), "stretched": re.compile(r"(.)\1\1")}


def sentence_features(
    words: list[str], languages: list[str] | None, kinds: FeatureSet, gazetteer: dict[str, str]
) -> list[list[tuple[int, str]]]:
    """Each word's features in full, as (offset, name): what training reads."""
    sources = [[word_features(word, kinds, gazetteer) for word in [EDGE, EDGE, *words, EDGE, EDGE]]]
    if languages:
        sources.append([language_features(language) for language in [EDGE, EDGE, *languages, EDGE, EDGE]])
    return [
        [
            (offset, name)
            for source in sources
            for view, offset in enumerate(OFFSETS)
            for name in source[position + 2 + offset][view]
        ]
        for position in range(len(words))
    ]
