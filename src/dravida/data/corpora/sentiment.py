"""The four sentiment corpora, under five shared labels."""

from functools import partial
from typing import Any

from dravida.data.columns import row_ids
from dravida.data.corpora.corpus import Corpus, Tables, corpus_file
from dravida.data.examples import Example, Source
from dravida.data.files.layout import ReadOptions
from dravida.data.files.tables import read_table
from dravida.data.names import SENTIMENT_SPELLINGS, label_key, named
from dravida.data.splitting import VALIDATION_SHARE, cut

BY_LANGUAGE = {name: f"fire2021-{name}" for name in ("tamil", "malayalam", "kannada")} | {"tulu": "tulu2025"}
_LABELS = ("positive", "negative", "neutral", "mixed", "other_language")


def _read(name: str) -> dict[str, list[Any]]:
    columns = read_table(corpus_file(name), ReadOptions()).whole()
    texts = columns[named("text", columns)[0]]
    labels = next((columns[name] for name in named("label", columns)), [""] * len(texts))
    return {"id": row_ids(columns), "text": texts, "label": [SENTIMENT_SPELLINGS.get(label_key(raw)) for raw in labels]}


def _fire_tables(language: str) -> Tables:
    parts = {"train": "train", "validation": "dev", "test": "test_withlabels"}
    return {split: _read(f"fire2021/{language}_sentiment_full_{part}.tsv") for split, part in parts.items()}


def _tulu_tables() -> Tables:
    official = _read("tulu2025/tulu_train.csv")
    rows = [Example(text, label or "", row_id) for row_id, text, label in zip(*official.values())]
    held = {row.id for row in cut([row for row in rows if row.label], VALIDATION_SHARE)[1]}

    def part(is_held: bool) -> dict[str, list[Any]]:
        chosen = [index for index, row in enumerate(rows) if (row.id in held) == is_held]
        return {name: [cells[index] for index in chosen] for name, cells in official.items()}

    return {
        "train": part(False),
        "validation": part(True),
        "test": _read("tulu2025/tulu_dev.csv"),
        "unlabelled": _read("tulu2025/tulu_test.csv"),
    }


def _fire(language: str, code: str, *spellings: str) -> Corpus:
    source = Source(
        f"fire2021-{language}",
        (code, "en"),
        "not stated by the authors' repository; see Zenodo record 4750858",
        "Chakravarthi et al. 2022, DravidianCodeMix, doi:10.1007/s10579-022-09583-7",
        spellings=dict(zip(_LABELS, ("Positive", "Negative", *spellings))),
        header=("id", "category"),
    )
    description = f"Sentiment of code-mixed {language.title()} YouTube comments, in the FIRE 2021 shared task's splits."
    return Corpus(source, "classify", description, partial(_fire_tables, language), "weighted_f1")


CORPORA = [
    _fire("tamil", "ta", "unknown_state", "Mixed_feelings", "not-Tamil"),
    _fire("malayalam", "ml", "unknown_state", "Mixed_feelings", "not-malayalam"),
    _fire("kannada", "kn", "unknown state", "Mixed feelings", "not-Kannada"),
    Corpus(
        Source(
            "tulu2025",
            ("tcy", "en"),
            credit="Durairaj et al. 2025, aclanthology.org/2025.dravidianlangtech-1.124",
            caveat="`test` is the shared task's dev file; published scores are on its test file, whose labels are "
            "not public.",
            spellings=dict(zip(_LABELS, ("Positive", "Negative", "Neutral", "Mixed", "Not Tulu"))),
            header=("Id", "Label"),
        ),
        "classify",
        "Sentiment of code-mixed Tulu comments, from DravidianLangTech 2025. `validation` is a seeded stratified tenth "
        "of the official training file, and `unlabelled` is the official test file.",
        _tulu_tables,
    ),
]
