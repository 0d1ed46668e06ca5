"""Running a named list of recipes on one dataset, and setting the scores beside the published ones."""

import re
from pathlib import Path
from typing import Any

from dravida.data.examples import Dataset
from dravida.errors import DravidaError
from dravida.files import check_output_folder, read_json, write_json
from dravida.formatting import METRIC_NAMES, markdown_table, markdown_text, with_deviation, with_interval
from dravida.processes import is_main_process, say
from dravida.training.fit_cache import FitCache, digest
from dravida.training.recipes import Recipe
from dravida.training.run import Plan, run


def _row(recipe: Recipe, data: Dataset, metrics: dict[str, Any] | None) -> list[str]:
    published = recipe.published.get(data.source.name, {})
    paper = ", ".join(f"{METRIC_NAMES[name]} {value:g}" for name, value in published.items())
    if metrics is None:
        return [recipe.name, "not run", "", "", "", "", paper]
    scores = metrics.get("test", metrics["validation"])
    seeds = with_deviation(scores["seeds"], data.metric) if "seeds" in scores else ""
    folds = with_interval(metrics["cross_validation"], data.metric) if "cross_validation" in metrics else ""
    return [recipe.name, *(with_interval(scores, name) for name in METRIC_NAMES), seeds, folds, paper]


def run_table(runs: list[tuple[Recipe, Dataset]], folder: Path, plan: Plan, fits: FitCache) -> tuple[str, bool]:
    """The table in Markdown, and whether every recipe ran. The same command again does only what is missing."""
    record = {"command": plan.command, "data": [digest(data.splits) for _, data in runs]}
    is_rerun = (folder / "table.json").is_file() and read_json(folder / "table.json") == record
    if not is_rerun:
        check_output_folder(folder, plan.overwrite)
    rows = [["recipe", *METRIC_NAMES.values(), "over seeds", "cross-validated", "paper"]]
    for recipe, data in runs:
        output_dir = folder / re.sub(r"[^\w-]", "-", recipe.name)
        metrics = None
        if is_rerun and not plan.overwrite and (output_dir / "metrics.json").is_file():
            metrics = read_json(output_dir / "metrics.json")
        else:
            say(f"Training {recipe.name}")
            try:
                metrics = run(recipe, data, output_dir, plan, fits)[1].metrics
            except DravidaError as error:  # an encoder that does not download should not cost the other rows
                say(f"{recipe.name} was not run: {error}")
            if metrics and is_main_process():
                write_json(folder / "table.json", record)
        rows.append(_row(recipe, data, metrics))
    filled = [column for column in zip(*rows) if any(column[1:])]
    caveats = dict.fromkeys(markdown_text(data.source.caveat) for _, data in runs if data.source.caveat)
    table = "\n\n".join([markdown_table(list(zip(*filled))), *caveats]) + "\n"
    if is_main_process() and folder.is_dir():
        (folder / "table.md").write_text(table, encoding="utf-8")
    return table, all(row[1] != "not run" for row in rows)
