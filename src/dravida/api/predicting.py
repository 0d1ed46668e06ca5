"""The columns that one or several models add to a table, and their cells."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from dravida.data.cells import Cells, arrow_numbers, arrow_texts, is_arrow
from dravida.errors import DravidaError
from dravida.models.base import Classifier, Model, Tagger
from dravida.models.loading import load
from dravida.models.sentences import by_sentence
from dravida.models.sets import named_sets, set_scores
from dravida.models.together import annotate_together
from dravida.processes import across_processes, process_count

ModelOrName: TypeAlias = Model | str | os.PathLike[str]
Models: TypeAlias = ModelOrName | Sequence[ModelOrName] | Mapping[str, ModelOrName]
_DECIMALS = 6


def _by_prefix(models: Models) -> dict[str, Model]:
    """The first model's columns have plain names, and each further one's carry its name."""
    if isinstance(models, Mapping):
        named = list(models.items())
    else:
        listed = [models] if isinstance(models, str) or not isinstance(models, Sequence) else models
        if not all(isinstance(model, (Model, str, os.PathLike)) for model in listed):
            raise DravidaError("Pass a model, or its name or folder. What `train` gives has its model as `.model`.")
        named = [("model" if isinstance(model, Model) else Path(model).resolve().name, model) for model in listed]
    if not named:
        raise DravidaError("Name at least one model.")
    loaded: dict[str, Model] = {}
    for place, (name, model) in enumerate(named, 1):
        prefix = f"{name}_{place}_" if name == "model" or f"{name}_" in loaded else f"{name}_"
        loaded[prefix if loaded else ""] = model if isinstance(model, Model) else load(os.fspath(model))
    return loaded


def _spread(cells: Sequence[object], usable: np.ndarray) -> Sequence[object]:
    """With None in the rows that were passed over."""
    found = iter(cells)
    return cells if len(cells) == len(usable) else [next(found) if is_usable else None for is_usable in usable.tolist()]


def _answers(model: Classifier, rows: np.ndarray) -> tuple[object, np.ndarray]:
    """The label column, as `_classified` gives it, and the scores."""
    if model.multi_label:
        chosen = model.chosen(rows)
        return named_sets(chosen, model.labels), set_scores(rows, chosen)
    best = rows.argmax(axis=1)
    return (best, model.labels), rows[np.arange(len(rows)), best]


class Predictor:
    """Loads the models that are given by name."""

    def __init__(self, models: Models, probabilities: bool = False) -> None:
        self.models, self._probabilities = _by_prefix(models), probabilities
        self._classifiers = {prefix: model for prefix, model in self.models.items() if isinstance(model, Classifier)}
        self._taggers = {prefix: model for prefix, model in self.models.items() if isinstance(model, Tagger)}
        if len(self._classifiers) + len(self._taggers) < len(self.models):
            raise DravidaError("This model splits verse into words, and gives no labels. Use it with `reform`.")
        self.tags = bool(self._taggers)
        gives_lists = self.tags or any(model.multi_label for model in self._classifiers.values())
        self.takes_arrow = not gives_lists and process_count() == 1
        self.columns = ["words"] if self.tags else []
        for prefix, model in self.models.items():
            shares = [f"prob_{label}" for label in model.labels if probabilities]
            self.columns += [
                prefix + name for name in ["label", "score", *getattr(model, "extra_columns", ()), *shares]
            ]

    def cells(self, inputs: Cells, usable: np.ndarray) -> Mapping[str, Cells]:
        """For `inputs`, which are the `usable` rows of a batch: each column's cells for all its rows."""
        if is_arrow(inputs):
            return self._arrow_cells(inputs, usable)
        if process_count() > 1:
            rows = across_processes(lambda share: list(zip(*self._python_cells(share))), inputs)
            columns: list[Any] = list(zip(*rows)) or [[] for _ in self.columns]
        else:
            columns = self._python_cells(inputs)
        return {name: _spread(cells, usable) for name, cells in zip(self.columns, columns)}

    def _classified(self, texts: Cells) -> dict[str, Any]:
        """Numbers as arrays, and labels as each one's index with the labels, or as a list for each text."""
        found: dict[str, Any] = {}
        results = annotate_together(list(self._classifiers.values()), texts) if self._classifiers else []
        for (prefix, model), (rows, extras) in zip(self._classifiers.items(), results):
            rows = rows.astype(np.float64, copy=False)
            labels, scores = _answers(model, rows)
            own = {"label": labels, "score": scores.round(_DECIMALS), **extras}
            if self._probabilities:
                own |= {f"prob_{label}": shares for label, shares in zip(model.labels, rows.T.round(_DECIMALS))}
            found |= {prefix + name: cells for name, cells in own.items()}
        return found

    def _arrow_cells(self, texts: Cells, usable: np.ndarray) -> dict[str, Cells]:
        def spread(values: np.ndarray) -> Cells:
            if len(values) == len(usable):
                return arrow_numbers(values)
            everywhere = np.zeros(len(usable), values.dtype)
            everywhere[usable] = values
            return arrow_numbers(everywhere, usable)

        found = self._classified(texts)
        for name, cells in found.items():
            if isinstance(cells, list):
                codes = {value: code for code, value in enumerate(set(cells))}
                cells = np.fromiter(map(codes.__getitem__, cells), np.int64, len(cells)), list(codes)
            found[name] = arrow_texts(cells[1]).take(spread(cells[0])) if isinstance(cells, tuple) else spread(cells)
        return found

    def _python_cells(self, inputs: Sequence[Any]) -> list[Sequence[object]]:
        found = self._classified([cell if isinstance(cell, str) else " ".join(cell) for cell in inputs])
        for name, cells in found.items():
            if isinstance(cells, tuple):
                cells = np.array(cells[1], object)[cells[0]]
            found[name] = cells.tolist() if isinstance(cells, np.ndarray) else cells
        found["words"] = words = next(iter(self._taggers.values())).words(inputs) if self.tags else []
        for prefix, tagger in self._taggers.items():
            own: dict[str, list[list[object]]] = defaultdict(list)
            for rows, batch in tagger.in_batches(words):
                shares = {f"prob_{label}": its for label, its in zip(tagger.labels, rows.T) if self._probabilities}
                own["label"] += by_sentence(tagger.best_labels(rows), batch)
                for name, numbers in {"score": rows.max(axis=1), **shares}.items():
                    own[name] += by_sentence(numbers.round(_DECIMALS).tolist(), batch)
            found |= {prefix + name: cells for name, cells in own.items()}
        return [found[name] for name in self.columns]
