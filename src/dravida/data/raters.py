"""Files in which one or several raters label each item, and how far they agree."""

from collections import Counter
from itertools import chain, islice
from pathlib import Path
from typing import Any

import numpy as np

from dravida.data.cells import python_cells
from dravida.data.columns import SAMPLE_ROWS, Columns, is_correction, is_guess, predicted_columns, row_ids
from dravida.data.files.layout import ReadOptions, cell_text
from dravida.data.files.tables import naming_file, read_table
from dravida.data.labelled import listed
from dravida.data.names import column_key, is_number, label_key, label_spellings, named
from dravida.errors import DravidaError
from dravida.processes import say

_RATER_WORDS = ("rater", "annotator", "scholar", "judge", "coder", "worker", "labeler", "labeller")
_MOST_LABELS = 100


def _item_column(columns: Columns) -> str:
    """Its ids, else its texts, else its first column."""
    numbers = [name for name in columns if column_key(name) in ("number", "no", "item")]
    return [*named("id", columns), *named("item", columns), *numbers, *_text_columns(columns), *columns][0]


def _text_columns(columns: Columns) -> list[str]:
    samples = {name: set(map(cell_text, cells[:SAMPLE_ROWS])) for name, cells in columns.items()}
    rows = min(SAMPLE_ROWS, max(map(len, columns.values()), default=0))
    by_content = [name for name, texts in samples.items() if sum(" " in text.strip() for text in texts) > rows / 2]
    return list(dict.fromkeys([*named("text", columns), *by_content]))


def _rater_columns(columns: Columns, item: str) -> list[str]:
    """The columns that draw on one small set of labels."""
    candidates, texts = {}, _text_columns(columns)
    for name, cells in columns.items():
        values = list(islice(filter(str.strip, map(cell_text, cells)), SAMPLE_ROWS))
        labels = set(map(label_key, set(values))) if name != item and name not in texts else set()
        if 0 < len(labels) <= max(min(len(values) / 2, _MOST_LABELS), 5):
            candidates[name] = labels
    groups = [
        [other for other, theirs in candidates.items() if len(own & theirs) >= min(len(own), len(theirs)) / 2]
        for own in candidates.values()
    ]
    return max(groups, key=lambda group: (len(group), bool(named("label", group))), default=[])


def _opinions(columns: Columns) -> Columns:
    """Without the columns that name the raters, and those that a model wrote."""
    predicted = {*predicted_columns(columns), *filter(is_guess, columns)}
    return {
        name: cells for name, cells in columns.items() if column_key(name) not in _RATER_WORDS and name not in predicted
    }


def ratings(columns: Columns) -> tuple[dict[str, list[str]], dict[str, str]]:
    """Each item's labels, from a column a rater or a row a rating; and the verdict, if a `label` column gives one."""
    item, others = _item_column(columns), _opinions(columns)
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


def file_agreement(path: Path, options: ReadOptions) -> tuple[dict[str, Any] | None, bool]:
    """The raters' agreement, if the file has several; and whether it also holds texts."""
    table = read_table(path, options)
    first = next(table.batches, {})
    sample = {name: python_cells(cells[:SAMPLE_ROWS]) for name, cells in first.items()}
    if not sample:
        return None, True
    item, has_text = _item_column(sample), bool(_text_columns(sample))
    raters = _rater_columns(_opinions(sample), item)
    are_named = any(word in column_key(name) for name in sample for word in _RATER_WORDS)
    ids_recur = item in named("id", sample) and len(set(map(cell_text, sample[item]))) * 2 <= len(sample[item])
    # Beside texts, a repeated row is a duplicate, and two columns of counts are not two opinions.
    are_counts = all(is_number(text) for name in raters for cell in sample[name] if (text := cell_text(cell)))
    is_corrected = any(map(is_correction, raters))
    if not raters or (has_text and not (are_named or ids_recur) and (len(raters) < 2 or are_counts or is_corrected)):
        return None, True
    table.batches = chain([first], table.batches)
    found = agreement(list(ratings(table.whole())[0].values()))
    if found:
        say(f"{table.reading} Items from {item!r}, ratings from {', '.join(map(repr, raters))}.")
    return found, has_text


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
