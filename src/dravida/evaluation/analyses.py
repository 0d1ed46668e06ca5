"""The breakdowns that a report shows."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
from sklearn.metrics import auc, roc_curve

from dravida.evaluation.metrics import headline_of_numbers, per_class
from dravida.evaluation.predictions import Predictions
from dravida.evaluation.tagging import code_mixing_index
from dravida.text.scripts import script_style

_GRID = np.linspace(0, 1, 201)
_MOST_CURVES = 8


def _by_group(predictions: Predictions, groups: Sequence[Any]) -> list[dict[str, Any]]:
    """Scores of the rows in each group. A group is its name, or a (rank, name) pair."""
    rows = defaultdict(list)
    for index, group in enumerate(groups):
        rows[group].append(index)
    return [
        {"name": group[1] if isinstance(group, tuple) else group, "n": len(rows[group])}
        | headline_of_numbers(predictions.gold[rows[group]], predictions.predicted[rows[group]], predictions.task)
        for group in sorted(rows)
    ]


def _band(value: float, limits: list[int], names: list[str]) -> tuple[int, str]:
    rank = int(np.searchsorted(limits, value))
    return rank, names[rank]


def breakdowns(predictions: Predictions) -> dict[str, list[dict[str, Any]]]:
    examples = predictions.examples
    lengths = ["1–5", "6–10", "11–20", "21–50", "over 50"]
    of_example: dict[str, list[Any]] = {
        "Script": [script_style(row.text) for row in examples],
        "Length in words": [_band(len(row.text.split()), [5, 10, 20, 50], lengths) for row in examples],
    }
    languages = [row.languages for row in examples if row.languages]
    of_word = {}
    if len(languages) == len(examples):
        indices = list(map(code_mixing_index, languages))
        bands = ["0", "up to 15", "15–30", "over 30"]
        of_example["Language mix"] = ["code-mixed" if index else "one language" for index in indices]
        of_example["Code-mixing index"] = [_band(index, [0, 15, 30], bands) for index in indices]
        of_word["Word's language"] = [language for sentence in languages for language in sentence]
    of_row = {name: [groups[owner] for owner in predictions.owners] for name, groups in of_example.items()} | of_word
    return {name: _by_group(predictions, groups) for name, groups in of_row.items()}


def roc_curves(predictions: Predictions) -> list[dict[str, Any]]:
    """The commonest classes' curves, then the micro and macro averages over all classes."""
    truth = predictions.truth
    scored = [column for column in np.argsort(-truth.sum(0)) if 0 < truth[:, column].sum() < len(truth)]
    if not scored:
        return []

    def curve(name: str, is_true: np.ndarray, scores: np.ndarray) -> dict[str, Any]:
        false_rate, true_rate, _ = roc_curve(is_true, scores)
        return {"name": name, "area": auc(false_rate, true_rate), "y": np.interp(_GRID, false_rate, true_rate)}

    classes = [curve(predictions.labels[at], truth[:, at], predictions.probabilities[:, at]) for at in scored]
    micro = curve("micro average", truth.ravel(), predictions.probabilities.ravel())
    macro = {"name": "macro average"} | {key: np.mean([one[key] for one in classes], axis=0) for key in ("area", "y")}
    return [one | {"points": [(0, 0), *zip(_GRID, one["y"])]} for one in [*classes[:_MOST_CURVES], micro, macro]]


def calibration(predictions: Predictions) -> dict[str, Any]:
    """How often the model is right in each tenth of confidence, and the expected gap between the two."""
    confidence, right = predictions.claims()
    tenths = (confidence * 10).astype(int).clip(max=9)
    bins = [
        (confidence[at].mean(), right[at].mean(), at.mean()) for at in (tenths == tenth for tenth in np.unique(tenths))
    ]
    return {"bins": bins, "error": sum(abs(claimed - real) * share for claimed, real, share in bins)}


def _wrong_rows(predictions: Predictions) -> np.ndarray:
    """The surest first."""
    wrong = np.flatnonzero(~predictions.is_right())
    return wrong[np.argsort(-predictions.scores[wrong], kind="stable")]


def mistakes(predictions: Predictions) -> dict[str, list[object]]:
    """The columns of a table with a row for each wrong label or tag."""
    wrong = _wrong_rows(predictions)
    owners = predictions.owners[wrong]
    examples = [predictions.examples[owner] for owner in owners]
    columns: dict[str, list[object]] = {"id": [row.id for row in examples], "text": [row.text for row in examples]}
    if predictions.task == "tag":
        positions = (wrong - np.searchsorted(predictions.owners, owners)).tolist()
        columns |= {"position": positions, "word": [row.input[at] for row, at in zip(examples, positions)]}
    return columns | {
        "label": predictions.named(predictions.gold[wrong]),
        "predicted_label": predictions.named(predictions.predicted[wrong]),
        "score": predictions.scores[wrong].tolist(),
    }


def mistakes_by_label(predictions: Predictions, examples_each: int = 3) -> list[dict[str, Any]]:
    """For each label of a multi-label model, the lowest F1 first: its surest misses and false alarms."""
    probabilities, found = predictions.aligned(predictions.classes), []
    for at, (name, scores) in enumerate(per_class(predictions).items()):
        order = np.argsort(probabilities[:, at], kind="stable")
        gold, given = predictions.gold[order, at], predictions.predicted[order, at]
        missed, extra = order[gold & ~given], order[given & ~gold][::-1]
        confusions = [
            {
                "caption": caption,
                "count": len(rows),
                "examples": [(predictions.examples[row].text, "", "") for row in rows[:examples_each]],
            }
            for caption, rows in (("Missed", missed), ("Wrongly given", extra))
            if len(rows)
        ]
        found.append(scores | {"name": name, "missed": len(missed), "extra": len(extra), "confusions": confusions})
    return sorted(found, key=lambda one: one["f1"])


def mistakes_by_class(predictions: Predictions, most: int = 3, examples_each: int = 2) -> list[dict[str, Any]]:
    """For each class that has rows, the lowest F1 first: what it is most often taken for, with the surest examples."""
    wrong = _wrong_rows(predictions)

    def quoted(row: int) -> tuple[str, str, str]:
        """The text before the word in question, the word, and the text after."""
        example = predictions.examples[predictions.owners[row]]
        if predictions.task == "classify":
            return example.text, "", ""
        at = row - int(np.searchsorted(predictions.owners, predictions.owners[row]))
        return " ".join(example.input[max(0, at - 8) : at]), example.input[at], " ".join(example.input[at + 1 : at + 9])

    def of_class(number: int, name: str, scores: dict[str, Any]) -> dict[str, Any]:
        missed = wrong[predictions.gold[wrong] == number]
        answers = predictions.predicted[missed]
        confusions = [
            {
                "predicted": predictions.classes[answer],
                "count": count,
                "examples": list(map(quoted, missed[answers == answer][:examples_each].tolist())),
            }
            for answer, count in Counter(answers.tolist()).most_common(most)
        ]
        return scores | {"name": name, "missed": len(missed), "confusions": confusions}

    classes = [of_class(number, *item) for number, item in enumerate(per_class(predictions).items())]
    return sorted((one for one in classes if one["support"]), key=lambda one: one["f1"])
