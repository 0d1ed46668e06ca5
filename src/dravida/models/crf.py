"""The CRF tagger. CRFsuite trains it; its weights are kept as arrays and applied to whole batches here."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Self, cast

import msgspec
import numpy as np
from safetensors.numpy import load_file, save_file

from dravida.files import read_json, write_json
from dravida.models.base import Config, Model, Tagger, by_sentence
from dravida.models.crf_features import EDGE, OFFSETS, UNIDENTIFIED, FeatureSet, language_features, word_features
from dravida.text.scripts import word_script

_BATCH_WORDS = 40_000
_MARGIN = max(OFFSETS)


def marginals(emissions: np.ndarray, lengths: np.ndarray, transitions: np.ndarray) -> np.ndarray:
    """Forward-backward for all the sentences at once, a position at a time."""
    potentials = np.exp(emissions - emissions.max(axis=1, keepdims=True)) + np.float32(1e-30)
    moves = np.exp(transitions - transitions.max())
    starts = lengths.cumsum() - lengths
    steps = [starts[lengths > position] + position for position in range(1, lengths.max())]
    forward, backward = potentials.copy(), np.ones_like(potentials)
    for rows in steps:
        forward[rows] *= _normalised(forward[rows - 1] @ moves)
    for rows in reversed(steps):
        backward[rows - 1] = _normalised((potentials[rows] * backward[rows]) @ moves.T)
    return _normalised(np.multiply(forward, backward, dtype=np.float64))


def _normalised(rows: np.ndarray) -> np.ndarray:
    rows /= rows.sum(axis=1, keepdims=True)
    return rows


def word_languages(identifier: Tagger, sentences: list[list[str]]) -> list[list[str]]:
    """The identifier's answers, less its guesses at words in other scripts than those that it has seen."""
    found, scripts = identifier.predict(sentences), identifier.provenance.scripts
    if not scripts:
        return found
    return [
        [language if word_script(word) in scripts else UNIDENTIFIED for word, language in zip(words, languages)]
        for words, languages in zip(sentences, found)
    ]


class CrfTagger(Tagger):
    family = "crf"

    def __init__(
        self,
        labels: Sequence[str],
        names: list[str],
        weights: np.ndarray,
        transitions: np.ndarray,
        kinds: FeatureSet,
        gazetteer: dict[str, str],
        identifier: Tagger | None = None,
    ) -> None:
        """`weights` is (offset, feature name, tag). `identifier` is the tagger that gives each word's language."""
        super().__init__(labels)
        self.kinds, self.gazetteer, self.identifier = kinds, gazetteer, identifier
        self._rows = {name: row for row, name in enumerate(names, 1)}
        # Row 0 stands for every feature without a weight.
        self._weights = np.pad(weights.astype(np.float32), ((0, 0), (1, 0), (0, 0)))
        self._transitions = transitions.astype(np.float32)

    def _emissions(self, sentences: list[list[str]], features: Callable[[str | None], list[list[str]]]) -> np.ndarray:
        numbers: dict[str | None, int] = {EDGE: 0}
        sequence = [0] * _MARGIN
        for sentence in sentences:
            sequence += [numbers.setdefault(word, len(numbers)) for word in sentence] + [0] * _MARGIN
        stream = np.array(sequence)
        places = np.flatnonzero(stream)
        emissions = np.zeros((len(places), len(self.labels)), np.float32)
        previous = None
        for offset, weights, lists in zip(OFFSETS, self._weights, zip(*map(features, numbers))):
            if lists != previous:  # both sides usually see a neighbour alike
                previous, find = lists, self._rows.get
                rows = np.array([find(name, 0) for names in lists for name in names], np.int64)
                sizes = np.fromiter(map(len, lists), np.int64, len(lists))
                table = np.zeros((len(lists), sizes.max()), np.int64)
                table[np.arange(sizes.max()) < sizes[:, None]] = rows
            sums = np.zeros((len(lists), len(self.labels)), np.float32)
            for column in table.T:
                present = np.flatnonzero(column)
                sums[present] += weights[column[present]]
            emissions += sums[stream[places + offset]]
        return emissions

    def probabilities(self, sentences: list[list[str]]) -> list[np.ndarray]:
        lengths = np.array([len(sentence) for sentence in sentences])
        if len(sentences) > 1 and lengths.sum() > _BATCH_WORDS:
            half = len(sentences) // 2
            return self.probabilities(sentences[:half]) + self.probabilities(sentences[half:])
        emissions = self._emissions(sentences, lambda word: word_features(word, self.kinds, self.gazetteer))
        if self.identifier is not None:
            emissions += self._emissions(word_languages(self.identifier, sentences), language_features)
        return by_sentence(marginals(emissions, lengths, self._transitions), sentences)

    def parts(self) -> dict[str, Model]:
        return {} if self.identifier is None else {"identifier": self.identifier}

    def _take_parts(self, parts: Mapping[str, Model]) -> None:
        self.identifier = cast(Tagger, parts["identifier"])

    def write(self, folder: Path) -> Config:
        weights = self._weights[:, 1:].ravel()
        places = np.flatnonzero(weights)
        save_file(
            {"places": places, "weights": weights[places], "transitions": self._transitions}, folder / "crf.safetensors"
        )
        write_json(folder / "features.json", {"names": list(self._rows), "gazetteer": self.gazetteer})
        return {"features": msgspec.to_builtins(self.kinds)}

    @classmethod
    def read(cls, folder: Path, config: Config) -> Self:
        tensors, words = load_file(folder / "crf.safetensors"), read_json(folder / "features.json")
        weights = np.zeros((len(OFFSETS), len(words["names"]), len(config["labels"])), np.float32)
        weights.put(tensors["places"], tensors["weights"])
        kinds, identifier = msgspec.convert(config["features"], FeatureSet), config["parts"].get("identifier")
        return cls(
            config["labels"], words["names"], weights, tensors["transitions"], kinds, words["gazetteer"], identifier
        )
