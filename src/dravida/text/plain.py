"""Plain text from what exports and keyboards leave in it: HTML, small capitals, and the spellings of ന്റ.

This is the text step that every model of format 2 starts with. `RULES` also runs inside encoders' tokenizers.
"""

import html
import html.entities
import re
from functools import cache

from dravida.text.normalization import Replace

STEP = "plain_text"

# Only real tags, so that `<3` and `a<b and c>d` stay.
_TAG = r"(?i)</?(?:{})(?:\s+[a-z-]+\s*=[^<>]*)?\s*/?>"
_INLINE_TAGS = "a|b|i|u|s|em|strong|span|font|del|strike|small|sub|sup|mark|code"
_BLOCK_TAGS = "br|p|div|img|hr|li|ul|ol|h[1-6]|blockquote|pre|table|tr|td|html|body"
_ENTITIES = {"lt": "<", "gt": ">", "quot|#34": '"', "apos|#0?39|#x27": "'", "nbsp": " ", "amp": "&"}
_SMALL_CAPITALS = dict(zip("ᴀʙᴄᴅᴇꜰғɢʜɪᴊᴋʟᴍɴᴏᴘꞯǫʀꜱᴛᴜᴠᴡʏᴢ", "abcdeffghijklmnopqqrstuvwyz"))

RULES = (
    *(Replace(f"&(?:amp;)*(?:{names});", character) for names, character in _ENTITIES.items()),
    Replace(_TAG.format(_INLINE_TAGS), ""),
    Replace(_TAG.format(_BLOCK_TAGS), " "),
    *(Replace(capital, letter) for capital, letter in _SMALL_CAPITALS.items()),
    Replace("(?:ൻ|ന്\u200d)്?[\u200c\u200d]?റ", "ന്റ"),
)
# A text that has none of these is plain already.
SUSPECTS = "<&ൻ\u200d" + "".join(_SMALL_CAPITALS)

_SUSPECT = re.compile(f"[{SUSPECTS}]")
_ANY_ENTITY = re.compile(r"&(?:amp;)*(#?\w{1,30};)")
_MARKUP = _TAG.format(f"{_INLINE_TAGS}|{_BLOCK_TAGS}") + f"|{_ANY_ENTITY.pattern}"


@cache
def _compiled() -> tuple[re.Pattern[str], list[tuple[re.Pattern[str], str]]]:
    any_rule = "|".join([_ANY_ENTITY.pattern, *(rule.pattern.removeprefix("(?i)") for rule in RULES)])
    return re.compile(any_rule, re.IGNORECASE), [(re.compile(rule.pattern), rule.content) for rule in RULES]


def _unescaped(entity: re.Match[str]) -> str:
    name = entity[1]
    return html.unescape(f"&{name}") if name[0] == "#" or name in html.entities.html5 else entity[0]


def without_markup(text: str) -> str:
    """The text as a browser would show it, and otherwise as it is."""
    return re.sub(_MARKUP, lambda markup: plain_text(markup[0]), text) if "<" in text or "&" in text else text


def origins(text: str) -> list[tuple[int, int]]:
    """For each character of `without_markup(text)`, the span of `text` that it comes from."""
    pieces = re.finditer(f"{_MARKUP}|(?s:.)", text)
    return [piece.span() for piece in pieces for _ in without_markup(piece[0])]


def plain_text(text: str) -> str:
    if not _SUSPECT.search(text):
        return text
    any_rule, rules = _compiled()
    if any_rule.search(text):
        # A tokenizer can hold only a table of the commonest entities. Here all are read.
        text = _ANY_ENTITY.sub(_unescaped, text)
        for pattern, content in rules:
            text = pattern.sub(content, text)
    return text
