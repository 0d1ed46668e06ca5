"""One training run: fit, score, and repeat over seeds and folds if asked."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, cast

from dravida.data.examples import Dataset
from dravida.data.splitting import cross_validation, repeated_splits, resplit_pool, with_validation
from dravida.errors import DravidaError, writing
from dravida.evaluation.metrics import headline
from dravida.evaluation.predictions import Predictions, Predictor, pooled
from dravida.evaluation.results import Results, Scored
from dravida.evaluation.scores import SplitScores
from dravida.evaluation.statistics import spread
from dravida.files import whole_folder
from dravida.models.folder import write_model
from dravida.models.learnt import write_learnt
from dravida.options import AnyMetric, Count, CountOrZero, Options, Seed, about
from dravida.processes import is_main_process, progress, say, wait_for_everyone
from dravida.training.families.corrections import as_corrections
from dravida.training.fit_cache import FitCache
from dravida.training.multi_label import check_label_kinds
from dravida.training.overlap import inherited, is_mostly_learnt
from dravida.training.recipes import Recipe


class RunOptions(Options, kw_only=True, frozen=True):
    metric: Annotated[AnyMetric | None, about("selects the model; by default the corpus's, else macro_f1")] = None
    seed: Seed = 42
    seeds: Annotated[Count, about("also train with the next seeds, for mean ± SD")] = 1
    folds: Annotated[CountOrZero, about("also cross-validate over the training and validation rows")] = 0
    random_splits: Annotated[CountOrZero, about("also score this many random 70:30 splits of those rows")] = 0
    refit: Annotated[bool, about("train once more on train and validation together")] = False

    def __post_init__(self) -> None:
        for name in ("folds", "random_splits"):
            if getattr(self, name) == 1:
                raise DravidaError(f"`{name}=` must be at least 2")

    def fit_count(self) -> int:
        return (self.seeds + self.folds + self.random_splits) * (1 + self.refit)


@dataclass(repr=False, eq=False, kw_only=True)
class Run(Scored):
    """A trained model and its scores."""

    model: Predictor

    @property
    def metrics(self) -> dict[str, SplitScores]:
        """The scores of each split, as in `metrics.json`."""
        return cast(dict[str, SplitScores], self.results.metrics)

    def save(self, output_dir: str | Path, *, overwrite: bool = False) -> None:
        """Write the model with its card, scores, predictions and report."""
        if is_main_process():
            with writing(output_dir), whole_folder(Path(output_dir), overwrite) as staged:
                write_model(self.model, staged)
                write_learnt(self.model.learnt, staged)
                self.results.write(staged, Path(output_dir).resolve().name)
        wait_for_everyone()
        self.output_dir = Path(output_dir)


def _final(
    fits: FitCache, recipe: Recipe, data: Dataset, seed: int, refit: bool
) -> tuple[Predictor, dict[str, Predictions]]:
    """The model to keep and its predictions. After a refit, those on validation are still the first model's."""
    first = fits.fit(recipe, data, seed)
    if not (refit and data.validation):
        return first.model, fits.predict_held_out(first.model, data)
    rest = {name: rows for name, rows in data.splits.items() if name not in ("train", "validation")}
    everything = data.with_splits(train=data.train + data.validation, **rest)
    model = fits.fit(first.recipe, everything, seed).model
    if model.thresholds and first.model.thresholds:
        model.thresholds = model.thresholds | first.model.thresholds
    validation = fits.predict(first.model, data.validation).knowing(first.model.learnt)
    return model, {"validation": validation} | fits.predict_held_out(model, everything)


def _tests_of(
    fits: FitCache, recipe: Recipe, datasets: Iterable[Dataset], options: RunOptions, name: str, count: int
) -> list[Predictions]:
    parts, refit = [], options.refit or recipe.corrects
    for number, data in enumerate(progress(datasets, name, count), 1):
        parts.append(_final(fits, recipe, data, options.seed, refit)[1]["test"])
        say(f"{name} {number}: {data.metric} {headline(parts[-1])[data.metric]:.4f}")
        fits.forget()
    return parts


def _add_repeats(results: Results, fits: FitCache, recipe: Recipe, data: Dataset, options: RunOptions) -> None:
    if options.seeds > 1:
        seeds = list(range(options.seed, options.seed + options.seeds))
        runs = {split: [headline(predictions)] for split, predictions in results.predictions.items()}
        for seed in progress(seeds[1:], "seed", len(seeds) - 1):
            say(f"seed {seed}")
            fits.forget()
            for split, predictions in _final(fits, recipe, data, seed, options.refit)[1].items():
                runs[split].append(headline(predictions))
        for split, scores in runs.items():
            results.metrics[split]["seeds"] = spread(scores, seeds=seeds)
    if options.folds:
        parts = _tests_of(fits, recipe, cross_validation(data, options.folds), options, "fold", options.folds)
        results.add("cross_validation", pooled(parts), is_own_split=False)
        results.metrics["cross_validation"]["folds"] = spread(list(map(headline, parts)))
    if count := options.random_splits:
        # Their test sets overlap, so pooling them would give intervals that are too narrow.
        parts = _tests_of(fits, recipe, repeated_splits(data, count), options, "random split", count)
        summary = spread(list(map(headline, parts)))
        means = {name: summary[name]["mean"] for name in summary}
        results.metrics["repeated_splits"] = {"n": len(parts[0].gold), **means, "splits": summary}


def _check_repeats(recipe: Recipe, data: Dataset, options: RunOptions) -> None:
    if options.folds:
        next(cross_validation(data, options.folds))
    for name, learnt in inherited(recipe, data).items() if options.folds or options.random_splits else ():
        if is_mostly_learnt(learnt, resplit_pool(data)):
            raise DravidaError(
                f"{name} has learnt most of the rows that `{'folds' if options.folds else 'random_splits'}=` would "
                "hold out, so their scores would be false. Name a recipe or a model that has not seen them."
            )


def run_of(
    model: Predictor, recipe: Recipe, data: Dataset, scored: dict[str, Predictions], refit: bool, command: str
) -> Run:
    """Score a fitted model, and record how it was made."""
    results = Results(f"{recipe.name} on {data.source.name}", data, remarks=model.provenance.notes)
    for split, predictions in scored.items():
        results.add(split, predictions)
    model.metrics = results.metrics
    model.provenance = model.provenance.changed(
        recipe=recipe.name,
        description=recipe.description,
        source=data.source,
        training_examples=len(data.train) + refit * len(data.validation),
        refitted=refit,
        command=command,
    )
    return Run(model=model, results=results)


def run_recipe(recipe: Recipe, data: Dataset, options: RunOptions, fits: FitCache, command: str = "") -> Run:
    """The model is that of the first seed on the dataset's own split; repeats only add to its scores."""
    check_label_kinds(recipe, data)
    if recipe.corrects:  # each of them is to be learnt, and nothing is chosen on validation
        if options.seeds > 1:
            raise DravidaError("`seeds=` would change nothing: corrections are learnt without chance.")
        data = as_corrections(recipe, data)
    else:
        data = with_validation(data)
    _check_repeats(recipe, data, options)
    model, scored = _final(fits, recipe, data, options.seed, options.refit)
    run = run_of(model, recipe, data, scored, options.refit and bool(data.validation), command)
    _add_repeats(run.results, fits, recipe, data, options)
    return run
