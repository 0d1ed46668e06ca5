"""Flags and inputs that several commands share."""

import gc
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import fields
from pathlib import Path

from dravida.cli.declared import add_options
from dravida.data.files.layout import ReadOptions


def add_reading(parser: ArgumentParser, labels: bool = True) -> None:
    group = parser.add_argument_group("reading files (worked out unless given)")
    add_options(group, ReadOptions, leave_out=[] if labels else ["label_column", "label_columns", "multi_label"])


def read_options(arguments: Namespace) -> ReadOptions:
    return ReadOptions(**{field.name: getattr(arguments, field.name, None) for field in fields(ReadOptions)})


def add_model(parser: ArgumentParser) -> None:
    parser.add_argument("model", help="a bundled name, a folder or a Hub id")
    parser.add_argument("--revision", help="a Hub model's branch, tag or commit")


def add_output_dir(parser: ArgumentParser, required: bool = False) -> None:
    parser.add_argument("--output_dir", type=Path, required=required)
    parser.add_argument("--overwrite", "--overwrite_output_dir", action="store_true", help="replace an earlier result")


def add_publicity(parser: ArgumentParser, corpora: bool = False) -> None:
    parser.add_argument("--public", action="store_true", help="new repositories are private without this")
    if corpora:
        parser.add_argument(
            "--accept_licence_risk", action="store_true", help="allow a corpus with no verified licence"
        )


def unused_folder(name: str) -> Path:
    """`runs/NAME`, or the first of `runs/NAME-2`, `-3`, … that is free."""
    candidates = (Path("runs", name if number == 1 else f"{name}-{number}") for number in range(1, sys.maxsize))
    return next(path for path in candidates if not path.exists())


@contextmanager
def input_file(name: str) -> Iterator[Path]:
    """A file that can be read twice: the one named, or a copy of standard input (`-`) or of a pipe."""
    if name != "-" and not Path(name).is_fifo():
        yield Path(name)
        return
    if name == "-" and sys.stdin.isatty():
        print("Type one text a line, and end with Ctrl-D.", file=sys.stderr)
    from dravida.data.files.piped import copied

    with nullcontext(sys.stdin.buffer) if name == "-" else Path(name).open("rb") as stream, copied(stream) as path:
        yield path


@contextmanager
def collecting_rarely() -> Iterator[None]:
    """Rows make no reference cycles, and looking for them among millions of cells would take a third of the time."""
    thresholds = gc.get_threshold()
    gc.set_threshold(1_000_000)
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)
