"""`dravida.Estimator`."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import issparse
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets, is_multilabel
from sklearn.utils.validation import check_consistent_length, check_is_fitted, column_or_1d

from dravida.api.training import train
from dravida.data.cells import cell_text, is_nested
from dravida.data.examples import IN_MEMORY, Dataset, Example, LabelSet, Source, label_set
from dravida.data.labelled import usable
from dravida.data.names import label_spellings
from dravida.errors import DravidaError
from dravida.models.base import Classifier
from dravida.models.sets import named_sets
from dravida.processes import warn
from dravida.training.recipes import Recipe

Texts = ArrayLike | Iterable[str]


def _texts(given: Texts) -> list[str]:
    """A missing text is an empty one, since every row must get an answer."""
    import pandas

    cells = np.asarray(given, dtype=object)
    if cells.ndim not in (1, 2) or cells.shape[1:] not in ((), (1,)):
        raise DravidaError(f"X has the shape {cells.shape}. Pass one column of texts, such as table['text'].")
    return ["" if pandas.isna(cell) else cell_text(cell) for cell in cells.ravel()]


def _holds_lists(y: Any) -> bool:
    """Whether its rows are lists of labels, and not those of a matrix or of one column."""
    if issparse(y) or not np.iterable(y):
        return False
    cells = np.asarray(y, dtype=object)
    if cells.ndim == 2:
        return cells.shape[1] > 1 and any(isinstance(cell, str) for cell in cells[:1].ravel())
    return any(is_nested(cell) or isinstance(cell, set) for cell in cells.ravel())


class Estimator(ClassifierMixin, BaseEstimator):
    """A recipe as a scikit-learn classifier of texts, for `cross_val_score`, `GridSearchCV` and pipelines.

    `options` are those of `dravida.train`, and are parameters like `recipe`. Once validation has made its choices the
    model is refitted on every row, unless `refit=False`. The fitted model is `model_`. For multi-label
    texts, `y` is a matrix with a column of 0 and 1 for each label.
    """

    def __init__(self, recipe: str | Path | Recipe | None = None, **options: object) -> None:
        self.recipe = recipe
        self._options = options

    def get_params(self, deep: bool = True) -> dict[str, object]:
        return {"recipe": self.recipe, **self._options}

    def set_params(self, **params: object) -> Self:
        super().set_params(**{name: params.pop(name) for name in params.keys() & {"recipe"}})
        self._options = self._options | params
        return self

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.one_d_array, tags.input_tags.two_d_array = True, True, False
        tags.classifier_tags.multi_label = True
        return tags

    def _train(self, texts: list[str], labels: Sequence[str | LabelSet]) -> None:
        check_consistent_length(texts, labels)
        rows = (Example(text, label, str(at)) for at, (text, label) in enumerate(zip(texts, labels), 1))
        examples, notes = usable(enumerate(rows, 1), "train")
        for note in notes:
            warn(note)
        data = Dataset("classify", {"train": examples}, Source(IN_MEMORY))
        options: dict[str, Any] = {"refit": True} | self._options
        self.model_ = train(data, self.recipe, **options).model

    def _fit_label_sets(self, texts: list[str], y: ArrayLike) -> Self:
        truth = y.toarray() if issparse(y) else np.asarray(y)  # type: ignore[union-attr]
        self.classes_ = np.arange(truth.shape[1])
        names = [str(name) for name in getattr(y, "columns", self.classes_)]
        self._train(texts, list(map(label_set, named_sets(truth == 1, names))))
        self._columns = np.array([names.index(label) for label in self.model_.labels])
        return self

    def fit(self, X: Texts, y: ArrayLike) -> Self:
        texts = _texts(X)
        if _holds_lists(y):
            raise DravidaError(
                "For several labels a text, scikit-learn takes a matrix of 0 and 1: pass "
                "MultiLabelBinarizer().fit_transform(y). `dravida.train` takes the lists as they are."
            )
        if is_multilabel(y):
            return self._fit_label_sets(texts, y)
        targets = column_or_1d(y)
        check_classification_targets(targets)
        self._train(texts, list(map(str, targets)))
        # A model that was only corrected keeps all its labels, in its own spellings.
        given, labels = np.unique(targets), self.model_.labels
        spelled = label_spellings(map(str, given), labels)
        classes = {str(each) if str(each) in labels else spelled[str(each)]: each for each in given}
        as_given = int if given.dtype.kind in "iu" else str
        own = [classes[label] if label in classes else as_given(label) for label in labels]
        self.classes_ = np.unique(np.array([*given, *own]))
        self._columns = np.searchsorted(self.classes_, own)
        return self

    def predict_proba(self, X: Texts) -> np.ndarray:
        """A row for each text, and a column for each of `classes_`."""
        check_is_fitted(self)
        texts = _texts(X)
        probabilities = np.zeros((len(texts), len(self.classes_)))
        probabilities[:, self._columns] = self.model_.predict_proba(texts)
        return probabilities

    def predict(self, X: Texts) -> np.ndarray:
        """A class for each text; or, if `y` had a column for each label, a row of 0 and 1."""
        probabilities = self.predict_proba(X)
        if not (isinstance(self.model_, Classifier) and self.model_.multi_label):
            return self.classes_[probabilities.argmax(axis=1)]
        given = np.zeros(probabilities.shape, int)
        given[:, self._columns] = self.model_.chosen(probabilities[:, self._columns])
        return given
