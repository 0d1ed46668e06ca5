"""The metrics that only taggers have."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from dravida.data.examples import Example, labels_of
from dravida.evaluation.predictions import Predictions

RARE_BELOW = 40
_NO_LANGUAGE = {"univ", "ne", "acro", "other", "o", "mix", "mixed", "undef", "sym", "name", "symbol"}


def rare_tags(train: Iterable[Example]) -> set[str]:
    return {tag for tag, count in Counter(labels_of(train)).items() if count < RARE_BELOW}


def is_bio(tags: Sequence[str]) -> bool:
    return all(re.fullmatch(r"O|[BIES]-.+", tag) for tag in tags) and any(tag[0] in "BI" for tag in tags)


def code_mixing_index(languages: Sequence[str]) -> float:
    """Of the words that have a language, the percentage outside the commonest one (Gambäck and Das)."""
    counts = Counter(language for language in languages if language.lower() not in _NO_LANGUAGE)
    return 100 * (1 - max(counts.values()) / counts.total()) if counts else 0.0


def tagging_metrics(predictions: Predictions, base: dict[str, Any], train: list[Example] | None) -> dict[str, Any]:
    classes = base["per_class"]
    gold = [scores for scores in classes.values() if scores["support"]]
    predicted = {predictions.classes[number] for number in set(predictions.predicted.tolist())}
    precision, recall = (float(np.mean([scores[name] for scores in gold])) for name in ("precision", "recall"))
    errors = np.bincount(predictions.owners, predictions.gold != predictions.predicted)
    metrics = {
        "sentences": len(errors),
        "sentence_accuracy": float(np.mean(errors == 0)),
        "precision": precision,
        "recall": recall,
        "micro_f1": base["accuracy"],  # the same thing when every word has one tag
        "macro_f1_predicted_classes": float(np.mean([classes[tag]["f1"] for tag in sorted(predicted)])),
        "micro_macro_gap": base["accuracy"] - base["macro_f1"],
        "precision_recall_gap": precision - recall,
    }
    if train is not None:
        common = set(labels_of(train)) - rare_tags(train)
        rare = [scores["f1"] for tag, scores in classes.items() if scores["support"] and tag not in common]
        metrics["rare_classes"] = len(rare)
        if rare:
            metrics |= {"rare_f1": float(np.mean(rare)), "rare_coverage": float(np.mean(np.array(rare) > 0))}
    if is_bio(predictions.classes):
        from seqeval.metrics import f1_score

        guesses = [[predictions.labels[tag] for tag in tags] for tags in predictions.by_example(predictions.predicted)]
        metrics["span_f1"] = float(f1_score([row.label for row in predictions.examples], guesses, zero_division=0))
    return metrics
