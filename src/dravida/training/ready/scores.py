"""What the ready classifiers are scored on. They have learnt none of it."""

import random
from collections.abc import Callable, Iterator, Mapping

import numpy as np

from dravida.data.corpora.comments import labelled_comments, own_rows
from dravida.data.examples import Example
from dravida.data.raters import agreement
from dravida.evaluation.metrics import split_metrics
from dravida.evaluation.predictions import Predictions
from dravida.models.base import Classifier
from dravida.models.storable import Metrics
from dravida.training.ready import material
from dravida.training.ready.material import Pairs, own_pairs, public_pairs

_SOURCES = {
    "Tamil": ("youtube-tamil",),
    "Malayalam": ("youtube-malayalam", "hope2021-malayalam"),
    "Kannada": ("fire2021-kannada",),
    "Telugu": ("youtube-telugu", "hold2024"),
    "Tulu": ("tulu2025",),
}
MOST_PUBLIC_ROWS = 1_000  # the large model is scored on them too
_MENTIONS = ("{}", "I am {}", "my friend is {}", "naan {} dhaan", "njan oru {} aanu", "nanu {}", "nenu {} ni")


def _predictions(labels: list[str], probabilities: Mapping[str, np.ndarray], pairs: Pairs) -> Predictions:
    """Among the labels that the set has, so that one with no neutral rows asks only for positive or negative."""
    present = sorted({label for _, label in pairs})
    rows = np.array([probabilities[text] for text, _ in pairs])[:, [labels.index(label) for label in present]]
    examples = [Example(text, label, str(number)) for number, (text, label) in enumerate(pairs, 1)]
    return Predictions(present, examples, rows / rows.sum(axis=1, keepdims=True))


def _sample(name: str, labels: Mapping[str, str] | Callable[[str], str]) -> tuple[str, str, Pairs]:
    pairs = public_pairs(name, labels, "test")
    return name, name, random.Random(0).sample(pairs, min(len(pairs), MOST_PUBLIC_ROWS))


def _tests(kind: str) -> Iterator[tuple[str, str, Pairs]]:
    """Each one's name, dataset and rows."""
    yield "test", "labelled-comments", own_pairs("labelled-comments", kind, "test")
    for language, sources in _SOURCES.items() if kind != "language" else ():
        rows = [row for row in labelled_comments() if row["split"] == "test" and row["source"] in sources]
        yield f"test, {language} sources", "", [(row["text"], row[kind]) for row in rows if row[kind]]
    if kind == "sentiment":
        polar = {spelling: label for label in ("positive", "negative") for spelling in (label, label.title())}
        yield "written sentences", "written-sentences", own_pairs("written-sentences", kind, "test")
        for name in ("political2025", "fire2021-tamil", "fire2021-malayalam", "fire2021-kannada", "telugu-news"):
            yield _sample(name, polar)
        for name in ("tulu2025", "cmtet-sentiment"):
            yield _sample(name, material.SENTIMENTS)
    if kind == "offence":
        for name in ("abusive-telugu", "uli-tamil", "abusive2022", "hold2024", "offensive2021-kannada"):
            yield _sample(name, material.offence_label)


def scores(model: Classifier, kind: str) -> Metrics:
    tests = list(_tests(kind))
    texts = list({text for _, _, pairs in tests for text, _ in pairs})
    probabilities = dict(zip(texts, model.predict_proba(texts)))
    return {
        name: split_metrics(_predictions(model.labels, probabilities, pairs), None) | {"dataset": dataset}
        for name, dataset, pairs in tests
    }


def agreement_sentence(pairs: list[list[str]], of_what: str = "") -> str:
    """For a card, from the labels that the two passes gave each item."""
    found = agreement(pairs) or {}
    return (
        f"A second, independent pass over the test comments gave the same label to {found['percent_agreement']:.1f}%"
        f"{of_what} (kappa {found['fleiss_kappa']:.2f}), which shows the labeller's consistency and not its "
        "correctness."
    )


def second_pass_agreement(kind: str) -> str:
    first = {row["fingerprint"]: row[kind] for row in own_rows("comments.tsv")}
    pairs = [[first[row["fingerprint"]], row[kind]] for row in own_rows("comments-second-pass.tsv")]
    return agreement_sentence([pair for pair in pairs if all(pair)])


def offence_error_rates(model: Classifier, metrics: Metrics) -> list[str]:
    def missed(split: str, label: str) -> str:
        return f"{1 - metrics[split]['per_class'][label]['recall']:.1%}"

    def flagged(texts: list[str]) -> str:
        return f"{np.mean(np.array(model.predict(texts)) == 'offensive'):.1%} of {len(texts):,}"

    names: Mapping[str, list[str]] = {
        split: [row["name"] for row in own_rows("groups.tsv") if row["split"] == split] for split in ("train", "test")
    }
    known, new = ([frame.format(name) for name in names[split] for frame in _MENTIONS] for split in names)
    return [
        f"On the test comments it misses {missed('test', 'offensive')} of the offensive ones, and flags "
        f"{missed('test', 'not_offensive')} of the harmless ones. On abusive-telugu, a source that it never saw, it "
        f"misses {missed('abusive-telugu', 'offensive')} and flags {missed('abusive-telugu', 'not_offensive')}.",
        f"Of harmless phrases that only name a caste, religion or gender, it flags {flagged(known)} with names that it "
        f"was taught are harmless, and {flagged(new)} with other names.",
    ]
