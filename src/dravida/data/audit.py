"""What to know about a dataset before training on it."""

from collections import Counter
from itertools import combinations, islice
from typing import Any

import numpy as np

from dravida.data.examples import Dataset, Example, comparable, labels_of
from dravida.text.scripts import scripts

_TEXTS_AT_ONCE = 50_000


def _script_counts(texts: list[str]) -> Counter[str]:
    """How many texts have each mix of scripts. Each distinct character is looked up once."""
    codes = np.frombuffer("\n".join([*texts, ""]).encode("utf-32-le", "surrogatepass"), np.uint32)
    flags, letters = np.zeros(0x110000, np.uint8), dict[str, str]()
    flags[codes] = 1
    for code in np.flatnonzero(flags).tolist():
        flags[code] = 0
        for name in scripts(chr(code)):
            letters.setdefault(name, chr(code))
            flags[code] = 1 << list(letters).index(name)
    starts = np.cumsum([0, *(len(text) + 1 for text in texts)])[:-1]
    counts = Counter[str]()
    for mix, count in Counter(np.bitwise_or.reduceat(flags[codes], starts).tolist()).most_common():
        sample = "".join(letter for bit, letter in enumerate(letters.values()) if mix >> bit & 1)
        counts[" + ".join(scripts(sample)) or "no letters"] = count
    return counts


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
