"""What to know about a dataset before training on it."""

from collections import Counter, defaultdict
from itertools import combinations
from typing import Any

from dravida.data.examples import Dataset, Example, labels_of
from dravida.text.scripts import scripts


def _split_facts(examples: list[Example], fingerprints: list[int]) -> dict[str, Any]:
    labellings = defaultdict(set)
    for example, fingerprint in zip(examples, fingerprints):
        labellings[fingerprint].add(tuple(example.labels))
    return {
        "rows": len(examples),
        "labels": dict(Counter(labels_of(examples)).most_common()),
        "scripts": dict(Counter(" + ".join(scripts(row.text)) or "no letters" for row in examples).most_common()),
        "duplicates": len(examples) - len(labellings),
        "conflicting": sum(len(labels) > 1 for labels in labellings.values()),
    }


def audit(data: Dataset) -> dict[str, Any]:
    """Texts count as the same when they differ only in case, spacing or Unicode spelling."""
    fingerprints = {split: [row.fingerprint() for row in rows] for split, rows in data.splits.items()}
    overlap = []
    for earlier, later in combinations(fingerprints, 2):
        known = set(fingerprints[earlier])
        overlap.append({"split": later, "also_in": earlier, "rows": sum(text in known for text in fingerprints[later])})
    splits = {split: _split_facts(rows, fingerprints[split]) for split, rows in data.splits.items()}
    return {"splits": splits, "overlap": overlap, "dropped": list(data.notes)}
