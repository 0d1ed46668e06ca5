"""`dravida.summarize`."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain, repeat
from pathlib import Path
from typing import Any

from dravida.data import columns as choose
from dravida.data.cells import cell_text, is_nested, python_cells
from dravida.data.files.layout import ReadOptions
from dravida.data.files.tables import read_table
from dravida.data.files.text import naming_file
from dravida.data.frames import Frame, from_frame
from dravida.data.names import label_spellings, named
from dravida.data.table import Table
from dravida.errors import DravidaError, unknown
from dravida.summary.dates import PERIODS, Period, are_dates, dates_of, fitting_period, period_name
from dravida.summary.results import Group, Share, Summary
from dravida.summary.words import examples_of, marking_words

_MOST_LABELS = 50
_BLANK = "(blank)"
_SENTIMENT_ORDER = ("positive", "neutral", "negative")


def _label_column(sample: choose.Columns, asked: str | None) -> str:
    if asked:
        return choose.asked_column(sample, asked)
    if found := list(choose.predicted_columns(sample)) or named("label", sample):
        return found[0]
    raise DravidaError(
        f"It has no labels to count ({', '.join(sample):.500}). Label it with `predict` first, or pass `label_column=`."
    )


def _grouping(sample: choose.Columns, by: str | None, per: Period | None) -> tuple[str | None, Period | None]:
    """`by="week"` means the weeks of the table's one column of dates."""
    if per and per not in PERIODS:
        raise unknown("period", per, PERIODS)
    if by:
        try:
            return choose.asked_column(sample, by), per
        except DravidaError:
            if not (per := next((period for period in PERIODS if period == by), None)):
                raise
    if not per:
        return None, None
    dated = [name for name, cells in sample.items() if are_dates(cells) and not named("id", [name])]
    if len(dated) != 1:
        found = f"Several columns hold dates ({', '.join(dated)})" if dated else "No column holds only dates"
        raise DravidaError(f'{found}. Name one with `by=`, and add `per="{per}"`.')
    return dated[0], per


def _group(name: str, counts: Mapping[str, int], labels: Sequence[str]) -> Group:
    total = sum(counts.values())
    return Group(name, total, {label: Share.of(counts.get(label, 0), total) for label in labels})


def _labels(cells: Sequence[Any], column: str) -> list[str]:
    """Each under its commonest spelling, and blank where there is none."""
    if any(map(is_nested, cells[: choose.SAMPLE_ROWS])):
        raise DravidaError(f"{column!r} has a list in each row. A summary counts one label a row.")
    written = [cell_text(cell).strip() for cell in cells]
    spellings = label_spellings(filter(None, written))
    if not 0 < len(set(spellings.values())) <= _MOST_LABELS:
        raise DravidaError(
            f"{column!r} has {len(spellings):,} different labels, and a summary takes from 1 to {_MOST_LABELS}. "
            "Name the column of labels with `label_column=`."
        )
    return [spellings.get(label, "") for label in written]


def _with_texts(summary: Summary, labels: list[str], texts: Sequence[str], scores: Iterable[object]) -> Summary:
    own_texts, own_scores = defaultdict(list), defaultdict(list)
    for label, text, score in zip(labels, texts, scores):
        if label and text.strip():
            own_texts[label].append(text)
            own_scores[label].append(float(cell_text(score).replace(",", ".") or 0))
    examples = {label: examples_of(own_texts[label], own_scores[label]) for label in summary.labels}
    return replace(summary, words=marking_words(own_texts), examples=examples)


def _group_names(
    cells: Sequence[Any], by: str, per: Period | None, day_first: bool | None, table: Table
) -> tuple[list[str], Period | None]:
    filled = choose.filled_cells(cells)
    # Ten digits may be seconds since 1970, or an account's number.
    if not per and (not are_dates(filled) or cell_text(filled[0]).isdigit()):
        return [cell_text(cell).strip() for cell in cells], None
    dates = dates_of(cells, by, day_first, table.row_numbers.__getitem__)
    per = per or fitting_period(filter(None, set(dates)))
    periods = {date: period_name(date, per) for date in set(dates) if date}
    return [periods[date] if date else "" for date in dates], per


def _groups(names: list[str], labels: list[str], order: list[str]) -> list[Group]:
    grouped: dict[str, dict[str, int]] = defaultdict(dict)
    for (name, label), rows in Counter(pair for pair in zip(names, labels) if pair[1]).items():
        grouped[name or _BLANK][label] = rows
    return [_group(name, counts, order) for name, counts in sorted(grouped.items())]


def _summary(table: Table, by: str | None, per: Period | None, day_first: bool | None, options: ReadOptions) -> Summary:
    batches = list(table.batches)  # a large file's are Arrow's, and only the columns in use become Python's
    if not batches:
        raise DravidaError("There are no rows.")

    def column(name: str) -> Iterator[Any]:
        return chain.from_iterable(python_cells(batch[name]) for batch in batches)

    sample = {name: choose.filled_cells(column(name)) for name in table.columns}
    label, (by, per) = _label_column(sample, options.label_column), _grouping(sample, by, per)
    text = options.text_column and choose.asked_column(sample, options.text_column)
    others = {name: cells for name, cells in sample.items() if name not in (label, by) and choose.may_be_text(cells)}
    with suppress(DravidaError):  # counts need no texts
        text = text or choose.text_column(others)
    table.took(text, label)

    labels = _labels(list(column(label)), label)
    counts = Counter(filter(None, labels))
    order = [name for name in _SENTIMENT_ORDER if name in counts]
    order += [name for name, _ in counts.most_common() if name not in order]
    summary = Summary(f"Summary of {table.reading.name}", _group("all", counts, order), labels.count(""), by)
    if by:
        names, per = _group_names(list(column(by)), by, per, day_first, table)
        groups = _groups(names, labels, order)
        summary = replace(summary, period=per, groups=groups if per else sorted(groups, key=lambda group: -group.rows))
    if text:
        score = choose.predicted_columns(sample).get(label)
        scores = column(score) if score else repeat(0)
        summary = _with_texts(summary, labels, choose.texts_of(list(column(text)), text), scores)
    return summary


def summarize(
    data: str | os.PathLike[str] | Frame,
    by: str | None = None,
    *,
    per: Period | None = None,
    day_first: bool | None = None,
    label_column: str | None = None,
    text_column: str | None = None,
    reading: ReadOptions | None = None,
) -> Summary:
    """Each label's count and share in a labelled file or table, with the words that mark it and some examples.

    `by` is a column to group the rows by. Dates are grouped `per` day, week or month, by default whichever suits their
    span; `by="week"` finds the column itself. `day_first` settles dates such as 01/02/2024. Nothing is written until
    you call the summary's `save`.
    """
    options = reading or ReadOptions()
    options = replace(
        options, label_column=label_column or options.label_column, text_column=text_column or options.text_column
    )
    if not isinstance(data, (str, os.PathLike)):
        return _summary(from_frame(data), by, per, day_first, options)
    table = read_table(Path(data).expanduser(), options)
    with naming_file(Path(data)):
        return _summary(table, by, per, day_first, options)
