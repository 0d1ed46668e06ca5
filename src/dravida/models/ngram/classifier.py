"""The n-gram classifier: its weights, and scoring on all cores."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Self

import numpy as np
from safetensors.numpy import load_file, save_file

from dravida.errors import DravidaError
from dravida.models.base import Classifier, Config, softmax
from dravida.models.ngram import kernels
from dravida.models.ngram.characters import READING, SOUNDING, code_points
from dravida.models.ngram.compiling import compiled
from dravida.processes import core_count

# A larger share repeats more of its tokens, and takes more memory.
_SHARE_CHARACTERS = 3_000_000
_THREADED_FROM_TEXTS = 512


class NgramClassifier(Classifier):
    family = "ngram"

    def __init__(
        self, labels: Sequence[str], buckets: np.ndarray, idf: np.ndarray, weights: np.ndarray, bias: np.ndarray
    ) -> None:
        """`buckets` are the features in use, ascending; `idf` and `weights` have a row for each."""
        super().__init__(labels)
        if weights.shape != (len(buckets), len(labels)) or idf.shape != buckets.shape or len(bias) != len(labels):
            raise DravidaError("The n-gram weights do not fit the model's labels and features.")
        # Rounded to their stored precision now, so that saving changes no prediction.
        self._idf, self._weights = idf.astype(np.float16), weights.astype(np.float16)
        self._bias = bias.astype(np.float32)
        used = np.zeros(kernels.BUCKETS, np.bool_)
        used[buckets] = True
        self._used = np.packbits(used, bitorder="little")
        # A sixteenth of the size of a plain look-up table, so it stays in the processor's cache.
        flags = self._used.view("<u4")
        counts = np.bitwise_count(flags).astype(np.int64)
        self._index = (counts.cumsum() - counts) << 32 | flags
        self._table = np.zeros((len(buckets) + 1, (len(labels) // kernels.LANES + 1) * kernels.LANES), np.float32)
        self._table[1:, : len(labels)], self._table[1:, -1] = self._weights, self._idf
        self._table[1:] *= self._table[1:, -1:].copy()

    def _score(self, texts: list[str]) -> np.ndarray:
        logits = compiled(kernels.score)(*code_points(texts), READING, SOUNDING, self._index, self._table)
        return softmax(logits[:, : len(self.labels)] + self._bias)

    def probabilities(self, texts: list[str]) -> np.ndarray:
        if len(texts) < _THREADED_FROM_TEXTS:
            return self._score(texts)
        cores = core_count()
        share_count = cores * (1 + sum(map(len, texts)) // (cores * _SHARE_CHARACTERS))
        size = max(-(-len(texts) // share_count), _THREADED_FROM_TEXTS // 2)
        with ThreadPoolExecutor(cores) as pool:
            shares = pool.map(self._score, (texts[start : start + size] for start in range(0, len(texts), size)))
            return np.concatenate(list(shares))

    def write(self, folder: Path) -> Config:
        tensors = {"used": self._used, "idf": self._idf, "weights": self._weights, "bias": self._bias}
        save_file(
            {name: np.ascontiguousarray(tensor) for name, tensor in tensors.items()}, folder / "ngram.safetensors"
        )
        return {}

    @classmethod
    def read(cls, folder: Path, config: Config) -> Self:
        tensors = load_file(folder / "ngram.safetensors")
        buckets = np.flatnonzero(
            np.unpackbits(tensors["used"], count=kernels.BUCKETS, bitorder="little").view(np.bool_)
        )
        return cls(config["labels"], buckets, tensors["idf"], tensors["weights"], tensors["bias"])
