"""Building each ready classifier, with the scores and the words for its card."""

from dataclasses import replace
from functools import partial
from typing import cast

from dravida.data.corpora import CORPORA
from dravida.data.corpora.comments import credit_for
from dravida.data.examples import Source
from dravida.models.base import Classifier
from dravida.models.ensemble import EnsembleClassifier
from dravida.models.ngram.classifier import NgramClassifier
from dravida.models.ngram.language import LanguageClassifier
from dravida.models.provenance import Provenance
from dravida.models.with_columns import WithColumns
from dravida.training.fit_cache import FitCache
from dravida.training.ready import material, teacher
from dravida.training.ready.linear import SEED, Curriculum
from dravida.training.ready.material import Portion, own_pairs, public_pairs
from dravida.training.ready.scores import MOST_PUBLIC_ROWS, offence_error_rates, scores, second_pass_agreement
from dravida.training.recipes import load_recipe

_LANGUAGES = "Tamil, Malayalam, Kannada, Telugu or Tulu, in its own script or romanised, or English"
_SENTIMENT = f"Tells whether a comment is positive, negative or neutral. It may be in {_LANGUAGES}."
_SENTIMENT_LIMITS = [
    "It misses most sarcasm, and judges a mixed comment by its stronger half.",
    "Laughter counts as positive, and good or bad news counts as positive or negative.",
    "It is little better than chance on political2025, whose labels often disagree with a plain reading of its tweets.",
    "It is weakest on Tulu and Kannada, which have the fewest real comments, and on texts longer than a few sentences.",
]


def _described(model: Classifier, kind: str, purpose: str, portions: list[Portion], limits: list[str]) -> Classifier:
    public = list(dict.fromkeys(portion.source for portion in portions[2:] if portion.source != "written-sentences"))
    comments, written = (len(portion.pairs) for portion in portions[:2])
    own = CORPORA["labelled-comments"].source
    source: Source = replace(
        own,
        label_column=kind,
        credit=f"{own.credit}; the other sets are from {credit_for(public)}",
        caveat=f"The test rows are model-labelled real comments. {second_pass_agreement(kind)} Rows named for a corpus "
        f"are up to {MOST_PUBLIC_ROWS:,} of its held-out rows, labelled by people. Where only two of its labels "
        "occur in them, it chooses between those two.",
    )
    model.metrics = scores(model, kind)
    model.provenance = Provenance(
        description=purpose,
        source=source,
        training=f"It learnt from {comments:,} model-labelled real comments (labelled-comments), {written:,} "
        f"model-written sentences (written-sentences), and the training rows of {', '.join(public)}. No person checked "
        "the first two. It learnt no text that any of these sets holds out, and it holds no text.",
        other_corpora=material.CORPORA_LEARNT,
        command="dravida bundle",
        notes=limits,
    )
    return model


def language() -> Classifier:
    portions = material.language()
    validation = own_pairs("labelled-comments", "language", "validation")
    curriculum = Curriculum(sorted({label for _, label in portions[0].pairs}), portions)
    return _described(
        curriculum.fit(LanguageClassifier, validation, "accuracy", cost=0.5, max_features=150_000),
        "language",
        "Names the language of a comment, in its own script or romanised. One Indian-language word among English ones "
        "makes it that language. A text with no words is none.",
        portions,
        [
            "A Dravidian script settles the language, except between Kannada and Tulu.",
            "One or two romanised words are often too few, and names can sway it.",
            "It has seen few languages other than its own, and often misses them in Latin letters.",
        ],
    )


def offensive() -> Classifier:
    portions = material.offensive()
    validation = own_pairs("labelled-comments", "offence", "validation")
    for name in ("abusive2022", "hold2024"):
        validation += public_pairs(name, material.offence_label, "validation")
    curriculum = Curriculum(["not_offensive", "offensive"], portions)
    model = _described(
        curriculum.fit(NgramClassifier, validation, "macro_f1", cost=0.3, max_features=300_000),
        "offence",
        "Flags comments that insult, threaten or demean a person or group, or are profane or sexually harassing. Mere "
        f"criticism is not offensive. A comment may be in {_LANGUAGES}.",
        portions,
        ["It goes by words: it misses veiled abuse, and flags quoted abuse. Let a person read what it flags."],
    )
    model.provenance.notes += offence_error_rates(model, model.metrics)
    return model


def sentiment_encoder(fits: FitCache) -> Classifier:
    model = fits.fit(load_recipe("labse-adapter"), teacher.encoder_dataset(), SEED).model
    assert isinstance(model, Classifier)
    return model


def _exported(encoder: Classifier) -> Classifier:
    """In int8 it labels 300,000 texts in minutes, not in an hour."""
    from dravida.models.onnx.conversion import to_onnx

    return cast(Classifier, to_onnx(encoder))


def sentiment(encoder: Classifier) -> Classifier:
    portions = material.sentiment()
    curriculum = Curriculum(list(material.SENTIMENTS), portions)
    validation = own_pairs("labelled-comments", "sentiment", "validation")
    validation += own_pairs("written-sentences", "sentiment", "validation")
    fit = partial(curriculum.fit, NgramClassifier, validation, "macro_f1", cost=0.15, max_features=500_000)
    teacher.teach(curriculum, _exported(encoder), fit())
    model = fit()
    _described(model, "sentiment", _SENTIMENT, portions, _SENTIMENT_LIMITS)
    model.provenance.training += (
        " The encoder of sentiment-large labelled more comments for it, and single words of these sets and of "
        "Aksharantar (Madhani et al. 2023)."
    )
    return model


def sentiment_auto(fast: Classifier, identifier: Classifier) -> Classifier:
    model = WithColumns({"sentiment": fast, "language": identifier})
    model.metrics = fast.metrics
    model.provenance = fast.provenance.changed(description=f"{_SENTIMENT} It adds a column with the language.")
    return model


def sentiment_large(encoder: Classifier, fast: Classifier) -> Classifier:
    model = EnsembleClassifier([encoder, fast], weights=[0.5, 0.5])
    purpose = (
        f"{_SENTIMENT} It is the mean of an adapter on LaBSE and the fast model: more accurate than that alone, above "
        "all on formal text, and far slower. It needs PyTorch, and downloads LaBSE (1.9 GB) once."
    )
    _described(model, "sentiment", purpose, material.sentiment(), _SENTIMENT_LIMITS)
    model.provenance.training += " The adapter learnt the shorter comments, most sentences and few public rows."
    model.provenance.base_model = encoder.provenance.base_model
    return model
