"""Training the hashed tagger, from words whose tags may be known only in part."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch.nn import functional

from dravida.errors import DravidaError
from dravida.models.hashed.features import word_features
from dravida.models.hashed.network import weight_shapes, word_scores
from dravida.models.hashed.tagger import HashedTagger
from dravida.models.sentences import NumberedSentences
from dravida.models.spelling.features import KnownHashes
from dravida.processes import progress
from dravida.training.fit_cache import FitRequest, Fitted
from dravida.training.sampling import one_draw
from dravida.training.settings import HashedSettings

_BATCH_SENTENCES, _FEWEST_STEPS = 96, 200
_RATE, _EMBEDDING_RATE, _WEIGHT_DECAY, _WARM_UP = 4e-3, 1e-2, 0.1, 0.05
_FEATURE_DROPOUT = 0.45
_RULED_OUT = -1e4


class Lesson(NamedTuple):
    """A sentence, with the labels that each word may have. A word with none of a head's teaches it nothing."""

    words: list[str]
    labels: Sequence[Collection[str]]
    share: float = 1.0  # of the epochs, in which it is drawn


def _commonest_hashes(hashes: np.ndarray, frequencies: np.ndarray, most: int) -> np.ndarray:
    distinct, places = np.unique(hashes, return_inverse=True)
    totals = np.bincount(places, frequencies)
    return np.sort(distinct[np.argsort(-totals, kind="stable")[:most]])


def _spans(starts: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """Every index of these spans, end to end."""
    return np.repeat(starts - sizes.cumsum() + sizes, sizes) + np.arange(sizes.sum())


def _batches(shares: np.ndarray, epochs: int, generator: np.random.Generator) -> list[np.ndarray]:
    batches: list[np.ndarray] = []
    while epochs > 0 or len(batches) < _FEWEST_STEPS:
        drawn = generator.permutation(np.flatnonzero(generator.random(len(shares)) < shares))
        batches += np.array_split(drawn, -(-len(drawn) // _BATCH_SENTENCES))
        epochs -= 1
    return batches


def _dropped(rows: torch.Tensor, rate: float) -> torch.Tensor:
    return rows * ((torch.rand_like(rows) >= rate) / (1 - rate))


def _loss(scores: torch.Tensor, allowed: torch.Tensor) -> torch.Tensor:
    """Minus the log probability of each word's allowed labels together."""
    ruled_out = ~allowed & allowed.any(1, keepdim=True)
    return (scores.logsumexp(1) - scores.masked_fill(ruled_out, _RULED_OUT).logsumexp(1)).mean()


def _quantized(embeddings: np.ndarray) -> dict[str, np.ndarray]:
    scales = (np.abs(embeddings).max(axis=1) / 127).clip(min=1e-4).astype(np.float16)
    return {"embeddings": (embeddings / scales[:, None]).round().clip(-127, 127).astype(np.int8), "scales": scales}


def fit_tagger(
    lessons: Sequence[Lesson], heads: Sequence[Sequence[str]], settings: HashedSettings, seed: int
) -> HashedTagger:
    """A tagger for the labels of the first head. Any other heads are side tasks, which help it to learn."""
    torch.manual_seed(seed)
    labels = [label for head in heads for label in head]
    words, places, lengths = NumberedSentences.of([lesson.words for lesson in lessons])
    found, shares = word_features(words), np.array([lesson.share for lesson in lessons])
    counts, frequencies = np.diff(found.bounds), np.bincount(places, np.repeat(shares, lengths))
    known = _commonest_hashes(found.hashes, np.repeat(frequencies, counts), settings.max_features)
    rows = KnownHashes(known).rows(found)
    kinds: dict[frozenset[str], int] = {}
    targets = np.array([kinds.setdefault(frozenset(its), len(kinds)) for one in lessons for its in one.labels])
    allowed = torch.tensor([[label in kind for label in labels] for kind in kinds])

    embeddings = (0.02 * torch.randn(len(known) + 1, settings.embedding_size)).requires_grad_()
    shapes = weight_shapes(settings.embedding_size, settings.hidden_size, len(labels))
    weights = {name: (torch.randn(shape) * 0.5 / shape[0] ** 0.5).requires_grad_() for name, shape in shapes.items()}
    groups: list[dict[str, object]] = [
        {"params": [embeddings], "lr": _EMBEDDING_RATE},
        {"params": list(weights.values())},
    ]
    optimizer = torch.optim.AdamW(groups, _RATE, weight_decay=_WEIGHT_DECAY, fused=True)
    batches = _batches(shares, settings.passes, np.random.default_rng(seed))
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimizer, lambda step: min((step + 1) / (_WARM_UP * len(batches)), 1 - step / len(batches))
    )
    first_words, first_rows, head_sizes = lengths.cumsum() - lengths, counts.cumsum() - counts, list(map(len, heads))
    for batch in progress(batches, "step", len(batches)):
        positions = _spans(first_words[batch], lengths[batch])
        sizes = counts[places[positions]]
        features = torch.from_numpy(rows[_spans(first_rows[places[positions]], sizes)])
        strengths = torch.from_numpy(np.repeat(sizes**-0.5, sizes)).float() * (features < len(known))
        vectors = functional.embedding_bag(
            features,
            embeddings,
            torch.from_numpy(sizes.cumsum() - sizes),
            mode="sum",
            per_sample_weights=_dropped(strengths, _FEATURE_DROPOUT),
        )
        members = torch.eye(len(batch)).repeat_interleave(torch.from_numpy(lengths[batch]), dim=1)
        scores = word_scores(
            torch, weights, vectors, lengths[batch], members.matmul, lambda states: _dropped(states, settings.dropout)
        )
        losses = map(_loss, scores.split(head_sizes, 1), allowed[targets[positions]].split(head_sizes, 1))
        torch.stack(list(losses)).sum().backward()
        optimizer.step()
        schedule.step()
        optimizer.zero_grad()
    tensors = {name: weight.detach().numpy() for name, weight in weights.items()}
    tensors["output"] = tensors["output"][:, : len(heads[0])].copy()
    return HashedTagger(heads[0], tensors | {"hashes": known} | _quantized(embeddings.detach().numpy()[:-1]))


def fit(request: FitRequest[HashedSettings]) -> Fitted:
    if request.data.task != "tag":
        raise DravidaError('The hashed network tags words. To classify texts, use `model="ngram"`.')
    train = one_draw(request.data.train, request.odds, request.seed)
    lessons = [Lesson(example.input, [[tag] for tag in example.label]) for example in train]
    return Fitted(fit_tagger(lessons, [request.data.labels], request.settings, request.seed), request.recipe)
