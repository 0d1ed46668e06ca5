"""Starting from a pretrained encoder."""

from pathlib import Path

import torch
from transformers import AutoConfig, AutoModel, PreTrainedConfig, PreTrainedModel, PreTrainedTokenizerFast

from dravida.errors import DravidaError
from dravida.models.encoder import (
    STANDARD_HEAD,
    AutoClass,
    EncoderClassifier,
    EncoderModel,
    EncoderNetwork,
    EncoderTagger,
    length_limit,
    load_tokenizer,
    load_transformer,
    loading,
)
from dravida.models.layers import PoolingHead
from dravida.models.locating import config_of
from dravida.models.pieces import with_our_normalizer


def pretrained_config(name: str, layers: int | None) -> PreTrainedConfig:
    """The encoder's configuration, with at most `layers` layers."""
    if layers is not None and layers < 1:
        raise DravidaError("`layers=` must be at least 1.")
    with loading(f"the encoder {name}"):
        if "family" in (saved := config_of(name)) and "model_type" not in saved:
            raise DravidaError(f"its family is {saved['family']}. Name an encoder such as sentence-transformers/LaBSE.")
        config = AutoConfig.from_pretrained(name, trust_remote_code=False)
    if layers and layers < config.num_hidden_layers:
        config.num_hidden_layers = layers
        if getattr(config, "layer_types", None):
            config.layer_types = config.layer_types[:layers]
    return config


def start_from(
    name: str,
    auto_class: AutoClass,
    max_length: int | None,
    layers: int | None = None,
    dtype: torch.dtype = torch.float32,
    **settings: object,
) -> tuple[PreTrainedModel, PreTrainedTokenizerFast]:
    """The transformer with `settings` in its configuration, and its tokenizer with our normalisation built in."""
    config = pretrained_config(name, layers)
    config.update(settings)
    transformer, missing = load_transformer(auto_class, name, config=config, dtype=dtype, ignore_mismatched_sizes=True)
    if any("word_embeddings" in key for key in missing):
        raise DravidaError(f"{name} holds no pretrained encoder.")
    theirs = load_tokenizer(name)
    limit = length_limit(transformer, theirs)
    if max_length is not None and max_length < 4:
        raise DravidaError(f"`max_length={max_length}` leaves no room for text.")
    # The generic class, because the architectures' own classes drop a custom normaliser on loading.
    tokenizer = PreTrainedTokenizerFast(
        tokenizer_object=with_our_normalizer(theirs.backend_tokenizer),
        model_max_length=min(max_length or limit, limit),
        model_input_names=["input_ids", "attention_mask"],
        **theirs.special_tokens_map,
    )
    return transformer, tokenizer


def untrained(
    task: str, name: str, labels: list[str], head: str, dropout: float, max_length: int | None, layers: int | None
) -> EncoderModel:
    """The pretrained encoder under a new head."""
    kind = EncoderTagger if task == "tag" else EncoderClassifier
    transformer, tokenizer = start_from(
        name,
        kind.auto_class if head == STANDARD_HEAD else AutoModel,
        max_length,
        layers,
        id2label=dict(enumerate(labels)),
        label2id={label: number for number, label in enumerate(labels)},
        problem_type="single_label_classification",
    )
    if head == STANDARD_HEAD:
        return kind(labels, EncoderNetwork(transformer), tokenizer)
    if getattr(transformer, "pooler", None) is not None:
        transformer.pooler = None
    pooling = PoolingHead(head, transformer.config.hidden_size, len(labels), dropout)
    return kind(labels, EncoderNetwork(transformer, pooling), tokenizer)


def base_model_name(name: str) -> str | None:
    """The Hub id to credit on a card; a local folder's path is nobody else's business."""
    return None if Path(name).exists() else name
