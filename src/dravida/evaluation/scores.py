"""The shape of a split's scores, as a run and an evaluation give them and as `metrics.json` holds them."""

from typing import NotRequired, TypedDict


class Headline(TypedDict):
    accuracy: float
    macro_f1: float
    weighted_f1: float


class ClassScores(TypedDict):
    precision: float
    recall: float
    f1: float
    support: int


class Unseen(TypedDict, total=False):
    """It has scores only if `n` is above 0."""

    n: int
    accuracy: float
    macro_f1: float
    weighted_f1: float


class Spread(TypedDict):
    mean: float
    sd: float
    values: list[float]


class Repeats(TypedDict):
    accuracy: Spread
    macro_f1: Spread
    weighted_f1: Spread
    seeds: NotRequired[list[int]]


class TaggerScores(TypedDict, total=False):
    sentences: int
    sentence_accuracy: float
    precision: float
    recall: float
    micro_f1: float
    macro_f1_predicted_classes: float
    micro_macro_gap: float
    precision_recall_gap: float
    rare_classes: int
    rare_f1: float
    rare_coverage: float
    span_f1: float


class SplitScores(Headline, TaggerScores, total=False):
    """`repeated_splits` has only `n`, the means and `splits`."""

    n: int
    intervals: dict[str, list[float]]
    majority_baseline: Headline
    unseen_in_training: Unseen
    unknown_labels: list[str]
    per_class: dict[str, ClassScores]
    confusion: list[list[int]]
    seeds: Repeats
    folds: Repeats
    splits: Repeats
    dataset: str
    metric: str
    caveat: str
