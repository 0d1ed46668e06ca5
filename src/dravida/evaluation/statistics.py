"""Paired tests and intervals for the gap between two models, and the spread of one model over runs."""

from typing import Any

import numpy as np
from scipy import sparse, stats

from dravida.data.names import label_key
from dravida.evaluation.metrics import batch_sizes, counts_by_example, kinds_of_rows, resampled_kinds, scores_of_counts
from dravida.evaluation.predictions import Predictions

LEVEL = 0.05
PERMUTATIONS = 10_000


def spread(runs: list[dict[str, float]], **about: object) -> dict[str, Any]:
    """Each headline score's mean, sample standard deviation and values over several runs."""
    columns = {name: [run[name] for run in runs] for name in runs[0]}
    return about | {
        name: {"mean": float(np.mean(values)), "sd": float(np.std(values, ddof=1)), "values": values}
        for name, values in columns.items()
    }


def holm(p_values: list[float]) -> list[float]:
    """Corrected so that the chance of any false claim among them stays at the level."""
    order = np.argsort(p_values)
    corrected = np.maximum.accumulate(np.sort(p_values) * np.arange(len(order), 0, -1)).clip(max=1)
    return corrected[np.argsort(order)].tolist()


def mcnemar(first: Predictions, second: Predictions) -> float:
    right, other_right = first.is_right(), second.is_right()
    disagreements = int((right != other_right).sum())
    return stats.binomtest(int((right & ~other_right).sum()), disagreements).pvalue if disagreements else 1.0


class Pair:
    """Two models' answers on the same examples, in the same order.

    Examples with the same gold label and the same two answers are interchangeable. A resample therefore draws only how
    many of each kind it takes.
    """

    def __init__(self, first: Predictions, second: Predictions, metric: str) -> None:
        self._metric, self._task = metric, first.task
        keys = list(dict.fromkeys(map(label_key, first.classes + second.classes)))
        gold, answers = (
            first.renumbered(first.gold, keys),
            [run.renumbered(run.predicted, keys) for run in (first, second)],
        )
        # A sentence is a kind of its own.
        columns = [np.arange(len(first.examples))] if self._task == "tag" else [gold, *answers]
        specimens, self._sizes = kinds_of_rows(*columns)
        self._counts: list[sparse.csr_array] = [
            counts_by_example(gold, answer, first.owners, len(keys))[specimens] for answer in answers
        ]
        self._totals = [self._sizes @ counts for counts in self._counts]

    def _gaps(self, first: np.ndarray, second: np.ndarray, wholes: list[np.ndarray] | None = None) -> np.ndarray:
        one, other = (
            scores_of_counts(counts, whole, self._task)[self._metric]
            for counts, whole in zip((first, second), wholes or (first, second))
        )
        return one - other

    def interval(self) -> tuple[float, float]:
        """Of the first score less the second, by a paired percentile bootstrap."""
        gaps = [
            self._gaps(taken @ self._counts[0], taken @ self._counts[1], self._totals)
            for taken in resampled_kinds(self._sizes)
        ]
        low, high = np.quantile(np.concatenate(gaps), [LEVEL / 2, 1 - LEVEL / 2])
        return float(low), float(high)

    def p_value(self, permutations: int = PERMUTATIONS) -> float:
        """Two-sided: how often a gap is as wide when a coin decides, for each example, whose answer was whose."""
        change = self._counts[1] - self._counts[0]
        differing = np.flatnonzero(abs(change).sum(axis=1))
        change, sizes = change[differing], self._sizes[differing]
        observed = abs(self._gaps(self._totals[0], self._totals[1]))
        generator, as_wide = np.random.default_rng(0), 0
        for size in batch_sizes(permutations, len(sizes)):
            moved = generator.binomial(sizes, 0.5, (size, len(sizes))) @ change
            gaps = self._gaps(self._totals[0] + moved, self._totals[1] - moved)
            as_wide += int((abs(gaps) >= observed - 1e-12).sum())
        return (1 + as_wide) / (1 + permutations)
