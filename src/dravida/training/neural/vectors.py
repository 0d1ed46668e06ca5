"""Word vectors to start an embedding table from."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from dravida.errors import DravidaError, first_line

if TYPE_CHECKING:
    from gensim.models import KeyedVectors

_UNKNOWN_DEVIATION = 0.6


def _check_gensim() -> None:
    if sys.version_info >= (3, 14) and find_spec("gensim") is None:
        raise DravidaError("Word vectors need gensim, which has no build for this Python. Use Python 3.13 or older.")


def read_vectors(path: Path) -> KeyedVectors:
    """A fastText `.bin`, whose subwords cover any word, or a `.vec`; either may be gzipped."""
    _check_gensim()
    from gensim.models import KeyedVectors
    from gensim.models.fasttext import load_facebook_vectors

    if not path.is_file():
        raise DravidaError(f"There is no file of word vectors at {path}.")
    try:
        return (load_facebook_vectors if ".bin" in path.suffixes else KeyedVectors.load_word2vec_format)(
            str(path.resolve())
        )
    except (ValueError, EOFError, NotImplementedError, AssertionError) as error:
        raise DravidaError(f"{path} is not a fastText .bin or .vec file ({first_line(error)}).") from error


def train_vectors(sentences: list[list[str]], size: int, seed: int) -> KeyedVectors:
    _check_gensim()
    from gensim.models import FastText

    # One worker, because several give different vectors each time.
    return FastText(sentences, vector_size=size, sg=1, min_count=1, epochs=5, bucket=100_000, workers=1, seed=seed).wv


def embedding_rows(vectors: KeyedVectors, vocabulary: Sequence[str], seed: int) -> np.ndarray:
    rows = np.random.default_rng(seed).normal(0, _UNKNOWN_DEVIATION, (len(vocabulary), vectors.vector_size))
    for index, word in enumerate(vocabulary):
        if word in vectors:
            rows[index] = vectors[word]
    return rows
