"""One encoder trained on several corpora, with a head for each, and then taken apart into ordinary models."""

from collections.abc import Iterator
from copy import deepcopy
from dataclasses import replace
from typing import Any

from torch import nn

from dravida.data.examples import Dataset, Example, Source
from dravida.evaluation.predictions import Predictor
from dravida.training.auxiliary import without_held_out
from dravida.training.fit_cache import FitCache
from dravida.training.recipes import Recipe


def _pooled(datasets: list[Dataset]) -> Dataset:
    """Every corpus's labels under its own number. No text that any of them holds out is learnt through another."""
    splits: dict[str, list[Example]] = {"train": [], "validation": []}
    for number, data in enumerate(datasets):
        train = without_held_out(data.train, [other for other in datasets if other is not data])
        for split, rows in (("train", train), ("validation", data.validation)):
            splits[split] += [row.changed(label=f"{number}/{row.label}") for row in rows]
    pooled = Dataset("classify", splits, Source("joint"), datasets[0].metric)
    heads = [[label for label in pooled.labels if label.startswith(f"{at}/")] for at in range(len(datasets))]
    return replace(pooled, heads=heads)


def fit_jointly(recipe: Recipe, datasets: list[Dataset], seed: int, fits: FitCache) -> Iterator[Predictor]:
    """A model for each dataset."""
    pooled = _pooled(datasets)
    model: Any = fits.fit(recipe, pooled, seed).model
    layers = [module for module in model.network.modules() if isinstance(module, nn.Linear)]
    output = next(layer for layer in reversed(layers) if layer.out_features == len(model.labels))
    weight, bias = output.weight.detach(), output.bias.detach()
    for head in pooled.heads:
        rows, labels = [model.labels.index(label) for label in head], [label.partition("/")[2] for label in head]
        output.weight, output.bias = nn.Parameter(weight[rows]), nn.Parameter(bias[rows])
        output.out_features = len(rows)
        config = model.network.transformer.config
        config.id2label, config.label2id = dict(enumerate(labels)), {label: at for at, label in enumerate(labels)}
        single = type(model)(labels, deepcopy(model.network), model.tokenizer)
        single.learnt = model.learnt
        single.steps, single.splitter, single.provenance = model.steps, model.splitter, model.provenance.changed()
        yield single
