"""The shared tasks on offence and hate speech, and Telugu sentiment."""

from functools import partial

from dravida.data.corpora.corpus import Corpus, Tables
from dravida.data.corpora.public_sets import PUBLIC_SETS, public_set
from dravida.data.examples import Source, inputs_of, labels_of


def _tables(name: str) -> Tables:
    return {
        split: {"id": [row.id for row in rows], "text": inputs_of(rows), "label": labels_of(rows)}
        for split, rows in public_set(name).items()
    }


def _corpus(name: str, code: str, description: str, metric: str, licence: str = "not stated") -> Corpus:
    source = Source(name, (code, "en"), licence, PUBLIC_SETS[name].credit)
    return Corpus(source, "classify", description, partial(_tables, name), metric)


def _offensive(language: str, code: str, remark: str = "") -> Corpus:
    description = (
        f"Offensive language in code-mixed {language.title()} YouTube comments, from DravidianLangTech 2021. They are "
        f"FIRE 2021's comments split differently, so neither corpus's training rows may help the other. {remark}"
    )
    licence = "CC BY 4.0 by its Hub card"
    return _corpus(f"offensive2021-{language}", code, description.strip(), "weighted_f1", licence)


CORPORA = [
    _offensive("tamil", "ta", "`train` is the whole corpus less the official dev and test texts."),
    _offensive("malayalam", "ml", "Nearly half of the official test rows repeat a training row."),
    _offensive("kannada", "kn"),
    _corpus(
        "hold2024",
        "te",
        "Hate speech in code-mixed Telugu comments, from DravidianLangTech 2024. `validation` is a seeded stratified "
        "tenth of the official training file.",
        "macro_f1",
    ),
    _corpus("cmtet-sentiment", "te", "Sentiment of romanised Telugu posts, cut 80/10/10 with a seed.", "macro_f1"),
]
