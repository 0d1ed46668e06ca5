"""Every way to read a run of feet as words."""

from collections.abc import Sequence
from itertools import accumulate

import numpy as np

from dravida.models.reform.hashing import numbers
from dravida.models.reform.sandhi import possible_cuts
from dravida.text.transliteration import to_sounds

_LONGEST_WORD = 18  # sounds between two cuts, unless there is no nearer cut
ROWS = np.arange(_LONGEST_WORD + 2)[:, None]


def _ranges(firsts: np.ndarray, ends: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """All the ranges end to end: each member's range, the member, and what to add to a member to get its place."""
    sizes = ends - firsts
    owners, shifts = np.repeat(np.arange(len(sizes)), sizes), sizes.cumsum() - ends
    return owners, np.arange(len(owners)) - shifts[owners], shifts


def _distinct(positions: np.ndarray, symbols: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The distinct pairs' positions and symbols, in order of position, and which pair each one was."""
    pairs, which = np.unique(positions << 8 | symbols, return_inverse=True)
    return pairs >> 8, pairs & 255, which


class Lattice:
    """An edge leads from one cut to a later one, and spells a candidate word. Many edges spell the same candidate."""

    def __init__(self, feet: Sequence[str]) -> None:
        self.feet = [to_sounds(foot) for foot in feet]
        self.sounds = "".join(self.feet)
        self.gaps = list(accumulate(map(len, self.feet)))[:-1]
        self.cuts = possible_cuts(self.sounds, set(self.gaps))
        starts, ends, rules, endings, openings = zip(*self.cuts)
        self.starts, self.ends, self.rules = np.array(starts), np.array(ends), np.array(rules)
        self.endings, self.openings, self.symbols = numbers(endings), numbers(openings), numbers(self.sounds)

        firsts = self.starts.searchsorted(self.ends, "right")
        lasts = np.maximum(self.starts.searchsorted(self.ends + _LONGEST_WORD, "right"), firsts + 1)
        self.lefts, self.rights, _ = _ranges(firsts, lasts.clip(max=len(self.cuts)))
        self._find_candidates()

    def _find_candidates(self) -> None:
        """A candidate is a head (where it starts, and any restored sound there) with a tail (likewise)."""
        begins, openings, head_of_cut = _distinct(self.ends, self.openings)
        stops, endings, tail_of_cut = _distinct(self.starts, self.endings)
        firsts = stops.searchsorted(begins, "right")
        reach = np.maximum(begins + _LONGEST_WORD, stops.take(firsts, mode="clip"))
        heads, tails, shifts = _ranges(firsts, stops.searchsorted(reach, "right"))
        self.candidate_of_edge = shifts[head_of_cut[self.lefts]] + tail_of_cut[self.rights]
        self.begins, self.stops = begins[heads], stops[tails]

        # `letters` has a column for each candidate. One beyond the usual length is known by its start alone.
        opens = openings > 0
        onward = self.symbols.take(begins - opens + ROWS, mode="clip")
        onward[0, opens] = openings[opens]
        sizes, last = (self.stops - self.begins).clip(max=_LONGEST_WORD) + opens[heads], endings[tails]
        self.letters = onward.take(heads, axis=1) * (sizes > ROWS)
        self.letters[sizes, np.arange(len(sizes))] = last
        self.lengths = sizes + (last > 0)

    def span(self, edge: int) -> tuple[int, int]:
        return self.cuts[self.lefts[edge]].end, self.cuts[self.rights[edge]].start

    def word(self, edge: int) -> str:
        before, after = self.cuts[self.lefts[edge]], self.cuts[self.rights[edge]]
        return before.opening + self.sounds[before.end : after.start] + after.ending

    def best_path(self, scores: np.ndarray) -> list[int]:
        """The edges of the reading with the highest total. Of equals, the one with the earlier cuts."""
        # A left cut's edges stand together, and lead to cuts that stand together.
        bounds = self.lefts.searchsorted(np.arange(len(self.cuts) + 1))
        firsts = self.rights.take(bounds[:-1], mode="clip").tolist()
        totals = np.full(len(self.cuts), -np.inf)
        totals[0], scores, limits = 0, scores.astype(np.float64), bounds.tolist()
        for left, (first, start, end) in enumerate(zip(firsts, limits, limits[1:])):
            reached = totals[first : first + end - start]
            np.maximum(reached, scores[start:end] + totals[left], out=reached)
        best = np.flatnonzero(totals[self.lefts] + scores == totals[self.rights])[::-1]
        arrivals = dict(zip(self.rights[best].tolist(), best.tolist()))
        path, cut = [], len(self.cuts) - 1
        while cut:
            path.append(arrivals[cut])
            cut = int(self.lefts[path[-1]])
        return path[::-1]
