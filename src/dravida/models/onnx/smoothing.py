"""Evening out what enters each linear layer, so that eight bits describe it well.

A few of an encoder's channels are far larger than the rest, whatever the text, and would use up a token's whole range.
Centring each channel and moving part of its spread into the weights changes no output (SmoothQuant, Xiao et al. 2023).
"""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import torch
from torch import Tensor, nn
from torch.nn import functional


class _SmoothedLinear(nn.Module):
    centre: Tensor
    shrink: Tensor
    weight: Tensor
    bias: Tensor

    def __init__(self, layer: nn.Linear, inputs: Tensor) -> None:
        super().__init__()
        centre = inputs.mean(0)
        peaks = (inputs - centre).abs().amax(0)
        # A channel that was quiet on the few texts seen may not be on others, so none is magnified.
        spread = (peaks / peaks.median().clamp(min=1e-6)).clamp(min=1).sqrt()
        self.register_buffer("centre", centre)
        self.register_buffer("shrink", 1 / spread)
        self.register_buffer("weight", layer.weight * spread)
        self.register_buffer("bias", layer(centre))

    def forward(self, states: Tensor) -> Tensor:
        return functional.linear((states - self.centre) * self.shrink, self.weight, self.bias)


@contextmanager
def smoothed(network: nn.Module, typical_inputs: list[Tensor]) -> Iterator[None]:
    """Within the block, the linear layers that work on tokens take smoothed inputs."""
    layers = {path: module for path, module in network.named_modules() if type(module) is nn.Linear}
    seen: dict[nn.Module, list[Tensor]] = defaultdict(list)

    def note(layer: nn.Module, inputs: tuple[Tensor, ...]) -> None:
        if inputs[0].dim() == 3:
            seen[layer].append(inputs[0].flatten(0, 1))

    with ExitStack() as hooks, torch.no_grad():
        for layer in layers.values():
            hooks.enter_context(layer.register_forward_pre_hook(note))
        for batch in typical_inputs:
            network(batch)
    with ExitStack() as swaps:
        for path, layer in layers.items():
            if layer in seen:
                with torch.no_grad():
                    network.set_submodule(path, _SmoothedLinear(layer, torch.cat(seen.pop(layer))))
                swaps.callback(network.set_submodule, path, layer)
        yield
