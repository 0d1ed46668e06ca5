"""Fitting recipes. Finished models are kept by what made them, so that a rerun or a second ensemble reuses them."""

from __future__ import annotations

import hashlib
import itertools
import re
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Generic, TypeVar, cast

import msgspec
import numpy as np

from dravida.data.examples import Dataset, Example, each, fingerprints_of, indicators, inputs_of, labels_of
from dravida.errors import DravidaError, writing
from dravida.evaluation.metrics import headline
from dravida.evaluation.predictions import Predictions, Predictor, flat_probabilities
from dravida.evaluation.thresholds import validated_thresholds
from dravida.files import whole_folder
from dravida.models.cleaning import cleaner
from dravida.models.ensemble import Ensemble
from dravida.models.folder import read_model, write_model
from dravida.models.learnt import write_learnt
from dravida.options import Options
from dravida.processes import is_main_process, process_count, say
from dravida.scratch import scratch_folder
from dravida.text import plain
from dravida.text.scripts import word_script
from dravida.training.overlap import inherited, learnt_by, union
from dravida.training.recipes import Recipe
from dravida.training.sampling import resampled
from dravida.version import __version__

_WORTH_KEEPING_SECONDS = 20

Settings = TypeVar("Settings", bound=Options, covariant=True)


@dataclass(frozen=True)
class FitRequest(Generic[Settings]):
    """What a family's `fit` is given. The examples have been through the recipe's text steps and sampling."""

    recipe: Recipe
    settings: Settings
    data: Dataset
    odds: list[float] | None  # how likely a sampler should be to draw each training example
    seed: int
    folder: Path  # for checkpoints
    fits: FitCache
    notes: list[str] = field(default_factory=list)
    also_learnt: list[Example] = field(default_factory=list)  # labelled rows from elsewhere, before cleaning

    def targets(self, examples: list[Example]) -> np.ndarray:
        """Every label's number, end to end. A label that training never saw gets the number after the last.

        For multi-label examples it is a row each, with a truth for each label.
        """
        if self.data.multi_label:
            return indicators([example.label for example in examples], self.data.labels)
        numbers = {label: number for number, label in enumerate(self.data.labels)}
        return np.array([numbers.get(label, len(numbers)) for label in labels_of(examples)], np.int64)

    def note(self, message: str) -> None:
        self.notes.append(message)
        say(message)


@dataclass
class Fitted:
    model: Predictor
    recipe: Recipe  # with whatever validation decided written in, so that it can be refitted without validation


def digest(*values: object) -> str:
    return hashlib.sha256(msgspec.json.encode(values, order="deterministic")).hexdigest()[:16]


def content_digest(name: str) -> str | None:
    """Of the file or folder of that name, if there is one."""
    path = Path(name).expanduser()
    files = sorted(filter(Path.is_file, path.rglob("*"))) if path.is_dir() else [path] if path.is_file() else []
    digests = []
    for each_file in files:
        with each_file.open("rb") as content:
            digests.append((str(each_file.relative_to(path)), hashlib.file_digest(content, "sha256").hexdigest()))
    return digest(digests) if digests else None


def work_folder(output_dir: Path) -> Path:
    """Where checkpoints wait until the run is complete."""
    return output_dir.resolve().with_name(f"{output_dir.resolve().name}.partial")


@contextmanager
def fit_cache(output_dir: Path | None) -> Iterator[FitCache]:
    """One that outlives an interruption, beside the output; with no output, one that leaves nothing behind."""
    if output_dir is None:
        if process_count() > 1:
            raise DravidaError("Several processes need an `output_dir=`, beside which they share their checkpoints.")
        with scratch_folder() as scratch:
            yield FitCache(scratch, is_lasting=False)
        return
    fits = FitCache(work_folder(output_dir))
    if fits.folder.is_file():
        raise DravidaError(f"{fits.folder} is a file, and checkpoints go there. Name another `output_dir=`.")
    yield fits
    if not fits.is_wanted_again and is_main_process():
        fits.clear()


class FitCache:
    def __init__(self, folder: Path, is_lasting: bool = True) -> None:
        self.folder = folder
        self.is_wanted_again = False  # the run ended with work left to do
        self._is_lasting = is_lasting
        self._contents: dict[str, str | None] = {}
        self._fitted: dict[str, Fitted] = {}
        self._probabilities: dict[tuple[Predictor, str], np.ndarray] = {}

    def key(self, recipe: Recipe, data: Dataset, seed: int) -> str:
        """It changes with anything that a fit depends on, down to the contents of the files that the recipe names."""
        for name in recipe.inputs():
            if name not in self._contents:
                self._contents[name] = content_digest(name)
        contents = [self._contents[name] for name in recipe.inputs()]
        essence = recipe.changed(name="", description="", published={}, seed_offset=0, dataset=None)
        return digest(__version__, essence, contents, data.splits, data.metric, seed, process_count())

    def folder_of(self, key: str) -> Path:
        return self.folder / f"fit-{key}"

    def fit(self, recipe: Recipe, data: Dataset, seed: int) -> Fitted:
        if len(data.labels) < 2 and not recipe.corrects:
            if data.multi_label:
                raise DravidaError(f"The training rows have only the labels {data.labels}. A model needs at least two.")
            raise DravidaError(f"Every training example has the label {data.labels[0]!r}. A model needs at least two.")
        seed += recipe.seed_offset
        key = self.key(recipe, data, seed)
        if key not in self._fitted:
            self._fitted[key] = self._restore(key) or self._fit_and_keep(key, recipe, data, seed)
        return self._fitted[key]

    def forget(self) -> None:
        """Free the models in memory. Those that were slow to fit are still on disk."""
        self._fitted.clear()
        self._probabilities.clear()

    def _restore(self, key: str) -> Fitted | None:
        folder = self.folder_of(key) / "finished"
        if not folder.is_dir():
            return None
        return Fitted(
            cast(Predictor, read_model(folder)), msgspec.json.decode((folder / "recipe.json").read_bytes(), type=Recipe)
        )

    def _fit_and_keep(self, key: str, recipe: Recipe, data: Dataset, seed: int) -> Fitted:
        if recipe.grid:
            return self._search(recipe, data, seed)
        started = time.monotonic()
        fitted = self._fit_one(recipe, data, seed, self.folder_of(key) / "checkpoints")
        if data.multi_label:
            self._choose_thresholds(fitted.model, data)
        # Several processes must take the same path on a rerun, so for them the checkpoints serve instead.
        was_slow = time.monotonic() - started > _WORTH_KEEPING_SECONDS
        if self._is_lasting and was_slow and not recipe.members and process_count() == 1:
            with writing(self.folder), whole_folder(self.folder_of(key) / "finished") as staged:
                write_model(fitted.model, staged, card=False)
                write_learnt(fitted.model.learnt, staged)
                (staged / "recipe.json").write_bytes(msgspec.json.encode(fitted.recipe))
            shutil.rmtree(self.folder_of(key) / "checkpoints", ignore_errors=True)
        return fitted

    def _fit_one(self, recipe: Recipe, data: Dataset, seed: int, folder: Path) -> Fitted:
        if not recipe.members and not recipe.corrects and plain.STEP not in recipe.steps:
            recipe = recipe.changed(steps=[plain.STEP, *recipe.steps])
        learnt = [fingerprints_of(data.train), *inherited(recipe.changed(members=[]), data).values()]
        if recipe.steps:
            clean = cleaner(recipe.steps)
            data = replace(data, withheld=data.held_out_fingerprints())
            data = data.mapped(lambda example: example.changed(input=each(clean, example.input)))
        train, odds = resampled(data.train, recipe.sampling, seed)
        data = data.with_splits(**data.splits | {"train": train})
        request = FitRequest(recipe, recipe.family_settings(), data, odds, seed, folder, self)
        fitted = recipe.trainer().fit(request)
        fitted.model.steps = [*recipe.steps, *fitted.model.steps]
        of_parts = [learnt_by(part, data) for part in fitted.model.parts().values()]
        fitted.model.learnt = union([*learnt, *of_parts, fingerprints_of(request.also_learnt)])
        fitted.model.provenance = fitted.model.provenance.changed(recipe=recipe.name, notes=request.notes)
        if data.task == "tag":
            words = {word for example in train for word in example.input}
            fitted.model.provenance.scripts = sorted(set(map(word_script, words)))
        return fitted

    def _choose_thresholds(self, model: Predictor, data: Dataset) -> None:
        """Having thresholds is what makes a model multi-label. Validation starts from any that its family gave it."""
        start = model.thresholds
        model.thresholds = start or dict.fromkeys(model.labels, 0.5)
        if data.validation:
            model.thresholds = validated_thresholds(self.predict(model, data.validation), data.metric, start)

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

    def predict(self, model: Predictor, examples: list[Example]) -> Predictions:
        return Predictions.of(model, examples, self._flat(model, inputs_of(examples)))

    def predict_held_out(self, model: Predictor, data: Dataset) -> dict[str, Predictions]:
        learnt = learnt_by(model, data)
        return {
            name: self.predict(model, rows).knowing(learnt) for name, rows in data.splits.items() if name != "train"
        }

    def _flat(self, model: Predictor, inputs: list[Any]) -> np.ndarray:
        if isinstance(model, Ensemble) and not model.steps:
            return model.combine([self._flat(member, inputs) for member in model.members])
        key = model, digest(inputs)
        if key not in self._probabilities:
            self._probabilities[key] = flat_probabilities(model, inputs)
            model.free_device()
        return self._probabilities[key]

    def clear(self) -> None:
        """Delete the fits, and nothing else that the folder may hold."""
        ours = [path for path in self.folder.glob("fit-*") if re.fullmatch("fit-[0-9a-f]{16}", path.name)]
        for path in ours:
            shutil.rmtree(path, ignore_errors=True)
        if ours:
            with suppress(OSError):  # it is not empty
                self.folder.rmdir()
