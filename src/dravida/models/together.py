"""Several classifiers on the same texts."""

from collections.abc import Sequence

from dravida.models.base import Classifier
from dravida.models.ngram.classifier import probabilities_together, scorable
from dravida.models.with_columns import Annotation, WithColumns


def _members(model: Classifier) -> list[Classifier]:
    if isinstance(model, WithColumns):
        return list(model.members.values())
    return [] if model.extra_columns else [model]


def annotate_together(models: Sequence[Classifier], texts: Sequence[str]) -> list[Annotation]:
    """Each model's `annotate(texts)`, in one pass where they allow it. The texts may be an Arrow string array."""
    rows = iter(probabilities_together([member for model in models for member in _members(model)], scorable(texts)))
    annotations = []
    for model in models:
        own = [next(rows) for _ in _members(model)]
        if isinstance(model, WithColumns):
            annotations.append(model.annotation(own))
        else:
            annotations.append((own[0], {}) if own else model.annotate(texts))
    return annotations
