"""The project's own tags on the words of real comments, and its tagged sentences. Both are a language model's work."""

from collections.abc import Callable
from functools import cache, partial

from dravida.data.corpora.comments import Row, comment_fingerprint, credit_for, own_rows, with_texts
from dravida.data.corpora.corpus import Corpus, Tables
from dravida.data.corpora.tagging import LANGUAGE_CODES, as_tables, entity_tables, tagging_corpus
from dravida.data.examples import SPLITS, Example, Source
from dravida.text.words import split_words

# As the files abbreviate them, after each tag: `NOUN.t`.
WORD_LANGUAGES = {
    **{"t": "tamil", "m": "malayalam", "k": "kannada", "g": "telugu", "e": "english"},
    **{"x": "mixed", "n": "name", "o": "other", "s": "symbol"},
}
_SOURCES = {
    "tamil": ("youtube-tamil",),
    "malayalam": ("youtube-malayalam", "hope2021-malayalam", "fire2021-malayalam"),
    "kannada": ("fire2021-kannada",),
    "telugu": ("youtube-telugu", "hold2024"),
}


def tags_and_languages(row: Row) -> tuple[list[str], list[str]]:
    pairs = [pair.split(".") for pair in row["tags"].split()]
    return [tag for tag, _ in pairs], [WORD_LANGUAGES[code] for _, code in pairs]


@cache
def tagged_comments(language: str) -> dict[str, list[Example]]:
    splits: dict[str, list[Example]] = {split: [] for split in SPLITS}
    for row in with_texts([row for row in own_rows("tagged-comments.tsv") if row["source"] in _SOURCES[language]]):
        tags, languages = tags_and_languages(row)
        splits[row["split"]].append(Example(split_words(row["text"]), tags, row["fingerprint"], languages))
    return splits


def tagged_sentences(language: str) -> dict[str, list[Example]]:
    splits: dict[str, list[Example]] = {split: [] for split in SPLITS}
    for number, row in enumerate(own_rows("tagged-sentences.tsv"), 1):
        if row["language"] == language:
            words, tags = zip(*(pair.rsplit("/", 1) for pair in row["sentence"].split()))
            splits[row["split"]].append(Example(list(words), list(tags), str(number)))
    return splits


def tagged_entity_sentences(language: str) -> list[Example]:
    """Some of `dravidian-ner`'s training sentences, with our parts of speech: real formal text, full of names."""
    tags = {
        row["fingerprint"]: row["tags"].split() for row in own_rows("tagged-ner.tsv") if row["language"] == language
    }
    sentences = {comment_fingerprint(" ".join(words)): words for words in entity_tables()["train"]["words"]}
    return [Example(sentences[fingerprint], its, fingerprint) for fingerprint, its in tags.items()]


def _tables(read: Callable[[str], dict[str, list[Example]]], *languages: str) -> Tables:
    return as_tables(**{split: [row for language in languages for row in read(language)[split]] for split in SPLITS})


def _comments(name: str, *languages: str) -> Corpus:
    source = Source(
        name,
        (*map(LANGUAGE_CODES.__getitem__, languages), "en"),
        "the labels are the project's own; the comments' sources mostly state none",
        f"the comments are from {credit_for(source for language in languages for source in _SOURCES[language])}",
        "These tags are model-labelled: a language model read each comment, and no person checked it.",
    )
    description = (
        f"Real comments in {', '.join(map(str.title, languages))} and English, romanised or in their own script, with "
        "the universal part of speech and the language of each word. The splits agree with labelled-comments'."
    )
    return tagging_corpus(source, description=description, tables=partial(_tables, tagged_comments, *languages))


CORPORA = [
    _comments("tagged-comments", *LANGUAGE_CODES),
    *(_comments(f"tagged-comments-{language}", language) for language in LANGUAGE_CODES),
    tagging_corpus(
        Source(
            "tagged-sentences",
            tuple(LANGUAGE_CODES.values()),
            "the project's own",
            caveat="These sentences are model-written and model-labelled, and no person checked them.",
        ),
        description="Formal sentences in native script, which comments lack, with universal parts of speech.",
        tables=partial(_tables, tagged_sentences, *LANGUAGE_CODES),
    ),
]
