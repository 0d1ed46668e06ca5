"""Running a PyTorch network."""

import os

import numpy as np
import torch

from dravida.models.networks import Arrays, NetworkModel


def best_device() -> torch.device:
    if torch.cuda.is_available():
        return torch.device("cuda", int(os.environ.get("LOCAL_RANK", "0")))
    return torch.device("cpu")


def has_fast_bf16(device: torch.device) -> bool:
    """On a CPU without bf16 instructions, it is slower than fp32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return bool(torch.cpu.get_capabilities().get("avx512_bf16"))


class TorchModel(NetworkModel):
    network: torch.nn.Module

    def logits(self, batch: Arrays) -> np.ndarray:
        device = next(self.network.parameters()).device
        if self.network.training:
            self.network.eval()
        with torch.inference_mode():
            outputs = self.network(**{name: torch.from_numpy(array).to(device) for name, array in batch.items()})
        return outputs.float().cpu().numpy()
