"""Texts as a sparse matrix of n-gram features, weighed exactly as `kernels.score` weighs them."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial, reduce
from itertools import pairwise
from operator import iadd
from typing import NamedTuple, TypeVar

import numpy as np
from scipy import sparse

from dravida.data.names import label_key
from dravida.models.ngram import kernels
from dravida.models.ngram.features import Features, extract
from dravida.processes import core_count
from dravida.training.svm import fit_svm

_KEEP_SINGLETONS_BELOW = 200
# Only the finished matrix is ever whole. On their way to it, texts take four times the memory.
_ROWS_AT_ONCE, _MOST_THREADS = 4_096, 4

Result = TypeVar("Result")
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


def _stacked(parts: Iterable[sparse.csr_array], most_entries: int) -> sparse.csr_array:
    """`sparse.vstack`, but with one part in memory at a time. Room that is never written takes none."""
    index_type = sparse.get_index_dtype(maxval=most_entries)
    values, columns, starts = np.empty(most_entries, np.float32), np.empty(most_entries, index_type), [0]
    for part in parts:
        span = slice(starts[-1], starts[-1] + part.nnz)
        values[span], columns[span] = part.data, part.indices
        starts += (span.start + part.indptr[1:].astype(np.int64)).tolist()
    for array in (values, columns):
        array.resize(starts[-1], refcheck=False)
    return sparse.csr_array((values, columns, np.array(starts, index_type)), shape=(len(starts) - 1, part.shape[1]))


class _Units(NamedTuple):
    """A unit is a distinct token, or a pair of neighbours, which is treated as a token with a single feature."""

    of_texts: sparse.csr_array
    negated: sparse.csr_array  # the part of `of_texts` that is negated
    features: sparse.csr_array  # each unit's buckets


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
    starts = np.append(bucket_starts, bucket_starts[-1] + 1 + np.arange(len(pairs)))
    return _Units(
        sparse.hstack([has_token, _incidence(pair_numbers.astype(np.int32), text_starts, len(pairs))], format="csr"),
        negated,
        _incidence(np.append(token_buckets, pairs), starts, kernels.BUCKETS),
    )


def _rows(units: _Units, buckets: np.ndarray, idf: np.ndarray, negation: float) -> sparse.csr_array:
    features = units.features[:, buckets]
    features.data *= idf[features.indices]
    counts = units.of_texts + units.negated * np.float32(negation - 1)
    parts = []
    for start, end in pairwise(np.searchsorted(buckets, np.arange(kernels.BLOCKS + 1) << kernels.BUCKET_BITS)):
        block = features[:, start:end]
        scaling = sparse.diags_array(1 / np.sqrt(units.of_texts @ _squared_lengths(block)).clip(min=1e-6))
        parts.append(scaling @ counts @ block)
    constant = sparse.csr_array(np.ones((counts.shape[0], 1), np.float32))
    return sparse.hstack([*parts, constant], format="csr", dtype=np.float32)


class Design:
    """A row for each text, and a column for each of `buckets` and then for the constant 1."""

    def __init__(self, texts: list[str], negation: np.ndarray) -> None:
        """`negation` has a factor for each label. Call `keep` or `keep_commonest` next."""
        self.negation, self._texts = negation, texts
        self.frequency = reduce(iadd, self._in_shares(lambda units: units.of_texts.sum(axis=0) @ units.features))

    def _in_shares(self, work: Callable[[_Units], Result]) -> Iterator[Result]:
        shares = [self._texts[first : first + _ROWS_AT_ONCE] for first in range(0, len(self._texts), _ROWS_AT_ONCE)]
        with ThreadPoolExecutor(min(core_count(), _MOST_THREADS)) as pool:
            yield from pool.map(lambda texts: work(_units(extract(texts))), shares)

    def keep_commonest(self, most: int) -> "Design":
        text_count = len(self._texts)
        buckets = np.flatnonzero(self.frequency >= (1 if text_count < _KEEP_SINGLETONS_BELOW else 2))
        buckets = np.sort(buckets[np.argsort(-self.frequency[buckets], kind="stable")[:most]])
        idf = 1 + np.log((1 + text_count) / (1 + self.frequency[buckets].astype(np.int64).clip(max=text_count)))
        return self.keep(buckets, idf.astype(np.float16))

    def keep(self, buckets: np.ndarray, idf: np.ndarray) -> "Design":
        self.buckets, self.idf = buckets, idf
        most_entries = int(self.frequency[buckets].sum(dtype=np.int64)) + len(self._texts)

        def matrix(factor: float) -> sparse.csr_array:
            work = partial(_rows, buckets=buckets, idf=idf.astype(np.float32), negation=factor)
            return _stacked(self._in_shares(work), most_entries)

        # Each with the labels that see the texts that way.
        self.views = [(matrix(factor), np.flatnonzero(self.negation == factor)) for factor in np.unique(self.negation)]
        return self

    def fit(self, targets: np.ndarray, costs: np.ndarray, rows: np.ndarray, seed: int) -> np.ndarray:
        """The SVMs' weights, from some rows: see `fit_svm`."""
        if len(self.views) == 1:  # with hundreds of labels, picking their columns would cost as much as fitting
            return fit_svm(self.views[0][0], targets, costs, rows, seed)
        weights = np.empty((len(self.buckets) + 1, len(self.negation)), np.float32)
        for matrix, labels in self.views:
            weights[:, labels] = fit_svm(matrix, np.ascontiguousarray(targets[:, labels]), costs, rows, seed)
        return weights

    def scores(self, weights: np.ndarray, rows: np.ndarray) -> np.ndarray:
        scores = np.empty((len(rows), len(self.negation)))
        for matrix, labels in self.views:
            own = weights if len(self.views) == 1 else np.ascontiguousarray(weights[:, labels])
            for first in range(0, len(rows), _ROWS_AT_ONCE):
                scores[first : first + _ROWS_AT_ONCE, labels] = matrix[rows[first : first + _ROWS_AT_ONCE]] @ own
        return scores
