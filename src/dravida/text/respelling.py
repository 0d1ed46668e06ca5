"""Other ways that someone might have typed a text: in Latin letters, and with other habits of spelling."""

import random
import re

from dravida.text.key import by_offset
from dravida.text.normalization import normalize

# As in `key`: `A` is a consonant's inherent vowel, and `<` removes it.
_CASUAL = {
    **by_offset(0x01, "m m h"),
    **by_offset(0x05, "a aa i ee u oo ru lu e e e ai o o o au"),
    **by_offset(
        0x15, "k kh g gh ng ch ch j jh nj t t d d n th th d dh n n p ph b bh m y r r l l zh v sh sh s h", "{}A"
    ),
    **by_offset(0x3E, "aa i ee u oo ru ru e e e ai o o o au", "<{}"),
    0x4D: "<",
    0x57: "<au",
}
_TO_LATIN = {code: _CASUAL.get(code % 0x80, "") for code in range(0x0B80, 0x0D80)}
_TO_LATIN |= str.maketrans(dict(zip("ൺൻർൽൾൿ", "nnrllk")))
_HABITS = {
    **{"aa": "a", "ee": "i", "oo": "u", "th": "t", "dh": "d", "zh": "l", "sh": "s", "ch": "s"},
    **{"a": "aa", "i": "ee", "u": "oo", "t": "d", "d": "dh", "k": "g", "p": "b", "v": "w"},
    **{letter * 2: letter for letter in "klmnpt"},
}
_HABIT = re.compile("|".join(sorted(_HABITS, key=len, reverse=True)))
_HABIT_RATE = 0.2


def romanize(text: str) -> str:
    """Tamil, Telugu, Kannada and Malayalam script as people type it on a Latin keyboard, all in lower case."""
    return normalize(text).lower().translate(_TO_LATIN).replace("A<", "").replace("A", "a")


def respell(text: str, generator: random.Random) -> str:
    """Romanised, with some of its vowel lengths, doubled letters and consonants spelled another way."""
    return _HABIT.sub(lambda match: _HABITS[match[0]] if generator.random() < _HABIT_RATE else match[0], romanize(text))
