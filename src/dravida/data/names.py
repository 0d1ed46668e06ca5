"""What people call their columns and their labels."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache
from unicodedata import category

from dravida.text.normalization import normalize

COLUMN_NAMES = {
    "text": "text text_original full_text comment sentence review tweet message content post body utterance "
    "comment_text comment_body review_text tweet_text text_display caption feedback "
    "கருத்து கருத்துகள் கருத்துக்கள் உரை விமர்சனம் அபிப்பிராயம் അഭിപ്രായം കമന്റ് വാചകം ಅಭಿಪ್ರಾಯ ಪಠ್ಯ ಕಾಮೆಂಟ್ "
    "వ్యాఖ్య అభిప్రాయం కామెంట్",
    "label": "label category sentiment class target polarity emotion gold sentiment_label class_label choice "
    "வகை உணர்வு വിഭാഗം ವರ್ಗ వర్గం",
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


_NUMBER = re.compile(r"[-+]?[$₹]?\d[\d.,:/ +T-]*(?:[KMBkZ%]|UTC|[AP]M)?")


@lru_cache(maxsize=4096)
def column_key(name: str) -> str:
    """`Comments`, `comment ` and `COMMENT` are one name; so are `Sentence #` and `sentence`."""
    letters = (letter for letter in name.casefold() if letter.isalnum() or category(letter).startswith("M"))
    return "".join(letters).removesuffix("s") or name.strip()


_KEYS = {role: [column_key(name) for name in names.split()] for role, names in COLUMN_NAMES.items()}
KNOWN_COLUMN_KEYS = {key for keys in _KEYS.values() for key in keys}


def own_key(column: str) -> str:
    """The key of a nested column's last part: `data.text` is a `text`."""
    return column_key(column.rpartition(".")[2] or column)


def named(role: str, columns: Iterable[str]) -> list[str]:
    """The columns whose names suit a role, the likeliest first: the least nested, then by name."""
    keys, ranks = _KEYS[role], {}
    for column in columns:
        if column_key(column) in keys:
            ranks[column] = 0, keys.index(column_key(column))
        elif own_key(column) in keys and role != "id":  # a nested id is that of something else
            ranks[column] = column.count("."), keys.index(own_key(column))
    return sorted(ranks, key=ranks.__getitem__)


def is_number(text: str) -> bool:
    """A count, an amount, a date or a time, as exports write them."""
    return _NUMBER.fullmatch(text) is not None


def label_key(label: str) -> str:
    """Labels that differ only in case, spacing, Unicode spelling, a full stop or a trailing `.0` are one label."""
    label = re.sub(r"^(-?\d+)[.,]0$", r"\1", normalize(label).casefold())
    label = re.sub(r"(?<=[^\W\d_]{3})\.$", "", label)
    return re.sub(r"(?<=[^\W\d_])[\s_-]+(?=[^\W\d_])|\s+", "_", label)


def label_spellings(labels: Iterable[str], known: Sequence[str] = ()) -> dict[str, str]:
    """Each spelling's class: the `known` label that it stands for, else its own commonest spelling."""
    classes = {label_key(label): label for label in known}
    for spelling, shared in SENTIMENT_SPELLINGS.items():
        if shared in known:
            classes.setdefault(spelling, shared)
    counts = Counter(labels)
    return {label: classes.setdefault(label_key(label), normalize(label)) for label, _ in counts.most_common()}
