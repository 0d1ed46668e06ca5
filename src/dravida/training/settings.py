"""Every family's settings. They stand apart from the families so that checking or listing them loads no PyTorch."""

from collections.abc import Callable
from typing import Annotated, Any, Literal

import msgspec

from dravida.options import Count, CountOrZero, Metric, NonNegative, Options, Positive, Share, about, declared

Family = Literal[
    "ngram",
    "classic",
    "recurrent",
    "characters",
    "encoder",
    "zero_shot",
    "crf",
    "hashed",
    "ensemble",
    "corrections",
    "transfer",
    "poems",
]
NEURAL_FAMILIES = ("recurrent", "characters", "encoder")  # those that train through transformers.Trainer
Sampling = Literal["upsample", "repeat_rare", "boost_rare"]
ClassWeights = Literal["none", "sqrt", "balanced"]
Weighting = Annotated[ClassWeights, about("how much more a rare class counts")]
Dropout = Annotated[float, msgspec.Meta(ge=0, lt=1)]
Respellings = Annotated[CountOrZero, about("romanised and respelled copies of each text")]
Patience = Annotated[CountOrZero, about("validations without a gain before stopping; 0 never stops early")]
MaxLength = Annotated[int | None, about("in word pieces; by default the encoder's own limit")]
Layers = Annotated[Count | None, about("keep only this many of the encoder's layers, from the bottom")]


class NgramSettings(Options, kw_only=True, frozen=True):
    cost: Annotated[Positive | None, about("the SVMs' C; by default chosen on out-of-fold loss")] = None
    class_weights: Weighting = "none"  # the offsets tuned for the metric do that job better
    max_features: Annotated[Count, about("only the commonest are kept")] = 1_000_000
    respell: Respellings = 0
    negation: Annotated[bool, about("a negated word counts the other way for the labels positive and negative")] = False
    teacher: Annotated[str | None, about("a trained model, or a recipe to train first; ngram self-trains")] = None
    teacher_share: Annotated[Share, about("the teacher's part in a labelled row's target")] = 0.5
    unlabelled: Annotated[list[str], about("corpora or files, for the teacher to label")] = []
    unlabelled_weight: Annotated[Positive, about("of an unlabelled row, against a labelled one's 1")] = 1.0


class CorrectionSettings(Options, kw_only=True, frozen=True):
    strength: Annotated[Positive, about("how far the new rows may move the model")] = 30.0


class TransferSettings(Options, kw_only=True, frozen=True):
    sources: Annotated[list[str], about("the ready or saved classifiers whose answers it learns from")] = []


class PoemSettings(Options, kw_only=True, frozen=True):
    natrinai: Annotated[Literal["verse", "urai"] | None, about("learn from this view of Natrinai too")] = None


class ClassicSettings(Options, kw_only=True, frozen=True):
    estimator: Literal[
        "logistic_regression", "svm", "random_forest", "decision_tree", "mlp", "gaussian_nb", "multinomial_nb", "knn"
    ] = "logistic_regression"
    parameters: Annotated[dict[str, Any], about("for the estimator's constructor")] = {}
    analyzer: Annotated[Literal["word", "char", "char_wb"], about("char_wb stays within words")] = "word"
    ngram_range: Annotated[tuple[Count, Count], about("the shortest and the longest")] = (1, 1)
    sublinear_tf: Annotated[bool, about("take the logarithm of counts")] = False
    min_df: Annotated[Count, about("drop features found in fewer texts")] = 1
    max_df: Annotated[Share, about("drop features found in a larger share of the texts")] = 1.0
    max_features: Count | None = None
    select_features: Annotated[Count | None, about("keep this many: those that chi-squared ties to the labels")] = None
    # For the two that take no `class_weight` parameter: an MLP, and an SVM's Platt scaling, which would undo the SVM's.
    class_weights: Weighting = "sqrt"


class NetworkSettings(Options, kw_only=True, frozen=True):
    class_weights: Weighting = "none"
    focal_gamma: Annotated[NonNegative, about("above 0, the loss is focal")] = 0.0
    patience: Patience = 2
    stop_at: Annotated[Share, about("the share of the schedule to run")] = 1.0


class RecurrentSettings(NetworkSettings, kw_only=True, frozen=True):
    layer: Literal["rnn", "gru", "lstm", "cnn"] = "lstm"
    embedding_size: Count = 100
    hidden_size: Count = 128
    bidirectional: bool = False
    attention: Annotated[bool, about("pool a text by attention")] = False
    crf: Annotated[bool, about("link a tagger's tags with a CRF layer")] = False
    dropout: Dropout = 0.5
    min_count: Annotated[Count, about("rarer words train the unknown word's vector")] = 2
    vectors: Annotated[str | None, about("a fastText file, or train to learn them from the training text")] = None
    vector_text: Annotated[list[str], about("more corpora or files to learn vectors from")] = []
    patience: Patience = 3


class CharacterSettings(NetworkSettings, kw_only=True, frozen=True):
    embedding_size: Count = 32
    hidden_size: Count = 192
    dropout: Dropout = 0.4
    max_characters: Annotated[Count, about("of a training text")] = 400
    respell: Respellings = 2


class EncoderSettings(NetworkSettings, kw_only=True, frozen=True):
    head: Annotated[Literal["linear", "mean", "deep", "bilstm"], about("linear is the standard one")] = "linear"
    head_dropout: Annotated[Dropout, about("of a head other than linear")] = 0.1
    head_learning_rate: Annotated[Positive | None, about("likewise; by default the encoder's rate")] = None
    fewest_epochs: Annotated[Count, about("without num_train_epochs; a small corpus gets up to 10")] = 3
    layers: Layers = None
    max_length: MaxLength = None
    lora: Annotated[bool, about("train low-rank adapters in place of the weights")] = False
    lora_rank: Count = 16
    adapter: Annotated[bool, about("save only the adapters; the encoder then comes from the Hub")] = False
    freeze_layers: Annotated[CountOrZero, about("from the bottom, with the embeddings")] = 0
    frozen: Annotated[bool, about("train the head alone, on cached outputs")] = False
    auxiliary: Annotated[list[str], about("corpora or files whose labels are among the target's")] = []
    auxiliary_mode: Annotated[Literal["first", "joint"], about("learn them before the target, or with it")] = "first"
    auxiliary_scripts: Annotated[list[str], about("keep only their texts in these scripts")] = []
    auxiliary_epochs: Positive = 1.0


class ZeroShotSettings(Options, kw_only=True, frozen=True):
    template: Annotated[str, about("the hypothesis, with {} for the label")] = "This is {}."
    hypotheses: Annotated[dict[str, str], about("for the labels that the template does not suit")] = {}
    max_length: MaxLength = None
    half_precision: Annotated[bool, about("bf16 weights: faster on a GPU or with AVX-512 BF16, else slower")] = False


class CrfSettings(Options, kw_only=True, frozen=True):
    c1: Annotated[NonNegative, about("the L1 penalty")] = 0.1
    c2: Annotated[NonNegative, about("the L2 penalty")] = 0.1
    max_iterations: Count = 100
    structure: Annotated[bool, about("features of a word's shape")] = False
    subwords: Annotated[bool, about("features of a word's parts")] = False
    focus: Annotated[bool, about("regularise the word's own identity less, and its neighbours more")] = False
    languages: Annotated[bool, about("the languages of the word and its neighbours")] = False
    identifier: Annotated[str | None, about("a language tagger; by default learnt from the language column")] = None
    gazetteer: Annotated[str | None, about("train, or a file with a word and optionally its category a line")] = None


class HashedSettings(Options, kw_only=True, frozen=True):
    passes: Annotated[Count, about("over the sentences; a small set gets more")] = 12
    max_features: Count = 80_000
    embedding_size: Count = 48
    hidden_size: Count = 96
    dropout: Dropout = 0.2


Strategy = Literal["soft", "voting", "confidence", "weighted", "dynamic", "threshold", "cascade", "fitted", "stacked"]


class EnsembleChoices(Options, kw_only=True, frozen=True):
    strategy: Annotated[Strategy, about("how the members' probabilities are combined")] = "soft"
    weights: Annotated[list[float] | None, about("one for each member")] = None
    threshold: Annotated[Share | None, about("0.8 for the threshold rule; for a cascade, chosen on validation")] = None
    tune_offsets: Annotated[bool, about("shift the classes to suit the metric, on validation")] = False
    offsets_metric: Annotated[Metric | None, about("tune them for this metric instead")] = None


class EnsembleSettings(EnsembleChoices, kw_only=True, frozen=True):
    offsets: Annotated[list[float] | None, about("offsets that were tuned earlier")] = None
    stacking: Annotated[list[list[float]] | None, about("a stacking matrix that was fitted earlier")] = None
    rule_labels: Annotated[list[str] | None, about("the labels that those two were fitted for")] = None


SETTINGS: dict[Family, type[Options]] = {
    "ngram": NgramSettings,
    "corrections": CorrectionSettings,
    "transfer": TransferSettings,
    "poems": PoemSettings,
    "classic": ClassicSettings,
    "recurrent": RecurrentSettings,
    "characters": CharacterSettings,
    "encoder": EncoderSettings,
    "zero_shot": ZeroShotSettings,
    "crf": CrfSettings,
    "hashed": HashedSettings,
    "ensemble": EnsembleSettings,
}

# The settings that name a trained model, and all those that name something to read.
MODEL_SETTINGS = ("teacher", "identifier", "sources")
INPUT_SETTINGS = (*MODEL_SETTINGS, "unlabelled", "auxiliary", "vectors", "vector_text", "gazetteer")

# The settings that do nothing by themselves: what each needs, and whether a family's settings have it.
_NEEDS: dict[str, tuple[str, Callable[[Any], object]]] = {
    "adapter": ("`lora=True`", lambda its: its.lora),
    "teacher_share": ("`teacher=`", lambda its: its.teacher),
    "unlabelled": ('a `teacher=` to label it, or `teacher="ngram"` to self-train', lambda its: its.teacher),
    "unlabelled_weight": ("`unlabelled=`", lambda its: its.unlabelled),
    "class_weights": (
        '`estimator="svm"` or `estimator="mlp"`; the others take a class_weight in `parameters=`',
        lambda its: not isinstance(its, ClassicSettings) or its.estimator in ("svm", "mlp"),
    ),
    "vector_text": ('`vectors="train"`', lambda its: its.vectors == "train"),
    "head_dropout": ("a `head=` other than linear", lambda its: its.head != "linear"),
    "head_learning_rate": ("a `head=` other than linear", lambda its: its.head != "linear"),
    "lora_rank": ("`lora=True`", lambda its: its.lora),
    "auxiliary_mode": ("`auxiliary=`", lambda its: its.auxiliary),
    "auxiliary_scripts": ("`auxiliary=`", lambda its: its.auxiliary),
    "auxiliary_epochs": (
        '`auxiliary=` with `auxiliary_mode="first"`',
        lambda its: its.auxiliary and its.auxiliary_mode == "first",
    ),
    "weights": (
        "a `strategy=` that takes weights, such as soft",
        lambda its: its.strategy not in ("confidence", "cascade", "fitted", "stacked"),
    ),
    "threshold": (
        '`strategy="threshold"` or `strategy="cascade"`',
        lambda its: its.strategy in ("threshold", "cascade"),
    ),
    "offsets_metric": (
        '`tune_offsets=True` or `strategy="stacked"`',
        lambda its: its.tune_offsets or its.strategy == "stacked",
    ),
}


def idle_setting(name: str, settings: Options) -> str | None:
    """Why a setting's value changes nothing beside the others, if that is so."""
    value = getattr(settings, name)
    if name not in _NEEDS or not value or value == declared(type(settings))[name].default:
        return None
    needed, is_met = _NEEDS[name]
    return None if is_met(settings) else f"it needs {needed}"
