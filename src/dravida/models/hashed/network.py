"""The network, written once for NumPy's arrays and for PyTorch's tensors, which train it."""

from collections.abc import Callable, Mapping
from types import ModuleType
from typing import Any, TypeAlias

import numpy as np

Array: TypeAlias = Any  # of either library
LAYERS = 2


def weight_shapes(embedding_size: int, hidden_size: int, label_count: int) -> dict[str, tuple[int, int]]:
    """Each matrix's last row is its bias."""
    shapes = {"input": (embedding_size + 1, hidden_size), "output": (hidden_size + 1, label_count)}
    for layer in range(LAYERS):
        shapes |= {
            f"window{layer}": (3 * hidden_size + 1, hidden_size),
            f"whole{layer}": (hidden_size + 1, hidden_size),
        }
    return shapes


def folded(weights: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
    """The same network with a quarter less work: its first layer reads the vectors, which are narrower than the states.

    Each vector then ends in a 1, which brings in the input's bias. Training has dropout between the two, so cannot.
    """
    entry, size = weights["input"], weights["input"].shape[1]
    merged = {
        name: np.vstack([*(entry @ weights[name][:-1].reshape(-1, size, size)), weights[name][-1]])
        for name in ("window0", "whole0")
    }
    return {**weights, **merged}


def word_scores(
    library: ModuleType,
    weights: Mapping[str, Array],
    vectors: Array,
    lengths: np.ndarray,
    sentence_sums: Callable[[Array], Array],
    dropout: Callable[[Array], Array] | None = None,
) -> Array:
    """A score for each word and label. `vectors` has a row a word, for sentences of `lengths` laid end to end.

    In each layer a word sees its two neighbours and the mean of its sentence, which tells it the language. Without
    `dropout`, the weights and vectors are as `folded` says.
    """

    def through(name: str, rows: Array) -> Array:
        product = rows @ weights[name][:-1]
        product += weights[name][-1]
        return product

    owners = np.repeat(np.arange(len(lengths)), lengths)
    # Each word's row and its neighbours', or the row of zeros that follows them all.
    windows = np.arange(len(owners))[:, None] + np.arange(-1, 2)
    ends = lengths.cumsum()
    windows[ends - lengths, 0] = windows[ends - 1, 2] = len(owners)
    sizes = library.asarray(lengths.astype(np.float32)[:, None])
    states = through("input", vectors) if dropout else vectors @ weights["input"]
    zeros = library.zeros_like(states)
    for layer in range(LAYERS):
        seen = dropout(states) if dropout else states if layer else vectors
        window = library.concatenate([seen, library.zeros_like(seen[:1])])[windows].reshape(len(owners), -1)
        change = through(f"window{layer}", window)
        change += through(f"whole{layer}", sentence_sums(seen) / sizes)[owners]
        states = states + library.maximum(change, zeros)
    return through("output", dropout(states) if dropout else states)
