"""What each ready classifier learns from. The weights were chosen on validation."""

import random
from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple

from dravida.data.corpora import CORPORA, shared_tasks
from dravida.data.corpora import sentiment as sentiment_corpora
from dravida.data.corpora.comments import labelled_comments, own_rows
from dravida.data.corpora.public_sets import public_set
from dravida.text.words import split_words
from dravida.training.ready.phrases import Pairs, composed

DRAVIDIAN = ("tamil", "malayalam", "kannada", "telugu")
SENTIMENTS = {label: label for label in ("negative", "neutral", "positive")}
# These share so many comments that a ready model, having learnt from some, counts as having learnt from them all.
CORPORA_LEARNT = [corpus.source.name for corpus in (*sentiment_corpora.CORPORA, *shared_tasks.CORPORA)]
_POLAR = {label: label for label in ("negative", "positive")}
_OFFENSIVE, _HARMLESS = "offensive", "not_offensive"
_KINDS_OF_ABUSE = ("Misandry", "Misogyny", "Xenophobia", "Homophobia", "Transphobic")


class Portion(NamedTuple):
    """Texts and labels from one source. Where two portions have a text, the earlier one's label stands."""

    source: str
    pairs: Pairs
    weight: float
    respellings: int = 0


def own_pairs(name: str, kind: str, split: str = "train") -> Pairs:
    rows = labelled_comments() if name == "labelled-comments" else own_rows("written.tsv")
    return [(row["text"], row[kind]) for row in rows if row["split"] == split and row[kind]]


def public_pairs(name: str, labels: Mapping[str, str] | Callable[[str], str], split: str = "train") -> Pairs:
    """The rows whose label has a counterpart in `labels`."""
    if name in CORPORA:
        table = CORPORA[name].tables()[split]
        rows: Iterable[tuple[str, str]] = zip(table["text"], table["label"])
    else:
        rows = ((row.input, row.label) for row in public_set(name)[split])
    rename = labels.get if isinstance(labels, Mapping) else labels
    return [(text, new) for text, label in rows if (new := rename(label))]


def offence_label(label: str) -> str:
    """Any public set's label, as ours."""
    is_offensive = label.startswith("Offensive") or label in ("hate", "abusive", *_KINDS_OF_ABUSE)
    return "" if not label else _OFFENSIVE if is_offensive else _HARMLESS


def _own(kind: str, written_weight: float) -> list[Portion]:
    return [
        Portion("labelled-comments", own_pairs("labelled-comments", kind), 1.0, 1),
        Portion("written-sentences", own_pairs("written-sentences", kind), written_weight, 2),
    ]


def _public(name: str, labels: Mapping[str, str] | Callable[[str], str], weight: float, most: int = 10**6) -> Portion:
    pairs = public_pairs(name, labels)
    return Portion(name, random.Random(0).sample(pairs, min(most, len(pairs))), weight)


def sentiment() -> list[Portion]:
    english_words = _public("english-words", _POLAR, 0.5)
    kept, denied = composed(english_words.pairs[:3_000])
    return [
        *_own("sentiment", 2.0),
        _public("tulu2025", SENTIMENTS, 0.5),
        _public("cmtet-sentiment", SENTIMENTS, 0.3),
        _public("telugu-news", _POLAR, 0.3),
        _public("vader", SENTIMENTS, 0.2),
        english_words,
        _public("hindi-sentiment", SENTIMENTS, 0.2),
        Portion("written-sentences", kept, 1.0),
        Portion("written-sentences", denied, 0.5),
    ]


def language() -> list[Portion]:
    def all_in(name: str, language: str, weight: float, most: int) -> Portion:
        return _public(name, lambda _: language, weight, most)

    hindi, english = all_in("hindi-tweets", "hindi", 0.3, 3_000), all_in("vader", "english", 0.5, 8_000)
    words = all_in("english-words", "english", 0.2, 8_000)
    listed = {word for word, _ in words.pairs}

    def without_english(text: str) -> str:
        return " ".join(word for word in split_words(text) if word.lower() not in listed)

    return [
        *_own("language", 1.0),
        all_in("tulu-sentences", "tulu", 0.5, 4_000)._replace(respellings=1),
        # These tweets were collected by searching for English words such as "hate", which must not become Hindi.
        hindi._replace(pairs=[(without_english(text), label) for text, label in hindi.pairs]),
        english,
        english._replace(pairs=[(" ".join(text.split()[:3]), label) for text, label in english.pairs]),
        words,
    ]


def _group_mentions(harmless: Pairs) -> Pairs:
    """Each name of a caste, religion or gender by itself, and set into harmless comments.

    Real comments name such groups mostly to abuse them, and a model would otherwise learn the names as abuse.
    """
    generator = random.Random(0)
    texts = [words for text, _ in harmless if 2 <= len(words := text.split()) <= 8]
    mentions = []
    for name in (row["name"] for row in own_rows("groups.tsv") if row["split"] == "train"):
        mentions.append(name)
        for words in generator.sample(texts, 12):
            place = generator.randint(0, len(words))
            mentions.append(" ".join([*words[:place], name, *words[place:]]))
    return [(text, _HARMLESS) for text in mentions]


def offensive() -> list[Portion]:
    comments, written = _own("offence", 2.0)
    return [
        comments,
        written,
        Portion("written-sentences", _group_mentions([pair for pair in comments.pairs if pair[1] == _HARMLESS]), 1.0),
        *(_public(f"offensive2021-{name}", offence_label, 0.2) for name in DRAVIDIAN[:3]),
        _public("abusive2022", offence_label, 0.3),
        _public("uli-tamil", {"abusive": _OFFENSIVE}, 0.3),
    ]
