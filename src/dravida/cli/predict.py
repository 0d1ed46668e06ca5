"""`dravida predict`."""

import sys
from argparse import ArgumentParser
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from dravida.api.label_files import STANDARD_INPUT, label_files
from dravida.cli.options import add_model, add_reading, collecting_rarely, read_options
from dravida.models.loading import load


@contextmanager
def _switching_threads_quickly() -> Iterator[None]:
    """The scoring threads need the interpreter for moments only, and should not wait 5 ms for each."""
    interval = sys.getswitchinterval()
    sys.setswitchinterval(0.0003)
    try:
        yield
    finally:
        sys.setswitchinterval(interval)


def main(parser: ArgumentParser, argv: list[str]) -> None:
    add_model(parser)
    parser.add_argument(
        "files", nargs="*", metavar="FILE", help="a table or a text a line; none or - is standard input"
    )
    parser.add_argument(
        "--also", nargs="+", action="extend", default=[], metavar="MODEL", help="further models, after the files"
    )
    parser.add_argument("--output", type=Path, help=".csv, .tsv, .jsonl, .xlsx or .parquet; else JSON Lines on stdout")
    parser.add_argument("--overwrite", action="store_true", help="let --output replace an input or a review")
    parser.add_argument("--probabilities", action="store_true", help="add a prob_LABEL column for each label")
    parser.add_argument("--review", type=int, metavar="N", help="write only the N rows most worth correcting")
    parser.add_argument("--exact", action="store_true", help="put no ' before a CSV cell that starts with = + - or @")
    parser.add_argument("--dataset", help="a corpus or Hub dataset in place of files")
    parser.add_argument("--split", help="by default `unlabelled` if the dataset has it, else `test`")
    parser.add_argument("--submission", action="store_true", help="write only ids and labels, as the organisers do")
    add_reading(parser, labels=False)
    arguments = parser.parse_intermixed_args(argv)
    # In `--also offensive a.csv`, the file is no model.
    files = arguments.files + [name for name in arguments.also if Path(name).is_file()]
    with collecting_rarely(), _switching_threads_quickly():
        label_files(
            [
                load(arguments.model, revision=arguments.revision),
                *(name for name in arguments.also if name not in files),
            ],
            files or ([] if arguments.dataset else [STANDARD_INPUT]),
            arguments.output,
            reading=read_options(arguments),
            dataset=arguments.dataset,
            split=arguments.split,
            probabilities=arguments.probabilities,
            review=arguments.review,
            submission=arguments.submission,
            exact=arguments.exact,
            overwrite=arguments.overwrite,
        )
