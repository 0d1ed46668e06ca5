"""Labelling files: several of them, by several models, into one output."""

import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path

from dravida.api.label_outputs import Output, joined, least_sure, submission_of
from dravida.api.labelling import Labelling, Tally
from dravida.api.predicting import Models, Predictor
from dravida.api.word_tables import labelling_of
from dravida.data.columns import asked_column
from dravida.data.files.layout import ReadOptions
from dravida.data.files.piped import Feed, copied, is_pipe, live_table
from dravida.data.files.tables import read_table
from dravida.data.files.text import naming_file
from dravida.data.files.writing import check_output_file, write_table
from dravida.data.table import Reading, Table, table_of
from dravida.data.tagged import sentence_table
from dravida.errors import DravidaError, unknown
from dravida.processes import is_main_process, process_count, say, warn

FileName = str | os.PathLike[str]
STANDARD_INPUT = "-"


@dataclass(frozen=True)
class LabelledFiles:
    """What `label_files` did."""

    readings: list[Reading]  # for each file, the sheet, separator, header and text column that it took
    tally: Tally
    columns: list[str]
    guarded_cells: int  # those of a CSV that got a leading ', lest a spreadsheet run them


def _check_spares_inputs(output: Path, files: Sequence[FileName]) -> None:
    for name in files if output.exists() else ():
        try:
            source = os.fstat(sys.stdin.fileno()) if name == STANDARD_INPUT else Path(name).stat()
        except OSError:  # reading it will say so
            continue
        if os.path.samestat(source, output.stat()):
            raise DravidaError(f"{output} is the input file. Name another `output=`, or pass `overwrite=True`.")


def _table(name: FileName, options: ReadOptions, tags: bool, output: Path | None, closing: ExitStack) -> Table:
    path = Path(name)
    if name == STANDARD_INPUT or path.is_fifo():
        if process_count() > 1:
            raise DravidaError("Several processes cannot share standard input. Name a file.")
        stream = sys.stdin.buffer if name == STANDARD_INPUT else closing.enter_context(path.open("rb"))
        if stream.isatty():
            say("Type one text a line, and end with Ctrl-D.")
        feed = Feed(stream.fileno()) if is_pipe(stream) and output is None else None
        if feed and (table := live_table(feed, options, tags)):
            return table
        path = closing.enter_context(copied(feed or stream))
        if not path.stat().st_size:
            # As from a `grep` that found nothing.
            return replace(table_of({"text": []}), reading=Reading(path.name, "empty"))
    keep_nesting = output is None or output.suffix.lower() in (".jsonl", ".parquet")
    return (sentence_table if tags else read_table)(path, options, keep_nesting)


def _dataset_table(dataset: str, split: str | None, options: ReadOptions) -> tuple[Table, ReadOptions]:
    from dravida.data.corpora import CORPORA
    from dravida.data.loading import dataset_tables

    tables = dataset_tables(dataset)
    split = split or ("unlabelled" if "unlabelled" in tables else "test")
    if split not in tables:
        raise unknown("split", split, tables)
    if dataset in CORPORA:
        options = replace(options, text_column=options.text_column or CORPORA[dataset].text_column)
    table = table_of({name: cells for name, cells in tables[split].items() if any(cell is not None for cell in cells)})
    return replace(table, reading=Reading(dataset, f"split {split!r}")), options


def _has_column(table: Table, name: str) -> bool:
    try:
        return bool(asked_column(dict.fromkeys(table.columns, ()), name))
    except DravidaError:
        return False


def _labellings(predictor: Predictor, tables: list[Table], column: str | None, keep_rows: bool) -> Iterator[Labelling]:
    """Among several files, the column asked for is taken from those that have it."""
    having = [bool(column and _has_column(table, column)) for table in tables]
    for table, has_it in zip(tables, having):
        with naming_file(Path(table.reading.name)):
            labelling = labelling_of(predictor, table, column if has_it or not any(having) else None, keep_rows)
        say(str(labelling.reading))
        yield labelling


def label_files(
    model: Models,
    files: FileName | Sequence[FileName] = (),
    output: FileName | None = None,
    *,
    reading: ReadOptions | None = None,
    dataset: str | None = None,
    split: str | None = None,
    probabilities: bool = False,
    review: int | None = None,
    submission: bool = False,
    exact: bool = False,
    overwrite: bool = False,
) -> LabelledFiles:
    """Label the files (`-` is standard input), or a dataset's split, as `dravida predict` does.

    The rows stream to `output`, or as JSON Lines to standard output. `review` keeps only that many rows, those most
    worth correcting; `submission` only each row's id and label. `exact` turns off a CSV's guard against formulas.
    """
    names = list(map(os.path.expanduser, [files] if isinstance(files, (str, os.PathLike)) else files))
    target, options = Path(output).expanduser() if output else None, reading or ReadOptions()
    if bool(names) == bool(dataset):
        raise DravidaError("Name files or `dataset=`" + (", not both." if names else "."))
    if split and not dataset:
        raise DravidaError("`split=` picks a split of `dataset=`. A file is labelled whole.")
    if review is not None and (review < 1 or submission):
        raise DravidaError("`review=` takes a number of rows, from 1, and cannot go with `submission=True`.")
    if target:
        check_output_file(target)
        _check_spares_inputs(target, () if overwrite else names)
        if review and target.exists() and not overwrite:
            raise DravidaError(f"{target} may hold your corrections. Name another `output=`, or pass `overwrite=True`.")
    predictor = Predictor(model, probabilities)
    with ExitStack() as closing:
        tables = [_table(name, options, predictor.tags, target, closing) for name in names]
        if dataset:
            table, options = _dataset_table(dataset, split, options)
            tables = [table]
        labellings = list(_labellings(predictor, tables, options.text_column, submission))
        result: Output = submission_of(labellings, dataset) if submission else joined(labellings, names)
        if review:
            result = least_sure(result, review)
        bom = any(table.reading.has_bom for table in tables) and not submission
        if is_main_process():
            guarded = write_table(target, result.columns, result.batches, bom=bom, exact=exact)
        else:
            guarded = sum(0 for _ in result.batches)  # doing its share of each batch
    tally = sum((labelling.tally for labelling in labellings), Tally())
    if target or tally.empty or tally.too_long:
        say(str(tally))
    if guarded:
        warn(
            f"{guarded:,} cell{'s' * (guarded > 1)} that start with =, +, - or @ got a leading ', so that no "
            "spreadsheet runs them as formulas. Pass `exact=True` to leave them as they are."
        )
    return LabelledFiles([labelling.reading for labelling in labellings], tally, result.columns, guarded)
