"""What a CRF sees of a word. Every feature belongs to one word or one language, as seen from an offset.

So a tagger sums each distinct word's weights once, however often the word occurs.
"""

from collections.abc import Iterator, Sequence
from functools import cache

import msgspec
import numpy as np

from dravida.models.sentences import NumberedSentences
from dravida.models.spelling import columns
from dravida.models.spelling.features import Cutter, Features, Kind, beginnings, endings, grams
from dravida.text.packed import CharacterTable, Packed

OFFSETS = (0, -1, 1, -2, 2)
# A word has its own features as the word being tagged, fewer as its near neighbour, and fewer still as a far one.
EDGE = [[], ["edge"], []]  # by distance, for the words before the first and after the last
UNIDENTIFIED = ""  # the language of a word in a script that the identifier has not seen

_VOWELS = CharacterTable("aeiou".__contains__, np.int32)


class FeatureSet(msgspec.Struct, frozen=True):
    structure: bool = False  # shapes, digits, punctuation and wider context
    subwords: bool = False  # character trigrams and the cross-script key


@cache
def _cutters(kinds: FeatureSet) -> list[Cutter]:
    word, shape, listed = Kind("word=", "form"), Kind("shape=", "shape"), Kind("gazetteer=", "gazetteer")
    near, far = [word, Kind("title", "title"), Kind("upper", "upper"), listed], [Kind("word=", "nothing")]
    own = [Kind("bias", "bias"), *near]
    own += beginnings("prefix=", "letters", range(1, 5)) + endings("suffix=", "letters", range(1, 5))
    if kinds.structure:
        own += [shape, Kind("length=", "length"), Kind("vowels=", "vowels")]
        own += [Kind(name, name) for name in ("digit", "hyphen", "stretched")]
        near, far = [*near, shape, *endings("suffix=", "form", (2, 3))], [word]
    if kinds.subwords:
        own += [Kind("key=", "key"), *endings("key_suffix=", "key", [3]), grams("gram=", "form", 3)]
    return [Cutter(own), Cutter(near, once=False), Cutter(far)]


def word_features(words: Sequence[str], kinds: FeatureSet, gazetteer: dict[str, str]) -> list[Features]:
    """The words' features at each distance."""
    forms = columns.lookup_forms(words)
    form, everyone = Packed.of(forms), np.ones(len(words), np.bool_)
    found = {
        "form": form,
        "letters": columns.only(form, form.lengths > 0),
        "bias": columns.flags(everyone),
        **dict.fromkeys(["nothing", "gazetteer"], columns.flags(~everyone)),
        "title": columns.flags(np.fromiter(map(str.istitle, words), np.bool_)),
        "upper": columns.flags(np.fromiter(map(str.isupper, words), np.bool_)),
    }
    if kinds.structure:
        vowels = 4 * form.reduced(np.add, _VOWELS(form.codes)) / np.maximum(1, form.lengths)
        found |= {
            "shape": columns.shapes(words),
            "length": columns.numbers(np.minimum(form.lengths, 12)),
            "vowels": columns.numbers(vowels.round().astype(np.int64)),
            "digit": columns.flags(form.reduced(np.logical_or, columns.digits(form.codes))),
            "hyphen": columns.flags(form.reduced(np.logical_or, form.codes == ord("-"))),
            "stretched": columns.flags(columns.are_stretched(forms)),
        }
    if kinds.subwords:
        found["key"] = columns.inner(columns.marked_keys(forms))
    if gazetteer:
        categories = Packed.of([gazetteer.get(form, "") for form in forms])
        found["gazetteer"] = columns.only(categories, np.fromiter(map(gazetteer.__contains__, forms), np.bool_))
    return [cutter(found) for cutter in _cutters(kinds)]


def language_features(language: str) -> list[list[str]]:
    """By distance."""
    features = [] if language == UNIDENTIFIED else [f"language={language}"]
    return [features, features, []]


def sentence_features(
    sentences: list[list[str]], languages: Sequence[list[str]], kinds: FeatureSet, gazetteer: dict[str, str]
) -> Iterator[list[list[tuple[int, str]]]]:
    """For each sentence, each word's features in full, as (offset, name): what training reads."""
    words = NumberedSentences.of(sentences).words
    names = dict(zip(words, zip(*(features.names() for features in word_features(words, kinds, gazetteer)))))
    for row, sentence in enumerate(sentences):
        sources: list[list[Sequence[list[str]]]] = [[EDGE, EDGE, *map(names.__getitem__, sentence), EDGE, EDGE]]
        if languages:
            margin = [UNIDENTIFIED] * 2
            sources.append(list(map(language_features, margin + languages[row] + margin)))
        yield [
            [
                (offset, name)
                for source in sources
                for offset in OFFSETS
                for name in source[position + 2 + offset][abs(offset)]
            ]
            for position in range(len(sentence))
        ]
