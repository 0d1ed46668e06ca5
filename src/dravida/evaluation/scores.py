"""The shape of a split's scores, as a run and an evaluation give them and as `metrics.json` holds them."""

from typing import NotRequired, TypedDict


class Headline(TypedDict):
    accuracy: float
    macro_f1: float
    weighted_f1: float
    micro_f1: NotRequired[float]  # of taggers and multi-label models
    samples_f1: NotRequired[float]  # of multi-label models, whose `accuracy` is of the whole set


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
    micro_f1: float
    samples_f1: float


class Spread(TypedDict):
    mean: float
    sd: float
    values: list[float]


class Repeats(TypedDict):
    accuracy: Spread
    macro_f1: Spread
    weighted_f1: Spread
    micro_f1: NotRequired[Spread]
    samples_f1: NotRequired[Spread]
    seeds: NotRequired[list[int]]


class TaggerScores(TypedDict, total=False):
    sentences: int
    sentence_accuracy: float
    precision: float
    recall: float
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
    thresholds: dict[str, float]
    seeds: Repeats
    folds: Repeats
    splits: Repeats
    dataset: str
    metric: str
    caveat: str
