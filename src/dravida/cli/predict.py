"""`dravida predict`."""

import gc
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from dravida.api.labelling import Labelling
from dravida.cli.options import add_model, add_reading, input_file, read_options
from dravida.data.files.tables import Batch, Table, naming_file, read_table, table_of
from dravida.data.files.writing import write_table
from dravida.data.names import named
from dravida.errors import DravidaError, unknown
from dravida.models.loading import load
from dravida.processes import is_main_process, process_count, say


def _corpus_split(arguments: Namespace) -> Table:
    from dravida.data.corpora import CORPORA
    from dravida.data.loading import dataset_tables

    tables = dataset_tables(arguments.dataset)
    split = arguments.split or ("unlabelled" if "unlabelled" in tables else "test")
    if split not in tables:
        raise unknown("split", split, tables)
    if arguments.dataset in CORPORA:
        arguments.text_column = arguments.text_column or CORPORA[arguments.dataset].text_column
    return table_of({name: cells for name, cells in tables[split].items() if any(cell is not None for cell in cells)})


def _file(model: Any, path: Path, arguments: Namespace) -> Table:
    if model.task == "tag":
        from dravida.data.files.tagged import sentence_table

        return sentence_table(path, read_options(arguments))
    return read_table(path, read_options(arguments))


def _submission(labelling: Labelling, dataset: str | None) -> Iterator[Batch]:
    from dravida.data.corpora import CORPORA

    source = CORPORA[dataset].source if dataset in CORPORA else labelling.model.provenance.source
    spellings = source.spellings if source else {}
    ids, done = named("id", labelling.table.columns), 0
    for batch in labelling:
        labels = [
            spellings.get(label, label) if isinstance(label, str) else label
            for label in batch[labelling.added["label"]]
        ]
        yield {"id": batch[ids[0]] if ids else list(range(done + 1, done + 1 + len(labels))), "label": labels}
        done += len(labels)


def _predict(model: Any, table: Table, source: Path, arguments: Namespace) -> None:
    with naming_file(source):
        labelling = Labelling(model, table, arguments.text_column, arguments.probabilities)
    columns = ["id", "label"] if arguments.submission else labelling.columns
    batches = _submission(labelling, arguments.dataset) if arguments.submission else iter(labelling)
    if is_main_process():
        write_table(arguments.output, columns, batches, None if arguments.submission else table.arrow_schema)
    else:
        for _ in batches:  # doing its share of each batch
            pass
    tally = labelling.tally
    if arguments.output or tally.empty or tally.too_long:
        say(str(tally))


@contextmanager
def _tuned_for_streaming() -> Iterator[None]:
    thresholds, interval = gc.get_threshold(), sys.getswitchinterval()
    # Rows make no reference cycles, and looking for them among millions of cells would take a third of the time.
    gc.set_threshold(1_000_000)
    # The scoring threads need the interpreter for moments only, and should not wait 5 ms for each.
    sys.setswitchinterval(0.0003)
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)
        sys.setswitchinterval(interval)


def main(parser: ArgumentParser, argv: list[str]) -> None:
    add_model(parser)
    parser.add_argument("file", nargs="?", default="-", help="a table or a text a line; - is standard input")
    parser.add_argument("--output", type=Path, help=".csv, .tsv, .jsonl, .xlsx or .parquet; else JSON Lines on stdout")
    parser.add_argument("--overwrite", action="store_true", help="allow --output to be the input file")
    parser.add_argument("--probabilities", action="store_true", help="add a prob_LABEL column for each label")
    parser.add_argument("--dataset", help="a corpus or Hub dataset in place of a file")
    parser.add_argument("--split", help="by default `unlabelled` if the dataset has it, else `test`")
    parser.add_argument("--submission", action="store_true", help="write only id and label, spelled as in the corpus")
    add_reading(parser, labels=False)
    arguments = parser.parse_intermixed_args(argv)
    output, source = arguments.output, Path(arguments.file)
    if arguments.dataset and arguments.file != "-":
        raise DravidaError("Name a file or --dataset, not both.")
    if output and output.exists() and source.exists() and output.samefile(source) and not arguments.overwrite:
        raise DravidaError(f"{output} is the input file. Name another --output, or pass --overwrite.")
    if process_count() > 1 and arguments.file == "-" and not arguments.dataset:
        raise DravidaError("Several processes cannot share standard input. Name a file.")

    model = load(arguments.model, arguments.revision)
    with _tuned_for_streaming():
        if arguments.dataset:
            _predict(model, _corpus_split(arguments), Path(arguments.dataset), arguments)
        else:
            with input_file(arguments.file) as path:
                _predict(model, _file(model, path, arguments), path, arguments)
