"""Building the ready models of Kuruntokai: the emotion and the tinai, each from the verse and from the urai."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from sklearn.feature_selection import chi2

from dravida.data.corpora import CORPORA
from dravida.data.corpora.kuruntokai import natrinai
from dravida.data.examples import Example, labels_of
from dravida.data.splitting import fold_numbers
from dravida.evaluation.analyses import calibration
from dravida.evaluation.calibration import fit_calibration, tune_decisions
from dravida.evaluation.metrics import split_metrics
from dravida.evaluation.predictions import Predictions, pooled
from dravida.models.base import Classifier, Model
from dravida.models.cleaning import cleaner
from dravida.models.ensemble import EnsembleClassifier
from dravida.models.ngram.classifier import NgramClassifier
from dravida.models.ngram.scoring import Weights
from dravida.models.provenance import Provenance
from dravida.training.design import Design
from dravida.training.ready.linear import SEED
from dravida.training.sampling import class_weights


class Member(NamedTuple):
    steps: list[str]
    features: int  # how many n-grams it keeps: those that say most about the label


# The steps, the numbers of features, the cost and the use of Natrinai were chosen by cross-validation on the training
# and validation poems.
_MEMBERS = {
    ("emotion", "verse"): [Member(["reform", "drop_punctuation"], 1_000)],
    ("emotion", "urai"): [Member(["drop_punctuation"], 4_000), Member(["clause_ends", "drop_punctuation"], 1_000)],
    ("tinai", "verse"): [Member(["reform", "drop_punctuation"], 4_000)],
    ("tinai", "urai"): [Member(["drop_punctuation"], 4_000)],
}
_COST = 0.1
_CANDIDATE_FEATURES = 60_000
_FOLDS = 5
_PURPOSES = {
    "emotion": "Tells whether a classical Tamil love poem is one of lamentation or of consolation",
    "tinai": "Names the tinai of a classical Tamil love poem, the landscape that stands for a phase of love",
}
_VIEWS = {"verse": "its verse", "urai": "its urai, the explanation in prose"}


def _fit_member(member: Member, poems: list[Example], others: list[Example]) -> NgramClassifier:
    """Calibrated on out-of-fold scores of `poems`. The `others` are from another anthology, and in no fold."""
    rows, clean = poems + others, cleaner(member.steps)
    labels = sorted(set(labels_of(rows)))
    targets = np.array([labels.index(row.label) for row in rows])
    costs = _COST * class_weights(targets, len(labels), "balanced")[targets]
    design = Design([clean(row.text) for row in rows], np.ones(len(labels))).keep_commonest(_CANDIDATE_FEATURES)
    buckets, idf, matrix = design.buckets, design.idf, design.views[0][0][:, :-1]

    def fitted(learnt: np.ndarray) -> np.ndarray:
        """It leaves `design` with the features that these rows chose."""
        telling = np.nan_to_num(chi2(matrix[learnt], targets[learnt])[0])
        kept = np.sort(np.argsort(-telling, kind="stable")[: member.features])
        return design.keep(buckets[kept], idf[kept]).fit(np.eye(len(labels))[targets], costs, learnt, SEED)

    folds = np.array(fold_numbers(poems, _FOLDS) + [-1] * len(others))
    scores, gold = np.empty((len(poems), len(labels))), targets[: len(poems)]
    for fold in range(_FOLDS):
        held = np.flatnonzero(folds == fold)
        weights = fitted(np.flatnonzero(folds != fold))
        scores[held] = design.scores(weights, held)
    scaling, bias = fit_calibration(scores, gold, mixes=False)
    offsets, scale = tune_decisions(scores @ scaling + bias, gold, "macro_f1", "classify")
    weights = fitted(np.arange(len(rows))) @ scaling * scale
    bias = weights[-1] + (bias + offsets) * scale
    model = NgramClassifier(labels, Weights(design.buckets, design.idf, weights[:-1], bias, design.negation))
    model.steps = member.steps
    return model


def _fit(members: list[Member], poems: list[Example], others: list[Example]) -> Classifier:
    fitted = [_fit_member(member, poems, others) for member in members]
    return fitted[0] if len(fitted) == 1 else EnsembleClassifier(fitted)


def _cross_validated(members: list[Member], poems: list[Example], others: list[Example]) -> Predictions:
    numbered = list(zip(poems, fold_numbers(poems, _FOLDS)))
    return pooled(
        [
            Predictions.of(
                _fit(members, [poem for poem, its in numbered if its != fold], others),
                [poem for poem, its in numbered if its == fold],
            )
            for fold in range(_FOLDS)
        ]
    )


def _poem_model(task: str, view: str) -> Classifier:
    corpus, members = CORPORA["kuruntokai"], _MEMBERS[task, view]
    splits = {
        split: [Example(*row) for row in zip(table[view], table[task], table["id"]) if all(row)]
        for split, table in corpus.tables().items()
    }
    others = [Example(poem[view], poem[task], "") for poem in natrinai()] if task == "tinai" else []
    model = _fit(members, splits["train"], others)
    folded = _cross_validated(members, [poem for poems in splits.values() for poem in poems], others)
    scored = {"cross_validation": folded} | {
        name: Predictions.of(model, splits[name]) for name in ("validation", "test")
    }
    model.metrics = {split: split_metrics(predictions, None) for split, predictions in scored.items()}
    caveat = corpus.source.caveat if task == corpus.model_labelled else ""
    model.provenance = Provenance(
        description=f"{_PURPOSES[task]}, from {_VIEWS[view]}.",
        source=replace(corpus.source, text_column=view, label_column=task, caveat=caveat),
        training=f"It learnt from the {len(splits['train'])} training poems of Kuruntokai"
        f"{f' and the {len(others)} of Natrinai' if others else ''}. It holds hashed weights, and no text.",
        command="dravida bundle poems",
        notes=[
            "It reads only Tamil script.",
            f"Cross-validation fits it {_FOLDS} times over, to score every poem once. That is the steadiest score, and "
            "a little optimistic: the settings were chosen on the training and validation poems.",
            f"In cross-validation its mean confidence is {folded.probabilities.max(axis=1).mean():.0%}, and its "
            f"expected calibration error {calibration(folded)['error']:.3f}.",
        ],
    )
    return model


def poem_models() -> dict[str, Model]:
    return {f"{task}-from-{view}": _poem_model(task, view) for task, view in _MEMBERS}
