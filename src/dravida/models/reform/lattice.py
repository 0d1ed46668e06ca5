"""Every way to read a run of feet as words, with hashed features for choosing among them."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from itertools import accumulate
from zlib import crc32

import numpy as np

from dravida.models.reform.sandhi import Cut, possible_cuts
from dravida.text.transliteration import VOWELS, to_sounds

FEATURE_BUCKETS = 2**20
_LONGEST_WORD = 18
_CLITICS = ("um", "ē", "ō", "E", "iṉ", "oṭu", "il")
_SHAPES = str.maketrans({sound: "S" if sound in "aiueo" else "L" for sound in VOWELS} | dict.fromkeys("kcṭtpṟ", "P"))
Frequency = Callable[[str], int]  # how often the lexicon has a word; a word and `*` asks about the words that it begins


def hashed(text: str) -> int:
    return crc32(text.encode())


def _buckets(rows: list[list[str]]) -> np.ndarray:
    return np.array([[hashed(feature) for feature in row] for row in rows]) % FEATURE_BUCKETS


def lexicon_entries(word: str) -> list[str]:
    """What one occurrence of a word adds to the lexicon."""
    return [word, *(f"{word[:size]}*" for size in range(3, len(word) + 1))]


class Lattice:
    def __init__(self, feet: Sequence[str]) -> None:
        sounds = [to_sounds(foot) for foot in feet]
        self.feet, self.sounds = sounds, "".join(sounds)
        self.gaps = list(accumulate(map(len, sounds)))[:-1]
        self.cuts = possible_cuts(self.sounds, set(self.gaps))
        # Each edge is a word between two cuts. They stand in order of their first cut.
        self.edges: list[tuple[int, int]] = []
        self.words: list[str] = []
        for left, before in enumerate(self.cuts):
            found = 0
            for right in range(left + 1, len(self.cuts)):
                after = self.cuts[right]
                if after.start - before.end > _LONGEST_WORD and found:
                    break
                if after.start > before.end:
                    found += 1
                    self.edges.append((left, right))
                    self.words.append(before.opening + self.sounds[before.end : after.start] + after.ending)

    def span(self, edge: int) -> tuple[int, int]:
        left, right = self.edges[edge]
        return self.cuts[left].end, self.cuts[right].start

    def best_path(self, scores: np.ndarray) -> list[int]:
        """The edges of the reading with the highest total."""
        totals = [0.0] + [-np.inf] * (len(self.cuts) - 1)
        arrivals = [0] * len(self.cuts)
        for edge, ((left, right), score) in enumerate(zip(self.edges, scores.tolist())):
            if totals[left] + score > totals[right]:
                totals[right], arrivals[right] = totals[left] + score, edge
        path, cut = [], len(self.cuts) - 1
        while cut:
            path.append(arrivals[cut])
            cut = self.edges[path[-1]][0]
        return path[::-1]

    def features(self, frequency: Frequency) -> np.ndarray:
        """For each edge, the buckets of its word and of the cut that ends it."""
        # In text that an editor has split already, a space means far more than between feet.
        style = "split" if sum(frequency(foot) > 0 for foot in self.feet) > len(self.feet) / 2 else "feet"
        cuts = _buckets([self._cut_features(cut, style) for cut in self.cuts])
        words = _buckets([self._word_features(edge, frequency, style) for edge in range(len(self.edges))])
        return np.hstack([words, cuts[[right for _, right in self.edges]]])

    def _cut_features(self, cut: Cut, style: str) -> list[str]:
        before = ("^^^^" + self.sounds[max(0, cut.start - 4) : cut.start])[-4:] + cut.ending
        after = cut.opening + self.sounds[cut.end : cut.end + 5] + "$$$$"
        nearby = self.gaps[bisect_left(self.gaps, cut.start - 1) : bisect_right(self.gaps, cut.end + 1)]
        gap = nearby[0] - cut.start if nearby else None
        return [
            f"r{cut.rule}",
            f"g{cut.rule} {gap} {style}",
            f"v{cut.rule} {gap} {style} {after[0] in VOWELS}",
            f"c{cut.rule} {before[-2:]}",
            f"d{cut.rule} {after[0]}",
            f"s{cut.rule} {before.translate(_SHAPES)[-3:]}",
            *(
                f"w{before[-left:]}|{after[:right]}"
                for left, right in ((1, 1), (2, 1), (1, 2), (2, 2), (3, 1), (1, 3), (3, 3))
            ),
            *(f"a{after[:size]} {gap is None}" for size in (2, 3, 4)),
        ]

    def _word_features(self, edge: int, frequency: Frequency, style: str) -> list[str]:
        word, (start, end) = self.words[edge], self.span(edge)
        known, length = min(frequency(word).bit_length(), 5), min(len(word), 14)
        inner_gaps = max(0, bisect_left(self.gaps, end - 1) - bisect_right(self.gaps, start + 1))
        stems = (word.removesuffix(clitic) for clitic in _CLITICS if word.endswith(clitic))
        has_stem = any(frequency(form) for stem in stems for form in (stem, stem + "u", stem[:-1], stem[:-2] + "m"))
        begun = next((size for size in range(len(word), 2, -1) if frequency(f"{word[:size]}*")), 0)
        unknown, shape = not known, word.translate(_SHAPES)
        return [
            f"K{known}",
            f"L{length} {unknown}",
            f"G{inner_gaps} {unknown} {style}",
            f"C{has_stem} {unknown}",
            f"B{min(begun, 8)} {unknown}",
            f"R{min(len(word) - begun, 8)} {unknown}",
            f"T{word[begun:]} {unknown}",
            f"W{word}",
            f"H{shape[:7]}",
            f"F{shape[-4:]} {min(length, 8)}",
            *(f"P{word[:size]}" for size in (2, 3, 4)),
            *(f"S{word[-size:]}" for size in (1, 2, 3, 4, 5)),
            *(f"U{word[-size:]} {unknown}" for size in (1, 2, 3)),
        ]
