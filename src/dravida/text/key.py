"""A sound-alike key under which native and romanised spellings of a word meet.

Each character is spelled in ASCII symbols, neighbouring symbols are rewritten in pairs, and the distinctions that
romanisers do not keep (aspiration, voicing, vowel length, doubling) are folded away. Capitals and `<` are working
symbols: `A` is a consonant's inherent vowel, `<` removes it, and `$` ends the word.
"""

import unicodedata
from itertools import groupby

from dravida.text.normalization import normalize

END = "$"


def by_offset(start: int, spellings: str, template: str = "{}") -> dict[int, str]:
    return {start + index: template.format(spelling) for index, spelling in enumerate(spellings.split())}


# The Indic blocks share one layout, so one table of offsets serves them all.
_INDIC_BLOCKS = range(0x0900, 0x0D80)
_BY_OFFSET = {
    **by_offset(0x01, "M M h"),
    **by_offset(0x05, "a a i i u u ru lu e e e ai o o o au"),
    **by_offset(0x15, "k k g g G s s j j J t t d d n t t d d n n p p b b m y r R l l l v s s s h", "{}A"),
    **by_offset(0x3E, "a i i u u ru ru e e e ai o o o au", "<{}"),
    0x4D: "<",
    0x57: "<au",
    **by_offset(0x66, "0 " * 10),
}
_EXCEPTIONS = {**dict(zip("ൺൻർൽൾൿ", "nnrllk")), "റ": "TA", "ஃ": "", "x": "ks", **dict.fromkeys("0123456789", "0")}

PAIRS = {
    "A<": "",
    **{f"{consonant}h": consonant for consonant in "kgjtdpbs"},
    **{"ch": "s", "cc": "c", "zh": "l", "ee": "i", "ie": "i", "oo": "u", "uo": "u", "ei": "ai"},
    **{"RR": "tr", "nR": "ntr", "TT": "t", "nT": "nt", "GG": "ng", "JJ": "nj"},
    **{"Mp": "mp", "Mb": "mb", "Mm": "m", "M$": "m"},
    **{"y$": "i", "u$": ""},  # a final u comes and goes with the speaker
}
FOLDS = dict(zip("AMGJRTgcqjzdbfw", "annnrrkkksstppv")) | {"<": "", END: ""}


def spell(character: str) -> str:
    """The symbols of one lower-case character; none for punctuation, emoji and other scripts."""
    if character in _EXCEPTIONS:
        return _EXCEPTIONS[character]
    if ord(character) in _INDIC_BLOCKS:
        return _BY_OFFSET.get(ord(character) % 0x80, "")
    base = unicodedata.normalize("NFD", character)[0]
    return base if "a" <= base <= "z" else ""


def cross_script_key(word: str) -> str:
    """`படம்`, `പടം` and `padam` all give `patam`."""
    symbols = ""
    for symbol in "".join(map(spell, normalize(word).lower())) + END:
        pair = symbols[-1:] + symbol
        symbols = symbols[:-1] + PAIRS.get(pair, pair)
    return "".join(letter for letter, _ in groupby("".join(FOLDS.get(symbol, symbol) for symbol in symbols)))
