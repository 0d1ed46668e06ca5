"""A multi-label model's answers: a probability for each label by itself, and the set of those that it gives."""

from collections.abc import Sequence
from itertools import compress

import numpy as np


def sigmoid(logits: np.ndarray) -> np.ndarray:
    return np.exp(-np.logaddexp(0, -logits, dtype=np.float64))


def named_sets(chosen: np.ndarray, labels: Sequence[str]) -> list[list[str]]:
    """The labels that each row marks."""
    return [list(compress(labels, row)) for row in chosen.tolist()]


def set_scores(probabilities: np.ndarray, chosen: np.ndarray) -> np.ndarray:
    """An answer is as sure as the least sure of its decisions, to give a label or to withhold it."""
    return np.where(chosen, probabilities, 1 - probabilities).min(axis=1)
