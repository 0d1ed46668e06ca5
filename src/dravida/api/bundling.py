"""Rebuilding the models that ship in the package, and the cards of them and of the corpora."""

import shutil
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from dravida.api.reform_training import train_reform
from dravida.data.corpora import CORPORA
from dravida.errors import naming_extras, unknown
from dravida.files import read_json, whole_folder, write_json
from dravida.hub.datasets import dataset_card
from dravida.models.base import Classifier, Model
from dravida.models.cards import model_card
from dravida.models.cleaning import SPLITTER
from dravida.models.ensemble import EnsembleClassifier
from dravida.models.folder import BUNDLED, write_model
from dravida.processes import say
from dravida.training.fit_cache import fit_cache
from dravida.training.ready import classifiers, poems

Built = dict[str, Model]
_CHECKPOINTS = Path("runs", "bundle")


def _classifier(built: Built, name: str) -> Classifier:
    """The one just built, else the one in the package."""
    model = built.get(name)
    return model if isinstance(model, Classifier) else Classifier.from_pretrained(BUNDLED / name)


def _sentiment(built: Built, encoder: Classifier) -> Built:
    fast = classifiers.sentiment(encoder)
    return {
        "sentiment": fast,
        "sentiment-auto": classifiers.sentiment_auto(fast, _classifier(built, "language")),
        "sentiment-large": classifiers.sentiment_large(encoder, fast),
    }


def _with_new_encoder(built: Built) -> Built:
    with fit_cache(_CHECKPOINTS) as fits:
        return _sentiment(built, classifiers.sentiment_encoder(fits))


def _with_bundled_encoder(built: Built) -> Built:
    if "sentiment" in built:
        return {}
    return _sentiment(built, EnsembleClassifier.from_pretrained(BUNDLED / "sentiment-large").members[0])


def _tagger(name: str) -> Built:
    from dravida.training.ready import taggers  # it needs PyTorch

    return {name: taggers.pos() if name == "pos" else taggers.word_language()}


# In order. Each is given the models built so far, and gives its own and any that carry it.
BUILDERS: dict[str, Callable[[Built], Built]] = {
    "language": lambda _: {"language": classifiers.language()},
    "offensive": lambda _: {"offensive": classifiers.offensive()},
    "sentiment-large": _with_new_encoder,
    "sentiment": _with_bundled_encoder,
    "pos": lambda _: _tagger("pos"),
    "word-language": lambda _: _tagger("word-language"),
    SPLITTER: lambda _: {SPLITTER: train_reform()},
    "poems": lambda _: poems.poem_models(),
}


def write_bundled(name: str, model: Model, shared: Mapping[str, str], folder: Path) -> None:
    """`shared` names the parts that are bundled models themselves, and so need no copy."""
    with whole_folder(folder / name, overwrite=True) as staged:
        write_model(model, staged, name=name)
        for part in shared:
            shutil.rmtree(staged / part)
        if shared:
            write_json(staged / "config.json", read_json(staged / "config.json") | {"bundled_parts": shared})


_SHARED_PARTS = {
    "sentiment-auto": {"sentiment": "sentiment", "language": "language"},
    "sentiment-large": {"member-2": "sentiment"},
    "emotion-from-verse": {"splitter": SPLITTER},
    "tinai-from-verse": {"splitter": SPLITTER},
}


@naming_extras()
def bundle(names: Sequence[str] = (), output_dir: Path = BUNDLED, cards_dir: Path = Path("cards")) -> None:
    """Rebuild the named models, by default all. `cards` names none, and writes only the corpora's cards."""
    for name in set(names) - {*BUILDERS, "cards"}:
        raise unknown("bundled model", name, [*BUILDERS, "cards"])
    cards_dir.mkdir(parents=True, exist_ok=True)
    built: Built = {}
    for target in (name for name in BUILDERS if name in names or not names):
        say(f"Building {target}.")
        for name, model in BUILDERS[target](built).items():
            built[name] = model
            write_bundled(name, model, _SHARED_PARTS.get(name, {}) if output_dir == BUNDLED else {}, output_dir)
            (cards_dir / f"{name}.md").write_text(model_card(model, name), encoding="utf-8")
    for name, corpus in CORPORA.items() if "cards" in names or not names else ():
        if not corpus.is_sample:
            (cards_dir / f"{name}.md").write_text(dataset_card(corpus, corpus.tables()), encoding="utf-8")
