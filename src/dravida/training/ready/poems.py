"""Building the ready models of Kuruntokai: the emotion and the tinai, each from the verse and from the urai."""

from dataclasses import replace

from dravida.data.corpora import CORPORA
from dravida.data.corpora.kuruntokai import natrinai
from dravida.data.examples import Dataset, Example
from dravida.data.splitting import fold_numbers
from dravida.evaluation.analyses import calibration
from dravida.evaluation.metrics import split_metrics
from dravida.evaluation.predictions import Predictions, Predictor, pooled
from dravida.models.base import Model
from dravida.models.provenance import Provenance
from dravida.training.fit_cache import FitCache, fit_cache
from dravida.training.ready.linear import SEED
from dravida.training.recipes import load_recipe

_FOLDS = 5
_STEPS = {"verse": ["reform", "drop_punctuation"], "urai": ["drop_punctuation"]}
_PURPOSES = {
    "emotion": "Tells whether a classical Tamil love poem is one of lamentation or of consolation",
    "tinai": "Names the tinai of a classical Tamil love poem, the landscape that stands for a phase of love",
}
_VIEWS = {"verse": "its verse", "urai": "its urai, the explanation in prose"}


def _poem_model(fits: FitCache, task: str, view: str) -> Predictor:
    corpus = CORPORA["kuruntokai"]
    is_model_labelled = task == corpus.model_labelled
    source = replace(corpus.source, text_column=view, label_column=task)
    recipe = load_recipe("kuruntokai-lexicon").changed(steps=_STEPS[view]).with_option("natrinai", view)
    splits = {
        split: [Example(*row) for row in zip(table[view], table[task], table["id"]) if all(row)]
        for split, table in corpus.tables().items()
    }

    def fitted(poems: list[Example]) -> Predictor:
        return fits.fit(recipe, Dataset("classify", {"train": poems}, source), SEED).model

    every_poem = [poem for poems in splits.values() for poem in poems]
    numbered = list(zip(every_poem, fold_numbers(every_poem, _FOLDS)))
    folded = pooled(
        [
            Predictions.of(
                fitted([poem for poem, its in numbered if its != fold]), [poem for poem, its in numbered if its == fold]
            )
            for fold in range(_FOLDS)
        ]
    )
    model = fitted(splits["train"])
    scored = {"cross_validation": folded} | {
        name: Predictions.of(model, splits[name]) for name in ("validation", "test")
    }
    model.metrics = {split: split_metrics(predictions, None) for split, predictions in scored.items()}
    model.provenance = Provenance(
        description=f"{_PURPOSES[task]}, from {_VIEWS[view]}.",
        source=source if is_model_labelled else replace(source, caveat=""),
        training=f"It learnt from the {len(splits['train'])} training poems of Kuruntokai, {len(natrinai())} "
        f"{'model-labelled ' if is_model_labelled else ''}poems of Natrinai, and a lexicon of conventional words "
        "that a language model wrote. It holds hashed weights, and no text.",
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
    with fit_cache(None) as fits:
        return {f"{task}-from-{view}": _poem_model(fits, task, view) for task in _PURPOSES for view in _VIEWS}
