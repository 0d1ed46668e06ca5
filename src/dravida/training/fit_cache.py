"""Fitting recipes. Finished models are kept by what made them, so that a rerun or a second ensemble reuses them."""

from __future__ import annotations

import hashlib
import itertools
import shutil
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from dravida import __version__
from dravida.data.examples import Dataset, Example, each, inputs_of, labels_of
from dravida.errors import DravidaError
from dravida.evaluation.metrics import headline
from dravida.evaluation.predictions import Predictions, flat_probabilities
from dravida.files import whole_folder
from dravida.models.cleaning import cleaner
from dravida.models.ensemble import Ensemble
from dravida.models.folder import read_model, write_model
from dravida.processes import is_main_process, process_count, say
from dravida.text import plain
from dravida.training.recipes import Recipe
from dravida.training.sampling import resampled

_WORTH_KEEPING_SECONDS = 20


@dataclass
class FitRequest:
    """What a family's `fit` is given. The examples have been through the recipe's text steps and sampling."""

    recipe: Recipe
    settings: Any
    data: Dataset
    odds: list[float] | None  # how likely a sampler should be to draw each training example
    seed: int
    folder: Path  # for checkpoints
    fits: FitCache
    notes: list[str] = field(default_factory=list)

    def targets(self, examples: list[Example]) -> np.ndarray:
        """Every label's number, end to end. A label that training never saw gets the number after the last."""
        numbers = {label: number for number, label in enumerate(self.data.labels)}
        return np.array([numbers.get(label, len(numbers)) for label in labels_of(examples)], np.int64)

    def note(self, message: str) -> None:
        self.notes.append(message)
        say(message)


@dataclass
class Fitted:
    model: Any
    recipe: Recipe  # with whatever validation decided written in, so that it can be refitted without validation


def digest(*values: Any) -> str:
    return hashlib.sha256(msgspec.json.encode(values, order="deterministic")).hexdigest()[:16]


class FitCache:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._fitted: dict[str, Fitted] = {}
        self._probabilities: dict[tuple[Any, str], np.ndarray] = {}

    def fit(self, recipe: Recipe, data: Dataset, seed: int) -> Fitted:
        if len(data.labels) < 2:
            raise DravidaError(f"Every training example has the label {data.labels[0]!r}. A model needs at least two.")
        seed += recipe.seed_offset
        essence = recipe.changed(name="", description="", published={}, seed_offset=0, dataset=None)
        key = digest(__version__, essence, data.splits, data.metric, seed, process_count())
        if key not in self._fitted:
            self._fitted[key] = self._restore(key) or self._fit_and_keep(key, recipe, data, seed)
        return self._fitted[key]

    def forget(self) -> None:
        """Free the models in memory. Those that were slow to fit are still on disk."""
        self._fitted.clear()
        self._probabilities.clear()

    def _restore(self, key: str) -> Fitted | None:
        folder = self.folder / key / "finished"
        if not folder.is_dir():
            return None
        return Fitted(read_model(folder), msgspec.json.decode((folder / "recipe.json").read_bytes(), type=Recipe))

    def _fit_and_keep(self, key: str, recipe: Recipe, data: Dataset, seed: int) -> Fitted:
        if recipe.grid:
            return self._search(recipe, data, seed)
        started = time.monotonic()
        fitted = self._fit_one(recipe, data, seed, self.folder / key / "checkpoints")
        # Several processes must take the same path on a rerun, so for them the checkpoints serve instead.
        if time.monotonic() - started > _WORTH_KEEPING_SECONDS and not recipe.members and process_count() == 1:
            with whole_folder(self.folder / key / "finished") as staged:
                write_model(fitted.model, staged, card=False)
                (staged / "recipe.json").write_bytes(msgspec.json.encode(fitted.recipe))
            shutil.rmtree(self.folder / key / "checkpoints", ignore_errors=True)
        return fitted

    def _fit_one(self, recipe: Recipe, data: Dataset, seed: int, folder: Path) -> Fitted:
        if not recipe.members and plain.STEP not in recipe.steps:
            recipe = recipe.changed(steps=[plain.STEP, *recipe.steps])
        if recipe.steps:
            clean = cleaner(recipe.steps)
            data = data.mapped(lambda example: example.changed(input=each(clean, example.input)))
        train, odds = resampled(data.train, recipe.sampling, seed)
        data = data.with_splits(**data.splits | {"train": train})
        request = FitRequest(recipe, recipe.family_settings(), data, odds, seed, folder, self)
        fitted = recipe.trainer().fit(request)
        fitted.model.steps = list(recipe.steps)
        fitted.model.provenance = fitted.model.provenance.changed(recipe=recipe.name, notes=request.notes)
        return fitted

    def _search(self, recipe: Recipe, data: Dataset, seed: int) -> Fitted:
        scored = []
        for values in itertools.product(*recipe.grid.values()):
            candidate, choice = recipe.changed(seed_offset=0), dict(zip(recipe.grid, values))
            for name, value in choice.items():
                candidate = candidate.with_option(name, value)
            fitted = self.fit(candidate, data, seed)
            score = headline(self.predict(fitted.model, data.validation))[data.metric]
            say(f"{recipe.name} with {choice}: validation {data.metric} {score:.4f}")
            scored.append((score, fitted, choice))
        _, best, choice = max(scored, key=lambda entry: entry[0])
        best.model.provenance.chosen_on_validation = choice
        return Fitted(best.model, best.recipe.changed(seed_offset=recipe.seed_offset))

    def predict(self, model: Any, examples: list[Example]) -> Predictions:
        return Predictions(model.labels, examples, self._flat(model, inputs_of(examples)))

    def predict_held_out(self, model: Any, data: Dataset) -> dict[str, Predictions]:
        return {name: self.predict(model, rows) for name, rows in data.splits.items() if name != "train"}

    def _flat(self, model: Any, inputs: list[Any]) -> np.ndarray:
        if isinstance(model, Ensemble) and not model.steps:
            return model.combine([self._flat(member, inputs) for member in model.members])
        key = model, digest(inputs)
        if key not in self._probabilities:
            self._probabilities[key] = flat_probabilities(model, inputs)
        return self._probabilities[key]

    def close(self) -> None:
        if is_main_process():
            shutil.rmtree(self.folder, ignore_errors=True)
