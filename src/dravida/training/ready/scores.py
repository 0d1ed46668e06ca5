"""What the ready classifiers are scored on. They have learnt none of it."""

from collections.abc import Iterator, Mapping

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
_MENTIONS = ("{}", "I am {}", "my friend is {}", "naan {} dhaan", "njan oru {} aanu", "nanu {}", "nenu {} ni")


def _predictions(model: Classifier, pairs: Pairs) -> Predictions:
    """Among the labels that the set has, so that one with no neutral rows asks only for positive or negative."""
    labels = [label for label in model.labels if label in {label for _, label in pairs}]
    rows = model.predict_proba([text for text, _ in pairs])[:, [model.labels.index(label) for label in labels]]
    examples = [Example(text, label, str(number)) for number, (text, label) in enumerate(pairs, 1)]
    return Predictions(labels, examples, rows / rows.sum(axis=1, keepdims=True))


def _tests(kind: str) -> Iterator[tuple[str, str, Pairs]]:
    """Each one's name, dataset and rows."""
    yield "test", "labelled-comments", own_pairs("labelled-comments", kind, "test")
    for language, sources in _SOURCES.items():
        rows = [row for row in labelled_comments() if row["split"] == "test" and row["source"] in sources]
        yield f"test, {language} sources", "", [(row["text"], row[kind]) for row in rows if row[kind]]
    if kind == "sentiment":
        polar = {spelling: label for label in ("positive", "negative") for spelling in (label, label.title())}
        yield "written sentences", "written-sentences", own_pairs("written-sentences", kind, "test")
        for name in ("political2025", "fire2021-tamil", "fire2021-malayalam", "fire2021-kannada", "telugu-news"):
            yield name, name, public_pairs(name, polar, "test")
        for name in ("tulu2025", "cmtet-sentiment"):
            yield name, name, public_pairs(name, material.SENTIMENTS, "test")
    if kind == "offence":
        for name in ("abusive-telugu", "uli-tamil", "abusive2022", "hold2024", "offensive2021-kannada"):
            yield name, name, public_pairs(name, material.offence_label, "test")


def scores(model: Classifier, kind: str) -> Metrics:
    return {
        name: split_metrics(_predictions(model, pairs), None) | {"dataset": dataset}
        for name, dataset, pairs in _tests(kind)
    }


def second_pass_agreement(kind: str) -> str:
    first = {row["fingerprint"]: row[kind] for row in own_rows("comments.tsv")}
    pairs = [[first[row["fingerprint"]], row[kind]] for row in own_rows("comments-second-pass.tsv")]
    found = agreement([pair for pair in pairs if all(pair)]) or {}
    return (
        f"A second, independent pass over the test comments gave the same label to {found['percent_agreement']:.1f}% "
        f"(kappa {found['fleiss_kappa']:.2f}), which shows the labeller's consistency and not its correctness."
    )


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
