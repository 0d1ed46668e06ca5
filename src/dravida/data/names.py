"""What people call their columns and their labels."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from dravida.text.normalization import normalize

COLUMN_NAMES = {
    "text": "text comment sentence review tweet message content post body utterance comment_text review_text "
    "tweet_text full_text text_display",
    "label": "label category sentiment class target polarity emotion gold sentiment_label class_label",
    "id": "id comment_id text_id tweet_id",
    "item": "poem poem_number poem_no",
    "sentence": "sentence_id sent_id sentence sent sentence_no sentence_number sid",
    "word": "word token form",
    "tag": "tag pos upos pos_tag ner_tag label",
    "language": "language lang lid language_tag",
}
SENTIMENT_SPELLINGS = {
    "positive": "positive",
    "negative": "negative",
    "neutral": "neutral",
    "unknown_state": "neutral",
    "mixed": "mixed",
    "mixed_feelings": "mixed",
    **{f"not_{language}": "other_language" for language in ("tamil", "malayalam", "kannada", "tulu", "telugu")},
}


def column_key(name: str) -> str:
    """`Comments`, `comment ` and `COMMENT` are one name; so are `Sentence #` and `sentence`."""
    return re.sub(r"[\W_]+", "", name.casefold()).removesuffix("s") or name.strip()


def named(role: str, columns: Iterable[str]) -> list[str]:
    """The columns whose names suit a role, the likeliest first."""
    by_key = {column_key(column): column for column in reversed(list(columns))}
    return [by_key[key] for key in map(column_key, COLUMN_NAMES[role].split()) if key in by_key]


def label_key(label: str) -> str:
    """Labels that differ only in case, spacing, Unicode spelling or a trailing `.0` are one label."""
    label = re.sub(r"^(-?\d+)[.,]0$", r"\1", normalize(label).casefold())
    return re.sub(r"(?<=[^\W\d_])[\s_-]+(?=[^\W\d_])|\s+", "_", label)


def label_spellings(labels: Iterable[str], known: Sequence[str] = ()) -> dict[str, str]:
    """Each spelling's class: the `known` label that it stands for, else its own commonest spelling."""
    classes = {label_key(label): label for label in known}
    for spelling, shared in SENTIMENT_SPELLINGS.items():
        if shared in known:
            classes.setdefault(spelling, shared)
    counts = Counter(labels)
    return {label: classes.setdefault(label_key(label), normalize(label)) for label, _ in counts.most_common()}
