"""Training an n-gram model on a few hundred classical poems, with help from Natrinai and a lexicon of convention."""

import numpy as np
from scipy import sparse
from sklearn.feature_selection import chi2

from dravida.data.corpora.kuruntokai import conventional_words, natrinai
from dravida.data.examples import Example, inputs_of
from dravida.data.splitting import fold_numbers
from dravida.errors import DravidaError
from dravida.evaluation.calibration import fit_calibration, tune_decisions
from dravida.models.ngram import kernels
from dravida.models.ngram.classifier import NgramClassifier
from dravida.models.ngram.scoring import Weights
from dravida.training.auxiliary import cleaned_like_target, without_held_out
from dravida.training.design import Design
from dravida.training.fit_cache import FitRequest, Fitted
from dravida.training.sampling import class_weights
from dravida.training.settings import PoemSettings
from dravida.training.svm import fit_svm

# Chosen by repeated cross-validation on Kuruntokai's training and validation poems, for both tasks and views at once.
_POEM_COST, _WORD_COST = 0.04, 0.08
_IDF_POWER, _CHI2_POWER, _LEXICON_FACTOR = 1.5, 0.25, 2.0
_BLOCK_SCALES = np.sqrt([2.0, 0.5, 0.5], dtype=np.float32)  # characters, sounds and words
_CANDIDATE_FEATURES, _FEATURES = 60_000, 20_000
_FOLDS = 5


def _sister_poems(request: FitRequest[PoemSettings], view: str) -> list[Example]:
    """Natrinai's poems, with the labels that are being learnt."""
    rows = [Example(poem[view], poem[task], "") for poem in natrinai() for task in ("tinai", "emotion")]
    rows = without_held_out([row for row in rows if row.label in request.data.labels], [request.data])
    request.also_learnt.extend(rows)
    caveat = ", model-labelled" if "lamentation" in request.data.labels else ""
    request.note(f"Outside data: the {view} of {len(rows)} poems of Natrinai{caveat}.")
    return cleaned_like_target(request, rows)


def _emphasise(design: Design, targets: np.ndarray, sisters: np.ndarray, words: np.ndarray) -> None:
    """Weigh n-grams by what the rows from outside say of them, so that no fold's own labels have a part in it."""
    matrix = design.views[0][0][:, :-1]
    emphasis = design.idf.astype(np.float32) ** _IDF_POWER * np.where(matrix[words].sum(axis=0) > 0, _LEXICON_FACTOR, 1)
    kept = np.arange(len(emphasis))
    if len(sisters):
        outside = np.append(sisters, words)
        telling = np.nan_to_num(chi2(matrix[outside], targets[outside])[0])
        emphasis, kept = emphasis * telling**_CHI2_POWER, np.sort(np.argsort(-telling, kind="stable")[:_FEATURES])
    design.keep(design.buckets[kept], emphasis[kept].astype(np.float16))


def fit(request: FitRequest[PoemSettings]) -> Fitted:
    if request.data.task != "classify":
        raise DravidaError('The poem model classifies texts. To tag words, use `model="crf"`.')
    labels, poems, lexicon = request.data.labels, request.data.train, conventional_words()
    if request.settings.natrinai and (foreign := set(labels) - set(lexicon)):
        raise DravidaError(
            f"Natrinai has no poem labelled {', '.join(sorted(foreign))}. Its labels are {', '.join(lexicon)}. "
            "Train without `natrinai=`."
        )
    # Each word is a training row of its own, which is a prior on its n-grams that the poems can overrule.
    words = [Example(word, label, "") for label in labels for word in lexicon.get(label, [])]
    sisters = _sister_poems(request, request.settings.natrinai) if request.settings.natrinai else []
    if words:
        request.note(f"Outside data: {len(words)} conventional words of these labels, which a language model wrote.")
    rows = poems + sisters + words
    targets, first_word = request.targets(rows), len(rows) - len(words)
    design = Design(inputs_of(rows), np.ones(len(labels))).keep_commonest(_CANDIDATE_FEATURES)
    _emphasise(design, targets, np.arange(len(poems), first_word), np.arange(first_word, len(rows)))
    scales = np.append(_BLOCK_SCALES[design.buckets >> kernels.BUCKET_BITS], np.float32(1))
    matrix, aims = (design.views[0][0] @ sparse.diags_array(scales)).tocsr(), np.eye(len(labels))[targets]
    costs = _POEM_COST * class_weights(targets[:first_word], len(labels), "balanced")[targets]
    costs[first_word:] = _WORD_COST

    # Only the poems themselves are in folds, so the probabilities are calibrated to them.
    folds = np.array(fold_numbers(poems, _FOLDS, request.seed) + [-1] * (len(rows) - len(poems)))
    scores, gold = np.empty((len(poems), len(labels))), targets[: len(poems)]
    for fold in range(_FOLDS):
        held = np.flatnonzero(folds == fold)
        scores[held] = matrix[held] @ fit_svm(matrix, aims, costs, np.flatnonzero(folds != fold), request.seed)
    scaling, bias = fit_calibration(scores, gold, mixes=False)
    offsets, scale = tune_decisions(scores @ scaling + bias, gold, request.data.metric, "classify")

    weights = scales[:, None] * fit_svm(matrix, aims, costs, np.arange(len(rows)), request.seed) @ scaling * scale
    bias = weights[-1] + (bias + offsets) * scale
    model = NgramClassifier(labels, Weights(design.buckets, design.idf, weights[:-1], bias, design.negation))
    return Fitted(model, request.recipe)
