"""Whether one model really beats another."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import combinations
from typing import NamedTuple

import numpy as np
from scipy import stats

from dravida.data.examples import Source
from dravida.data.names import label_key
from dravida.errors import DravidaError
from dravida.evaluation.metrics import SplitMetrics, headline
from dravida.evaluation.predictions import Predictions
from dravida.evaluation.statistics import LEVEL, Pair, holm, mcnemar
from dravida.formatting import markdown_table, markdown_text, text_table
from dravida.options import check_metric


class Entrant(NamedTuple):
    name: str
    metrics: SplitMetrics
    predictions: Predictions


@dataclass
class Difference:
    names: tuple[str, str]
    metric: str
    scores: tuple[float, float]
    interval: tuple[float, float]  # of the first score less the second
    p_values: dict[str, float] = field(default_factory=dict)  # by test: over the examples, then any over seeds
    seed_difference: float | None = None

    @property
    def gap(self) -> float:
        return self.scores[0] - self.scores[1]

    @property
    def p_value(self) -> float:
        """That of the test over the examples."""
        return next(iter(self.p_values.values()))

    @property
    def is_real(self) -> bool:
        return max(self.p_values.values()) < LEVEL and (self.seed_difference or self.gap) * self.gap > 0

    def verdict(self) -> str:
        ahead, behind = self.names if self.gap >= 0 else self.names[::-1]
        low, high = self.interval if self.gap >= 0 else (-self.interval[1], -self.interval[0])
        tests = "; ".join(f"{name} p = {value:.3g}" for name, value in self.p_values.items())
        evidence = f"{abs(self.gap):.3f} {self.metric} (95% interval {low:+.3f} to {high:+.3f}; {tests})"
        if self.is_real:
            return f"{ahead} is better than {behind} by {evidence}. The difference is real."
        doubt = "It does not hold up across seeds." if self.p_value < LEVEL else "The difference could be chance."
        return f"{ahead} and {behind} differ by {evidence}. {doubt}"


@dataclass(repr=False)
class Comparison:
    """The runs' scores on the examples that they share, and the difference of every pair."""

    split: str
    metric: str
    n: int
    scores: dict[str, float]
    differences: list[Difference]
    notes: list[str]

    def _ranking(self) -> list[list[str]]:
        ranked = sorted(self.scores.items(), key=lambda entry: -entry[1])
        return [[f"{self.split}, n = {self.n:,}", self.metric], *([name, f"{score:.3f}"] for name, score in ranked)]

    def _findings(self) -> list[str]:
        return [*(difference.verdict() for difference in self.differences), *self.notes]

    def __repr__(self) -> str:
        return "\n".join([text_table(self._ranking()), "", *self._findings()])

    def _repr_markdown_(self) -> str:
        return "\n\n".join([markdown_table(self._ranking()), *map(markdown_text, self._findings())])


def _shared(runs: Sequence[Predictions], by_id: bool) -> list[Predictions]:
    """Each run's predictions on the examples that all of them scored, in one order."""
    if all(run.examples == runs[0].examples for run in runs):
        return list(runs)
    key_of = cache(label_key)
    places: list[dict[tuple[object, ...], int]] = []
    for run in runs:
        places.append({})
        copies: Counter[str] = Counter()
        for index, row in enumerate(run.examples):
            name = row.id if by_id else row.text
            copies[name] += 1
            places[-1][name, copies[name], *(sorted if row.multi_label else list)(map(key_of, row.labels))] = index
    keys = [key for key in places[0] if all(key in place for place in places)]
    if len(keys) < max(1, min(len(run.examples) for run in runs) / 2) or len({run.task for run in runs}) > 1:
        raise DravidaError("These runs were scored on different examples or labels. Evaluate them on one file first.")
    return [run.subset([place[key] for key in keys]) for run, place in zip(runs, places)]


def _seed_differences(first: SplitMetrics, second: SplitMetrics, metric: str) -> np.ndarray:
    one, other = (
        dict(zip(split["seeds"]["seeds"], split["seeds"][metric]["values"])) if "seeds" in split else {}
        for split in (first, second)
    )
    return np.array([one[seed] - other[seed] for seed in one if seed in other])


def _difference(one: Entrant, other: Entrant, metric: str, by_mcnemar: bool) -> Difference:
    pair = Pair(one.predictions, other.predictions, metric)
    scores = headline(one.predictions)[metric], headline(other.predictions)[metric]
    difference = Difference((one.name, other.name), metric, scores, pair.interval())
    if by_mcnemar:
        difference.p_values["McNemar"] = mcnemar(one.predictions, other.predictions)
    else:
        difference.p_values["paired permutation"] = pair.p_value()
    by_seed = _seed_differences(one.metrics, other.metrics, metric)
    # Models that no seed changes leave the t-test nothing to measure.
    if len(by_seed) > 1 and np.ptp(by_seed) > 1e-12:
        difference.seed_difference = float(by_seed.mean())
        difference.p_values["paired t-test across seeds"] = stats.ttest_1samp(by_seed, 0).pvalue
    return difference


def _notes(entrants: Sequence[Entrant], pair_count: int) -> Iterator[str]:
    if pair_count > 1:
        yield f"The p-values are Holm-corrected for {pair_count} comparisons."
    for name, metrics, _ in entrants:
        if "unseen_in_training" in metrics and (learnt := metrics["n"] - metrics["unseen_in_training"]["n"]):
            yield f"{name} learnt {learnt:,} of its {metrics['n']:,} in training."
    if caveat := entrants[0].metrics.get("caveat"):
        yield caveat


def compare_entrants(entrants: Sequence[Entrant], split: str, metric: str, by_mcnemar: bool) -> Comparison:
    # A corpus's ids match across its views, such as a poem's verse and its urai.
    dataset, *others = {entrant.metrics["dataset"] for entrant in entrants}
    runs = _shared([entrant.predictions for entrant in entrants], not others and not Source(dataset).is_users_own)
    check_metric(metric, runs[0].examples[0].multi_label)
    if by_mcnemar and runs[0].task == "tag":
        raise DravidaError(
            "McNemar's test needs independent rows, and a sentence's words are not. Use the permutation test."
        )
    entrants = [entrant._replace(predictions=run) for entrant, run in zip(entrants, runs)]
    differences = [_difference(one, other, metric, by_mcnemar) for one, other in combinations(entrants, 2)]
    for name in {name for difference in differences for name in difference.p_values}:
        tested = [difference for difference in differences if name in difference.p_values]
        for difference, corrected in zip(tested, holm([difference.p_values[name] for difference in tested])):
            difference.p_values[name] = corrected
    scores = {name: headline(predictions)[metric] for name, _, predictions in entrants}
    return Comparison(split, metric, len(runs[0].gold), scores, differences, list(_notes(entrants, len(differences))))
