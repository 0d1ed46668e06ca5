"""The headline scores, their bootstrap intervals, and everything else in `metrics.json`.

The headline scores are functions of per-class counts, so that a thousand resamples are one matrix product.
"""

from collections.abc import Iterator
from typing import Any, TypeAlias

import numpy as np
from scipy import sparse

from dravida.data.examples import Example
from dravida.evaluation.predictions import MULTI_LABEL, Predictions, SetPredictions

SplitMetrics: TypeAlias = dict[str, Any]  # a `SplitScores`, for code that picks its keys at run time

RESAMPLES = 2_000
_CELLS_AT_ONCE = 4_000_000
_BY_KINDS_FROM = 5_000


def _ratio(numerator: np.ndarray, denominator: np.ndarray) -> np.ndarray:
    return numerator / np.maximum(denominator, 1e-12)


def _set_counts(gold: np.ndarray, predicted: np.ndarray) -> list[np.ndarray]:
    """The same counts for sets of labels; then whether the whole set was right, its F1, and a 1 to count it by."""
    right, sizes = gold & predicted, gold.sum(axis=1) + predicted.sum(axis=1)
    f1 = np.where(sizes > 0, _ratio(2 * right.sum(axis=1), sizes), 1)  # rightly giving no label is right
    return [right, predicted, gold, np.column_stack([(gold == predicted).all(axis=1), f1, np.ones(len(gold))])]


def counts_by_example(gold: np.ndarray, predicted: np.ndarray, owners: np.ndarray, classes: int) -> sparse.csr_array:
    """For each example, how often each class was right, predicted and gold, side by side."""
    if gold.ndim == 2:
        return sparse.hstack(list(map(sparse.csr_array, _set_counts(gold, predicted))), format="csr")
    right = gold == predicted
    rows = np.concatenate([owners[right], owners, owners])
    columns = np.concatenate([gold[right], classes + predicted, 2 * classes + gold])
    return sparse.csr_array((np.ones(len(rows)), (rows, columns)), shape=(owners.max() + 1, 3 * classes))


def scores_of_counts(counts: np.ndarray, whole: np.ndarray, task: str) -> dict[str, np.ndarray]:
    """`counts` are those of the `whole` split, or of resamples of it.

    Macro F1 is over the gold tags for a tagger and, as in scikit-learn, over gold or predicted labels otherwise.
    """
    by_class = slice(-3 if task == MULTI_LABEL else None)
    right, predicted, gold = np.split(counts[..., by_class], 3, axis=-1)
    all_right, all_predicted, all_gold = np.split(whole[..., by_class], 3, axis=-1)
    # A rare class that a resample misses keeps its F1. Leaving it out would lift the interval off the score.
    f1 = np.where(
        predicted + gold > 0, _ratio(2 * right, predicted + gold), _ratio(2 * all_right, all_predicted + all_gold)
    )
    counted = all_gold > 0 if task == "tag" else all_gold + all_predicted > 0
    scores = {
        "accuracy": _ratio(right.sum(-1), gold.sum(-1)),
        "macro_f1": _ratio((f1 * counted).sum(-1), counted.sum(-1)),
        "weighted_f1": _ratio((f1 * gold).sum(-1), gold.sum(-1)),
    }
    if task == MULTI_LABEL:
        scores["micro_f1"] = _ratio(2 * right.sum(-1), (predicted + gold).sum(-1))
        scores["samples_f1"], scores["accuracy"] = counts[..., -2] / counts[..., -1], counts[..., -3] / counts[..., -1]
    return scores


def headline_of_numbers(gold: np.ndarray, predicted: np.ndarray, task: str) -> dict[str, float]:
    """`gold` and `predicted` hold each row's class, or for multi-label rows a truth for each class."""
    if gold.ndim == 2:
        counts, task = np.concatenate([part.sum(axis=0) for part in _set_counts(gold, predicted)]), MULTI_LABEL
    else:
        classes, kinds = max(gold.max(), predicted.max()) + 1, (gold[gold == predicted], predicted, gold)
        counts = np.concatenate([np.bincount(rows, minlength=classes) for rows in kinds])
    return {name: float(value) for name, value in scores_of_counts(counts, counts, task).items()}


def headline(predictions: Predictions) -> dict[str, float]:
    return headline_of_numbers(predictions.gold, predictions.predicted, predictions.task)


def batch_sizes(count: int, width: int) -> list[int]:
    at_once = max(1, _CELLS_AT_ONCE // max(1, width))
    return [min(at_once, count - start) for start in range(0, count, at_once)]


def kinds_of_rows(*columns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A specimen of each kind of row, and how many there are of it. Each column holds classes, or sets of them."""
    if columns[0].ndim == 2:
        kinds = np.unique(np.packbits(np.hstack(columns), axis=1), axis=0, return_inverse=True)[1]
    else:
        kinds = np.ravel_multi_index(columns, [column.max() + 1 for column in columns])
    return np.unique(kinds, return_index=True, return_counts=True)[1:]


def resampled_kinds(sizes: np.ndarray) -> Iterator[np.ndarray]:
    """How many of each kind every resample takes, in batches. It costs no more for a million rows than a thousand."""
    generator = np.random.default_rng(0)
    for count in batch_sizes(RESAMPLES, len(sizes)):
        yield generator.multinomial(sizes.sum(), sizes / sizes.sum(), count)


def _resampled_examples(size: int) -> Iterator[np.ndarray]:
    generator = np.random.default_rng(0)
    for count in batch_sizes(RESAMPLES, size):
        yield np.stack([np.bincount(draw, minlength=size) for draw in generator.integers(size, size=(count, size))])


def bootstrap(predictions: Predictions) -> dict[str, np.ndarray]:
    """The scores of resampled examples (whole sentences for a tagger)."""
    gold, predicted = predictions.gold, predictions.predicted
    counts = counts_by_example(gold, predicted, predictions.owners, len(predictions.classes))
    if predictions.task == "tag" or len(gold) < _BY_KINDS_FROM:
        totals = [taken @ counts for taken in _resampled_examples(counts.shape[0])]
    else:
        specimens, sizes = kinds_of_rows(gold, predicted)
        totals = [taken @ counts[specimens] for taken in resampled_kinds(sizes)]
    return scores_of_counts(np.concatenate(totals), counts.sum(axis=0), predictions.task)


def per_class(predictions: Predictions) -> dict[str, dict[str, Any]]:
    from sklearn.metrics import precision_recall_fscore_support

    columns = precision_recall_fscore_support(
        predictions.gold, predictions.predicted, labels=range(len(predictions.classes)), zero_division=0
    )
    return {
        label: {"precision": float(precision), "recall": float(recall), "f1": float(f1), "support": int(support)}
        for label, precision, recall, f1, support in zip(predictions.classes, *columns)
    }


def split_metrics(predictions: Predictions, train: list[Example] | None) -> SplitMetrics:
    """One split's object in `metrics.json`."""
    from dravida.evaluation.tagging import tagging_metrics

    gold = predictions.gold
    metrics: dict[str, Any] = {"n": len(gold), **headline(predictions)}
    metrics["intervals"] = {
        name: np.quantile(values, [0.025, 0.975]).tolist() for name, values in bootstrap(predictions).items()
    }
    answers, counts = np.unique(gold, axis=0 if gold.ndim == 2 else None, return_counts=True)
    metrics["majority_baseline"] = headline_of_numbers(gold, np.full_like(gold, answers[counts.argmax()]), "classify")
    if predictions.is_learnt is not None:
        new = np.flatnonzero(~predictions.is_learnt).tolist()
        unseen = predictions.subset(new) if new else None
        metrics["unseen_in_training"] = {"n": len(unseen.gold), **headline(unseen)} if unseen else {"n": 0}
    metrics["unknown_labels"] = predictions.classes[len(predictions.labels) :]
    metrics["per_class"] = per_class(predictions)
    if isinstance(predictions, SetPredictions):
        return metrics | ({"thresholds": dict(predictions.thresholds)} if predictions.thresholds else {})
    size = len(predictions.classes)
    metrics["confusion"] = (
        np.bincount(gold * size + predictions.predicted, minlength=size**2).reshape(size, -1).tolist()
    )
    if predictions.task == "tag":
        metrics |= tagging_metrics(predictions, metrics, train)
    return metrics
