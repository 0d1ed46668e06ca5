"""Whether one model really beats another."""

from dataclasses import dataclass, field
from itertools import combinations
from pathlib import Path
from typing import Any

import numpy as np
from scipy import stats

from dravida.data.examples import LOCAL_FILE
from dravida.data.names import label_key
from dravida.errors import DravidaError
from dravida.evaluation.metrics import METRICS, bootstrap, headline
from dravida.evaluation.predictions import Predictions
from dravida.files import read_json

LEVEL = 0.05
_RESAMPLES = 10_000


def spread(runs: list[dict[str, float]], **about: Any) -> dict[str, Any]:
    """Each headline score's mean, sample standard deviation and values over several runs."""
    columns = {name: [run[name] for run in runs] for name in METRICS}
    return about | {
        name: {"mean": float(np.mean(values)), "sd": float(np.std(values, ddof=1)), "values": values}
        for name, values in columns.items()
    }


def holm(p_values: list[float]) -> list[float]:
    """Corrected so that the chance of any false claim among them stays at the level."""
    order = np.argsort(p_values)
    corrected = np.maximum.accumulate(np.sort(p_values) * np.arange(len(order), 0, -1)).clip(max=1)
    return corrected[np.argsort(order)].tolist()


@dataclass
class Comparison:
    names: tuple[str, str]
    split: str
    metric: str
    n: int
    scores: tuple[float, float]
    interval: tuple[float, float]  # of the first score less the second
    p_values: dict[str, float] = field(default_factory=dict)  # by test
    seed_difference: float | None = None

    def verdict(self) -> str:
        gap = self.scores[0] - self.scores[1]
        ahead, behind = self.names if gap >= 0 else self.names[::-1]
        low, high = self.interval if gap >= 0 else (-self.interval[1], -self.interval[0])
        tests = "; ".join(f"{name} p = {value:.3g}" for name, value in self.p_values.items())
        evidence = f"{abs(gap):.3f} {self.metric} (95% interval {low:+.3f} to {high:+.3f}; {tests})"
        on_examples, *on_seeds = (value < LEVEL for value in self.p_values.values())
        if on_examples and all(on_seeds) and (self.seed_difference or gap) * gap > 0:
            return f"{ahead} is better than {behind} by {evidence}. The difference is real."
        doubt = "It does not hold up across seeds." if on_examples else "The difference could be chance."
        return f"{ahead} and {behind} differ by {evidence}. {doubt}"


def _shared(runs: list[Predictions], by_id: bool) -> list[Predictions]:
    """Each run's predictions on the examples that all of them scored, in one order."""
    places: list[dict[Any, int]] = []
    for run in runs:
        places.append({})
        copies: dict[str, int] = {}
        for index, row in enumerate(run.examples):
            name = row.id if by_id else row.text
            copies[name] = copies.get(name, 0) + 1
            places[-1][name, copies[name], *map(label_key, row.labels)] = index
    keys = [key for key in places[0] if all(key in place for place in places)]
    if len(keys) < max(1, min(len(run.examples) for run in runs) / 2):
        raise DravidaError("These runs were scored on different examples or labels. Evaluate them on one file first.")
    return [run.subset([place[key] for key in keys]) for run, place in zip(runs, places)]


def _mcnemar(first: Predictions, second: Predictions) -> float:
    right, other_right = first.gold == first.predicted, second.gold == second.predicted
    disagreements = int((right != other_right).sum())
    return stats.binomtest(int((right & ~other_right).sum()), disagreements).pvalue if disagreements else 1.0


def _seed_differences(first: dict[str, Any], second: dict[str, Any], metric: str) -> np.ndarray:
    one, other = (
        dict(zip(split["seeds"]["seeds"], split["seeds"][metric]["values"])) if "seeds" in split else {}
        for split in (first, second)
    )
    return np.array([one[seed] - other[seed] for seed in one if seed in other])


def compare(
    folders: list[Path], metric: str | None = None, split: str | None = None, test: str = "bootstrap"
) -> list[Comparison]:
    """Every pair of runs on their shared examples, with Holm-corrected p-values."""
    available = [
        name
        for name in ([split] if split else ["cross_validation", "test", "validation"])
        if all((folder / "predictions" / f"{name}.jsonl").is_file() for folder in folders)
    ]
    if len(folders) < 2 or not available:
        raise DravidaError("Name two or more output folders of training or `evaluate` that scored the same split.")
    split = available[0]
    metrics = [read_json(folder / "metrics.json")[split] for folder in folders]
    metric = "accuracy" if test == "mcnemar" else metric or metrics[0]["metric"]
    # A corpus's ids match across its views, such as a poem's verse and its urai.
    datasets = {entry["dataset"] for entry in metrics}
    runs = [Predictions.load(folder / "predictions" / f"{split}.jsonl") for folder in folders]
    runs = _shared(runs, by_id=len(datasets) == 1 and LOCAL_FILE not in datasets)
    if test == "mcnemar" and runs[0].task == "tag":
        raise DravidaError("McNemar's test needs independent rows, and a sentence's words are not. Use the bootstrap.")
    resampled = [bootstrap(run, _RESAMPLES)[metric] for run in runs]
    scores = [headline(run)[metric] for run in runs]

    comparisons = []
    for one, other in combinations(range(len(runs)), 2):
        gaps = resampled[one] - resampled[other]
        low, high = np.quantile(gaps, [LEVEL / 2, 1 - LEVEL / 2])
        names = str(folders[one]), str(folders[other])
        result = Comparison(names, split, metric, len(runs[one].gold), (scores[one], scores[other]), (low, high))
        if test == "mcnemar":
            result.p_values["McNemar"] = _mcnemar(runs[one], runs[other])
        else:
            result.p_values["paired bootstrap"] = 2 * (1 + min((gaps <= 0).sum(), (gaps >= 0).sum())) / (1 + len(gaps))
        differences = _seed_differences(metrics[one], metrics[other], metric)
        # Models that no seed changes leave the t-test nothing to measure.
        if len(differences) > 1 and np.ptp(differences) > 1e-12:
            result.seed_difference = float(differences.mean())
            result.p_values["paired t-test across seeds"] = stats.ttest_1samp(differences, 0).pvalue
        comparisons.append(result)
    for name in {name for result in comparisons for name in result.p_values}:
        tested = [result for result in comparisons if name in result.p_values]
        for result, corrected in zip(tested, holm([result.p_values[name] for result in tested])):
            result.p_values[name] = corrected
    return comparisons
