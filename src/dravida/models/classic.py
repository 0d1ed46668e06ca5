"""TF-IDF features under a scikit-learn estimator."""

from collections.abc import Sequence
from pathlib import Path
from typing import Self
from zipfile import ZIP_DEFLATED

import numpy as np
import skops.io
from safetensors.numpy import load_file, save_file
from scipy.sparse import csr_matrix
from sklearn.base import BaseEstimator
from sklearn.feature_extraction.text import TfidfVectorizer

from dravida.errors import DravidaError
from dravida.files import read_json, write_json
from dravida.models.base import Classifier, Config
from dravida.text.normalization import normalize
from dravida.text.words import split_words

# Beyond skops's own list. A folder cannot add to it.
TRUSTED_TYPES = [
    "scipy.sparse._csr.csr_array",
    "scipy.sparse._csr.csr_matrix",
    "sklearn.calibration._CalibratedClassifier",
    "sklearn.calibration._SigmoidCalibration",
    "sklearn.tree._tree.Tree",
]
_BATCH_TEXTS = 2_048


def _prepared(text: str) -> str:
    return normalize(text).lower()


def vectorizer(analyzer: str, ngram_range: Sequence[int], sublinear_tf: bool, **options: object) -> TfidfVectorizer:
    return TfidfVectorizer(
        analyzer=analyzer,
        ngram_range=tuple(ngram_range),
        sublinear_tf=sublinear_tf,
        preprocessor=_prepared,
        tokenizer=split_words if analyzer == "word" else None,
        token_pattern=None,
        dtype=np.float32,
        **options,
    )


def as_input(estimator: BaseEstimator, features: csr_matrix) -> csr_matrix | np.ndarray:
    """Gaussian naive Bayes is the one estimator here that takes no sparse matrix."""
    return features if estimator.__sklearn_tags__().input_tags.sparse else features.toarray()


class ClassicClassifier(Classifier):
    family = "classic"
    libraries = ("scikit-learn", "skops")

    def __init__(self, labels: Sequence[str], features: TfidfVectorizer, estimator: BaseEstimator) -> None:
        super().__init__(labels)
        self.features, self.estimator = features, estimator

    def probabilities(self, texts: list[str]) -> np.ndarray:
        batches = (self.features.transform(texts[at : at + _BATCH_TEXTS]) for at in range(0, len(texts), _BATCH_TEXTS))
        rows = np.concatenate([self.estimator.predict_proba(as_input(self.estimator, batch)) for batch in batches])
        return rows / rows.sum(axis=1, keepdims=True, dtype=np.float64)

    def write(self, folder: Path) -> Config:
        # The vocabulary as JSON is a fortieth of its size under skops, and loads at once.
        write_json(folder / "vocabulary.json", self.features.get_feature_names_out().tolist())
        save_file({"idf": self.features.idf_}, folder / "idf.safetensors")
        skops.io.dump(self.estimator, folder / "estimator.skops", compression=ZIP_DEFLATED, compresslevel=1)
        return {
            "features": {name: getattr(self.features, name) for name in ("analyzer", "ngram_range", "sublinear_tf")}
        }

    @classmethod
    def read(cls, folder: Path, config: Config) -> Self:
        path = folder / "estimator.skops"
        if untrusted := set(skops.io.get_untrusted_types(file=path)) - set(TRUSTED_TYPES):
            raise DravidaError(f"{path} holds types that are not trusted: {', '.join(sorted(untrusted))}.")
        stored = config["features"]
        vocabulary = read_json(folder / "vocabulary.json")
        features = vectorizer(stored["analyzer"], stored["ngram_range"], stored["sublinear_tf"], vocabulary=vocabulary)
        features.idf_ = load_file(folder / "idf.safetensors")["idf"]
        return cls(config["labels"], features, skops.io.load(path, trusted=TRUSTED_TYPES))
