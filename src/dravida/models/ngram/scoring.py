"""Scoring texts with one or several sets of n-gram weights, in one pass and on all cores."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np

from dravida.models.ngram import kernels
from dravida.models.ngram.characters import CUES, READING, SOUNDING, Texts, character_count, code_points
from dravida.models.ngram.compiling import compiled
from dravida.processes import core_count

# A larger share repeats more of its tokens, and takes more memory.
_SHARE_CHARACTERS = 3_000_000
_THREADED_FROM_TEXTS = 512


class Weights(NamedTuple):
    """`buckets` are the features in use, ascending; `idf` and `matrix` have a row for each."""

    buckets: np.ndarray
    idf: np.ndarray
    matrix: np.ndarray
    bias: np.ndarray
    negation: np.ndarray  # for each label, the factor on a negated word's weights; 1 ignores negation


def bucket_flags(buckets: Sequence[np.ndarray]) -> np.ndarray:
    """A bit for each bucket: whether any of the arrays has it."""
    used = np.zeros(kernels.BUCKETS, np.bool_)
    for some in buckets:
        used[some] = True
    return np.packbits(used, bitorder="little")


class Scorer:
    def __init__(self, heads: Sequence[Weights], makes_plain: bool) -> None:
        """`makes_plain` applies the `plain_text` step, to the few texts that need it."""
        self._heads, self._makes_plain = heads, makes_plain
        # A sixteenth of the size of a plain look-up table, so it stays in the processor's cache.
        flags = bucket_flags([head.buckets for head in heads]).view("<u4")
        counts = np.bitwise_count(flags).astype(np.int64)
        before = counts.cumsum() - counts
        self._ends = np.cumsum([len(head.bias) + 1 for head in heads]) - 1
        width = (self._ends[-1] // kernels.LANES + 1) * kernels.LANES
        table, denials = np.zeros((counts.sum() + 1, width), np.float32), np.zeros(width, np.float32)
        for head, end in zip(heads, self._ends):
            entries, idf, start = head.buckets >> 5, head.idf.astype(np.float32), end - len(head.bias)
            rows = before[entries] + np.bitwise_count(flags[entries] & ((2 << (head.buckets & 31)) - 1))
            table[rows, start : end + 1] = np.column_stack([head.matrix, idf]) * idf[:, None]
            denials[start:end] = head.negation - 1
        self._tables = before << 32 | flags, table, self._ends, denials

    def _score(self, texts: Texts) -> tuple[np.ndarray, np.ndarray]:
        return compiled(kernels.score)(*code_points(texts, self._makes_plain), READING, SOUNDING, CUES, self._tables)

    def __call__(self, texts: Texts) -> tuple[list[np.ndarray], np.ndarray]:
        """Each head's logits, and the flags of each text's scripts."""
        if len(texts) < _THREADED_FROM_TEXTS:
            logits, scripts = self._score(texts)
        else:
            cores = core_count()
            share_count = cores * (1 + character_count(texts) // (cores * _SHARE_CHARACTERS))
            size = max(-(-len(texts) // share_count), _THREADED_FROM_TEXTS // 2)
            with ThreadPoolExecutor(cores) as pool:
                shares = pool.map(self._score, (texts[start : start + size] for start in range(0, len(texts), size)))
                logits, scripts = map(np.concatenate, zip(*shares))
        return [
            logits[:, end - len(head.bias) : end] + head.bias for head, end in zip(self._heads, self._ends)
        ], scripts
