"""The tagger of the `hashed` family."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Self

import numpy as np
from safetensors.numpy import load_file, save_file

from dravida.models.base import Config, Tagger, softmax
from dravida.models.hashed.features import word_features
from dravida.models.hashed.network import word_scores
from dravida.models.ngram.compiling import interpreted_at_first
from dravida.models.sentences import NumberedSentences
from dravida.models.spelling.columns import word_mixes
from dravida.models.spelling.features import KnownHashes, in_blocks, row_sums
from dravida.text.scripts import MIXES, main_script

_BLOCK_WORDS = 512  # their states stay in the processor's cache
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
        self._known = KnownHashes(tensors["hashes"])
        self._embeddings = tensors["embeddings"] * tensors["scales"].astype(np.float32)[:, None]
        allowed = (self.labels_by_script.get(main_script(mix), labels) for mix in MIXES)
        self._bars = np.array([[0 if label in its else -np.inf for label in labels] for its in allowed], np.float32)

    def _vectors(self, words: list[str]) -> np.ndarray:
        features = word_features(words)
        sums = row_sums(self._embeddings, self._known.rows(features), features.bounds)
        return sums / np.sqrt(np.diff(features.bounds), dtype=np.float32)[:, None]

    def _scores(self, vectors: np.ndarray, lengths: np.ndarray) -> np.ndarray:
        rows, bounds = np.arange(len(vectors)), np.append(0, lengths.cumsum())
        return word_scores(np, self.tensors, vectors, lengths, lambda states: row_sums(states, rows, bounds))

    def probabilities(self, sentences: NumberedSentences) -> np.ndarray:
        words, places, _ = sentences
        results = np.empty((len(places), len(self.labels)))
        mixes = word_mixes(words) if self.labels_by_script else None
        with interpreted_at_first(words):
            vectors = in_blocks(self._vectors, words)
            for block, lengths in sentences.blocks(_BLOCK_WORDS):
                scores = self._scores(vectors.take(places[block], 0), lengths)
                results[block] = softmax(scores if mixes is None else scores + self._bars[mixes[places[block]]])
        return results

    def write(self, folder: Path) -> Config:
        save_file(self.tensors, folder / _FILE)
        return {"labels_by_script": self.labels_by_script}

    @classmethod
    def read(cls, folder: Path, config: Config) -> Self:
        return cls(config["labels"], load_file(folder / _FILE), config["labels_by_script"])
