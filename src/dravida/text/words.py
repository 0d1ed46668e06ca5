"""Splitting text into words without breaking at vowel signs, as `\\w` in `re` does."""

import regex

from dravida.text.normalization import EMOJI

_LETTER = rf"[[\p{{L}}\p{{M}}\p{{N}}_\u200c\u200d]--[{EMOJI}\ufe0f]]"
URL = r"(?:https?://|www\.)\S+"
EMAIL = r"(?<![\w.+-])[\w.+-]+@[\w-]+(?:\.[\w-]+)+"
_WORD = regex.compile(
    "|".join(
        [
            URL,
            EMAIL,
            r"\[(?:NOT|POS|NEG|NEUT)\]",  # the markers that cleaning steps leave
            r"[:;]-?[()DPp](?!\w)",
            r"\d+(?:[.,:/]\d+)+",
            rf"[@#]?{_LETTER}+(?:['’-]{_LETTER}+)*",
            r"[.!?]+",
            r"(?=\S)\X",  # one grapheme, so that a joined emoji stays whole
        ]
    ),
    regex.VERSION1,
)


def split_words(text: str) -> list[str]:
    """Words, links, emoji and punctuation, each as it stands in the text."""
    return _WORD.findall(text)


def word_spans(text: str) -> list[tuple[int, int]]:
    return [match.span() for match in _WORD.finditer(text)]
