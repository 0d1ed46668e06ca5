"""One training run: fit, score, repeat over seeds and folds if asked, and write the model folder."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from dravida.data.examples import Dataset
from dravida.data.splitting import cross_validation, repeated_splits, with_validation
from dravida.errors import DravidaError
from dravida.evaluation.metrics import METRICS, headline
from dravida.evaluation.predictions import Predictions, pooled
from dravida.evaluation.results import Results
from dravida.evaluation.statistics import spread
from dravida.files import whole_folder
from dravida.models.folder import write_model
from dravida.processes import is_main_process, say, wait_for_everyone
from dravida.training.fit_cache import FitCache
from dravida.training.recipes import Recipe


@dataclass(frozen=True)
class Plan:
    seed: int = 42
    seeds: int = 1
    folds: int = 0
    splits: int = 0
    refit: bool = False
    overwrite: bool = False
    command: str = ""  # for the card; it holds no local path

    def fit_count(self) -> int:
        return (self.seeds + self.folds + self.splits) * (1 + self.refit)


def work_folder(output_dir: Path) -> Path:
    """Where checkpoints wait until the run is complete."""
    return output_dir.resolve().with_name(f"{output_dir.resolve().name}.partial")


def _final(fits: FitCache, recipe: Recipe, data: Dataset, seed: int, refit: bool) -> tuple[Any, dict[str, Predictions]]:
    """The model to keep and its predictions. After a refit, those on validation are still the first model's."""
    first = fits.fit(recipe, data, seed)
    if not refit:
        return first.model, fits.predict_held_out(first.model, data)
    rest = {name: rows for name, rows in data.splits.items() if name not in ("train", "validation")}
    everything = data.with_splits(train=data.train + data.validation, **rest)
    model = fits.fit(first.recipe, everything, seed).model
    validation = fits.predict(first.model, data.validation)
    return model, {"validation": validation} | fits.predict_held_out(model, everything)


def _tests_of(fits: FitCache, recipe: Recipe, datasets: Iterable[Dataset], plan: Plan, name: str) -> list[Predictions]:
    parts = []
    for number, data in enumerate(datasets, 1):
        parts.append(_final(fits, recipe, data, plan.seed, plan.refit)[1]["test"])
        say(f"{name} {number}: {data.metric} {headline(parts[-1])[data.metric]:.4f}")
        fits.forget()
    return parts


def _add_repeats(results: Results, fits: FitCache, recipe: Recipe, plan: Plan) -> None:
    data = results.data
    if plan.seeds > 1:
        seeds = list(range(plan.seed, plan.seed + plan.seeds))
        runs = {split: [headline(predictions)] for split, predictions in results.predictions.items()}
        for seed in seeds[1:]:
            say(f"seed {seed}")
            fits.forget()
            for split, predictions in _final(fits, recipe, data, seed, plan.refit)[1].items():
                runs[split].append(headline(predictions))
        for split, scores in runs.items():
            results.metrics[split]["seeds"] = spread(scores, seeds=seeds)
    if plan.folds:
        parts = _tests_of(fits, recipe, cross_validation(data, plan.folds), plan, "fold")
        results.add("cross_validation", pooled(parts), is_own_split=False)
        results.metrics["cross_validation"]["folds"] = spread(list(map(headline, parts)))
    if plan.splits:
        # Their test sets overlap, so pooling them would give intervals that are too narrow.
        parts = _tests_of(fits, recipe, repeated_splits(data, plan.splits), plan, "split")
        summary = spread(list(map(headline, parts)))
        means = {name: summary[name]["mean"] for name in METRICS}
        results.metrics["repeated_splits"] = {"n": len(parts[0].gold), **means, "splits": summary}


def results_of(recipe: Recipe, data: Dataset, predictions: dict[str, Predictions], refit: bool = False) -> Results:
    seen = {row.fingerprint() for row in data.train}
    results = Results(f"{recipe.name} on {data.source.name}", data, seen)
    for split, rows in predictions.items():
        results.add(split, rows)
        if refit and split == "validation":  # it comes first, and the later splits' model has learnt it
            seen.update(row.fingerprint() for row in data.validation)
    return results


def save_run(model: Any, recipe: Recipe, results: Results, output_dir: Path, plan: Plan) -> None:
    data = results.data
    model.metrics = results.metrics
    model.provenance = model.provenance.changed(
        recipe=recipe.name,
        description=recipe.description,
        source=data.source,
        training_examples=len(data.train) + plan.refit * len(data.validation),
        refitted=plan.refit,
        command=plan.command,
    )
    if is_main_process():
        with whole_folder(output_dir, plan.overwrite) as staged:
            write_model(model, staged)
            results.write(staged, model.provenance.notes)
    wait_for_everyone()


def run(recipe: Recipe, data: Dataset, output_dir: Path, plan: Plan, fits: FitCache) -> tuple[Any, Results]:
    """The saved model is that of the first seed on the dataset's own split; repeats only add to its scores."""
    if plan.seeds < 1 or plan.folds == 1 or plan.splits == 1 or min(plan.folds, plan.splits) < 0:
        raise DravidaError("--seeds must be at least 1, and --folds and --splits at least 2.")
    data = with_validation(data)
    model, predictions = _final(fits, recipe, data, plan.seed, plan.refit)
    results = results_of(recipe, data, predictions, plan.refit)
    _add_repeats(results, fits, recipe, plan)
    save_run(model, recipe, results, output_dir, plan)
    return model, results
