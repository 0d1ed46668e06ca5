"""Where a run of classical Tamil sounds might be cut into words, and what each cut restores."""

import re
from typing import NamedTuple

from dravida.text.transliteration import CONSONANTS, VOWELS

_VOWEL, _CONSONANT = f"[{VOWELS}]", f"[{CONSONANTS}]"
_FINAL, _INITIAL = f"[{VOWELS}ṇmyrlḻḷṉv]", f"[{VOWELS}kctnpmyvñjs]"


class Sandhi(NamedTuple):
    """Between `before` and `after`, what is `written` stands for one word's `ending` and the next one's `opening`."""

    before: str
    written: str
    after: str
    ending: str = ""
    opening: str = ""


RULES = [
    Sandhi(_FINAL, "", _INITIAL),
    # A short final u is lost before a vowel, and becomes i before y.
    Sandhi(_CONSONANT, "", _VOWEL, "u"),
    Sandhi(_CONSONANT, "i", "y", "u"),
    # Glides and doubled consonants belong to neither word.
    *(Sandhi(_VOWEL, glide, _VOWEL) for glide in "yv"),
    *(Sandhi(f"[{VOWELS}yrḻ]", sound, sound) for sound in "kctpmnñvy"),
    *(Sandhi(sound, sound, _VOWEL) for sound in "lḷṇṉmyv"),
    # A final m takes the place of the next consonant, or is lost.
    *(
        Sandhi(_VOWEL, nasal, after, end)
        for nasal, after in (("ṅ", "k"), ("ñ", "[cñ]"), ("n", "[tn]"))
        for end in ("m", "")
    ),
    Sandhi(_VOWEL, "m", "p"),
    Sandhi(_VOWEL, "", "[mnñvy]", "m"),
    *(
        rule
        for lateral, nasal, stop in ("lṉṟ", "ḷṇṭ")
        for rule in (
            *(Sandhi(_VOWEL, stop, "[kcp]", end) for end in (lateral, nasal)),
            Sandhi(_VOWEL, nasal, "[mñkcp]", lateral),
            *(
                Sandhi(_VOWEL, pair, _VOWEL, end, "t")
                for pair in (stop + stop, nasal + stop)
                for end in (lateral, nasal)
            ),
            *(Sandhi(_VOWEL, written, _VOWEL, lateral, "t") for written in (stop, "ḵ" + stop)),
            *(
                Sandhi(_VOWEL, written, _VOWEL, end, "n")
                for written in (nasal, nasal + nasal)
                for end in (lateral, nasal)
            ),
        )
    ),
]
_PATTERNS = [re.compile(f"(?<={rule.before})(?={rule.written}{rule.after})") for rule in RULES]
# At either end of the text, and at a gap that no rule explains, nothing is restored.
BARE = len(RULES)


class Cut(NamedTuple):
    start: int
    end: int
    rule: int
    ending: str = ""
    opening: str = ""


def possible_cuts(sounds: str, gaps: set[int]) -> list[Cut]:
    """In order, from the text's start to its end. `gaps` are where the writer left a space."""
    cuts = [
        Cut(match.start(), match.start() + len(rule.written), number, rule.ending, rule.opening)
        for number, (rule, pattern) in enumerate(zip(RULES, _PATTERNS))
        for match in pattern.finditer(sounds)
    ]
    explained = {position for cut in cuts for position in range(cut.start, cut.end + 1)}
    return sorted(cuts + [Cut(position, position, BARE) for position in (gaps - explained) | {0, len(sounds)}])
