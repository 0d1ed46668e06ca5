"""Dropout for the CPU, where PyTorch's own spends a sixth of a fine-tuning step drawing one number at a time."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch
from torch import Tensor, nn
from torch.nn import functional

_LEVELS = 2**16


def dropout(states: Tensor, rate: float) -> Tensor:
    """Cuts each 64-bit draw into four decisions."""
    if states.device.type != "cpu" or not 0 < rate < 1:
        return functional.dropout(states, rate)
    count = states.numel()
    draws = torch.empty(-(-count // 4), dtype=torch.int64).random_(-(2**63), None).view(torch.int16)[:count]
    kept = draws.view_as(states) >= int(rate * _LEVELS) - _LEVELS // 2
    return states * kept.view(torch.uint8).to(states.dtype).mul_(1 / (1 - rate))


class _Dropout(nn.Dropout):
    def forward(self, states: Tensor) -> Tensor:
        return dropout(states, self.p) if self.training else states


@contextmanager
def quick_dropout(network: nn.Module) -> Iterator[None]:
    layers = [module for module in network.modules() if type(module) is nn.Dropout]
    for layer in layers:
        layer.__class__ = _Dropout
    try:
        yield
    finally:
        for layer in layers:
            layer.__class__ = nn.Dropout
