"""From raw strings to hashed features."""

from typing import NamedTuple

import numpy as np

from dravida.models.ngram import characters, kernels
from dravida.models.ngram.compiling import compiled


class Features(NamedTuple):
    """A text has the buckets of each of its distinct tokens, and one bucket for each pair of neighbours."""

    tokens: np.ndarray
    text_starts: np.ndarray
    buckets: np.ndarray
    bucket_starts: np.ndarray
    pair_buckets: np.ndarray
    is_negated: np.ndarray  # for each of `tokens`


def tokenize(texts: list[str]) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    codes, spans = characters.code_points(texts)
    return compiled(kernels.tokenize)(codes, spans, *characters.READING)


def extract(texts: list[str]) -> Features:
    tokens, text_starts, letters, starts = tokenize(texts)
    buckets, bucket_starts, identities = compiled(kernels.token_features)(letters, starts, *characters.SOUNDING)
    pair_buckets = compiled(kernels.pair_features)(tokens, text_starts, identities)
    is_negated = compiled(kernels.negated)(tokens, text_starts, letters, starts, characters.CHARACTERS, characters.CUES)
    return Features(tokens, text_starts, buckets, bucket_starts, pair_buckets, is_negated)
