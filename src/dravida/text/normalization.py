"""The one definition of normalised text.

`RULES` runs here in Python and, as written, inside every encoder's tokenizer. The compiled n-gram pass derives its
tables from it.
"""

import re
import unicodedata
from collections.abc import Callable
from functools import cache, partial
from typing import Literal, NamedTuple

ZWJ = "\u200d"
VIRAMA_MALAYALAM = "്"
# The older spelling of a chillu is consonant + virama + ZWJ. No Unicode normal form joins them.
CHILLUS = dict(zip("ണനരലളക", "ൺൻർൽൾൿ"))

# Explicit ranges, because \s and \p{…} differ between Python's regex engine and the tokenizer's.
EMOJI = "\u2300-\u23ff\u25a0-\u27bf\u2b00-\u2bff\U0001f000-\U0001faff"
_SPACE = "\t-\r \x85\u1680\u2028\u2029"
_INVISIBLE = (
    "\x00-\x08\x0e-\x1f\x7f-\x84\x86-\x9f\xad\u200b\u200c\u200e\u200f\u202a-\u202e\u2060-\u2069"
    "\ufe00-\ufe0f\ufeff\U000e0020-\U000e007f"
)


class Replace(NamedTuple):
    pattern: str
    content: str


Rule = Replace | Literal["NFKC", "NFC"]

RULES: tuple[Rule, ...] = (
    Replace(f"[{_INVISIBLE}]", ""),
    "NFKC",
    *(Replace(f"{letter}{ZWJ}*{VIRAMA_MALAYALAM}{ZWJ}", chillu) for letter, chillu in CHILLUS.items()),
    Replace(ZWJ, ""),
    "NFC",  # a joiner may have stood between the halves of a vowel sign
    Replace(f"(?<=[^ ])(?=[{EMOJI}])|(?<=[{EMOJI}])(?=[^ ])", " "),
    Replace(f"[{_SPACE}]+", " "),
    Replace(r"\A | \Z", ""),
)
_ANY_INVISIBLE, _ANY_EMOJI = re.compile(f"[{_INVISIBLE}]"), re.compile(f"([{EMOJI}])")


@cache
def _operations() -> list[Callable[[str], str]]:
    return [
        partial(re.compile(rule.pattern).sub, rule.content)
        if isinstance(rule, Replace)
        else partial(unicodedata.normalize, rule)
        for rule in RULES
    ]


def normalize(text: str) -> str:
    """One spelling for text that looks the same, with emoji set apart. Case and vowel signs stay."""
    if text.isascii() and text.isprintable():
        return " ".join(text.split()) if "  " in text else text.strip()
    if ZWJ not in text:  # then the rules come to this, which is several times as quick
        folded = unicodedata.normalize("NFKC", _ANY_INVISIBLE.sub("", text))
        return " ".join(" ".join(_ANY_EMOJI.split(folded)).split())
    for operation in _operations():
        text = operation(text)
    return text
