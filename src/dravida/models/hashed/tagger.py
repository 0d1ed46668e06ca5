"""The tagger of the `hashed` family."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Self

import numpy as np
from safetensors.numpy import load_file, save_file

from dravida.models.base import Config, Tagger, by_sentence, softmax
from dravida.models.hashed.features import feature_rows, numbered
from dravida.models.hashed.network import word_scores
from dravida.text.scripts import word_script

_BATCH_WORDS = 4_000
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
        embeddings = tensors["embeddings"] * tensors["scales"].astype(np.float32)[:, None]
        self._embeddings = np.pad(embeddings, ((0, 1), (0, 0)))  # the last row stands for every unknown feature

    def _vectors(self, words: list[str]) -> np.ndarray:
        rows, counts = feature_rows(words, self.tensors["hashes"])
        starts, sums = counts.cumsum() - counts, np.zeros((len(words), self._embeddings.shape[1]), np.float32)
        for count in np.unique(counts):  # several times as quick as `reduceat`
            alike = np.flatnonzero(counts == count)
            sums[alike] = self._embeddings[rows[starts[alike] + np.arange(count)[:, None]]].sum(axis=0) / count**0.5
        return sums

    def _bars(self, words: list[str]) -> np.ndarray:
        """For each word, minus infinity under the labels that its script rules out."""
        places = {script: place for place, script in enumerate(self.labels_by_script, 1)}
        allowed = np.array([np.isin(self.labels, its) for its in (self.labels, *self.labels_by_script.values())])
        return np.where(allowed, 0, -np.inf)[[places.get(word_script(word), 0) for word in words]]

    def probabilities(self, sentences: list[list[str]]) -> list[np.ndarray]:
        lengths = np.array([len(sentence) for sentence in sentences])
        if len(sentences) > 1 and lengths.sum() > _BATCH_WORDS:
            half = len(sentences) // 2
            return self.probabilities(sentences[:half]) + self.probabilities(sentences[half:])
        words, places = numbered(sentences)
        starts = lengths.cumsum() - lengths
        scores = word_scores(
            np, self.tensors, self._vectors(words)[places], lengths, lambda rows: np.add.reduceat(rows, starts)
        )
        return by_sentence(softmax(scores + self._bars(words)[places] if self.labels_by_script else scores), sentences)

    def write(self, folder: Path) -> Config:
        save_file(self.tensors, folder / _FILE)
        return {"labels_by_script": self.labels_by_script}

    @classmethod
    def read(cls, folder: Path, config: Config) -> Self:
        return cls(config["labels"], load_file(folder / _FILE), config["labels_by_script"])
