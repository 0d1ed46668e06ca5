"""Fitting a ready n-gram classifier, and calibrating it on validation comments."""

import random
from collections.abc import Iterable

import numpy as np

from dravida.data.corpora.held_out import may_be_learnt
from dravida.evaluation.calibration import fit_calibration, tune_decisions
from dravida.models.ngram.classifier import NgramClassifier
from dravida.models.ngram.scoring import Weights
from dravida.text.plain import STEP, plain_text
from dravida.text.respelling import respell
from dravida.training.design import Design, negation_factors
from dravida.training.ready.material import Pairs, Portion

SEED = 42


class Curriculum:
    """Distinct texts that may be learnt, each with a probability for every label and a weight."""

    def __init__(self, labels: list[str], portions: Iterable[Portion]) -> None:
        self.labels, self._generator = labels, random.Random(SEED)
        self._rows: dict[str, tuple[np.ndarray, float]] = {}
        certain = dict(zip(labels, np.eye(len(labels))))
        for portion in portions:
            self.add(((text, certain[label]) for text, label in portion.pairs), portion.weight, portion.respellings)

    def add(self, rows: Iterable[tuple[str, np.ndarray]], weight: float, respellings: int = 0) -> None:
        for text, target in rows:
            plain = plain_text(text).lower()
            if plain in self._rows or not (may_be_learnt(text) and may_be_learnt(plain)):
                continue
            self._rows[plain] = target, weight
            for copy in (respell(plain, self._generator) for _ in range(respellings)):
                if copy not in self._rows and may_be_learnt(copy):
                    self._rows[copy] = target, weight / 2 / respellings

    def __len__(self) -> int:
        return len(self._rows)

    def fit(
        self, kind: type[NgramClassifier], validation: Pairs, metric: str, cost: float, max_features: int
    ) -> NgramClassifier:
        """Validation sets only the scale of the scores, and an offset for each label."""
        targets, weights = map(np.array, zip(*self._rows.values()))
        negation = negation_factors(self.labels)
        design = Design(list(self._rows), negation).keep_commonest(max_features)
        matrix = design.fit(targets, cost * weights, np.arange(len(self)), SEED)

        held = Design([plain_text(text) for text, _ in validation], negation).keep(design.buckets, design.idf)
        scores = held.scores(matrix, np.arange(len(validation)))
        gold = np.array([self.labels.index(label) for _, label in validation])
        scaling, bias = fit_calibration(scores, gold, mixes=False)
        offsets, scale = tune_decisions(scores @ scaling + bias, gold, metric, "classify")
        matrix = matrix @ scaling * scale
        bias = matrix[-1] + (bias + offsets) * scale
        model = kind(self.labels, Weights(design.buckets, design.idf, matrix[:-1], bias, negation))
        model.steps = [STEP]
        return model
