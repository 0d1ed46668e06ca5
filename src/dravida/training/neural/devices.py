"""Training on whatever processor there is."""

from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from functools import partial

import torch
from torch import Tensor, nn
from transformers import PreTrainedModel, TrainingArguments

from dravida.models.torch_model import HALF_FROM_WIDTH, best_device, has_fast_bf16
from dravida.processes import say


def default_precision(width: int, asked: Mapping[str, object]) -> dict[str, bool]:
    """bf16 where it is fast, and fp16 on an older GPU such as a T4. Naming either one is the whole choice."""
    if width < HALF_FROM_WIDTH or "bf16" in asked or asked.get("fp16"):
        return {}
    device = torch.device("cpu") if asked.get("use_cpu") else best_device()
    return {"bf16": True} if has_fast_bf16(device) else {"fp16": device.type == "cuda"}


def use_one_gpu(arguments: TrainingArguments) -> None:
    """Else Trainer runs `nn.DataParallel`, whose threads would share our hooks' and caches' state."""
    if arguments.n_gpu > 1:
        say(f"Training on one of {arguments.n_gpu} GPUs. To use them all, start this with `accelerate launch`.")
        arguments._n_gpu = 1  # as Trainer itself does for a model that it must not copy


@contextmanager
def kept_gradient_memory(network: nn.Module) -> Iterator[None]:
    """On a CPU, freeing the gradients at each step and faulting their pages back in would take a fifth of the time."""

    def moved(weight: Tensor, kept: Tensor, gradient: Tensor) -> Tensor:
        # Autograd adopts a tensor that nothing else refers to, which a new view is.
        return kept.copy_(gradient).detach() if weight.grad is None else gradient

    with ExitStack() as stack:
        for weight in network.parameters():
            if weight.requires_grad and weight.dim() > 1:
                stack.enter_context(weight.register_hook(partial(moved, weight, torch.empty_like(weight))))
        yield


def encoder_defaults(transformer: PreTrainedModel, asked: dict[str, object]) -> dict[str, object]:
    return {**default_precision(transformer.config.hidden_size, asked), "warmup_steps": 0.1, "weight_decay": 0.01}
