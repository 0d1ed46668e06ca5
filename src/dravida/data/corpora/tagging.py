"""The word-tagging corpora."""

import random
import re
from functools import partial
from typing import Any

from dravida.data.corpora.corpus import Corpus, Tables, corpus_file
from dravida.data.examples import SPLITS, Example, Source
from dravida.data.files.layout import ReadOptions
from dravida.data.splitting import SPLIT_SEED, VALIDATION_SHARE, cut
from dravida.data.tagged import read_tagged

LANGUAGE_CODES = {"tamil": "ta", "malayalam": "ml", "kannada": "kn", "telugu": "te"}


def _read(*names: str) -> list[Example]:
    return [sentence for name in names for _, sentence in read_tagged(corpus_file(name), ReadOptions())]


def as_tables(**splits: list[Example]) -> Tables:
    def columns(sentences: list[Example]) -> dict[str, list[Any]]:
        table = {"words": [row.input for row in sentences], "tags": [row.label for row in sentences]}
        return table | ({"languages": [row.languages for row in sentences]} if sentences[0].languages else {})

    return {split: columns(sentences) for split, sentences in splits.items()}


def _icon() -> Tables:
    distinct: dict[tuple[str, ...], Example] = {}
    for sentence in _read(*(f"icon2016/{site}_TE_EN_FN.txt" for site in ("FB", "TWT", "WA"))):
        distinct.setdefault(tuple(sentence.input), sentence)
    sentences = list(distinct.values())
    random.Random(SPLIT_SEED).shuffle(sentences)
    first, second = int(0.7 * len(sentences)), int(0.8 * len(sentences))
    return as_tables(train=sentences[:first], validation=sentences[first:second], test=sentences[second:])


def _cmtet() -> Tables:
    def both(part: str) -> list[Example]:
        return _read(f"cmtet-lid/blog/{part}_data.txt", f"cmtet-lid/twitter/{part}_data.txt")

    train, validation = cut(both("train"), VALIDATION_SHARE)
    return as_tables(train=train, validation=validation, test=both("test"))


def _tamil_treebank() -> Tables:
    parts = {"train": "train", "validation": "dev", "test": "test"}
    return as_tables(**{split: _read(f"ud-tamil-ttb/ta_ttb-ud-{part}.conllu") for split, part in parts.items()})


def _malayalam_treebank() -> Tables:
    rest, test = cut(_read("ud-malayalam-ufal/ml_ufal-ud-test.conllu"), 0.2)
    train, validation = cut(rest, 1 / 8)
    return as_tables(train=train, validation=validation, test=test)


def _entity_sentences(code: str) -> list[Example]:
    """The Malayalam file has two words with no tag, and two tagged `o`."""
    text = corpus_file(f"dravidian-ner/{code}_gold_NER.conll").read_text(encoding="utf-8-sig")
    distinct: dict[int, Example] = {}
    for number, block in enumerate(re.split(r"\n\s*\n", text.strip()), 1):
        lines = [[*line.split(), "O"] for line in block.split("\n")]
        sentence = Example([line[0] for line in lines], [line[1].upper() for line in lines], f"{code}-{number}")
        distinct.setdefault(sentence.fingerprint(), sentence)
    return list(distinct.values())


def entity_tables() -> Tables:
    splits: dict[str, list[Example]] = {split: [] for split in SPLITS}
    for code in LANGUAGE_CODES.values():
        rest, test = cut(_entity_sentences(code), 0.1)
        for split, sentences in zip(SPLITS, (*cut(rest, 1 / 9), test)):
            splits[split] += sentences
    return as_tables(**splits)


tagging_corpus = partial(
    Corpus, task="tag", text_column="words", label_column="tags", class_columns=("tags", "languages")
)

CORPORA = [
    tagging_corpus(
        Source("icon2016-telugu", ("te", "en"), credit="Jamatia and Das 2016, ICON tool contest"),
        description="BIS part-of-speech tags and word languages of Telugu-English posts. Repeated sentences are "
        "removed; the rest are shuffled with seed 42 and cut 70/10/20. The tags are noisy: two copies of a sentence "
        "agree on only 76% of them.",
        tables=_icon,
    ),
    tagging_corpus(
        Source(
            "cmtet-lid",
            ("te", "en"),
            credit="Kusampudi, Chaluvadi and Mamidi 2021, aclanthology.org/2021.ranlp-1.85",
        ),
        description="The language of each word in Telugu-English tweets and blog posts, in the authors' train and "
        "test split. `validation` is a seeded tenth of train.",
        tables=_cmtet,
    ),
    tagging_corpus(
        Source("ud-tamil-ttb", ("ta",), "CC BY-NC-SA 3.0", "Ramasamy and Zeman, Universal Dependencies"),
        description="Universal part-of-speech tags of Tamil news, in the treebank's splits.",
        tables=_tamil_treebank,
        licence_id="cc-by-nc-sa-3.0",
    ),
    tagging_corpus(
        Source("ud-malayalam-ufal", ("ml",), "CC BY-SA 4.0", "UD_Malayalam-UFAL, Universal Dependencies"),
        description="Universal part-of-speech tags of Malayalam. The treebank's one file is cut 70/10/20 with a seed.",
        tables=_malayalam_treebank,
        licence_id="cc-by-sa-4.0",
    ),
    tagging_corpus(
        Source("dravidian-ner", tuple(LANGUAGE_CODES.values()), credit="Abhinav P M et al. 2025"),
        description="Named entities as BIO tags, in Tamil, Malayalam, Kannada and Telugu script. Repeated sentences "
        "are removed, and each language's file is cut 80/10/10 with a seed.",
        tables=entity_tables,
    ),
]
