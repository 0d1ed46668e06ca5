"""Which script a text is written in. A script is not a language: `padam nalla irukku` is Latin, not English."""

import regex

_SCRIPTS = {name: regex.compile(rf"\p{{{name}}}") for name in ("Latin", "Tamil", "Malayalam", "Kannada", "Telugu")}
_SCRIPTS["other"] = regex.compile(rf"[^\P{{L}}{''.join(pattern.pattern for pattern in _SCRIPTS.values())}]")


def scripts(text: str) -> list[str]:
    """The scripts that the text's letters belong to."""
    return [name for name, pattern in _SCRIPTS.items() if pattern.search(text)]


def script_style(text: str) -> str:
    """`native`, `romanised`, `mixed`, `other script` or `no letters`."""
    found = scripts(text)
    if not found:
        return "no letters"
    if "Latin" in found:
        return "romanised" if len(found) == 1 else "mixed"
    return "other script" if found == ["other"] else "native"
