"""Training on whatever processor there is."""

from collections.abc import Mapping

import torch
from transformers import PreTrainedModel, TrainingArguments

from dravida.models.torch_model import best_device, has_fast_bf16
from dravida.processes import say

# Narrower models gain nothing from half precision.
_HALF_FROM_WIDTH = 256


def default_precision(width: int, asked: Mapping[str, object]) -> dict[str, bool]:
    """bf16 where it is fast, and fp16 on an older GPU such as a T4. Naming either one is the whole choice."""
    if width < _HALF_FROM_WIDTH or "bf16" in asked or asked.get("fp16"):
        return {}
    device = torch.device("cpu") if asked.get("use_cpu") else best_device()
    return {"bf16": True} if has_fast_bf16(device) else {"fp16": device.type == "cuda"}


def use_one_gpu(arguments: TrainingArguments) -> None:
    """Else Trainer runs `nn.DataParallel`, whose threads would share our hooks' and caches' state."""
    if arguments.n_gpu > 1:
        say(f"Training on one of {arguments.n_gpu} GPUs. To use them all, start this with `accelerate launch`.")
        arguments._n_gpu = 1  # as Trainer itself does for a model that it must not copy


def encoder_defaults(transformer: PreTrainedModel, asked: dict[str, object]) -> dict[str, object]:
    return {**default_precision(transformer.config.hidden_size, asked), "warmup_steps": 0.1, "weight_decay": 0.01}
