"""About how long a recipe's networks will take, from their size, the amount of text and this machine's speed."""

import time

import torch

from dravida.data.examples import Dataset
from dravida.models.locating import encoder_source
from dravida.models.pretrained import pretrained_config
from dravida.models.torch_model import best_device, has_fast_bf16
from dravida.training.families import characters, encoder
from dravida.training.recipes import Recipe
from dravida.training.settings import CharacterSettings, EncoderSettings

_CHARACTERS_A_PIECE = 3
# Shares of the bare matrix products' rate, over a whole run. Quicker products leave more of the time to the rest.
_EFFICIENCY = {torch.bfloat16: 0.4, torch.float32: 0.7}


def _epochs(recipe: Recipe, default: int) -> float:
    return float(str(recipe.training.get("num_train_epochs", default)))


def _operations_a_second() -> float:
    device = best_device()
    layer = torch.ones(768, 3072, device=device, dtype=torch.bfloat16 if has_fast_bf16(device) else torch.float32)
    pieces, times = layer.T[:384].contiguous(), []
    for _ in range(10):
        started = time.perf_counter()
        (pieces @ layer)[0, 0].item()
        times.append(time.perf_counter() - started)
    return _EFFICIENCY[layer.dtype] * 2 * pieces.numel() * layer.shape[1] / min(times)


def _encoder_operations(recipe: Recipe, settings: EncoderSettings, data: Dataset) -> float:
    try:
        config = pretrained_config(encoder_source(str(recipe.model)), settings.layers)
        weights = 12 * config.num_hidden_layers * config.hidden_size**2
    except AttributeError:
        return 0  # an unusual architecture, of which we can say nothing
    pieces = sum(min(2 + len(row.text) / _CHARACTERS_A_PIECE, settings.max_length or 512) for row in data.train)
    epochs = _epochs(recipe, encoder.default_epochs(len(data.train), settings))
    return weights * pieces * (2 + epochs / 4 if settings.frozen else 6 * epochs)


def _character_operations(recipe: Recipe, settings: CharacterSettings, data: Dataset) -> float:
    copies = 1 + settings.respell
    weights = settings.hidden_size * (5 * settings.embedding_size + 3 * settings.hidden_size)
    length = copies * sum(min(len(row.text), settings.max_characters) for row in data.train)
    epochs = _epochs(recipe, characters.default_epochs(copies * len(data.train)))
    return 6 * weights * length * epochs


def _operations(recipe: Recipe, data: Dataset) -> float:
    settings = recipe.family_settings()
    if isinstance(settings, CharacterSettings):
        return _character_operations(recipe, settings, data)
    return _encoder_operations(recipe, settings, data) if isinstance(settings, EncoderSettings) and recipe.model else 0


def expected_minutes(recipe: Recipe, data: Dataset) -> float:
    """For one fit, if it does not stop early."""
    operations = sum(_operations(inner, data) * inner.candidate_count() for inner in recipe.walk())
    return operations / (60 * _operations_a_second())
