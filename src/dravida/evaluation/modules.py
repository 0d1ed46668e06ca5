"""Our scores as `evaluate` modules. They need no network, and work with `evaluate.combine`."""

from typing import Any

import datasets
import evaluate
import numpy as np

from dravida.data.examples import Example
from dravida.evaluation.metrics import split_metrics
from dravida.evaluation.predictions import Predictions


class ClassificationScores(evaluate.Metric):
    """Accuracy, macro and weighted F1 with bootstrap intervals, per-class scores and the confusion matrix."""

    def _feature(self, kind: str) -> Any:
        return datasets.Value(kind)

    def _info(self) -> Any:
        features = [
            datasets.Features(predictions=self._feature(kind), references=self._feature(kind))
            for kind in ("string", "int64")
        ]
        return evaluate.MetricInfo(description=str(self.__doc__), citation="", features=features)

    def _compute(self, predictions: list[Any], references: list[Any]) -> dict[str, Any]:
        guesses = np.hstack(predictions).astype(str)
        labels, numbers = np.unique(np.concatenate([guesses, np.hstack(references).astype(str)]), return_inverse=True)
        examples = [Example("", np.array(gold).astype(str).tolist(), "") for gold in references]
        certain = np.eye(len(labels))[numbers[: len(guesses)]]
        return split_metrics(Predictions(labels.tolist(), examples, certain), train=None)


class TaggingScores(ClassificationScores):
    """The same for a list of tags a sentence, with sentence accuracy and, for BIO tags, span F1."""

    def _feature(self, kind: str) -> Any:
        return datasets.List(datasets.Value(kind))
