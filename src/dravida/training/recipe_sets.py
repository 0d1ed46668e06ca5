"""Running a named set of recipes, and putting the scores beside the published ones."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import cast

from dravida.data.examples import Dataset
from dravida.errors import DravidaError
from dravida.evaluation.results import Metrics
from dravida.evaluation.scores import SplitScores
from dravida.files import check_output_folder, read_json, write_json
from dravida.formatting import METRIC_NAMES, markdown_table, markdown_text, metric_names, with_deviation, with_interval
from dravida.processes import is_main_process, say, warn
from dravida.training.fit_cache import FitCache, digest
from dravida.training.recipes import Recipe
from dravida.training.run import RunOptions, run_recipe


@dataclass(repr=False)
class SetResults:
    metrics: dict[str, dict[str, SplitScores]]  # by recipe, then by split
    not_run: list[str]
    markdown: str

    def __repr__(self) -> str:
        return self.markdown

    def _repr_markdown_(self) -> str:
        return self.markdown


def _row(recipe: Recipe, data: Dataset, metrics: Metrics | None) -> list[str]:
    published = recipe.published.get(data.source.name, {})
    paper = ", ".join(f"{METRIC_NAMES[name]} {value:g}" for name, value in published.items())
    if metrics is None:
        return [recipe.name, "not run", "", "", "", "", paper]
    scores = metrics.get("test", metrics["validation"])
    seeds = with_deviation(scores["seeds"], data.metric) if "seeds" in scores else ""
    folds = with_interval(metrics["cross_validation"], data.metric) if "cross_validation" in metrics else ""
    return [recipe.name, *(with_interval(scores, name) for name in METRIC_NAMES), seeds, folds, paper]


def _markdown(runs: Sequence[tuple[Recipe, Dataset]], metrics: dict[str, Metrics]) -> str:
    captions = metric_names(*(scores for splits in metrics.values() for scores in splits.values()))
    rows = [["recipe", *map(captions.__getitem__, METRIC_NAMES), "over seeds", "cross-validated", "paper"]]
    rows += [_row(recipe, data, metrics.get(recipe.name)) for recipe, data in runs]
    filled = [column for column in zip(*rows) if any(column[1:])]
    caveats = dict.fromkeys(markdown_text(data.source.caveat) for _, data in runs if data.source.caveat)
    return "\n\n".join([markdown_table(list(zip(*filled))), *caveats]) + "\n"


def run_recipe_set(
    runs: Sequence[tuple[Recipe, Dataset]],
    options: RunOptions,
    fits: FitCache,
    folder: Path | None,
    overwrite: bool,
    command: str,
) -> SetResults:
    """Called again with the same recipes, data and folder, it does only what is missing."""
    record = {"command": command, "data": digest(options, [fits.key(*run, options.seed) for run in runs])}
    is_rerun = folder and (folder / "table.json").is_file() and read_json(folder / "table.json") == record
    if folder and not is_rerun:
        check_output_folder(folder, overwrite)
    metrics = {}
    for recipe, data in runs:
        output_dir = folder and folder / re.sub(r"[^\w-]", "-", recipe.name)
        if output_dir and is_rerun and not overwrite and (output_dir / "metrics.json").is_file():
            metrics[recipe.name] = read_json(output_dir / "metrics.json")
            continue
        say(f"Training {recipe.name}")
        try:
            run = run_recipe(recipe, data, options, fits, command)
            if output_dir:
                run.save(output_dir, overwrite=overwrite)
        except DravidaError as error:  # an encoder that does not download should not cost the other rows
            warn(f"{recipe.name} was not run: {error}")
            continue
        metrics[recipe.name] = run.results.metrics
        if folder and is_main_process():
            write_json(folder / "table.json", record)
    markdown = _markdown(runs, metrics)
    if folder and folder.is_dir() and is_main_process():
        (folder / "table.md").write_text(markdown, encoding="utf-8")
    not_run = [recipe.name for recipe, _ in runs if recipe.name not in metrics]
    return SetResults(cast(dict[str, dict[str, SplitScores]], metrics), not_run, markdown)
