"""`dravida bundle`: rebuilds the models that ship in the package, and the cards of them and the corpora."""

import shutil
import tempfile
from argparse import ArgumentParser
from dataclasses import replace
from pathlib import Path
from typing import Any

from dravida.cli import main as dravida
from dravida.data.corpora import CORPORA
from dravida.data.corpora.sentiment import BY_LANGUAGE
from dravida.data.examples import SPLITS, Dataset, Source
from dravida.data.files.layout import ReadOptions
from dravida.data.loading import from_name
from dravida.evaluation.results import Results
from dravida.files import whole_folder
from dravida.formatting import with_interval
from dravida.hub.datasets import dataset_card
from dravida.models.cards import model_card
from dravida.models.cleaning import SPLITTER
from dravida.models.folder import BUNDLED, write_model
from dravida.models.loading import load
from dravida.models.provenance import Provenance
from dravida.models.router import Router
from dravida.training.auxiliary import without_held_out
from dravida.training.fit_cache import FitCache
from dravida.training.recipes import load_recipe

_RECIPE = "ngram-small"


def _pooled(corpora: dict[str, Dataset], by_language: bool) -> Dataset:
    splits = {
        split: [
            row.changed(label=language) if by_language else row
            for language, data in corpora.items()
            for row in data.splits[split]
        ]
        for split in SPLITS
    }
    sources = [data.source for data in corpora.values()]
    source = Source(
        "four-sentiment-corpora",
        tuple(dict.fromkeys(language for source in sources for language in source.languages)),
        credit="; ".join(dict.fromkeys(source.credit for source in sources)),
        caveat="The Tulu part of `test` is that shared task's dev file.",
    )
    return Dataset("classify", splits | {"train": without_held_out(splits["train"], list(corpora.values()))}, source)


def _scored(model: Any, data: Dataset, fits: FitCache) -> Any:
    results = Results("", data)
    for split in SPLITS[1:]:
        results.add(split, fits.predict(model, data.splits[split]))
    model.metrics = results.metrics
    return model


def _router(members: dict[str, Any], scratch: Path) -> Router:
    corpora = {language: from_name("classify", name, ReadOptions()) for language, name in BY_LANGUAGE.items()}
    languages, fits = replace(_pooled(corpora, by_language=True), metric="accuracy"), FitCache(scratch)
    recipe = load_recipe(_RECIPE).with_option("respell", 0)  # romanising would hide the script, which is the best clue
    identifier = _scored(fits.fit(recipe, languages, 42).model, languages, fits)
    router = _scored(Router(identifier, members), _pooled(corpora, by_language=False), fits)
    router.provenance = Provenance(
        description="Identifies each comment's language, and gives the answer of that language's sentiment model.",
        source=languages.source,
        command="dravida bundle",
        notes=[
            "Its language identifier learnt which corpus a comment came from. Its test accuracy is "
            f"{with_interval(identifier.metrics['test'], 'accuracy')}.",
            f"Every text goes to one of {', '.join(BY_LANGUAGE)}, even if it is in another language.",
        ],
    )
    return router


def main(parser: ArgumentParser, argv: list[str]) -> None:
    parser.add_argument("--output_dir", type=Path, default=BUNDLED, help="by default the package's own folder")
    parser.add_argument("--cards_dir", type=Path, default=Path("cards"))
    arguments = parser.parse_args(argv)
    trainings = {
        f"sentiment-{language}": ["classify", "--recipe", _RECIPE, "--dataset", name]
        for language, name in BY_LANGUAGE.items()
    }
    models = {}
    with tempfile.TemporaryDirectory() as scratch:
        for name, flags in (trainings | {SPLITTER: ["reform"]}).items():
            dravida(["train", *flags, "--output_dir", str(Path(scratch, name))])
            models[name] = load(Path(scratch, name))
        models["sentiment-auto"] = _router(
            {language: models[f"sentiment-{language}"] for language in BY_LANGUAGE}, Path(scratch)
        )

    cards = {name: dataset_card(corpus, corpus.tables()) for name, corpus in CORPORA.items() if not corpus.is_sample}
    for name, model in models.items():
        cards[name] = model_card(model, name)
        with whole_folder(arguments.output_dir / name, overwrite=True) as staged:
            write_model(model, staged, card=False)
            (staged / "README.md").write_text(cards[name], encoding="utf-8")
            for shared in model.parts().keys() & models.keys() if arguments.output_dir == BUNDLED else ():
                shutil.rmtree(staged / shared)
    arguments.cards_dir.mkdir(parents=True, exist_ok=True)
    for name, card in cards.items():
        (arguments.cards_dir / f"{name}.md").write_text(card, encoding="utf-8")
