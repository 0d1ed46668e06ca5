"""`report.html`: one file with no scripts and nothing to fetch."""

from collections.abc import Collection
from functools import cache

import jinja2

from dravida.evaluation import analyses
from dravida.evaluation.metrics import SplitMetrics
from dravida.evaluation.predictions import MULTI_LABEL, Predictions
from dravida.formatting import metric_names

_FEW_ROWS = 100


@cache
def templates() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("dravida.evaluation"), autoescape=True, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters["score"] = "{:.3f}".format
    environment.filters["count"] = "{:,}".format
    environment.filters["metric_names"] = lambda metrics: metric_names(*metrics.values())
    return environment


def main_split(scored: Collection[str]) -> str:
    """The one that says most about a model."""
    return next(name for name in ("cross_validation", "test", "validation", *scored) if name in scored)


def _size_warning(split: str, predictions: Predictions) -> list[str]:
    count = len(predictions.examples)
    if count >= _FEW_ROWS or split == "cross_validation":
        return []
    return [
        f"The {split} split has only {count} row{'s' * (count != 1)}, so chance moves these scores a lot. For steadier "
        "ones, train with --folds 5 (in Python, folds=5), which scores every training row once."
    ]


def render_report(
    title: str,
    metrics: dict[str, SplitMetrics],
    predictions: dict[str, Predictions],
    notes: list[str],
    in_notebook: bool = False,
) -> str:
    """For a notebook, it is one element whose styles reach nothing outside it."""
    split = main_split(predictions)
    shown = predictions[split]
    is_multi_label = shown.task == MULTI_LABEL
    return (
        templates()
        .get_template("report.html")
        .render(
            title=title,
            in_notebook=in_notebook,
            metrics=metrics,
            notes=[*_size_warning(split, shown), *notes],
            split=split.replace("_", "-"),
            detail=metrics[split],
            is_tagger=shown.task == "tag",
            is_multi_label=is_multi_label,
            breakdowns=analyses.breakdowns(shown),
            curves=analyses.roc_curves(shown),
            calibration=analyses.calibration(shown),
            classes=(analyses.mistakes_by_label if is_multi_label else analyses.mistakes_by_class)(shown),
        )
    )
