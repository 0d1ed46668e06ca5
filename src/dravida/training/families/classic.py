"""Training scikit-learn estimators on TF-IDF features."""

from typing import Any

import numpy as np
from sklearn import config_context
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_selection import SelectKBest, chi2
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold
from sklearn.naive_bayes import GaussianNB, MultinomialNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier

from dravida.data.examples import inputs_of
from dravida.errors import DravidaError, first_line
from dravida.models.classic import ClassicClassifier, as_input, vectorizer
from dravida.training.fit_cache import FitRequest, Fitted
from dravida.training.sampling import class_weights
from dravida.training.settings import ClassicSettings

_ESTIMATORS: dict[str, tuple[Any, dict[str, Any]]] = {
    "logistic_regression": (LogisticRegression, {"max_iter": 1000}),
    "svm": (LinearSVC, {}),
    "random_forest": (RandomForestClassifier, {"n_jobs": -1}),
    "decision_tree": (DecisionTreeClassifier, {}),
    "mlp": (MLPClassifier, {"early_stopping": True, "n_iter_no_change": 4, "max_iter": 500}),
    "gaussian_nb": (GaussianNB, {}),
    "multinomial_nb": (MultinomialNB, {}),
    "knn": (KNeighborsClassifier, {}),
}
_PLATT_FOLDS = 5


def _platt_splits(targets: np.ndarray, seed: int) -> list[tuple[np.ndarray, np.ndarray]]:
    if np.bincount(targets).min() < 2:
        raise DravidaError("Platt scaling needs two training examples of every label. Merge or drop the rarest label.")
    folds = StratifiedKFold(min(_PLATT_FOLDS, np.bincount(targets).min()), shuffle=True, random_state=seed)
    return list(folds.split(targets, targets))


def _fitted_estimator(request: FitRequest[ClassicSettings], features: Any, targets: np.ndarray) -> Any:
    settings = request.settings
    kind, defaults = _ESTIMATORS[settings.estimator]
    estimator = kind(**defaults | settings.parameters)
    if "random_state" in estimator.get_params():
        estimator.set_params(random_state=request.seed)
    weights = class_weights(targets, len(request.data.labels), settings.class_weights)[targets]
    if settings.estimator == "svm":
        # LinearSVC and a sigmoid, because SVC(probability=True) takes a hundred times as long.
        platt = CalibratedClassifierCV(estimator, cv=_platt_splits(targets, request.seed), ensemble=False)
        with config_context(enable_metadata_routing=True):
            estimator.set_fit_request(sample_weight=False)
            platt.fit(features, targets, sample_weight=weights)
        for svm in (estimator, platt.calibrated_classifiers_[0].estimator):
            vars(svm).pop("_metadata_request", None)  # it points back at the SVM, which skops cannot store
        return platt.set_params(cv=None)
    if settings.estimator == "mlp":
        counts = np.bincount(targets)
        # Its own stratified tenth needs a row of every class.
        if counts.min() < 2 or len(targets) < 10 * len(counts):
            estimator.set_params(early_stopping=False)
        pipeline = make_pipeline(StandardScaler(with_mean=False), estimator)
        pipeline.fit(features, targets, mlpclassifier__sample_weight=weights)
        for scratch in ("_optimizer", "_best_coefs", "_best_intercepts"):
            vars(estimator).pop(scratch, None)  # three more copies of the weights
        return pipeline
    return estimator.fit(as_input(estimator, features), targets)


def _fitted_features(settings: ClassicSettings, texts: list[str], targets: np.ndarray) -> tuple[Any, Any]:
    """The vectoriser, and the texts' features."""
    kind = settings.analyzer, settings.ngram_range, settings.sublinear_tf
    features = vectorizer(*kind, **{name: getattr(settings, name) for name in ("min_df", "max_df", "max_features")})
    matrix = features.fit_transform(texts)
    if settings.select_features and settings.select_features < matrix.shape[1]:
        chosen = SelectKBest(chi2, k=settings.select_features).fit(matrix, targets).get_support()
        features = vectorizer(*kind, vocabulary=features.get_feature_names_out()[chosen])
        matrix = features.fit_transform(texts)
    return features, matrix


def fit(request: FitRequest[ClassicSettings]) -> Fitted:
    targets = request.targets(request.data.train)
    try:
        features, matrix = _fitted_features(request.settings, inputs_of(request.data.train), targets)
        estimator = _fitted_estimator(request, matrix, targets)
    except DravidaError:
        raise
    except (ValueError, TypeError) as error:
        raise DravidaError(f"scikit-learn could not fit {request.recipe.name}: {first_line(error)}") from error
    return Fitted(ClassicClassifier(request.data.labels, features, estimator), request.recipe)
