"""The kernels' look-up tables, derived from the rules in `dravida.text` as characters are first met."""

import re
import sys
import unicodedata
from typing import TYPE_CHECKING, TypeAlias

import numpy as np

from dravida.models.ngram import kernels
from dravida.models.ngram.compiling import compiled
from dravida.text import key, negation, plain
from dravida.text.normalization import CHILLUS, EMOJI, VIRAMA_MALAYALAM, ZWJ, normalize

if TYPE_CHECKING:
    import pyarrow

Texts: TypeAlias = "list[str] | pyarrow.StringArray"

_SIMPLE, _UNMET, _COMPLEX, _MAYBE_NOT_PLAIN = range(4)
_VIRAMA_CLASS = 9
_DRAVIDIAN = range(0x0B80, 0x0D80)


def packed(symbols: str) -> int:
    return int.from_bytes(symbols.encode("ascii"), "little")


def _compositions() -> np.ndarray:
    """Rows of (first letter or 0, letter, last letter, what they become)."""
    rules = [[ord(letter), ord(VIRAMA_MALAYALAM), ord(ZWJ), ord(chillu)] for letter, chillu in CHILLUS.items()]
    for code in _DRAVIDIAN:
        if parts := unicodedata.decomposition(chr(code)).split():
            rules.append([0, *(int(part, 16) for part in parts), code])
    return np.array(rules, np.int32)


def _cues() -> np.ndarray:
    table = np.zeros(kernels.CUE_SLOTS, np.int64)
    roles = {
        kernels.LEADING: negation.LEADING,
        kernels.TRAILING: negation.TRAILING,
        kernels.ENDING: negation.ENDINGS,
        kernels.STOP: negation.STOPS,
    }
    for role, cues in roles.items():
        for state in (kernels.cue_hash(cue, role != kernels.ENDING) for cue in cues.split()):
            slot = state % len(table)
            while table[slot]:
                slot = (slot + 1) % len(table)
            table[slot] = state << kernels.ROLE_BITS | role
    return table


CUES = _cues()
_standing = np.full(sys.maxunicode + 1, _UNMET, np.uint8)
CHARACTERS = np.zeros(sys.maxunicode + 1, np.int32)
SPELLINGS = np.zeros(sys.maxunicode + 1, np.int32)
COMPOSITIONS = _compositions()
COMPOSES = np.zeros(sys.maxunicode + 1, np.bool_)
COMPOSES[COMPOSITIONS[:, 2]] = True
FOLDS = np.array([packed(key.FOLDS.get(chr(code), chr(code))) for code in range(128)], np.int32)
PAIRS = np.full((128, 128), -1, np.int32)
for (_first, _second), _replacement in ((tuple(pair), value) for pair, value in key.PAIRS.items()):
    PAIRS[ord(_first), ord(_second)] = packed(_replacement)

READING, SOUNDING = (CHARACTERS, COMPOSES, COMPOSITIONS), (SPELLINGS, PAIRS, FOLDS)


def _kind(character: str) -> int:
    if re.match(f"[{EMOJI}]", character):
        return kernels.EMOJI
    return kernels.LETTER if unicodedata.category(character)[0] in "LMN" else kernels.PUNCTUATION


def depends_on_neighbours(character: str) -> bool:
    """Whether Unicode might reorder or compose it in a way that `COMPOSITIONS` does not cover."""
    if unicodedata.combining(character) not in (0, _VIRAMA_CLASS):
        return True
    is_mark = unicodedata.category(character)[0] == "M" and not 0x0900 <= ord(character) < 0x0980
    return (is_mark and ord(character) not in _DRAVIDIAN) or "\u1100" <= character <= "\u11ff"


def _learn(code: int) -> None:
    character = chr(code)
    # Two letters around it show whether it vanishes or becomes a space.
    normal = normalize(f"0{character}0")[1:-1]
    visible = normal.strip(" ")
    standing = _MAYBE_NOT_PLAIN if character in plain.SUSPECTS else _SIMPLE
    if not visible:
        kind, folded = kernels.SPACE if normal else kernels.DROPPED, 0
        if character == ZWJ:
            kind, folded = kernels.JOINER, code
    else:
        if len(visible) > 1 or depends_on_neighbours(visible):
            standing, visible = _COMPLEX, character
        kind, folded = _kind(visible), ord(visible.lower()[0])
        SPELLINGS[folded] = packed(key.spell(chr(folded)))
    CHARACTERS[code] = kind << kernels.KIND_SHIFT | folded
    _standing[code] = standing


# A composition can produce a letter that no text has held yet.
for _composed in COMPOSITIONS[:, 3].tolist():
    _learn(_composed)


def character_count(texts: Texts) -> int:
    """Roughly: Arrow's strings are measured in bytes."""
    return sum(map(len, texts)) if isinstance(texts, list) else texts.nbytes


def _decoded(texts: Texts) -> tuple[np.ndarray, np.ndarray]:
    if not isinstance(texts, list):
        _, offsets, data = texts.buffers()
        offsets = np.frombuffer(offsets, np.int32, len(texts) + 1, 4 * texts.offset)
        return compiled(kernels.decode)(np.frombuffer(memoryview(data or b"").toreadonly(), np.uint8), offsets.copy())
    spans = np.zeros((len(texts), 2), np.int64)
    spans[:, 1] = np.fromiter(map(len, texts), np.int64, len(texts)).cumsum()
    spans[1:, 0] = spans[:-1, 1]
    return np.frombuffer("".join(texts).encode("utf-32-le", "surrogatepass"), np.uint32), spans


def _codes(texts: Texts) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """All the code points, each text's start and end among them, and where the characters are that need care."""
    codes, spans = _decoded(texts)
    codes.flags.writeable = False  # always, or Numba compiles the kernels a second time
    unusual = compiled(kernels.flagged)(codes, _standing)
    if len(unusual):
        met = codes[unusual]
        for code in set(met[_standing[met] == _UNMET].tolist()):
            _learn(code)
        unusual = unusual[_standing[met] != _SIMPLE]
    return codes, spans, unusual


def code_points(texts: Texts, makes_plain: bool = False) -> tuple[np.ndarray, np.ndarray]:
    """Code points and each text's span of them. The few texts that the tables cannot normalise are redone in Python."""
    codes, spans, unusual = _codes(texts)
    if not len(unusual):
        return codes, spans
    owners = np.searchsorted(spans[:, 1], unusual, side="right")
    complex_rows = set(owners[_standing[codes[unusual]] == _COMPLEX].tolist())
    redone = {}
    for row in set(owners.tolist()) if makes_plain else complex_rows:
        text = texts[row] if isinstance(texts, list) else texts[row].as_py()
        cleaned = plain.plain_text(text) if makes_plain else text
        if row in complex_rows or cleaned != text:
            redone[row] = normalize(cleaned)
    if redone:
        more, their_spans, _ = _codes(list(redone.values()))
        spans[list(redone)] = their_spans + len(codes)
        codes = np.concatenate([codes, more])
        codes.flags.writeable = False
    return codes, spans
