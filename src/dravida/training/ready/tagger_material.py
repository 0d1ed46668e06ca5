"""What the ready taggers learn from. Each lesson gives a word's part of speech, its language, or a hint of either."""

import random
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import chain

from dravida.data.corpora import CORPORA
from dravida.data.corpora.comments import labelled_comments
from dravida.data.corpora.held_out import may_be_learnt
from dravida.data.corpora.tagged_comments import (
    WORD_LANGUAGES,
    tagged_comments,
    tagged_entity_sentences,
    tagged_sentences,
)
from dravida.data.examples import comparable
from dravida.text.plain import plain_text
from dravida.text.respelling import respell
from dravida.text.scripts import NO_LETTERS, word_script
from dravida.text.words import split_words
from dravida.training.families.hashed import Lesson
from dravida.training.ready.material import DRAVIDIAN

UPOS = [
    *("ADJ", "ADP", "ADV", "AUX", "CCONJ", "DET", "INTJ", "NOUN", "NUM"),
    *("PART", "PRON", "PROPN", "PUNCT", "SCONJ", "SYM", "VERB", "X"),
]
LANGUAGES = sorted(WORD_LANGUAGES.values())
LANGUAGES_BY_SCRIPT = {
    **{language.title(): [language, "mixed", "name"] for language in DRAVIDIAN},
    "other": ["other"],
    NO_LETTERS: ["symbol"],
}
_SCORED_CORPORA = (
    "tagged-comments",
    "tagged-sentences",
    "cmtet-lid",
    "dravidian-ner",
    "ud-tamil-ttb",
    "ud-malayalam-ufal",
)
# CMTET has no class for mixed words, and calls many interjections and abbreviations universal.
_CMTET = {"te": ["telugu", "mixed"], "en": ["english", "mixed"], "ne": ["name"]}
_NAMES = ("NEP", "NEL")  # people and places
_LONGEST, _SPELLINGS = 30, 3


def _within_script(word: str, languages: list[str]) -> list[str]:
    """An English word that is written in a Dravidian script counts as borrowed."""
    possible = LANGUAGES_BY_SCRIPT.get(word_script(word), LANGUAGES)
    return [language for language in languages if language in possible] or possible[: len(languages)]


def _lesson(words: list[str], tags: Iterable[list[str]], languages: Iterable[list[str]]) -> Lesson:
    return Lesson(words, [its + _within_script(word, may) for word, its, may in zip(words, tags, languages)])


def _comments(language: str) -> Iterator[Lesson]:
    for row in tagged_comments(language)["train"]:
        yield _lesson(row.input, ([tag] for tag in row.label), ([one] for one in row.languages or ()))


def _sentences(language: str) -> Iterator[Lesson]:
    for row in tagged_sentences(language)["train"] + tagged_entity_sentences(language):
        languages = (["name"] if tag == "PROPN" else [language] for tag in row.label)
        yield _lesson(row.input, ([tag] for tag in row.label), languages)


def _romanised(lessons: list[Lesson]) -> Iterator[Lesson]:
    generator = random.Random(0)
    for lesson in lessons:
        is_native = [word_script(word).lower() in DRAVIDIAN for word in lesson.words]
        for _ in range(_SPELLINGS if any(is_native) else 0):
            words = [respell(word, generator) if native else word for word, native in zip(lesson.words, is_native)]
            words[0] = words[0].capitalize() if generator.random() < 0.5 else words[0]
            yield Lesson(words, lesson.labels)


def _entities() -> Iterator[Lesson]:
    table = CORPORA["dravidian-ner"].tables()["train"]
    common = [tag for tag in UPOS if tag != "PROPN"]

    def hint(word: str, entity: str) -> list[str]:
        if entity == "O":
            return common + [name for name in LANGUAGES_BY_SCRIPT.get(word_script(word), ()) if name != "name"]
        return ["PROPN", "name"] if entity.endswith(_NAMES) else []

    for words, tags in zip(table["words"], table["tags"]):
        yield Lesson(words, list(map(hint, words, tags)))


def _cmtet() -> Iterator[Lesson]:
    table = CORPORA["cmtet-lid"].tables()["train"]
    for words, tags in zip(table["words"], table["tags"]):
        yield _lesson(words, [[]] * len(words), (_CMTET.get(tag, []) for tag in tags))


def _comments_of_known_language() -> Iterator[Lesson]:
    """A comment's language rules out the other languages for its words."""
    own = {"english": [], **{name: [name, "mixed"] for name in DRAVIDIAN}, "hindi": ["other"]}
    comments = [
        (row["language"], split_words(plain_text(row["text"]))[:_LONGEST])
        for row in labelled_comments()
        if row["split"] == "train" and row["language"] in own and may_be_learnt(row["text"])
    ]
    english = {word.lower() for language, words in comments if language == "english" for word in words}
    for language, words in comments:
        if {word_script(word).lower() for word in words}.intersection(DRAVIDIAN) <= {language}:
            # Hardly any Hindi is tagged, so its words would all pass for English if they were allowed to.
            is_foreign = (language == "hindi" and word.lower() not in english for word in words)
            may = (own[language] + ([] if foreign else ["english", "name", "symbol"]) for foreign in is_foreign)
            yield _lesson(words, [[]] * len(words), may)


def _spaceless(words: Iterable[str]) -> str:
    return comparable("".join(words)).replace(" ", "")


@cache
def _lessons_by_kind() -> list[list[Lesson]]:
    held_out = {_spaceless([row["text"]]) for row in labelled_comments() if not may_be_learnt(row["text"])}
    for name in _SCORED_CORPORA:
        tables = CORPORA[name].tables()
        held_out.update(map(_spaceless, tables["validation"]["words"] + tables["test"]["words"]))

    def learnable(found: Iterable[Lesson]) -> list[Lesson]:
        return [
            lesson._replace(words=list(map(plain_text, lesson.words)))
            for lesson in found
            if lesson.words and _spaceless(lesson.words) not in held_out and may_be_learnt(" ".join(lesson.words))
        ]

    own = learnable(lesson for language in DRAVIDIAN for lesson in chain(_comments(language), _sentences(language)))
    others = _romanised(own), _entities(), _cmtet(), _comments_of_known_language()
    return [own, *map(learnable, others)]


def lessons(romanised: float, entities: float, cmtet: float, known_language: float) -> list[Lesson]:
    """Each number is the share of the epochs in which a lesson of that kind is drawn. Our own are in all."""
    shares = 1.0, romanised / _SPELLINGS, entities, cmtet, known_language
    return [lesson._replace(share=share) for kind, share in zip(_lessons_by_kind(), shares) for lesson in kind]
