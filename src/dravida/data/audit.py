"""What to know about a dataset before training on it."""

from collections import Counter
from itertools import combinations, islice
from typing import Any

from dravida.data.examples import Dataset, Example, comparable, labels_of
from dravida.text.scripts import MIXES, NO_LETTERS, script_mixes

_TEXTS_AT_ONCE = 5_000


def _script_counts(texts: list[str]) -> Counter[str]:
    """How many texts have each mix of scripts."""
    mixes = Counter(script_mixes(texts).tolist()).most_common()
    return Counter({" + ".join(MIXES[mix]) or NO_LETTERS: count for mix, count in mixes})


def _split_facts(examples: list[Example], fingerprints: list[int]) -> dict[str, Any]:
    labellings = set(
        zip(fingerprints, (row.label if isinstance(row.label, str) else tuple(row.label) for row in examples))
    )
    variants = Counter(fingerprint for fingerprint, _ in labellings)
    texts = (row.text for row in examples)
    mixes = sum(map(_script_counts, iter(lambda: list(islice(texts, _TEXTS_AT_ONCE)), [])), Counter[str]())
    sizes = Counter(len(row.label) for row in examples) if examples[0].multi_label else {}
    return ({"labels_a_text": {str(size): sizes[size] for size in sorted(sizes)}} if sizes else {}) | {
        "rows": len(examples),
        "labels": dict(Counter(labels_of(examples)).most_common()),
        "scripts": dict(mixes.most_common()),
        "duplicates": len(examples) - len(variants),
        "conflicting": sum(count > 1 for count in variants.values()),
    }


def audit(data: Dataset) -> dict[str, Any]:
    """Texts count as the same when they differ only in case, spacing or Unicode spelling."""
    fingerprints = {split: [hash(comparable(row.text)) for row in rows] for split, rows in data.splits.items()}
    overlap = []
    for earlier, later in combinations(fingerprints, 2):
        known = set(fingerprints[earlier])
        overlap.append({"split": later, "also_in": earlier, "rows": sum(text in known for text in fingerprints[later])})
    splits = {split: _split_facts(rows, fingerprints[split]) for split, rows in data.splits.items()}
    return {"splits": splits, "overlap": overlap, "dropped": list(data.notes)}
