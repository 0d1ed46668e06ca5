"""Splitting text into words without breaking at vowel signs, as `\\w` in `re` does."""

import regex

from dravida.text.normalization import EMOJI

_LETTER = rf"[[\p{{L}}\p{{M}}\p{{N}}_\u200c\u200d]--[{EMOJI}\ufe0f]]"
URL = r"(?:https?://|www\.)\S+"
EMAIL = r"(?<![\w.+-])[\w.+-]+@[\w-]+(?:\.[\w-]+)+"
_KINDS = [
    # Most words, which need not wait for the rest to be tried.
    r"[a-zA-Z]++(?![^ ])",
    rf"{_LETTER}++(?![^ ])",
    URL,
    EMAIL,
    r"\[(?:NOT|POS|NEG|NEUT)\]",  # the markers that cleaning steps leave
    r"[:;]-?[()DPp](?!\w)",
    r"\d+(?:[.,:/]\d+)+",
    rf"[@#]?{_LETTER}+(?:['’-]{_LETTER}+)*",
    r"[.!?]+",
    r"(?=\S)\X",  # one grapheme, so that a joined emoji stays whole
]
_WORD = regex.compile(rf" ?+\K(?:{'|'.join(_KINDS)})", regex.VERSION1)


def split_words(text: str) -> list[str]:
    """Words, links, emoji and punctuation, each as it stands in the text."""
    return _WORD.findall(text, concurrent=False)  # else it would hand the interpreter to another thread at each word


def word_spans(text: str, words: list[str] | None = None) -> list[tuple[int, int]]:
    """Where each of `split_words(text)` stands. Pass those if you have them."""
    end = 0
    return [
        (start := text.index(word, end), end := start + len(word))
        for word in (split_words(text) if words is None else words)
    ]
