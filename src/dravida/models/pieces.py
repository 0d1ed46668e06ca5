"""Word pieces for encoders, on the `tokenizers` library alone so that exported models need no transformers."""

import json
from collections.abc import Iterator
from typing import Any

from tokenizers import Tokenizer, models

from dravida.models.networks import Item, even_windows
from dravida.text import plain
from dravida.text.normalization import RULES, Replace


def with_our_normalizer(tokenizer: Tokenizer) -> Tokenizer:
    """Change it to apply our normalisation first, and never to strip vowel signs as if they were accents."""
    ours = [
        {"type": "Replace", "pattern": {"Regex": rule.pattern}, "content": rule.content}
        if isinstance(rule, Replace)
        else {"type": rule}
        for rule in (*plain.RULES, *RULES)
    ]
    # Through an empty tokenizer, because a copy of XLM-R's whole one takes seconds and hundreds of megabytes.
    carrier = Tokenizer(models.WordLevel())
    carrier.normalizer = tokenizer.normalizer
    description = json.loads(carrier.to_str())
    theirs = list(_keeping_marks(description["normalizer"]))
    steps = theirs if theirs[: len(ours)] == ours else ours + theirs
    description["normalizer"] = {"type": "Sequence", "normalizers": steps}
    tokenizer.normalizer = Tokenizer.from_str(json.dumps(description)).normalizer
    return tokenizer


def _keeping_marks(normalizer: dict[str, Any] | None) -> Iterator[dict[str, Any]]:
    if normalizer is None or normalizer["type"] in ("StripAccents", "NFD", "NFKD"):
        return
    if normalizer["type"] == "Sequence":
        for step in normalizer["normalizers"]:
            yield from _keeping_marks(step)
    else:
        yield normalizer | {"strip_accents": False} if normalizer["type"] == "BertNormalizer" else normalizer


class Pieces:
    def __init__(self, tokenizer: Tokenizer, max_length: int, unknown_id: int) -> None:
        self.tokenizer, self.max_length, self.unknown_id = tokenizer, max_length, unknown_id
        probe = self._plain().encode("a")
        inner = [index for index, sequence in enumerate(probe.sequence_ids) if sequence is not None]
        self._before, self._after = probe.ids[: inner[0]], probe.ids[inner[-1] + 1 :]
        self._room = max_length - len(self._before) - len(self._after)

    def _plain(self) -> Tokenizer:
        # transformers shares this object, and leaves its last call's padding and truncation on it.
        if self.tokenizer.padding or self.tokenizer.truncation:
            self.tokenizer.no_padding()
            self.tokenizer.no_truncation()
        return self.tokenizer

    def _ids(self, texts: list[str]) -> list[list[int]]:
        return [encoding.ids for encoding in self._plain().encode_batch_fast(texts, add_special_tokens=False)]

    def of_texts(self, texts: list[str]) -> list[Item]:
        return [
            {"input_ids": self._before + ids[: self._room] + self._after, "truncated": len(ids) > self._room}
            for ids in self._ids(texts)
        ]

    def windows(self, texts: list[str]) -> list[list[Item]]:
        return [
            [{"input_ids": self._before + window + self._after} for window in even_windows(ids, self._room)]
            for ids in self._ids(texts)
        ]

    def of_sentences(self, sentences: list[list[str]]) -> list[Item]:
        """Windows of whole words. A word with no pieces gets the unknown piece, so that it still gets a tag."""
        words = list({word for sentence in sentences for word in sentence})
        # The space is how byte-level tokenizers know that a word starts; the others ignore it.
        pieces = dict(zip(words, self._ids([f" {word}" for word in words])))
        items = []
        for sentence in sentences:
            windows: list[Item] = []
            for word in sentence:
                ids = pieces[word][: self._room] or [self.unknown_id]
                if not windows or len(windows[-1]["input_ids"]) + len(ids) + len(self._after) > self.max_length:
                    windows.append({"input_ids": list(self._before), "word_starts": []})
                windows[-1]["word_starts"].append(len(windows[-1]["input_ids"]))
                windows[-1]["input_ids"] += ids
            items += [window | {"input_ids": window["input_ids"] + self._after} for window in windows]
        return items
