"""The hashed features by which a lattice's edges are scored. Stored splitters depend on each one's exact spelling."""

from collections.abc import Callable, Sequence
from functools import cache
from itertools import product

import numpy as np

from dravida.models.reform.hashing import NUMBER, crc, hashed, joined, numbers
from dravida.models.reform.lattice import ROWS, Lattice
from dravida.text.transliteration import VOWELS

FEATURE_BUCKETS = 2**20
Frequency = Callable[[np.ndarray], np.ndarray]  # how often the lexicon has each of these hashes

_CLITICS = ("um", "ē", "ō", "E", "iṉ", "oṭu", "il")
# Short vowels, long vowels and plosives.
_SHAPE_OF = dict.fromkeys(VOWELS, "L") | dict.fromkeys("aiueo", "S") | dict.fromkeys("kcṭtpṟ", "P")
_SHAPES = numbers(_SHAPE_OF.get(symbol, symbol) for symbol in NUMBER)
_IS_VOWEL = np.array([symbol in set(VOWELS) for symbol in NUMBER])
_INTEGERS = numbers(map(str, [*range(100), -1]))
_BOTH = (False, True)
_MOST_INNER_GAPS = 20


def _truth(flags: np.ndarray) -> np.ndarray:
    return np.where(flags, NUMBER["True"], NUMBER["False"])


@cache
def _spelt(template: str, *choices: Sequence[object]) -> np.ndarray:
    """A feature with few values, as a table of its hashes with an axis for each blank."""
    return np.array([hashed(template.format(*values)) for values in product(*choices)]).reshape(*map(len, choices))


def _cut_features(lattice: Lattice, style: str) -> list[np.ndarray]:
    starts, ends, endings, openings = lattice.starts, lattice.ends, lattice.endings, lattice.openings
    padded = np.concatenate([numbers("^^^"), lattice.symbols, numbers("$$$$")])
    before, after = padded[starts + (endings > 0) + ROWS[:3]], padded[ends - (openings > 0) + 3 + ROWS[:4]]
    before[-1], after[0] = np.where(endings, endings, before[-1]), np.where(openings, openings, after[0])
    gaps = np.array([*lattice.gaps, len(padded)])
    nearest = gaps[gaps.searchsorted(starts - 1)]
    no_gap = nearest > ends + 1
    gap, rule = np.where(no_gap, NUMBER["None"], _INTEGERS[(nearest - starts).clip(max=9)]), _INTEGERS[lattice.rules]
    onward = {size: joined("|", after[:size]) for size in (1, 2, 3)}
    windows = ((1, 1), (2, 1), (1, 2), (2, 2), (3, 1), (1, 3), (3, 3))
    states = [
        joined("r", rule),
        joined("g", rule, " ", gap, " ", style),
        joined("v", rule, " ", gap, " ", style, " ", _truth(_IS_VOWEL[after[0]])),
        joined("c", rule, " ", before[-2:]),
        joined("d", rule, " ", after[0]),
        joined("s", rule, " ", _SHAPES[before]),
        *(joined("w", before[-left:], then=onward[right]) for left, right in windows),
        *(joined("a", after[:size], " ", _truth(no_gap)) for size in (2, 3, 4)),
    ]
    return list(map(crc, states))


def _has_known_stem(lattice: Lattice, last: np.ndarray, frequency: Frequency) -> np.ndarray:
    """Whether a clitic ends the candidate, after a known word or what sandhi makes of one."""
    clitic = sum(len(each) * (last[-len(each) :] == numbers(each)[:, None]).all(axis=0) for each in _CLITICS)
    which, found = np.flatnonzero(clitic), np.zeros(len(lattice.lengths), np.int64)
    sizes = (lattice.lengths - clitic)[which] - np.array([[0], [0], [1], [2]])
    stems = (lattice.letters[:, None, which] * (sizes > ROWS[..., None])).reshape(len(ROWS), -1)
    forms = joined(stems, np.repeat(numbers(["", "u", "", "m"]), len(which)))
    found[which] = frequency(crc(forms)).reshape(4, -1).any(axis=0)
    return found


def _known_beginning(lattice: Lattice, frequency: Frequency) -> np.ndarray:
    """How many of each candidate's first sounds, from three up, also begin a known word."""
    begun, which = np.zeros_like(lattice.lengths), np.arange(len(lattice.lengths))
    for size in range(3, len(ROWS) + 1):
        which = which[lattice.lengths[which] >= size]
        which = which[frequency(crc(joined(lattice.letters[:size].take(which, axis=1), "*"))) > 0]
        if not len(which):
            break
        begun[which] = size
    return begun


def _word_features(lattice: Lattice, frequency: Frequency, style: str) -> list[np.ndarray]:
    letters, lengths, gaps = lattice.letters, lattice.lengths, np.array(lattice.gaps)
    places = lengths - 5 + ROWS[:5]
    last = letters[places.clip(min=0), np.arange(len(lengths))] * (places >= 0)
    word = joined(letters)
    known = np.frexp(frequency(crc(word)).clip(max=31))[1]  # the count's bits
    unknown, begun = (known == 0).astype(np.int64), _known_beginning(lattice, frequency)
    inner_gaps = gaps.searchsorted(lattice.stops - 1) - gaps.searchsorted(lattice.begins + 1, "right")
    marked = joined(" ", _truth(unknown))
    states = [
        joined("T", letters * (begun <= ROWS), then=marked),
        joined("W", then=word),
        joined("H", _SHAPES[letters[:7]]),
        joined("F", _SHAPES[last[-4:]], " ", _INTEGERS[lengths.clip(max=8)]),
        *(joined("P", letters[:size]) for size in (2, 3, 4)),
    ]
    for letter, suffix, rows in (("S", None, last), ("U", marked, last[-3:])):
        for row in rows[::-1]:
            suffix = joined(row, then=suffix)
            states.append(joined(letter, then=suffix))
    return [
        _spelt("K{}", range(6))[known],
        _spelt("L{} {}", range(15), _BOTH)[lengths.clip(max=14), unknown],
        _spelt("G{} {} " + style, range(_MOST_INNER_GAPS + 1), _BOTH)[inner_gaps.clip(0, _MOST_INNER_GAPS), unknown],
        _spelt("C{} {}", _BOTH, _BOTH)[_has_known_stem(lattice, last, frequency), unknown],
        _spelt("B{} {}", range(9), _BOTH)[begun.clip(max=8), unknown],
        _spelt("R{} {}", range(9), _BOTH)[(lengths - begun).clip(max=8), unknown],
        *map(crc, states),
    ]


def feature_buckets(lattice: Lattice, frequency: Frequency) -> tuple[np.ndarray, np.ndarray]:
    """A column for each candidate, and one for each cut. An edge has its candidate's and its right cut's."""
    # In text that an editor has split already, a space means far more than between feet.
    known_feet = np.count_nonzero(frequency(np.array(list(map(hashed, lattice.feet)))))
    style = "split" if known_feet > len(lattice.feet) / 2 else "feet"
    words, cuts = np.array(_word_features(lattice, frequency, style)), np.array(_cut_features(lattice, style))
    return words & FEATURE_BUCKETS - 1, cuts & FEATURE_BUCKETS - 1
