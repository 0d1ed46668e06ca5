"""The tagger of the `hashed` family."""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Self

import numpy as np
from safetensors.numpy import load_file, save_file

from dravida.models.base import Config, Tagger, softmax
from dravida.models.hashed.features import word_features
from dravida.models.hashed.network import folded, word_scores
from dravida.models.ngram.compiling import interpreted_at_first
from dravida.models.sentences import NumberedSentences
from dravida.models.spelling.columns import word_mixes
from dravida.models.spelling.features import KnownHashes, in_blocks, row_sums
from dravida.text.scripts import MIXES, main_script

_BLOCK_WORDS = 1_024  # their states stay in the processor's cache
_FILE = "hashed.safetensors"


class HashedTagger(Tagger):
    family = "hashed"

    def __init__(
        self,
        labels: Sequence[str],
        tensors: Mapping[str, np.ndarray],
        labels_by_script: Mapping[str, Sequence[str]] | None = None,
    ) -> None:
        """`tensors` has the network's weights, the sorted `hashes`, and their `embeddings` and `scales`.

        A word in a script of `labels_by_script` gets one of those labels.
        """
        super().__init__(labels)
        self.tensors, self.labels_by_script = dict(tensors), dict(labels_by_script or {})
        self._known, self._weights = KnownHashes(tensors["hashes"]), folded(tensors)
        self._embeddings = tensors["embeddings"] * tensors["scales"].astype(np.float32)[:, None]
        allowed = (self.labels_by_script.get(main_script(mix), labels) for mix in MIXES)
        self._bars = np.array([[0 if label in its else -np.inf for label in labels] for its in allowed], np.float32)

    def _vectors(self, words: list[str]) -> np.ndarray:
        features = word_features(words)
        sums = row_sums(self._embeddings, self._known.rows(features), features.bounds)
        sums /= np.sqrt(np.diff(features.bounds), dtype=np.float32)[:, None]
        return np.column_stack([sums, np.ones(len(sums), np.float32)])

    def probabilities(self, sentences: NumberedSentences) -> np.ndarray:
        words, places, _ = sentences
        mixes = word_mixes(words) if self.labels_by_script else None

        def of_block(block: slice, lengths: np.ndarray) -> np.ndarray:
            sums = partial(row_sums, rows=np.arange(lengths.sum()), bounds=np.append(0, lengths.cumsum()))
            scores = word_scores(np, self._weights, vectors.take(places[block], 0), lengths, sums)
            return softmax(scores if mixes is None else scores + self._bars[mixes[places[block]]])

        with interpreted_at_first(words):
            vectors = in_blocks(self._vectors, words)
            return sentences.rows_by_block(of_block, _BLOCK_WORDS, len(self.labels))

    def write(self, folder: Path) -> Config:
        save_file(self.tensors, folder / _FILE)
        return {"labels_by_script": self.labels_by_script}

    @classmethod
    def read(cls, folder: Path, config: Config) -> Self:
        return cls(config["labels"], load_file(folder / _FILE), config["labels_by_script"])
