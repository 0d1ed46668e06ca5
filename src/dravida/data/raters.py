"""Files in which one or several raters label each item, and how far they agree."""

from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np

from dravida.data.columns import Columns
from dravida.data.files.layout import ReadOptions, cell_text
from dravida.data.files.tables import naming_file, read_table
from dravida.data.labelled import listed, row_ids
from dravida.data.names import column_key, label_key, label_spellings, named
from dravida.errors import DravidaError
from dravida.processes import say

_RATER_WORDS = ("rater", "annotator", "scholar", "judge", "coder")


def _item_column(columns: Columns) -> str:
    numbers = [name for name in columns if column_key(name) in ("number", "no", "item")]
    return [*named("id", columns), *named("item", columns), *numbers, *columns][0]


def _rater_columns(columns: Columns, item: str) -> list[str]:
    """The columns that draw on one small set of labels."""
    values = {
        name: [label_key(text) for cell in cells if (text := cell_text(cell).strip())]
        for name, cells in columns.items()
    }
    candidates = {
        name: set(labels)
        for name, labels in values.items()
        if name != item
        and labels
        and len(set(labels)) <= max(len(labels) / 2, 5)
        and name not in named("text", columns)
    }
    groups = [
        [other for other, theirs in candidates.items() if len(own & theirs) >= min(len(own), len(theirs)) / 2]
        for own in candidates.values()
    ]
    return max(groups, key=lambda group: (len(group), bool(named("label", group))), default=[])


def ratings(columns: Columns) -> tuple[dict[str, list[str]], dict[str, str]]:
    """Each item's labels, from a column a rater or a row a rating; and the verdict, if a `label` column gives one."""
    item = _item_column(columns)
    others = {name: cells for name, cells in columns.items() if column_key(name) not in _RATER_WORDS}
    raters = _rater_columns(others, item) or [name for name in others if name != item][:1]
    # Beside two or more raters, a `label` column is their verdict and not one more opinion.
    verdict = named("label", raters)[:1] if len(raters) > 2 else []
    spellings = label_spellings(text for name in raters for cell in columns[name] if (text := cell_text(cell)).strip())
    given: dict[str, list[str]] = {}
    verdicts = {}
    for row, cell in enumerate(columns[item]):
        key = label_key(cell_text(cell)).lstrip("0") or cell_text(cell)
        for name in raters:
            if label := spellings.get(cell_text(columns[name][row])):
                if name in verdict:
                    verdicts[key] = label
                else:
                    given.setdefault(key, []).append(label)
    return given, verdicts


def agreement(items: list[list[str]]) -> dict[str, Any] | None:
    """Over the items that have two or more ratings; None if there are none."""
    labels = sorted({label for item in items for label in item})
    counts = np.array([[item.count(label) for label in labels] for item in items if len(item) > 1])
    if not len(counts):
        return None
    raters = counts.sum(axis=1)
    observed = float(((counts * (counts - 1)).sum(axis=1) / (raters * (raters - 1))).mean())
    shares = (counts / raters[:, None]).mean(axis=0)

    def beyond(chance: float) -> float:
        return float((observed - chance) / (1 - chance)) if chance < 1 else 1.0

    return {
        "items": len(counts),
        "raters": int(raters.max()),
        "percent_agreement": 100 * observed,
        "unanimous": int((counts.max(axis=1) == raters).sum()),
        "fleiss_kappa": beyond(shares @ shares),
        "gwet_ac1": beyond(shares @ (1 - shares) / max(1, len(labels) - 1)),
    }


def relabel(tables: dict[str, dict[str, list[Any]]], path: Path) -> dict[str, dict[str, list[Any]]]:
    """The tables with a `label` column from the file: its verdict, else the raters' majority, and none on a tie."""
    columns = read_table(path, ReadOptions()).whole()
    with naming_file(path):
        given, labels = ratings(columns)
        if not given and not labels:
            raise DravidaError("There are no labels. It needs a column of ids, and one for each rater.")
        ties = []
        for key in given.keys() - labels.keys():
            (label, votes), *rest = Counter(given[key]).most_common(2)
            if rest and rest[0][1] == votes:
                ties.append(key)
            else:
                labels[key] = label
        ids = {split: [label_key(row).lstrip("0") for row in row_ids(table)] for split, table in tables.items()}
        known = Counter(key for keys in ids.values() for key in keys)
        if strangers := [key for key in labels if known[key] != 1]:
            raise DravidaError(f"These ids name no row of the dataset, or several: {listed(strangers)}.")
    if ties:
        say(f"{path.name}: the raters tie on {len(ties)} ({listed(sorted(ties))}), which get no label.")
    return {split: table | {"label": [labels.get(key) for key in ids[split]]} for split, table in tables.items()}
