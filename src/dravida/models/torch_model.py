"""Running a PyTorch network."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import ClassVar

import numpy as np
import torch

from dravida.errors import DravidaError, first_line
from dravida.models.networks import Arrays, Item, NetworkModel

# Narrower models gain nothing from half precision.
HALF_FROM_WIDTH = 256

if hasattr(os, "register_at_fork"):
    # A forked worker would wait for ever on its parent's OpenMP threads. PyTorch's own workers take one thread too.
    os.register_at_fork(after_in_child=lambda: torch.set_num_threads(1))


def best_device() -> torch.device:
    if torch.cuda.is_available():
        return torch.device("cuda", int(os.environ.get("LOCAL_RANK", "0")))
    return torch.device("cpu")


def has_fast_bf16(device: torch.device) -> bool:
    """On a CPU without bf16 instructions, it is slower than fp32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return bool(torch.cpu.get_capabilities().get("avx512_bf16"))


@contextmanager
def explaining_gpu_memory(advice: str) -> Iterator[None]:
    try:
        yield
    except torch.OutOfMemoryError as error:
        raise DravidaError(f"The GPU ran out of memory. {advice}") from error


class TorchModel(NetworkModel):
    libraries: ClassVar[tuple[str, ...]] = ("torch",)
    network: torch.nn.Module
    _device: str | None = None  # the network goes there when it is first needed

    def _use_device(self, name: str) -> None:
        try:
            self._device = str(torch.empty(1, device=name).device)
        except (RuntimeError, AssertionError, ImportError) as error:
            raise DravidaError(f"PyTorch cannot use the device {name} here: {first_line(error)}") from error

    def free_device(self) -> None:
        self.network.cpu()

    def item_logits(self, items: list[Item]) -> list[np.ndarray]:
        with explaining_gpu_memory("Free some, or hide the GPU with CUDA_VISIBLE_DEVICES=-1."):
            device = torch.device(self._device) if self._device else best_device()
            if self.network.training or next(self.network.parameters()).device != device:
                self.network.to(device).eval()
            return super().item_logits(items)

    def _outputs(self, inputs: dict[str, torch.Tensor]) -> torch.Tensor:
        return self.network(**inputs)

    def logits(self, batch: Arrays) -> np.ndarray:
        device = next(self.network.parameters()).device
        with torch.inference_mode():
            outputs = self._outputs({name: torch.from_numpy(array).to(device) for name, array in batch.items()})
        return outputs.float().cpu().numpy()
