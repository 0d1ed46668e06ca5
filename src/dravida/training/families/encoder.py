"""Fine-tuning a Hub encoder: in full, in part or with LoRA."""

import math
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers
from torch import Tensor, nn

from dravida.errors import DravidaError
from dravida.models.base import Model
from dravida.models.encoder import STANDARD_HEAD, EncoderModel, EncoderNetwork
from dravida.models.locating import encoder_source, encoder_under, has_hub_form
from dravida.models.networks import Item
from dravida.models.pretrained import base_model_name, untrained
from dravida.training.auxiliary import auxiliary_examples
from dravida.training.fit_cache import FitRequest, Fitted
from dravida.training.neural.devices import encoder_defaults
from dravida.training.neural.fitting import labelled_items, train_network
from dravida.training.neural.packing import packed
from dravida.training.neural.trimming import trimmed
from dravida.training.settings import EncoderSettings

_LEARNING_RATE, _LORA_LEARNING_RATE = 3e-5, 3e-4  # at 6e-5, XLM-R can collapse to the majority class
_FEWEST_EXAMPLES_SEEN = 16_000


class _HeadOnCachedOutputs(nn.Module):
    """Runs a frozen encoder once for each text. The encoder is no submodule, so checkpoints hold only the head."""

    def __init__(self, network: EncoderNetwork) -> None:
        super().__init__()
        self.head: Any = network.head
        self._encoder = [network.transformer.eval()]
        self._outputs: dict[tuple[int, ...], Tensor] = {}

    def forward(self, input_ids: Tensor, attention_mask: Tensor) -> Tensor:
        keys = [tuple(row[:length]) for row, length in zip(input_ids.tolist(), attention_mask.sum(1).tolist())]
        if new := [index for index, key in enumerate(keys) if key not in self._outputs]:
            with torch.no_grad():
                encoder = self._encoder[0].to(input_ids.device)
                states = encoder(input_ids=input_ids[new], attention_mask=attention_mask[new])[0]
            for index, row in zip(new, states):
                self._outputs[keys[index]] = row[: len(keys[index])].to("cpu", torch.float16)
        cached = nn.utils.rnn.pad_sequence([self._outputs[key] for key in keys], batch_first=True)
        return self.head(cached.to(input_ids.device, torch.float32), attention_mask)


def _untrained(request: FitRequest[EncoderSettings]) -> EncoderModel:
    settings, labels = request.settings, request.data.labels
    if not request.recipe.model:
        raise DravidaError("An encoder recipe needs a model: pass `model=` with a Hub id or a folder.")
    if request.data.task == "tag" and (settings.head != STANDARD_HEAD or settings.auxiliary):
        raise DravidaError("A tagger takes neither another `head=` nor an `auxiliary=` corpus.")
    if settings.frozen and (settings.head == STANDARD_HEAD or settings.lora):
        raise DravidaError(
            "`frozen=True` trains a head of its own: set `head=` to mean, deep or bilstm, and no `lora=`."
        )
    name, base = request.recipe.model, encoder_under(request.recipe.model)
    if settings.adapter and not (name == base and has_hub_form(name) and not Path(name).exists()):
        raise DravidaError("An adapter is saved without its encoder, so `model=` must be an encoder's Hub id.")
    shape = settings.head, settings.head_dropout, settings.max_length, settings.layers
    model = untrained(request.data.task, encoder_source(name), labels, *shape)
    model.provenance.base_model = base_model_name(name) if name == base else base
    if name != base:
        adapted = next(part for part in Model.from_pretrained(name).walk() if isinstance(part, EncoderModel))
        weights = adapted.network.transformer.base_model.state_dict()
        model.network.transformer.base_model.load_state_dict(weights, strict=False)  # `layers=` leaves some over
        request.note(f"Outside data: it starts from the encoder of {Path(name).name}.")
    return model


def _freeze_bottom(transformer: Any, count: int) -> None:
    base = transformer.base_model
    layers = next((module for module in base.modules() if isinstance(module, nn.ModuleList)), nn.ModuleList())
    for module in (getattr(base, "embeddings", transformer.get_input_embeddings()), layers[:count]):
        module.requires_grad_(False)


def _auxiliary_items(request: FitRequest[EncoderSettings], model: EncoderModel) -> list[Item]:
    items = []
    for name in request.settings.auxiliary:
        corpus = labelled_items(request, model, auxiliary_examples(request, name, request.settings.auxiliary_scripts))
        # A corpus says nothing about the labels that it lacks, so they stay out of its rows' softmax.
        allowed = np.isin(np.arange(len(model.labels)), [item["labels"][0] for item in corpus])
        items += [item | {"allowed": allowed} for item in corpus]
    return items


def default_epochs(example_count: int, settings: EncoderSettings) -> int:
    """A few epochs of a small corpus are too few steps to learn anything."""
    return max(settings.fewest_epochs, min(math.ceil(_FEWEST_EXAMPLES_SEEN / example_count), 10))


def fit(request: FitRequest[EncoderSettings]) -> Fitted:
    transformers.set_seed(request.seed)
    settings = request.settings
    model = _untrained(request)
    transformer = model.network.transformer
    train, validation = (labelled_items(request, model, rows) for rows in (request.data.train, request.data.validation))
    auxiliary = _auxiliary_items(request, model)
    if truncated := sum(item.get("truncated", False) for item in train):
        share = truncated / len(train)
        request.note(
            f"Truncated {truncated:,} of the training texts ({share:.1%}) to {model.pieces.max_length} pieces."
        )
    defaults = encoder_defaults(transformer, request.recipe.training)
    defaults["learning_rate"] = _LORA_LEARNING_RATE if settings.lora else _LEARNING_RATE
    defaults["num_train_epochs"] = default_epochs(len(train), settings)

    network = _HeadOnCachedOutputs(model.network) if settings.frozen else model.network
    if settings.freeze_layers:
        _freeze_bottom(transformer, settings.freeze_layers)
    if settings.lora:
        from dravida.models import adapter

        shape = settings.lora_rank, settings.layers, settings.max_length
        base = adapter.Base(str(request.recipe.model), adapter.weights_digest(transformer), *shape)
        adapted = adapter.with_lora(transformer, settings.lora_rank)
    with ExitStack() as stack:
        used = {piece for item in train + validation + auxiliary for piece in item["input_ids"]}
        stack.enter_context(trimmed(transformer, used | {model.pad_id}))
        stack.enter_context(packed(transformer))
        if auxiliary and settings.auxiliary_mode == "first":
            recipe = request.recipe.with_option("num_train_epochs", settings.auxiliary_epochs)
            first = replace(request, recipe=recipe)
            train_network(first, model, auxiliary, [], defaults, network, request.folder / "auxiliary")
        elif auxiliary:
            train += auxiliary
        fitted = train_network(request, model, train, validation, defaults, network)
    if settings.lora:
        merged = adapter.Adapter.merged_from(adapted, base)
        if settings.adapter:
            kind = adapter.AdapterTagger if model.task == "tag" else adapter.AdapterClassifier
            fitted.model = kind.of(model, merged)
    return fitted
