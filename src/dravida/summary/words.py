"""The words that mark each label, and comments that show it."""

import math
import random
from collections import Counter
from collections.abc import Iterable, Mapping
from itertools import chain, islice

from dravida.text.limits import MAX_CHARACTERS
from dravida.text.normalization import normalize
from dravida.text.plain import plain_text
from dravida.text.words import split_words

_TEXTS_A_LABEL = 5_000
_WORDS, _EXAMPLES = 15, 5
_LEAST_Z, _LEAST_RATIO = 1.96, 2
_EXAMPLE_WORDS = range(3, 41)


def _sampled(texts: Iterable[str]) -> list[str]:
    """Each text once, so that a comment pasted a thousand times does not supply the words."""
    distinct = list(dict.fromkeys(texts))
    return random.Random(0).sample(distinct, _TEXTS_A_LABEL) if len(distinct) > _TEXTS_A_LABEL else distinct


def _words(text: str) -> set[str]:
    return set(split_words(normalize(plain_text(text[:MAX_CHARACTERS])).casefold()))


def _may_mark(word: str) -> bool:
    """Words and emoji, but not links, handles, numbers and punctuation."""
    return word[0] > "\u22ff" or (word.lstrip("#")[:1].isalpha() and "." not in word)


def marking_words(texts: Mapping[str, Iterable[str]]) -> dict[str, list[tuple[str, float]]]:
    """For each label, the words at least twice as common in its texts as in the others, with the share that has each.

    They are ranked by the z-score of the log odds ratio, so that neither rare words nor merely common ones lead.
    """
    samples = {label: _sampled(rows) for label, rows in texts.items()}
    counts = {label: Counter(chain.from_iterable(map(_words, rows))) for label, rows in samples.items()}
    total = sum(map(len, samples.values()))
    marking = {}
    for label, own in counts.items():
        size, scored = len(samples[label]), []
        for word, count in (pair for pair in own.items() if pair[1] > 1):
            elsewhere = sum([other.get(word, 0) for other in counts.values()]) - count
            if total == size or count * (total - size) < _LEAST_RATIO * elsewhere * size:
                continue
            cells = [cell + 0.5 for cell in (count, size - count, elsewhere, total - size - elsewhere)]
            z = math.log(cells[0] * cells[3] / (cells[1] * cells[2])) / math.sqrt(sum(1 / cell for cell in cells))
            if z > _LEAST_Z and _may_mark(word):
                scored.append((-z, word, count / size))
        marking[label] = [(word, share) for _, word, share in sorted(scored)[:_WORDS]]
    return marking


def examples_of(scores: Mapping[str, float]) -> list[str]:
    """Drawn from the surer half of a label's texts. The very surest would all repeat the same few words."""
    ranked = sorted(scores, key=scores.__getitem__, reverse=True)
    drawn = _sampled(ranked[: max(_EXAMPLES, len(ranked) // 2)])
    random.Random(0).shuffle(drawn)
    readable = list(islice((text for text in drawn if len(text.split()) in _EXAMPLE_WORDS), _EXAMPLES))
    return [plain_text(text) for text in list(dict.fromkeys(readable + drawn[:_EXAMPLES]))[:_EXAMPLES]]
