"""Whether rows have one label or any number, and which.

People write several labels as a list, with a mark between them, or as a column of 0 and 1 for each.
"""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from typing import TypeAlias

from dravida.data.cells import cell_list, cell_text
from dravida.data.columns import Columns, asked_column, truth_of
from dravida.data.examples import LabelSet, label_set
from dravida.data.names import label_key
from dravida.errors import DravidaError
from dravida.processes import say, warn

# A cell as it was written: a text, a list's items, or None where nobody has labelled the row.
Written: TypeAlias = str | tuple[str, ...] | None

_MARKS = "|;,"  # the one least likely to be part of a name comes first
_BRACKETED = re.compile(r"\[(.*,.*)\]|\((.*)\)|\{(.*)\}|set\(\)", re.DOTALL)
_STRAY_SHARE = 0.02  # so few rows with two labels are as likely slips as a design
_BOTH_CHOICES = "Pass `multi_label=True` if a text can have several labels, or `multi_label=False` if not."


def written_labels(cell: object) -> Written:
    if isinstance(cell, str) and not cell.lstrip().startswith(("[", "(", "{", "set(")):
        return cell
    if isinstance(cell, dict):
        raise DravidaError(f"A label cannot be a dictionary ({cell!s:.60}). Give a label, or a list of labels.")
    items = cell_list(sorted(cell) if isinstance(cell, set | frozenset) else cell)
    if items is None and isinstance(cell, str) and (found := _BRACKETED.fullmatch(cell.strip())):
        inner = "".join(filter(None, found.groups()))  # a printed tuple or set, or a list with no quotes
        items = cell_list(f"[{inner}]")
        items = inner.split(",") if items is None and found[1] else items
    return cell_text(cell) if items is None else tuple(filter(None, map(str.strip, items)))


def flagged_labels(columns: Columns, asked: Sequence[str], row_numbers: Sequence[int]) -> list[Written]:
    """From a column for each label. Where others write their zeros, a row of blanks has not been labelled."""
    names = [asked_column(columns, name) for name in asked]
    rows = list(zip(*([cell_text(cell).strip() for cell in columns[name]] for name in names)))
    truths = {text: truth_of(text) for text in set(chain.from_iterable(rows))}
    for number, row in zip(row_numbers, rows) if None in truths.values() else ():
        for name, text in zip(names, row):
            if truths[text] is None:
                raise DravidaError(
                    f"Row {number} has {text!r:.40} in {name!r}. Each of `label_columns=` is one label, with 1 or 0, "
                    "true or false, or yes or no in each row."
                )
    writes_zeros = any(text and not truth for text, truth in truths.items())
    return [
        None if writes_zeros and not any(row) else tuple(name for name, text in zip(names, row) if truths[text])
        for row in rows
    ]


def _parts(text: str, marks: str) -> tuple[str, ...]:
    return tuple(filter(None, map(str.strip, re.split(f"[{marks}]", text) if marks else [text])))


def _bare(text: str) -> str:
    """Among lists, `[spam]` is one too."""
    return found[1] if (found := re.fullmatch(r"\s*\[(.*)\]\s*", text)) else text


def _keys(labels: Iterable[str]) -> frozenset[str]:
    return frozenset(map(label_key, labels))


def _marks_of(texts: Sequence[str]) -> str:
    """The marks between labels. Beside bars, a comma is part of a name unless what it parts are labels themselves."""
    marks = ""
    for mark in (mark for mark in _MARKS if any(len(_parts(label_key(text), mark)) > 1 for text in texts)):
        labels = {label for text in texts for label in _parts(text, marks)}
        known = _keys(labels)
        if not marks or any(mark in label and _keys(_parts(label, mark)) <= known for label in labels):
            marks += mark
    return marks


def _are_delimited(counts: Mapping[str, int], marks: str) -> bool:
    """Labels that were joined turn up again in other company, as the words of one class's name do not."""
    sets = {text: _keys(_parts(text, marks)) for text in counts if text.strip()}
    joined = sorted((text for text, keys in sets.items() if len(_parts(text, marks)) > 1), key=lambda at: -counts[at])
    company = Counter(chain.from_iterable(set(sets.values())))
    is_prose = marks == "," and all(", " in text for text in joined)
    if is_prose and max(company.values()) == 1:
        warn(f"The label {joined[0]!r:.60} is taken as one class. If it is several labels, pass `multi_label=True`.")
        return False
    recurring = [text for text in joined if (all if is_prose else any)(company[key] > 1 for key in sets[text])]
    rows = sum(map(counts.__getitem__, recurring))
    is_common = rows >= max(2, _STRAY_SHARE * sum(counts.values()), sum(map(counts.__getitem__, joined)) / 2)
    # Always two parts may be a class and its subclass, or a decimal comma.
    sizes_vary = len({len(_parts(text, marks)) for text in sets}) > 1
    if is_common and sizes_vary and not all(re.fullmatch(r"-?\d+,[05]", text) for text in joined):
        return True
    raise DravidaError(f"Cannot tell whether {joined[0]!r:.60} is one label or several. {_BOTH_CHOICES}")


def _are_listed(counts: Mapping[tuple[str, ...], int]) -> bool:
    """Annotation tools give a list even for one label, or an item for each annotator."""
    several = [items for items in counts if len(_keys(items)) > 1]
    repeating = sum(count for items, count in counts.items() if len(_keys(items)) < len(items))
    if several and repeating * 5 > sum(count for items, count in counts.items() if len(items) > 1):
        raise DravidaError(
            f"Lists such as {list(several[0])!s:.60} look like annotators' votes or a tag for each word, since labels "
            "repeat in them. Give each row one verdict, or train a tagger; or pass `multi_label=True` to learn all."
        )
    return bool(several)


def _positions(lists: Mapping[Written, tuple[str, ...]]) -> dict[Written, tuple[str, ...]]:
    """If every row is a vector such as [0, 1, 1], the positions of each one's ones."""
    shapes, digits = set(map(len, lists.values())), list(map(_keys, lists.values()))
    both = frozenset().union(*digits)
    if len(shapes) > 1 or both not in digits or both not in ({"0", "1"}, {"false", "true"}):
        return {}
    say("Each row has a 0 or a 1 for each label, so the labels are named by their positions, from 0.")
    return {cell: tuple(str(at) for at, item in enumerate(items) if truth_of(item)) for cell, items in lists.items()}


def settled_labels(cells: Iterable[Written], multi_label: bool | None) -> Mapping[Written, str | LabelSet]:
    """What each cell stands for: a set if any text has several labels, else one label. "" is an unlabelled row.

    Give it the cells of all the splits, so that they are read alike.
    """
    counts = Counter(cells)
    texts = {cell: count for cell, count in counts.items() if isinstance(cell, str)}
    marks = "" if multi_label is False else _marks_of(list(texts))
    lists: dict[Written, tuple[str, ...]] = {cell: cell for cell in counts if isinstance(cell, tuple)}
    if not lists and not marks and not multi_label:
        return {cell: cell or "" for cell in [*texts, None]}
    split = lists | {text: _parts(_bare(text) if lists else text, marks) for text in texts if text.strip()}
    if positions := _positions(split):
        split = lists = positions
    is_multi_label = multi_label
    if multi_label is None:
        is_multi_label = _are_listed({items: counts[cell] for cell, items in lists.items()}) or bool(
            marks and not positions and _are_delimited(texts, marks)
        )
        if is_multi_label:
            specimen = max((cell for cell in split if len(split[cell]) > 1), key=counts.__getitem__)
            finding = f"Multi-label: a text can have several labels, such as {list(split[specimen])!s:.80}."
            (say if lists else warn)(finding + " If each cell is one class, pass `multi_label=False`." * (not lists))
    if is_multi_label:
        # Where an empty list says "none", a blank says nothing.
        blank: str | LabelSet = "" if () in lists.values() else ()
        if blank == () and (blanks := sum(count for text, count in texts.items() if not text.strip())):
            say(f"A blank cell is a text that has none of the labels ({blanks:,} here).")
        return dict.fromkeys(counts, blank) | {None: ""} | {cell: label_set(items) for cell, items in split.items()}
    for items in (items for items in lists.values() if len(_keys(items)) > 1):
        raise DravidaError(f"A row has several labels ({list(items)!s:.60}), and a single-label model takes one.")
    return {None: ""} | dict(zip(texts, texts)) | {cell: "".join(items[:1]) for cell, items in lists.items()}
