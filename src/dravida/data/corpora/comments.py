"""The project's own labels on real comments, and its written sentences. Both are a language model's work.

A comment's text is not ours to ship, so its labels are kept under a fingerprint and joined to the downloaded source.
"""

import csv
import hashlib
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from dravida.data.corpora import sentiment
from dravida.data.corpora.corpus import Corpus, Tables
from dravida.data.corpora.public_sets import PUBLIC_SETS, public_set
from dravida.data.examples import SPLITS, Source

Row = dict[str, str]
KINDS = ("sentiment", "language", "offence")
LANGUAGE_CODES = ("ta", "ml", "kn", "te", "tcy", "hi", "en")
_FOLDER = Path(__file__).with_name("own")
_SENTIMENT_CORPORA = {corpus.source.name: corpus for corpus in sentiment.CORPORA}


def comment_fingerprint(text: str) -> str:
    return hashlib.sha1(" ".join(text.split()).casefold().encode()).hexdigest()[:12]


def own_rows(name: str) -> list[Row]:
    """The rows of one of the files that the project made."""
    with (_FOLDER / name).open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


def source_texts(name: str) -> list[str]:
    """The training texts of a public set or a sentiment corpus, with white space collapsed."""
    if name in PUBLIC_SETS:
        texts = [row.input for row in public_set(name)["train"]]
    else:
        texts = _SENTIMENT_CORPORA[name].tables()["train"]["text"]
    return [" ".join(text.split()) for text in texts]


def with_texts(rows: list[Row]) -> list[Row]:
    """Each row, which has a `source` and a `fingerprint`, with its `text`."""
    texts: dict[tuple[str, str], str] = {}
    wanted = {row["fingerprint"] for row in rows}
    for source in dict.fromkeys(row["source"] for row in rows):
        for text in source_texts(source):
            if (fingerprint := comment_fingerprint(text)) in wanted:
                texts.setdefault((source, fingerprint), text)
    return [row | {"text": texts[row["source"], row["fingerprint"]]} for row in rows]


def credit_for(sources: Iterable[str]) -> str:
    credits = (
        PUBLIC_SETS[name].credit if name in PUBLIC_SETS else _SENTIMENT_CORPORA[name].source.credit for name in sources
    )
    return "; ".join(dict.fromkeys(credits))


def split_tables(rows: list[Row], columns: Iterable[str]) -> Tables:
    parts = {split: [row for row in rows if row.get("split", "train") == split] for split in SPLITS}
    return {
        split: {name: [row[name] or None for row in part] for name in columns} for split, part in parts.items() if part
    }


@cache
def labelled_comments() -> list[Row]:
    return with_texts(own_rows("comments.tsv"))


_COMMENT_SOURCES = (
    *("youtube-tamil", "youtube-malayalam", "youtube-telugu", "fire2021-tamil", "tulu2025", "hold2024"),
    *("hope2021-tamil", "abusive2022", "uli-tamil", "cmtet-sentiment", "hindi-sentiment"),
)

CORPORA = [
    Corpus(
        Source(
            "labelled-comments",
            LANGUAGE_CODES,
            "the labels are the project's own; the comments' sources mostly state none",
            f"the comments are from {credit_for(_COMMENT_SOURCES)}",
            "These labels are model-labelled: a language model read each comment, and no person checked it.",
        ),
        "classify",
        "Real comments in five Dravidian languages, Hindi and English, each with its sentiment, its language and "
        "whether it is offensive. Sentiment is empty for a comment that is clearly mixed or is unreadable.",
        lambda: split_tables(labelled_comments(), ("text", *KINDS, "source")),
        label_column="sentiment",
        class_columns=(*KINDS, "source"),
    ),
    Corpus(
        Source(
            "written-sentences",
            LANGUAGE_CODES,
            "the project's own",
            caveat="These sentences are model-written and model-labelled, and no person checked them.",
        ),
        "classify",
        "Everyday comments, reviews, news, negations, words and emoji, for what real comments lack.",
        lambda: split_tables(own_rows("written.tsv"), ("text", *KINDS)),
        label_column="sentiment",
        class_columns=KINDS,
    ),
]
