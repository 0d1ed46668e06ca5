"""Cleaning steps that a recipe can name. A model keeps its list and applies it to whatever it is given."""

from collections.abc import Callable, Sequence
from functools import partial

import regex

from dravida.errors import unknown
from dravida.text.normalization import normalize
from dravida.text.words import EMAIL, URL

Step = Callable[[str], str]

# The Tulu paper names these steps without giving its word lists. These are ours, model-written.
_SPELLINGS = {
    "super": "spr supr suprr superr supper sooper",
    "very": "vry veri",
    "good": "gud gd",
    "nice": "nyc nic nys",
    "please": "pls plz plzz plss",
    "thanks": "thnx thx tq thanku",
    "you": "u",
    "your": "ur",
    "love": "luv lv",
    "video": "vdo vedio",
    "comedy": "comdy comedi",
}
_MARKERS = {
    "[POS]": "super good nice best great awesome excellent love superb edde porlu shok semma adipoli chennagide",
    "[NEG]": "bad worst waste boring hate poor flop mokka mosam kharab",
    "[NEUT]": "ok okay average normal",
}
_NEGATIONS = "not no never dont don't cant can't illa ille illai ijji attu alla ledu இல்லை ಇಲ್ಲ ಇಜ್ಜಿ ഇല്ല లేదు"
_KEEP_MARKERS = r"\[(?:NOT|POS|NEG|NEUT)\](*SKIP)(*FAIL)|"


def _dropping(pattern: str) -> Step:
    return partial(regex.compile(pattern).sub, " ")


def _replacing_words(groups: dict[str, str]) -> Step:
    replacements = {word: target for target, words in groups.items() for word in words.split()}
    pattern = regex.compile(_KEEP_MARKERS + r"[\w']+")
    return partial(pattern.sub, lambda match: replacements.get(match[0].lower(), match[0]))


def _name_emoji(text: str) -> str:
    import emoji

    return emoji.demojize(text, delimiters=(" ", " "))


def _drop_emoji(text: str) -> str:
    import emoji

    return emoji.replace_emoji(text, " ")


def _clause_ends(text: str) -> str:
    """The first word and each clause's last: in Dravidian prose, who is addressed and the finite verbs."""
    clauses = [words for clause in regex.split(r"[;.!?]", text) if (words := clause.split())]
    return "; ".join([*(clauses[0][:1] if clauses and len(clauses[0]) > 1 else []), *(words[-1] for words in clauses)])


STEPS: dict[str, Step] = {
    "drop_urls": _dropping(URL),
    "drop_emails": _dropping(EMAIL),
    "drop_mentions": _dropping(r"(?<!\w)@\w+"),
    "drop_hashtags": _dropping(r"#\w+"),
    "drop_digits": _dropping(r"\d+"),
    "drop_punctuation": _dropping(_KEEP_MARKERS + r"\p{P}+"),
    "name_emoji": _name_emoji,
    "drop_emoji": _drop_emoji,
    "clause_ends": _clause_ends,
    "nfkc": normalize,
    "shorten_runs": partial(regex.compile(r"(\p{L})\1{2,}").sub, r"\1\1"),
    "unify_spellings": _replacing_words(_SPELLINGS),
    "mark_negation": _replacing_words({"[NOT]": _NEGATIONS}),
    "mark_sentiment": _replacing_words(_MARKERS),
    "letters_only": _dropping(_KEEP_MARKERS + r"[^\p{L}\p{M}]"),
    "lowercase": partial(regex.compile(_KEEP_MARKERS + r"[\p{Lu}\p{Lt}]+").sub, lambda match: match[0].lower()),
}


def compose(names: Sequence[str], available: dict[str, Step] = STEPS) -> Step:
    """The named steps in order, each on normalised text."""
    for name in names:
        if name not in available:
            raise unknown("text step", name, available)
    steps = [available[name] for name in names]

    def clean(text: str) -> str:
        for step in steps:
            text = step(normalize(text))
        return normalize(text)

    return clean
