"""Several classifiers on the same texts."""

from collections.abc import Sequence

import numpy as np

from dravida.models.base import Classifier


def annotate_together(
    models: Sequence[Classifier], texts: Sequence[str]
) -> list[tuple[np.ndarray, dict[str, list[str]]]]:
    """Each model's `annotate(texts)`. The texts may be an Arrow string array without nulls."""
    return [model.annotate(texts) for model in models]
