"""Which labelled texts a model has learnt, itself or through the models that it was made from."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import msgspec
import numpy as np

from dravida.data.examples import Dataset, Example, fingerprints_of
from dravida.models.learnt import read_learnt
from dravida.models.loading import load
from dravida.models.locating import config_of
from dravida.models.provenance import Provenance
from dravida.models.storable import Storable
from dravida.training.recipes import Recipe, names_a_recipe
from dravida.training.settings import MODEL_SETTINGS


def union(parts: Iterable[np.ndarray | None]) -> np.ndarray | None:
    """None stands for "not known"."""
    known = [part for part in parts if part is not None]
    return np.unique(np.concatenate(known)) if known else None


def _by_provenance(provenance: Provenance, data: Dataset) -> np.ndarray | None:
    """A model from the Hub or the package has no fingerprints, but it may name this very corpus."""
    if data.source.name in provenance.other_corpora and not data.source.is_users_own:
        return np.setdiff1d(fingerprints_of(data.splits.get("train", [])), [*data.held_out_fingerprints()])
    source = provenance.source if provenance.training_examples else None
    if not source or source.name != data.source.name or source.is_users_own:
        return None
    rows = data.splits.get("train", []) + (data.validation if provenance.refitted else [])
    return fingerprints_of(rows) if rows else None


def learnt_by(model: Storable, data: Dataset) -> np.ndarray | None:
    """Fingerprints that hold at least those rows of `data` that the model is known to have learnt."""
    own = _by_provenance(model.provenance, data) if model.learnt is None else model.learnt
    return union([own, *(learnt_by(part, data) for part in model.parts().values())])


def _learnt_by_encoder(name: str, data: Dataset) -> np.ndarray | None:
    if (stored := read_learnt(Path(name))) is not None:
        return stored
    config = config_of(name)
    ours = config.get("provenance", {}) if "format_version" in config else {}
    return _by_provenance(msgspec.convert(ours, Provenance), data)


def _learnt_by_saved(name: str, data: Dataset) -> np.ndarray | None:
    return learnt_by(load(name), data)


def inherited(recipe: Recipe, data: Dataset) -> dict[str, np.ndarray]:
    """What each trained model that a recipe starts from or listens to has learnt, by its name."""
    found = {}
    for inner in recipe.walk():
        if inner.model:
            read = _learnt_by_encoder if inner.family in ("encoder", "zero_shot") else _learnt_by_saved
            found[inner.model] = read(inner.model, data)
        for name in inner.named_by(MODEL_SETTINGS):
            if not names_a_recipe(name):
                found[name] = _learnt_by_saved(name, data)
    return {name: learnt for name, learnt in found.items() if learnt is not None}


def is_mostly_learnt(learnt: np.ndarray | None, examples: Sequence[Example]) -> bool:
    """Any two corpora share a few short texts. Those are reported beside the scores; more than half is refused."""
    return learnt is not None and bool(np.isin(fingerprints_of(examples), learnt).mean() > 0.5)
