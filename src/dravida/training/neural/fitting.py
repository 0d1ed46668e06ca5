"""Supervised training of any PyTorch classifier or tagger."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any, cast

import numpy as np
import torch
from transformers import EvalPrediction

from dravida.data.examples import Example, inputs_of
from dravida.evaluation.metrics import headline_of_numbers
from dravida.evaluation.predictions import Predictor
from dravida.evaluation.thresholds import best_thresholds
from dravida.models.networks import Item, collate, padded
from dravida.models.torch_model import TorchModel
from dravida.training.fit_cache import FitRequest, Fitted
from dravida.training.neural.arguments import training_arguments
from dravida.training.neural.losses import IGNORED, Objective
from dravida.training.neural.trainer import run_trainer
from dravida.training.sampling import class_weights


def labelled_items(request: FitRequest, model: TorchModel, examples: list[Example]) -> list[Item]:
    items, targets = model.encode(inputs_of(examples)) if examples else [], request.targets(examples)
    sizes = [len(item.get("word_starts", [0])) for item in items]
    owners = np.repeat(np.arange(len(examples)), 1 if targets.ndim == 2 else [len(row.labels) for row in examples])
    for item, end, size in zip(items, np.cumsum(sizes), sizes):
        item.update(labels=targets[end - size : end], example=owners[end - 1])
    for head in request.data.heads:
        allowed = np.isin(model.labels, head)
        for item in items:
            if item["labels"][0] < len(allowed) and allowed[item["labels"][0]]:
                item["allowed"] = allowed
    return items


def _gold(items: Sequence[Item], label_count: int) -> torch.Tensor:
    if items[0]["labels"].ndim == 2:  # a truth for each label
        return torch.from_numpy(np.concatenate([item["labels"] for item in items]))
    gold = torch.from_numpy(padded([item["labels"] for item in items], IGNORED))
    gold = gold if "word_starts" in items[0] else gold[:, 0]
    # A label that training never saw has no output; validation scores it as an error all the same.
    return gold.where(gold < label_count, 0)


def _batch(items: Sequence[Item], pad_id: int, label_count: int) -> dict[str, object]:
    batch = {
        "batch": {name: torch.from_numpy(array) for name, array in collate(items, pad_id).items()},
        "labels": _gold(items, label_count),
    }
    if any("allowed" in item for item in items):
        batch["allowed"] = torch.from_numpy(
            np.stack([item.get("allowed", np.ones(label_count, bool)) for item in items])
        )
    return batch


def train_network(
    request: FitRequest,
    model: TorchModel,
    train: list[Item],
    validation: list[Item],
    defaults: dict[str, Any],
    network: torch.nn.Module | None = None,
    folder: Path | None = None,
) -> Fitted:
    """Train `network` (by default the model's own), and keep the weights that did best on `validation`."""
    label_count = len(model.labels)
    options: dict[str, Any] = defaults | request.recipe.training
    smoothing = float(options.pop("label_smoothing_factor", 0))
    if options.pop("gradient_checkpointing", False) and hasattr(model.network, "transformer"):
        transformer: Any = model.network.transformer
        transformer.gradient_checkpointing_enable({"use_reentrant": False})
    arguments = training_arguments(
        folder or request.folder, request.seed, request.data.metric if validation else None, options
    )
    weights = class_weights(
        np.concatenate([item["labels"] for item in train]), label_count, request.settings.class_weights
    )
    validation = sorted(validation, key=lambda item: -len(item["input_ids"]))

    def score(outputs: EvalPrediction) -> dict[str, float]:
        gold = np.concatenate([item["labels"] for item in validation])
        if request.data.multi_label:  # at 0.5, a network that ranks well but is not yet sure would score nothing
            answers = outputs.predictions >= best_thresholds(outputs.predictions, gold, request.data.metric)
        else:
            answers = outputs.predictions[outputs.label_ids != IGNORED]
        return headline_of_numbers(gold, answers, request.data.task)

    best_share = run_trainer(
        Objective(network or model.network, torch.from_numpy(weights), request.settings.focal_gamma, smoothing),
        arguments,
        train,
        validation or None,
        patience=request.settings.patience,
        stop_at=1.0 if folder else request.settings.stop_at,
        odds=[request.odds[item["example"]] if "allowed" not in item else 1.0 for item in train]
        if request.odds
        else None,
        head_learning_rate=getattr(request.settings, "head_learning_rate", None),
        data_collator=partial(_batch, pad_id=model.pad_id, label_count=label_count),
        preprocess_logits_for_metrics=lambda logits, _: (
            logits.sigmoid() if request.data.multi_label else logits.argmax(-1)
        ),
        compute_metrics=score,
    )
    model.network.eval()
    model.free_device()  # the next fit needs the room, and a frozen encoder may never have left the CPU
    return Fitted(cast(Predictor, model), request.recipe.with_option("stop_at", best_share))
