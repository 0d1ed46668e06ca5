"""`report.html`: one file with no scripts and nothing to fetch."""

from functools import cache
from typing import Any

import jinja2

from dravida.evaluation import analyses
from dravida.evaluation.predictions import Predictions


@cache
def templates() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("dravida.evaluation"), autoescape=True, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters["score"] = "{:.3f}".format
    environment.filters["count"] = "{:,}".format
    return environment


def render_report(title: str, metrics: dict[str, Any], predictions: dict[str, Predictions], notes: list[str]) -> str:
    split = next(name for name in ("cross_validation", "test", "validation", *predictions) if name in predictions)
    shown = predictions[split]
    return (
        templates()
        .get_template("report.html")
        .render(
            title=title,
            metrics=metrics,
            notes=notes,
            split=split.replace("_", "-"),
            detail=metrics[split],
            is_tagger=shown.task == "tag",
            breakdowns=analyses.breakdowns(shown),
            curves=analyses.roc_curves(shown),
            calibration=analyses.calibration(shown),
            confusions=analyses.confusions(shown),
        )
    )
