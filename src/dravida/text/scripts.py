"""Which script a text is written in. A script is not a language: `padam nalla irukku` is Latin, not English."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
import regex

from dravida.text.normalization import normalize
from dravida.text.packed import CharacterTable, Packed

NO_LETTERS = "no letters"
_SCRIPTS = {name: regex.compile(rf"\p{{{name}}}") for name in ("Latin", "Tamil", "Malayalam", "Kannada", "Telugu")}
_SCRIPTS["other"] = regex.compile(rf"[^\P{{L}}{''.join(pattern.pattern for pattern in _SCRIPTS.values())}]")


def scripts(text: str) -> list[str]:
    """The scripts that the text's letters belong to."""
    return [name for name, pattern in _SCRIPTS.items() if pattern.search(text)]


_BITS = CharacterTable(lambda character: sum(1 << list(_SCRIPTS).index(name) for name in scripts(character)))
MIXES = [[name for bit, name in enumerate(_SCRIPTS) if mix >> bit & 1] for mix in range(1 << len(_SCRIPTS))]


def script_mixes(texts: Sequence[str]) -> np.ndarray:
    """Each text's `scripts`, as a place in `MIXES`."""
    packed = Packed.of(texts)
    return packed.reduced(np.bitwise_or, _BITS(packed.codes))


def main_script(found: list[str]) -> str:
    """A Dravidian script if there is one, else `Latin`, `other` or `no letters`."""
    return next((name for name in found if name not in ("Latin", "other")), found[0] if found else NO_LETTERS)


@lru_cache(maxsize=50_000)
def word_script(word: str) -> str:
    return main_script(scripts(normalize(word)))


def script_style(text: str) -> str:
    """`native`, `romanised`, `mixed`, `other script` or `no letters`."""
    found = scripts(text)
    if not found:
        return NO_LETTERS
    if "Latin" in found:
        return "romanised" if len(found) == 1 else "mixed"
    return "other script" if found == ["other"] else "native"
