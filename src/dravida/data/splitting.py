"""Seeded, stratified splits that work for any class sizes."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from dravida.data.examples import Dataset, Example, labels_of
from dravida.errors import DravidaError

SPLIT_SEED = 42
VALIDATION_SHARE = 0.1


def _stratum(example: Example, label_counts: Counter[str]) -> tuple[str, int]:
    """A text's label, or the rarest of its several; a sentence's commonest tag and length bucket."""
    if isinstance(example.label, str):
        return example.label, 0
    if example.multi_label:
        return min(example.label, key=label_counts.__getitem__, default=""), 0
    return Counter(example.label).most_common(1)[0][0], min(len(example.label) // 10, 3)


def _strata(examples: Sequence[Example], seed: int) -> list[list[list[int]]]:
    """Row numbers by stratum, shuffled. Copies of a text stay together, so that none is scored after being learnt."""
    copies = defaultdict(list)
    for index, example in enumerate(examples):
        copies[example.fingerprint()].append(index)
    groups = list(copies.values())
    random.Random(seed).shuffle(groups)
    strata, label_counts = defaultdict(list), Counter(labels_of(examples))
    for group in groups:
        strata[_stratum(examples[group[0]], label_counts)].append(group)
    return list(strata.values())


def cut(examples: Sequence[Example], share: float, seed: int = SPLIT_SEED) -> tuple[list[Example], list[Example]]:
    """The examples kept, and about `share` of them held out. Every class keeps at least one."""
    held: set[int] = set()
    owed = 0.0
    for stratum in _strata(examples, seed):
        owed += share * sum(map(len, stratum))
        for group in stratum[1:]:
            if owed >= len(group) / 2 or not held:
                held.update(group)
                owed -= len(group)
    return _parted(examples, held)


def _parted(examples: Sequence[Example], held: set[int]) -> tuple[list[Example], list[Example]]:
    return [row for index, row in enumerate(examples) if index not in held], [examples[at] for at in sorted(held)]


def fold_numbers(examples: Sequence[Example], folds: int, seed: int = SPLIT_SEED) -> list[int]:
    numbers = [0] * len(examples)
    for position, group in enumerate(group for stratum in _strata(examples, seed) for group in stratum):
        for index in group:
            numbers[index] = position % folds
    return numbers


def with_validation(data: Dataset, seed: int = SPLIT_SEED) -> Dataset:
    """The dataset with a validation split, cut from train if it has none."""
    if data.validation:
        return data
    train, validation = cut(data.train, VALIDATION_SHARE, seed)
    if not validation:
        raise DravidaError("There are too few distinct examples to set any aside for validation. Add more rows.")
    rest = {name: rows for name, rows in data.splits.items() if name not in ("train", "validation")}
    return data.with_splits(train=train, validation=validation, **rest)


def resplit_pool(data: Dataset) -> list[Example]:
    """The rows that folds and random splits are drawn from. People choose models by those, so test rows stay out."""
    names = [name for name in data.splits if name != "test" or data.folds_take_test]
    return [row.changed(id=f"{name}/{row.id}") for name in names for row in data.splits[name]]


def cross_validation(data: Dataset, folds: int) -> Iterator[Dataset]:
    """Datasets whose test splits together hold every row of the pool once."""
    pool = resplit_pool(data)
    numbers = fold_numbers(pool, folds)
    if folds < 2 or len(set(numbers)) < folds:
        raise DravidaError(f"`folds=` must be between 2 and the number of distinct examples, not {folds}.")
    for fold in range(folds):
        train, test = _parted(pool, {index for index, number in enumerate(numbers) if number == fold})
        yield with_validation(data.with_splits(train=train, test=test))


def repeated_splits(data: Dataset, count: int, test_share: float = 0.3) -> Iterator[Dataset]:
    """Random 70:30 splits of the pool's distinct rows."""
    pool = list({row.fingerprint(): row for row in reversed(resplit_pool(data))}.values())[::-1]
    for seed in range(count):
        train, test = cut(pool, test_share, seed)
        yield with_validation(data.with_splits(train=train, test=test), seed)
