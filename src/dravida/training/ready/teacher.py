"""The encoder under `sentiment-large`, and what it teaches the fast model."""

import random
from collections import Counter

from dravida.data.corpora.comments import labelled_comments, own_rows, source_texts
from dravida.data.corpora.held_out import may_be_learnt
from dravida.data.corpora.public_sets import public_set
from dravida.data.examples import Dataset, Example, Source
from dravida.models.base import Classifier
from dravida.text.words import split_words
from dravida.training.ready import material
from dravida.training.ready.linear import Curriculum

# An encoder's time goes by the length of its texts, so it takes the shorter comments and few rows of the other sets.
_LONGEST_COMMENT = 110
_MOST_PUBLIC_ROWS = {"telugu-news": 2_000, "vader": 2_000, "tulu2025": 1_000}
_UNLABELLED = {
    "youtube-tamil": 25_000,
    "youtube-malayalam": 15_000,
    "fire2021-malayalam": 6_000,
    "fire2021-tamil": 4_000,
    "hope2021-malayalam": 2_000,
}
_LONGEST_UNLABELLED = 120
_LEAST_WORD_COUNT = 4
# The encoder learnt few neutral words by themselves, and so calls too many of them negative.
_SHARES_OF_WORDS = {"negative": 0.15, "neutral": 0.7, "positive": 0.15}


def encoder_dataset() -> Dataset:
    generator = random.Random(0)
    train: dict[str, str] = {}
    for portion in material.sentiment():
        most = len(portion.pairs) if portion.respellings else _MOST_PUBLIC_ROWS.get(portion.source, 0)
        for text, label in generator.sample(portion.pairs, most):
            if may_be_learnt(text) and (portion.source != "labelled-comments" or len(text) <= _LONGEST_COMMENT):
                train.setdefault(text, label)
    splits = {
        "train": list(train.items()),
        "validation": material.own_pairs("labelled-comments", "sentiment", "validation"),
    }
    examples = {
        split: [Example(text, label, str(number)) for number, (text, label) in enumerate(pairs, 1)]
        for split, pairs in splits.items()
    }
    return Dataset("classify", examples, Source("labelled-comments"))


def unlabelled_comments() -> list[str]:
    generator, labelled = random.Random(0), {row["text"] for row in labelled_comments()}
    chosen: list[str] = []
    for source, count in _UNLABELLED.items():
        texts = [text for text in source_texts(source) if len(text) <= _LONGEST_UNLABELLED and text not in labelled]
        chosen += filter(may_be_learnt, generator.sample(texts, min(count, len(texts))))
    return chosen


def native_words() -> dict[str, str]:
    """Words in their own scripts, which an encoder reads best, each with how people romanise it if that is known."""
    texts = [row["text"] for row in labelled_comments() + own_rows("written.tsv") if row["split"] == "train"]
    texts += source_texts("telugu-news") + source_texts("fire2021-malayalam")
    texts += [text for text in source_texts("youtube-tamil")[::4] if not text.isascii()]
    counts = Counter(word for text in texts for word in split_words(text) if "\u0b80" <= word[0] < "\u0d80")
    words = {word: "" for word, count in counts.items() if count >= _LEAST_WORD_COUNT}
    for language in material.DRAVIDIAN:
        words |= {row.input: row.label for row in public_set(f"aksharantar-{language}")["train"]}
    return words


def teach(curriculum: Curriculum, encoder: Classifier, student: Classifier) -> None:
    """Add comments that the encoder and a first `student` label together, and words that the encoder labels alone."""
    comments = unlabelled_comments()
    curriculum.add(zip(comments, (encoder.predict_proba(comments) + student.predict_proba(comments)) / 2), 1.0)

    words = native_words()
    targets = encoder.predict_proba(list(words))
    targets *= [_SHARES_OF_WORDS[label] for label in curriculum.labels] / targets.mean(axis=0)
    targets /= targets.sum(axis=1, keepdims=True)
    curriculum.add(zip(words, targets), 0.4)
    is_polar = targets[:, curriculum.labels.index("neutral")] < 0.3
    spellings = zip(words.values(), targets, is_polar)
    curriculum.add(((spelling, target) for spelling, target, polar in spellings if spelling and polar), 0.2)
