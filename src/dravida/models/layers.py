"""Layers shared by the recurrent models and the encoders' heads. All of them ignore padding."""

from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence


def run_recurrent(layer: nn.Module, states: Tensor, mask: Tensor) -> Tensor:
    packed = pack_padded_sequence(states, mask.sum(1).cpu(), batch_first=True, enforce_sorted=False)
    return pad_packed_sequence(layer(packed)[0], batch_first=True, total_length=states.shape[1])[0]


def mean_pool(states: Tensor, mask: Tensor) -> Tensor:
    return (states * mask[..., None]).sum(1) / mask.sum(1, keepdim=True)


def max_pool(states: Tensor, mask: Tensor) -> Tensor:
    return states.masked_fill(mask[..., None] == 0, -torch.inf).amax(1)


def dense_stack(sizes: list[int], outputs: int, dropout: float) -> nn.Sequential:
    layers: list[nn.Module] = []
    for inputs, hidden in pairwise(sizes):
        layers += [nn.Dropout(dropout), nn.Linear(inputs, hidden), nn.ReLU()]
    return nn.Sequential(*layers, nn.Dropout(dropout), nn.Linear(sizes[-1], outputs))


def _start_as_keras_does(head: nn.Module) -> None:
    """From PyTorch's smaller weights and half-shut forget gates, little signal gets through five layers."""
    for name, weight in head.named_parameters():
        if "weight_hh" in name:
            nn.init.orthogonal_(weight)
        elif "weight" in name:
            nn.init.xavier_uniform_(weight)
        else:
            nn.init.zeros_(weight)
        if "bias_ih" in name:
            _, forget_gate, _, _ = weight.detach().chunk(4)
            forget_gate.fill_(1)


class PoolingHead(nn.Module):
    """An encoder's head other than its standard one: `mean`, `deep` or `bilstm`."""

    def __init__(self, kind: str, width: int, outputs: int, dropout: float) -> None:
        super().__init__()
        self.kind = kind
        sizes = {"mean": [width], "deep": [width, 512, 256], "bilstm": [400, 128, 64]}[kind]
        shapes = [(width, 200), (400, 100)] if kind == "bilstm" else []
        self.recurrent = nn.ModuleList(nn.LSTM(*shape, batch_first=True, bidirectional=True) for shape in shapes)
        # After the LSTMs, dropout's noise drowns the differences between texts, and the head learns only the majority.
        self.state_dropout = nn.Dropout(dropout)
        self.dense = dense_stack(sizes, outputs, 0 if shapes else dropout)
        if shapes:
            _start_as_keras_does(self)

    def forward(self, states: Tensor, mask: Tensor) -> Tensor:
        if self.kind != "bilstm":
            return self.dense(mean_pool(states, mask))
        states = self.state_dropout(states)
        with torch.autocast(states.device.type, enabled=False):
            for layer in self.recurrent:
                states = run_recurrent(layer, states.float(), mask)
        return self.dense(torch.cat([mean_pool(states, mask), max_pool(states, mask)], dim=1))
