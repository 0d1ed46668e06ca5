"""Giving rare classes more say: weights, repeats and samplers. All of it applies to training data only."""

import random
from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from dravida.data.examples import Example, labels_of
from dravida.evaluation.tagging import RARE_BELOW, rare_tags
from dravida.training.settings import ClassWeights, Sampling

RARE_BOOST = 4.0
_FEWEST_REPEATS, _MOST_REPEATS = 3, 6
_POWERS = {"none": 0.0, "sqrt": 0.5, "balanced": 1.0}


def class_weights(targets: np.ndarray, label_count: int, kind: ClassWeights) -> np.ndarray:
    """A weight for each class, averaging one over the examples.

    For multi-label `targets`, it is how much a row with that label counts against one without.
    """
    if targets.ndim == 2:
        counts = targets.sum(axis=0).clip(min=1)
        return ((len(targets) - counts).clip(min=1) / counts) ** _POWERS[kind]
    counts = np.bincount(targets, minlength=label_count)
    weights = counts.clip(min=1) ** -_POWERS[kind]
    return weights * counts.sum() / (weights @ counts)


def upsampled(examples: Sequence[Example], seed: int) -> list[Example]:
    """Every class drawn up to the size of the largest."""
    classes = defaultdict(list)
    for example in examples:
        classes[example.labels[0]].append(example)
    largest, draw = max(map(len, classes.values())), random.Random(seed)
    return [*examples, *(row for rows in classes.values() for row in draw.choices(rows, k=largest - len(rows)))]


def with_rare_repeated(examples: Sequence[Example]) -> list[Example]:
    """A sentence with a rare tag stands 3 to 6 times: the rarer the tag, the more."""
    counts = Counter(labels_of(examples))

    def repeats(example: Example) -> int:
        rarest = min(counts[tag] for tag in example.labels)
        return 1 if rarest >= RARE_BELOW else min(_MOST_REPEATS, max(_FEWEST_REPEATS, RARE_BELOW // rarest))

    return [example for example in examples for _ in range(repeats(example))]


def resampled(
    examples: list[Example], kinds: Sequence[Sampling], seed: int
) -> tuple[list[Example], list[float] | None]:
    """The examples to train on and, for `boost_rare`, how likely a sampler should be to draw each."""
    rare = rare_tags(examples) if "boost_rare" in kinds else None
    if "repeat_rare" in kinds:
        examples = with_rare_repeated(examples)
    if "upsample" in kinds:
        examples = upsampled(examples, seed)
    if rare is None:
        return examples, None
    return examples, [RARE_BOOST if rare.intersection(example.labels) else 1.0 for example in examples]


def one_draw(examples: list[Example], odds: list[float] | None, seed: int) -> list[Example]:
    """For a learner that sees all its data at once: one epoch's draw, plus any example that the draw missed."""
    if odds is None:
        return examples
    drawn = random.Random(seed).choices(examples, odds, k=len(examples))
    seen = set(map(id, drawn))
    return drawn + list({id(example): example for example in examples if id(example) not in seen}.values())
