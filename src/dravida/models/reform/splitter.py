"""The splitter: it takes the best reading of each run of feet."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from pathlib import Path
from typing import Literal, Self

import numpy as np
from safetensors.numpy import load_file, save_file

from dravida.models.base import Config, Model
from dravida.models.inputs import Texts, checked_texts
from dravida.models.reform.features import FEATURE_BUCKETS, feature_buckets
from dravida.models.reform.hashing import Lexicon, crc, hashed, joined
from dravida.models.reform.lattice import Lattice
from dravida.models.storable import Reformer
from dravida.text.limits import MAX_CHARACTERS
from dravida.text.normalization import normalize
from dravida.text.transliteration import TAMIL_WORD, from_sounds, to_sounds

Method = Literal["learned", "paper"]
_TOKEN = re.compile(rf"({TAMIL_WORD.pattern})|[^\s\u0b80-\u0bff]+|\S")
_MOST_FEET = 400  # in one search, to bound its memory


class Splitter(Model, Reformer):
    family = "splitter"
    task = "reform"

    def __init__(self, weights: np.ndarray, lexicon: Lexicon) -> None:
        super().__init__([])
        self.weights, self.lexicon = weights.astype(np.float16).astype(np.float32), lexicon

    def predict(self, texts: Texts) -> list[str]:
        """Each text, reformed."""
        return list(map(self.reform, checked_texts(texts)))

    def reform(self, text: str, method: Method = "learned") -> str:
        """The words of each line, on that line. Words rejoin across lines, but not across punctuation or stanzas."""
        lines: list[list[str]] = []
        run: list[tuple[int, str]] = []

        def end_run() -> None:
            split = self._by_search if method == "learned" else self._by_paper_rule
            for foot, word in split([foot for _, foot in run]) if run else []:
                lines[run[foot][0]].append(word)
            run.clear()

        for number, line in enumerate(map(normalize, text.split("\n"))):
            lines.append([])
            if not line or len(run) > _MOST_FEET / 2 or len(line) + sum(len(foot) for _, foot in run) > MAX_CHARACTERS:
                end_run()
            for token in _TOKEN.finditer(line):
                if not token[1] or len(run) == _MOST_FEET:
                    end_run()
                if token[1]:
                    run.append((number, token[0]))
                elif token.start() and line[token.start() - 1] != " " and lines[number]:
                    lines[number][-1] += token[0]
                else:
                    lines[number].append(token[0])
        end_run()
        return "\n".join(" ".join(words) for words in lines)

    def _by_search(self, feet: Sequence[str]) -> list[tuple[int, str]]:
        """Each word, with the foot that holds its middle."""
        lattice = Lattice(feet)
        words, cuts = (self.weights.take(buckets).sum(axis=0) for buckets in feature_buckets(lattice, self.lexicon))
        path = lattice.best_path(words[lattice.candidate_of_edge] + cuts[lattice.rights])
        return [
            (bisect_right(lattice.gaps, (sum(lattice.span(edge)) - 1) / 2), from_sounds(lattice.word(edge)))
            for edge in path
        ]

    def _analysis(self, feet: Sequence[str]) -> list[str] | None:
        """The fewest known words that spell these feet, if any do."""
        lattice = Lattice(feet)
        known = self.lexicon(crc(joined(lattice.letters)))[lattice.candidate_of_edge]
        path = lattice.best_path(np.where(known > 0, np.log1p(known) / 100 - 1, -1e6))
        return [from_sounds(lattice.word(edge)) for edge in path] if known[path].all() else None

    def _by_paper_rule(self, feet: Sequence[str]) -> list[tuple[int, str]]:
        """Analyse each foot; where that fails, merge it with the one before and split the two together.

        The lexicon stands in for the paper's morphological analyser.
        """
        groups: list[tuple[int, list[str]]] = []
        for number, foot in enumerate(feet):
            fails = hashed(to_sounds(foot)) not in self.lexicon.counts
            merged = self._analysis(feet[groups[-1][0] : number + 1]) if groups and fails else None
            if merged:
                groups[-1] = groups[-1][0], merged
            else:
                groups.append((number, (fails and self._analysis([foot])) or [foot]))
        return [(number, word) for number, words in groups for word in words]

    def write(self, folder: Path) -> Config:
        used = np.flatnonzero(self.weights).astype(np.int32)
        words = {
            "words": np.array(list(self.lexicon.counts), np.uint32),
            "counts": np.array(list(self.lexicon.counts.values()), np.int32),
        }
        save_file(
            {"used": used, "weights": self.weights[used].astype(np.float16), **words}, folder / "splitter.safetensors"
        )
        return {}

    @classmethod
    def read(cls, folder: Path, config: Config) -> Self:
        tensors = load_file(folder / "splitter.safetensors")
        weights = np.zeros(FEATURE_BUCKETS, np.float32)
        weights[tensors["used"]] = tensors["weights"]
        return cls(weights, Lexicon(dict(zip(tensors["words"].tolist(), tensors["counts"].tolist()))))
