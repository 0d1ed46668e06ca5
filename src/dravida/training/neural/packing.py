"""Running an encoder's layers on real tokens only.

The embeddings and the head see the ordinary padded batch, so each architecture keeps its own positions and pooling.
In between, the sequences are laid end to end, and only attention looks at them one by one.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional
from transformers import AttentionInterface, PreTrainedModel

from dravida.training.neural import dropout as quick

# Where each architecture keeps its layers. The tests hold every one equal to the padded path.
LAYER_STACKS = {"bert": "encoder", "roberta": "encoder", "xlm-roberta": "encoder", "distilbert": "transformer"}
_ATTENTION = "dravida_packed"
# The CPU's matrix kernels are compiled and kept for each shape that they meet.
_ROUND_TOKENS_TO = 16
_MOST_GROUPS = 4


class _Layout:
    """Where the real tokens of a padded batch go."""

    def __init__(self, mask: Tensor) -> None:
        self.shape = mask.shape
        lengths = mask.sum(1).tolist()
        order = sorted(range(len(lengths)), key=lambda row: -lengths[row])
        rows = torch.tensor(order, device=mask.device)
        places = torch.arange(mask.numel(), device=mask.device).view_as(mask)
        self.real = places[rows][mask[rows].bool()]
        self.filler = -len(self.real) % _ROUND_TOKENS_TO
        # Attention runs on a few groups of like length, so that one long text does not widen all the others.
        groups: list[list[int]] = []
        for length in (lengths[row] for row in order):
            if not groups or (length * 2 <= groups[-1][0] and len(groups) < _MOST_GROUPS):
                groups.append([])
            groups[-1].append(length)
        self.masks, sources, start = [], [], 0
        for group in groups:
            sizes = torch.tensor(group, device=mask.device)
            columns = torch.arange(group[0], device=mask.device)
            self.masks.append(columns < sizes[:, None])
            sources.append(((start + sizes.cumsum(0) - sizes)[:, None] + columns * self.masks[-1]).flatten())
            start += sum(group)
        self.spread = torch.cat(sources)
        self.gather = functional.pad(
            torch.cat([mask.flatten() for mask in self.masks]).nonzero()[:, 0], (0, self.filler)
        )

    def pack(self, states: Tensor) -> Tensor:
        return states.flatten(0, 1).index_select(0, functional.pad(self.real, (0, self.filler)))[None]

    def firsts(self, states: Tensor) -> Tensor:
        """Of packed states, each sequence's first, in the batch's order."""
        places = (self.real % self.shape[1] == 0).nonzero()[:, 0]
        return states[0].index_select(0, places[self.real[places].argsort()])[:, None]

    def unpack(self, states: Tensor) -> Tensor:
        blank = states.new_zeros(self.shape.numel(), states.shape[-1])
        return blank.index_copy(0, self.real, states[0, : len(self.real)]).view(*self.shape, -1)


def _attend(queries: Tensor, keys: Tensor, values: Tensor, mask: Tensor, rate: float, scale: float) -> Tensor:
    if queries.device.type != "cpu" or not rate:
        return functional.scaled_dot_product_attention(queries, keys, values, mask, rate, scale=scale)
    # With dropout, the CPU's fused attention falls back to something slower than this.
    scores = (queries * scale) @ keys.transpose(2, 3)
    return quick.dropout(scores.masked_fill_(~mask, -torch.inf).softmax(-1), rate) @ values


def _attention(
    module: nn.Module,
    query: Tensor,
    key: Tensor,
    value: Tensor,
    layout: _Layout,
    scaling: float,
    dropout: float = 0.0,
    **_: object,
) -> tuple[Tensor, None]:
    sizes = [mask.numel() for mask in layout.masks]
    parts = [part[0].transpose(0, 1).index_select(0, layout.spread).split(sizes) for part in (query, key, value)]
    outputs = []
    for mask, *group in zip(layout.masks, *parts):
        queries, keys, values = (part.unflatten(0, mask.shape).transpose(1, 2) for part in group)
        outputs.append(
            _attend(queries, keys, values, mask[:, None, None], dropout, scaling).transpose(1, 2).flatten(0, 1)
        )
    return torch.cat(outputs).index_select(0, layout.gather)[None], None


AttentionInterface.register(_ATTENTION, _attention)


@contextmanager
def packed(transformer: PreTrainedModel) -> Iterator[None]:
    """Within the block the model gives its usual outputs at real tokens, faster. Other architectures run as usual."""
    base = transformer.base_model
    if base.config.model_type not in LAYER_STACKS or getattr(base.config, "is_decoder", False):
        yield
        return
    layouts: list[_Layout] = []

    def note_mask(module: nn.Module, args: Any, kwargs: dict[str, Any]) -> None:
        layouts[:] = [_Layout(kwargs["attention_mask"])]

    def pack(module: nn.Module, args: Any, kwargs: dict[str, Any]) -> tuple[Any, dict[str, Any]]:
        states = args[0] if args else kwargs["hidden_states"]
        # The layers hand their mask to attention untouched, so the layout travels in its place.
        return (), kwargs | {"hidden_states": layouts[0].pack(states), "attention_mask": layouts[0]}

    def unpack(module: nn.Module, args: Any, output: Any) -> Any:
        output["last_hidden_state"] = layouts[0].unpack(output["last_hidden_state"])
        return output

    def keep_firsts(module: nn.Module, args: tuple[Tensor, ...]) -> tuple[Tensor, ...]:
        return tuple(map(layouts[0].firsts, args))

    stack = getattr(base, LAYER_STACKS[base.config.model_type])
    # The standard head reads the first token alone, so most of the last layer can leave out the others.
    reads_first = type(transformer).__name__.endswith("ForSequenceClassification") and hasattr(base, "encoder")
    hooks = [
        base.register_forward_pre_hook(note_mask, with_kwargs=True),
        stack.register_forward_pre_hook(pack, with_kwargs=True),
        stack.layer[-1].attention.output.register_forward_pre_hook(keep_firsts)
        if reads_first
        else stack.register_forward_hook(unpack),
    ]
    usual, base.config._attn_implementation = base.config._attn_implementation, _ATTENTION
    try:
        with quick.quick_dropout(transformer):
            yield
    finally:
        base.config._attn_implementation = usual
        for hook in hooks:
            hook.remove()
