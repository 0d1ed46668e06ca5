"""Tamil script to and from its scholarly Latin spelling (ISO 15919), which has one letter for each sound."""

import re

VOWELS = "aāiīuūeēoōEO"  # E and O stand for ai and au, so that every sound is one character
CONSONANTS = "kṅcñṭṇtnpmyrlvḻḷṟṉjṣsh"
_VOWEL_LETTERS = dict(zip(VOWELS, "அஆஇஈஉஊஎஏஒஓஐஔ"))
_VOWEL_SIGNS = dict(zip(VOWELS, ["", *"ாிீுூெேொோைௌ"]))
_CONSONANT_LETTERS = dict(zip(CONSONANTS, "கஙசஞடணதநபமயரலவழளறனஜஷஸஹ"))

_TAMIL_OF = {
    **_VOWEL_LETTERS,
    **{sound: letter + "்" for sound, letter in _CONSONANT_LETTERS.items()},
    **{
        sound + vowel: letter + sign
        for sound, letter in _CONSONANT_LETTERS.items()
        for vowel, sign in _VOWEL_SIGNS.items()
    },
    "ḵ": "ஃ",
}
_SOUNDS_OF = {letters: sounds for sounds, letters in _TAMIL_OF.items()}
_SOUND_UNIT = re.compile("|".join(sorted(_TAMIL_OF, key=len, reverse=True)))
_LETTER_UNIT = re.compile("|".join(sorted(_SOUNDS_OF, key=len, reverse=True)))
TAMIL_WORD = re.compile(f"(?:{_LETTER_UNIT.pattern})+")


def to_sounds(tamil: str) -> str:
    return _LETTER_UNIT.sub(lambda match: _SOUNDS_OF[match[0]], tamil)


def from_sounds(sounds: str) -> str:
    return _SOUND_UNIT.sub(lambda match: _TAMIL_OF[match[0]], sounds)


def from_latin(latin: str) -> str:
    """`neñcē` gives `நெஞ்சே`."""
    return from_sounds(latin.lower().replace("ai", "E").replace("au", "O"))
