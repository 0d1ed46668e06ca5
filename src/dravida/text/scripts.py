"""Which script a text is written in. A script is not a language: `padam nalla irukku` is Latin, not English."""

from functools import lru_cache

import regex

from dravida.text.normalization import normalize

NO_LETTERS = "no letters"
_SCRIPTS = {name: regex.compile(rf"\p{{{name}}}") for name in ("Latin", "Tamil", "Malayalam", "Kannada", "Telugu")}
_SCRIPTS["other"] = regex.compile(rf"[^\P{{L}}{''.join(pattern.pattern for pattern in _SCRIPTS.values())}]")


def scripts(text: str) -> list[str]:
    """The scripts that the text's letters belong to."""
    return [name for name, pattern in _SCRIPTS.items() if pattern.search(text)]


@lru_cache(maxsize=50_000)
def word_script(word: str) -> str:
    """A word's Dravidian script if it has one, else `Latin`, `other` or `no letters`."""
    found = scripts(normalize(word)) or [NO_LETTERS]
    return next((name for name in found if name not in ("Latin", "other")), found[0])


def script_style(text: str) -> str:
    """`native`, `romanised`, `mixed`, `other script` or `no letters`."""
    found = scripts(text)
    if not found:
        return NO_LETTERS
    if "Latin" in found:
        return "romanised" if len(found) == 1 else "mixed"
    return "other script" if found == ["other"] else "native"
