"""Training the verse splitter: an averaged perceptron over whole readings."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from itertools import accumulate

import numpy as np
from tqdm import tqdm

from dravida.models.reform.features import FEATURE_BUCKETS, feature_buckets
from dravida.models.reform.hashing import Lexicon, lexicon_entries
from dravida.models.reform.lattice import Lattice
from dravida.models.reform.splitter import Splitter
from dravida.text.normalization import normalize
from dravida.text.transliteration import TAMIL_WORD, to_sounds

Poem = tuple[str, str]  # in feet, and in words

_EPOCHS, _RESTARTS = 5, 3
_MARGIN = 10.0
_NEARBY_SOUNDS = 12
_ALSO_SPLIT_EVERY = 3


def _tamil_words(text: str) -> list[str]:
    return TAMIL_WORD.findall(normalize(text))


def word_f1(reform: Callable[[str], str], poems: Sequence[Poem]) -> dict[str, float]:
    """Each poem's bag of words against the edition's, summed over the poems."""
    right = guessed = gold = 0
    for verse, words in poems:
        ours, theirs = Counter(_tamil_words(reform(verse))), Counter(_tamil_words(words))
        right, guessed, gold = right + (ours & theirs).total(), guessed + ours.total(), gold + theirs.total()
    return {
        "n": len(poems),
        "precision": right / guessed,
        "recall": right / gold,
        "word_f1": 2 * right / (guessed + gold),
    }


def _right_edges(lattice: Lattice, spelt: list[str], words: list[str]) -> np.ndarray:
    """The edges that spell a gold word about where it stands."""
    stretch = len(lattice.sounds) / sum(map(len, words))
    ends: dict[str, list[float]] = {}
    for word, end in zip(words, accumulate(map(len, words))):
        ends.setdefault(word, []).append(end * stretch)
    return np.array(
        [
            any(abs(lattice.span(edge)[1] - end) < _NEARBY_SOUNDS for end in ends.get(word, ()))
            for edge, word in enumerate(spelt)
        ]
    )


def _lexicon(words: Iterable[str]) -> Lexicon:
    return Lexicon(Counter(entry for word in words for entry in lexicon_entries(word)))


def _lesson(feet: list[str], words: list[str], lexicon: Lexicon) -> tuple[Lattice, np.ndarray, np.ndarray, list[int]]:
    lattice, own = Lattice(feet), _lexicon(words)
    # Without the poem's own words, the lexicon is as patchy as it will be for a new poem.
    candidates, cuts = feature_buckets(lattice, lambda hashes: lexicon(hashes) - own(hashes))
    features = np.hstack([candidates.T[lattice.candidate_of_edge], cuts.T[lattice.rights]], dtype=np.int32)
    spelt = list(map(lattice.word, range(len(features))))
    right = _right_edges(lattice, spelt, words)
    # The rules cannot spell every gold word, so the target is the nearest reading that they can.
    return lattice, features, right, lattice.best_path(np.where(right, list(map(len, spelt)), -1))


def train_splitter(poems: Sequence[Poem], seed: int = 42) -> Splitter:
    golds = [[to_sounds(word) for word in _tamil_words(words)] for _, words in poems]
    lexicon = _lexicon(word for words in golds for word in words)
    texts = [(verse, gold) for (verse, _), gold in zip(poems, golds)]
    # Some poems again, already split, so that the model learns to leave such text alone.
    texts += [(words, gold) for (_, words), gold in zip(poems, golds)][::_ALSO_SPLIT_EVERY]
    lessons = [
        _lesson(_tamil_words(text), gold, lexicon) for text, gold in tqdm(texts, "Reading", leave=False, disable=None)
    ]

    generator = np.random.default_rng(seed)
    total = np.zeros(FEATURE_BUCKETS)
    for _ in range(_RESTARTS):
        weights = np.zeros(FEATURE_BUCKETS)
        order = np.concatenate([generator.permutation(len(lessons)) for _ in range(_EPOCHS)])
        for step, (lattice, features, right, target) in enumerate(lessons[index] for index in order):
            guess = lattice.best_path(weights[features].sum(axis=1) + _MARGIN * ~right)
            for edges, sign in ((set(target) - set(guess), 1), (set(guess) - set(target), -1)):
                buckets = features[sorted(edges)].ravel()
                np.add.at(weights, buckets, sign)
                np.add.at(total, buckets, sign * (1 - step / len(order)))  # its part in the average over all steps
    return Splitter(total / _RESTARTS, lexicon)
