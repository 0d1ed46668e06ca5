"""`dravida.summarize`."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain, compress, repeat
from pathlib import Path
from typing import Any

from dravida.data import columns as choose
from dravida.data.cells import cell_list, cell_text, python_cells
from dravida.data.examples import LabelSet, label_set
from dravida.data.files.layout import ReadOptions
from dravida.data.files.tables import read_table
from dravida.data.files.text import naming_file
from dravida.data.frames import Frame, from_frame
from dravida.data.label_sets import Written, flagged_labels, settled_labels, written_labels
from dravida.data.names import label_spellings, named
from dravida.data.table import Table
from dravida.errors import DravidaError, unknown
from dravida.summary.dates import PERIODS, Period, are_dates, dates_of, fitting_period, period_name
from dravida.summary.results import NO_LABELS, Group, Share, Summary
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


def _label_counts(rows: Mapping[LabelSet, int]) -> Counter[str]:
    counts = Counter[str]()
    for labels, count in rows.items():
        for label in labels:
            counts[label] += count
    return counts


def _group(name: str, rows: Mapping[LabelSet, int], labels: Sequence[str]) -> Group:
    total, counts = sum(rows.values()), _label_counts(rows)
    return Group(name, total, {label: Share.of(counts[label], total) for label in labels})


def _written(cells: Iterable[object], label: str, sample: choose.Columns) -> tuple[list[Written], bool | None]:
    """The cells, and whether they are sure to be multi-label: `predict` writes lists even of one label or none."""
    written, predicted = list(map(written_labels, cells)), choose.predicted_columns(sample)
    if label not in predicted:
        return written, None
    if any(cell_list(cell) for cell in sample.get(predicted[label] or "", ())[:100]) or _has_word_lists(sample):
        raise DravidaError(f"{label!r} has a tag for each word. A summary counts the labels of whole texts.")
    # A blank is a row that had no text.
    return [None if cell == "" else cell for cell in written], any(isinstance(cell, tuple) for cell in written)


def _has_word_lists(sample: choose.Columns) -> bool:
    return any(cell_list(cell) for name in named("word", sample) for cell in sample[name][:100])


def _labels(written: Sequence[Written], column: str, multi_label: bool | None) -> tuple[list[LabelSet], bool]:
    """Each row's labels under their commonest spellings, empty if it is unlabelled; and whether it may have several."""
    settled = settled_labels(written, multi_label)
    sets = {
        cell: (own or (NO_LABELS,)) if isinstance(own, tuple) else tuple(filter(None, [own.strip()]))
        for cell, own in settled.items()
    }
    spellings = label_spellings(chain.from_iterable(map(sets.__getitem__, written)))
    if not 0 < len(set(spellings.values())) <= _MOST_LABELS:
        raise DravidaError(
            f"{column!r} has {len(spellings):,} different labels, and a summary takes from 1 to {_MOST_LABELS}. "
            "Name the column of labels with `label_column=`."
        )
    sets = {cell: label_set(map(spellings.__getitem__, own)) for cell, own in sets.items()}
    return list(map(sets.__getitem__, written)), any(isinstance(own, tuple) for own in settled.values())


def _score(cell: object) -> float:
    return cell if isinstance(cell, float) and cell == cell else float(cell_text(cell).replace(",", ".") or 0)


def _with_texts(summary: Summary, labels: list[LabelSet], texts: Sequence[str], scores: Iterable[float]) -> Summary:
    scored: dict[str, dict[str, float]] = defaultdict(dict)
    for own, text, score in zip(labels, texts, scores):
        for label in own if text.strip() else ():
            scored[label][text] = score
    examples = {label: examples_of(scored[label]) for label in summary.labels}
    return replace(summary, words=marking_words(scored), examples=examples)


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


def _groups(names: list[str], labels: list[LabelSet], order: list[str]) -> list[Group]:
    grouped: dict[str, dict[LabelSet, int]] = defaultdict(dict)
    for (name, label), rows in Counter(compress(zip(names, labels), labels)).items():
        grouped[name or _BLANK][label] = rows
    return [_group(name, counts, order) for name, counts in sorted(grouped.items())]


def _summary(table: Table, by: str | None, per: Period | None, day_first: bool | None, options: ReadOptions) -> Summary:
    batches = list(table.batches)  # a large file's are Arrow's, and only the columns in use become Python's
    if not batches:
        raise DravidaError("There are no rows.")

    def column(name: str) -> Iterator[Any]:
        return chain.from_iterable(python_cells(batch[name]) for batch in batches)

    sample = {name: choose.filled_cells(column(name)) for name in table.columns}
    flags = [choose.asked_column(sample, name) for name in options.label_columns or []]
    label, (by, per) = ", ".join(flags) or _label_column(sample, options.label_column), _grouping(sample, by, per)
    text = options.text_column and choose.asked_column(sample, options.text_column)
    others = {
        name: cells for name, cells in sample.items() if name not in (label, by, *flags) and choose.may_be_text(cells)
    }
    with suppress(DravidaError):  # counts need no texts
        text = text or choose.text_column(others)
    table.took(text, label)

    if flags:
        cells = {name: list(column(name)) for name in flags}
        written, are_sets = flagged_labels(cells, flags, table.row_numbers.of_first(len(cells[flags[0]]))), None
    else:
        written, are_sets = _written(column(label), label, sample)
    labels, multi_label = _labels(
        written, label, are_sets if options.several_labels is None else options.several_labels
    )
    rows = Counter(filter(None, labels))
    counts = _label_counts(rows)
    order = [name for name in _SENTIMENT_ORDER if name in counts]
    order += [name for name, _ in counts.most_common() if name not in order]
    summary = Summary(f"Summary of {table.reading.name}", _group("all", rows, order), labels.count(()), by)
    summary = replace(summary, multi_label=multi_label)
    if by:
        names, per = _group_names(list(column(by)), by, per, day_first, table)
        groups = _groups(names, labels, order)
        summary = replace(summary, period=per, groups=groups if per else sorted(groups, key=lambda group: -group.rows))
    if text:
        score = choose.predicted_columns(sample).get(label)
        scores = map(_score, column(score)) if score else repeat(0.0)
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
    label_columns: list[str] | None = None,
    multi_label: bool | None = None,
    reading: ReadOptions | None = None,
) -> Summary:
    """Each label's count and share in a labelled file or table, with the words that mark it and some examples.

    `by` is a column to group the rows by. Dates are grouped `per` day, week or month, by default whichever suits their
    span; `by="week"` finds the column itself. `day_first` settles dates such as 01/02/2024. Nothing is written until
    you call the summary's `save`.
    """
    options = reading or ReadOptions()
    options = replace(
        options,
        label_column=label_column or options.label_column,
        text_column=text_column or options.text_column,
        label_columns=label_columns or options.label_columns,
        multi_label=options.multi_label if multi_label is None else multi_label,
    )
    if not isinstance(data, (str, os.PathLike)):
        return _summary(from_frame(data), by, per, day_first, options)
    table = read_table(Path(data).expanduser(), options)
    with naming_file(Path(data)):
        return _summary(table, by, per, day_first, options)
