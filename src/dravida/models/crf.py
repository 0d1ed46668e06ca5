"""The CRF tagger. CRFsuite trains it; its weights are kept as arrays and applied to whole batches here."""

from collections.abc import Mapping, Sequence
from itertools import accumulate, product
from pathlib import Path
from typing import Self, cast

import msgspec
import numpy as np
from safetensors.numpy import load_file, save_file

from dravida.files import read_json, write_json
from dravida.models.base import Config, Model, Tagger
from dravida.models.crf_features import EDGE, OFFSETS, UNIDENTIFIED, FeatureSet, language_features, word_features
from dravida.models.ngram.compiling import interpreted_at_first
from dravida.models.sentences import NumberedSentences, by_sentence
from dravida.models.spelling.columns import word_mixes
from dravida.models.spelling.features import KnownNames, in_blocks, row_sums
from dravida.text.scripts import MIXES, main_script

_BLOCK_WORDS = 16_000
_MARGIN = max(OFFSETS)


def marginals(emissions: np.ndarray, counts: list[int], transitions: np.ndarray) -> np.ndarray:
    """Forward-backward for all the sentences at once, in place.

    The rows are every sentence's first word, then every second, and so on, with the longest sentence foremost.
    `counts` says how many reach each position.
    """
    emissions -= emissions.max(axis=1, keepdims=True)
    potentials = np.exp(emissions, out=emissions)
    potentials += np.float32(1e-30)
    moves = np.exp(transitions - transitions.max())
    starts = list(accumulate(counts, initial=0))
    steps = [
        (slice(before, before + size), slice(at, at + size)) for before, at, size in zip(starts, starts[1:], counts[1:])
    ]
    forward, backward = potentials.copy(), np.ones_like(potentials)
    for before, rows in steps:
        forward[rows] *= _normalised(forward[before] @ moves)
    for before, rows in reversed(steps):
        backward[before] = _normalised((potentials[rows] * backward[rows]) @ moves.T)
    return _normalised(np.multiply(forward, backward, dtype=np.float64))


def _normalised(rows: np.ndarray) -> np.ndarray:
    rows /= np.einsum("ij->i", rows)[:, None]  # several times as quick as `sum` on short rows
    return rows


def _by_position(lengths: np.ndarray) -> tuple[np.ndarray, np.ndarray, list[int]]:
    """In the order of `marginals`: each word's sentence and its row. Then the counts."""
    longest_first, counts = np.argsort(-lengths), len(lengths) - np.bincount(lengths).cumsum()[:-1]
    positions = np.repeat(np.arange(len(counts)), counts)
    owners = longest_first[np.arange(len(positions)) - (counts.cumsum() - counts)[positions]]
    return owners, (lengths.cumsum() - lengths)[owners] + positions, counts.tolist()


def _language_numbers(identifier: Tagger, sentences: NumberedSentences) -> np.ndarray:
    """The identifier's answers, and -1 for its guesses at words in other scripts than those that it has seen."""
    found, scripts = identifier.word_probabilities(sentences).argmax(axis=1), identifier.provenance.scripts
    if scripts:
        is_unseen = np.array([main_script(mix) not in scripts for mix in MIXES])
        found[is_unseen[word_mixes(sentences.words)][sentences.places]] = -1
    return found


def word_languages(identifier: Tagger, sentences: list[list[str]]) -> list[list[str]]:
    names = [*identifier.labels, UNIDENTIFIED]
    return by_sentence([names[at] for at in _language_numbers(identifier, NumberedSentences.of(sentences))], sentences)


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
        self._names, self._known = names, KnownNames(names)
        self._weights, self._transitions = weights.astype(np.float32), transitions.astype(np.float32)
        rows = {name: row for row, name in enumerate(names)}
        languages = [*identifier.labels, UNIDENTIFIED] if identifier else []
        self._edge = self._named_sums([EDGE], rows)
        self._languages = self._named_sums(list(map(language_features, languages)), rows)

    def _named_sums(self, words: list[list[list[str]]], rows: dict[str, int]) -> np.ndarray:
        """As `_sums`, for the few features that come as names."""
        sums = np.zeros((len(words), len(OFFSETS), len(self.labels)), np.float32)
        for (at, word), (view, offset) in product(enumerate(words), enumerate(OFFSETS)):
            sums[at, view] = self._weights[view, [rows[name] for name in word[abs(offset)] if name in rows]].sum(axis=0)
        return sums

    def _sums(self, words: list[str]) -> np.ndarray:
        """For each word, offset and tag, the sum of its features' weights."""
        found = [(self._known.rows(its), its.bounds) for its in word_features(words, self.kinds, self.gazetteer)]
        return np.stack([row_sums(weights, *found[abs(at)]) for at, weights in zip(OFFSETS, self._weights)], axis=1)

    def probabilities(self, sentences: NumberedSentences) -> np.ndarray:
        # Each table's last row is for what lies beyond a sentence's ends.
        with interpreted_at_first(sentences.words):
            sources = [(np.concatenate([in_blocks(self._sums, sentences.words), self._edge]), sentences.places)]
        if self.identifier is not None:
            sources.append((self._languages, _language_numbers(self.identifier, sentences)))

        def of_block(block: slice, lengths: np.ndarray) -> np.ndarray:
            owners, rows, counts = _by_position(lengths)
            spaced = rows + _MARGIN * (owners + 1)
            emissions = np.zeros((len(rows), len(self.labels)), np.float32)
            for sums, places in sources:
                stream = np.full(len(rows) + _MARGIN * (len(lengths) + 1), -1)
                stream[spaced] = places[block][rows]
                for view, offset in enumerate(OFFSETS):
                    emissions += sums[stream[spaced + offset], view]
            results = np.empty(emissions.shape)
            results[rows] = marginals(emissions, counts, self._transitions)
            return results

        return sentences.rows_by_block(of_block, _BLOCK_WORDS, len(self.labels))

    def parts(self) -> dict[str, Model]:
        return {} if self.identifier is None else {"identifier": self.identifier}

    def _take_parts(self, parts: Mapping[str, Model]) -> None:
        self.identifier = cast(Tagger, parts["identifier"])

    def write(self, folder: Path) -> Config:
        weights = self._weights.ravel()
        places = np.flatnonzero(weights)
        save_file(
            {"places": places, "weights": weights[places], "transitions": self._transitions}, folder / "crf.safetensors"
        )
        write_json(folder / "features.json", {"names": self._names, "gazetteer": self.gazetteer})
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
