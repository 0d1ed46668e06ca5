"""Learning new labels from what trained classifiers say of the same texts."""

from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression

from dravida.data.examples import inputs_of
from dravida.errors import DravidaError
from dravida.models.base import Classifier
from dravida.models.transfer import TransferClassifier, answers_of
from dravida.training.fit_cache import FitRequest, Fitted
from dravida.training.settings import TransferSettings


def _regression(answers: np.ndarray, targets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    if targets.all():  # a label that every multi-label row has
        return np.zeros((answers.shape[1], 1)), np.log([len(targets) + 1])
    regression = LogisticRegression(max_iter=1000).fit(answers, targets)
    return regression.coef_.T, regression.intercept_


def fit(request: FitRequest[TransferSettings]) -> Fitted:
    names, train = request.settings.sources, request.data.train
    if request.data.task != "classify" or not names:
        raise DravidaError("The transfer family classifies texts, and needs trained classifiers in `sources=`.")
    sources = [Classifier.from_pretrained(name) for name in names]
    answers, targets = answers_of(sources, inputs_of(train)), request.targets(train)
    parts = [_regression(answers, own) for own in (targets.T if request.data.multi_label else [targets])]
    weights, bias = map(np.hstack, zip(*parts))
    if len(bias) == 1:  # for two labels, scikit-learn gives only the second one's logit
        weights, bias = np.hstack([np.zeros_like(weights), weights]), np.append(0, bias)
    request.note(f"Outside data: it reads the answers of {', '.join(Path(name).name for name in names)}.")
    return Fitted(TransferClassifier(request.data.labels, sources, weights, bias), request.recipe)
