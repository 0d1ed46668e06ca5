"""Scores and tables as text, for the terminal and for cards."""

import html
import re
from collections.abc import Mapping, Sequence
from typing import Any

METRIC_NAMES = {"accuracy": "accuracy", "macro_f1": "macro F1", "weighted_f1": "weighted F1"}
_MULTI_LABEL_NAMES = {
    "micro_f1": "micro F1",
    "macro_f1": "macro F1",
    "weighted_f1": "weighted F1",
    "samples_f1": "samples F1",
    "accuracy": "subset accuracy",
}
Rows = Sequence[Sequence[object]]


def metric_names(*splits: Mapping[str, object]) -> dict[str, str]:
    """The headline scores that these splits have, with their captions."""
    return _MULTI_LABEL_NAMES if any("samples_f1" in scores for scores in splits) else METRIC_NAMES


def with_interval(scores: dict[str, Any], metric: str) -> str:
    low, high = scores["intervals"][metric]
    return f"{scores[metric]:.3f} ({low:.3f}–{high:.3f})"


def with_deviation(spread: dict[str, Any], metric: str) -> str:
    return f"{spread[metric]['mean']:.3f} ± {spread[metric]['sd']:.3f}"


def score_rows(metrics: dict[str, Any]) -> list[list[str]]:
    names = metric_names(*metrics.values())
    rows = [["split", "n", *names.values()]]
    for split, scores in metrics.items():
        if "intervals" in scores:
            rows.append([split, f"{scores['n']:,}", *(with_interval(scores, metric) for metric in names)])
        if (unseen := scores.get("unseen_in_training", scores))["n"] < scores["n"]:
            values = [f"{unseen[metric]:.3f}" if unseen["n"] else "–" for metric in names]
            rows.append([f"{split}, unseen in training", f"{unseen['n']:,}", *values])
        for kind in ("seeds", "folds", "splits"):
            if spread := scores.get(kind):
                name = f"{split}, {len(spread['accuracy']['values'])} {kind}"
                rows.append([name, "", *(with_deviation(spread, metric) for metric in names)])
    return rows


def text_table(rows: Rows) -> str:
    """Aligned columns. Control characters in a cell cannot reach the terminal."""
    cells = [[re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", str(cell)) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells)]
    return "\n".join("  ".join(cell.ljust(width) for cell, width in zip(row, widths)).rstrip() for row in cells)


def markdown_text(text: object) -> str:
    """Someone's text, kept from becoming markup."""
    escaped = html.escape(" ".join(str(text).split()), quote=False)
    return re.sub(r"[\\`*\[\]|$~]|(?<![^\W_])_|_(?![^\W_])|^#", r"\\\g<0>", escaped)


def markdown_table(rows: Rows) -> str:
    header, *body = ["| " + " | ".join(map(markdown_text, row)) + " |" for row in rows]
    return "\n".join([header, "|" + "---|" * len(rows[0]), *body])
