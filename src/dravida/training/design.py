"""Texts as a sparse matrix of n-gram features, weighed exactly as `kernels.score` weighs them."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy import sparse

from dravida.data.names import label_key
from dravida.models.ngram import kernels
from dravida.models.ngram.features import Features, extract
from dravida.training.svm import fit_svm

_KEEP_SINGLETONS_BELOW = 200
# "Not bad" leans to good, though less than "good" does.
_NEGATED_POLARITY = -0.5


def negation_factors(labels: list[str]) -> np.ndarray:
    """Negation turns a word's evidence round for `positive` and `negative`, and says nothing of other labels."""
    is_polar = np.isin([label_key(label) for label in labels], ["positive", "negative"])
    return np.where(is_polar & (is_polar.sum() == 2), _NEGATED_POLARITY, 1.0)


def _incidence(columns: np.ndarray, starts: np.ndarray, width: int) -> sparse.csr_array:
    index_type = np.int32 if len(columns) < 2**31 else np.int64
    parts = np.ones(len(columns), np.float32), columns, starts.astype(index_type)
    return sparse.csr_array(parts, shape=(len(starts) - 1, width))


def _squared_lengths(rows: sparse.csr_array) -> np.ndarray:
    """An n-gram that a token has twice is squared twice, as in the kernel; `power` would add the two up first."""
    return sparse.csr_array((rows.data**2, rows.indices, rows.indptr), shape=rows.shape).sum(axis=1)


class _Units(NamedTuple):
    """A unit is a distinct token, or a pair of neighbours, which is treated as a token with a single feature."""

    of_texts: sparse.csr_array
    negated: sparse.csr_array  # the part of `of_texts` that is negated
    buckets: np.ndarray
    starts: np.ndarray


def _units(features: Features) -> _Units:
    tokens, text_starts, token_buckets, bucket_starts, pair_buckets, is_negated = features
    token_count = len(bucket_starts) - 1
    pairs, pair_numbers = np.unique(pair_buckets, return_inverse=True)
    negated_starts = np.append(0, is_negated.cumsum())[text_starts]
    negated = _incidence(tokens[is_negated], negated_starts, token_count + len(pairs))
    has_token = _incidence(tokens, text_starts, token_count)
    for matrix in (has_token, negated):
        matrix.sum_duplicates()
        matrix.data[:] = 1
    return _Units(
        sparse.hstack([has_token, _incidence(pair_numbers.astype(np.int32), text_starts, len(pairs))], format="csr"),
        negated,
        np.concatenate([token_buckets, pairs]),
        np.concatenate([bucket_starts, bucket_starts[-1] + 1 + np.arange(len(pairs))]),
    )


class Design:
    """A row for each text, and a column for each of `buckets` and then for the constant 1."""

    def __init__(self, texts: list[str], negation: np.ndarray) -> None:
        """`negation` has a factor for each label. Call `keep` or `keep_commonest` next."""
        self.negation, self._units = negation, _units(extract(texts))
        counts = np.repeat(self._units.of_texts.sum(axis=0), np.diff(self._units.starts))
        self.frequency = np.bincount(self._units.buckets, counts, kernels.BUCKETS)

    def keep_commonest(self, most: int) -> "Design":
        text_count = self._units.of_texts.shape[0]
        buckets = np.flatnonzero(self.frequency >= (1 if text_count < _KEEP_SINGLETONS_BELOW else 2))
        buckets = np.sort(buckets[np.argsort(-self.frequency[buckets], kind="stable")[:most]])
        idf = 1 + np.log((1 + text_count) / (1 + self.frequency[buckets].clip(max=text_count)))
        return self.keep(buckets, idf.astype(np.float16))

    def keep(self, buckets: np.ndarray, idf: np.ndarray) -> "Design":
        self.buckets, self.idf, units = buckets, idf, self._units
        features = _incidence(units.buckets, units.starts, kernels.BUCKETS)[:, buckets]
        features.data *= idf[features.indices]
        edges = np.searchsorted(buckets, np.arange(kernels.BLOCKS + 1) << kernels.BUCKET_BITS)
        blocks = [features[:, start:end] for start, end in pairwise(edges)]
        scalings = [
            sparse.diags_array(1 / np.sqrt(units.of_texts @ _squared_lengths(block)).clip(min=1e-6)) for block in blocks
        ]
        constant = sparse.csr_array(np.ones((units.of_texts.shape[0], 1), np.float32))

        def matrix(factor: float) -> sparse.csr_array:
            counts = units.of_texts + units.negated * np.float32(factor - 1)
            parts = [scaling @ counts @ block for scaling, block in zip(scalings, blocks)]
            return sparse.hstack([*parts, constant], format="csr", dtype=np.float32)

        # Each with the labels that see the texts that way.
        self.views = [(matrix(factor), np.flatnonzero(self.negation == factor)) for factor in np.unique(self.negation)]
        return self

    def fit(self, targets: np.ndarray, costs: np.ndarray, rows: np.ndarray, seed: int) -> np.ndarray:
        """The SVMs' weights, from some rows: see `fit_svm`."""
        weights = np.empty((len(self.buckets) + 1, len(self.negation)), np.float32)
        for matrix, labels in self.views:
            weights[:, labels] = fit_svm(matrix, np.ascontiguousarray(targets[:, labels]), costs, rows, seed)
        return weights

    def scores(self, weights: np.ndarray, rows: np.ndarray) -> np.ndarray:
        scores = np.empty((len(rows), len(self.negation)))
        for matrix, labels in self.views:
            scores[:, labels] = matrix[rows] @ weights[:, labels]
        return scores
