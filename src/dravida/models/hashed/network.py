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


def word_scores(
    library: ModuleType,
    weights: Mapping[str, Array],
    vectors: Array,
    lengths: np.ndarray,
    sentence_sums: Callable[[Array], Array],
    dropout: Callable[[Array], Array] = lambda rows: rows,
) -> Array:
    """A score for each word and label. `vectors` has a row a word, for sentences of `lengths` laid end to end.

    In each layer a word sees its two neighbours and the mean of its sentence, which tells it the language.
    """

    def through(name: str, rows: Array) -> Array:
        return rows @ weights[name][:-1] + weights[name][-1]

    owners = np.repeat(np.arange(len(lengths)), lengths)
    follows = library.asarray((np.diff(owners, prepend=-1) == 0).astype(np.float32)[:, None])
    sizes = library.asarray(lengths.astype(np.float32)[:, None])
    states = through("input", vectors)
    for layer in range(LAYERS):
        seen = dropout(states)
        window = [library.roll(seen, 1, 0) * follows, seen, library.roll(seen * follows, -1, 0)]
        whole = through(f"whole{layer}", sentence_sums(seen) / sizes)[owners]
        states = states + (through(f"window{layer}", library.concatenate(window, 1)) + whole).clip(min=0)
    return through("output", dropout(states))
