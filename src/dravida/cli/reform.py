"""`dravida reform`."""

import sys
from argparse import ArgumentParser

from dravida.cli.options import input_file
from dravida.data.files.tables import naming_file, open_text
from dravida.errors import DravidaError
from dravida.models.cleaning import SPLITTER
from dravida.models.loading import load
from dravida.text.limits import MAX_CHARACTERS


def main(parser: ArgumentParser, argv: list[str]) -> None:
    parser.add_argument("file", nargs="?", default="-", help="verse in Tamil script, with a blank line between poems")
    parser.add_argument("--model", default=SPLITTER, help="a splitter from `dravida train reform`")
    parser.add_argument("--method", choices=["learned", "paper"], default="learned", help="`paper` merges and resplits")
    parser.add_argument("--encoding", help="for text that is neither UTF-8 nor UTF-16")
    arguments = parser.parse_args(argv)
    model = load(arguments.model)
    if model.task != "reform":
        raise DravidaError(f"{arguments.model} is not a splitter. Use `dravida predict` with it.")
    with input_file(arguments.file) as path, naming_file(path), open_text(path, arguments.encoding) as file:
        lines = [line.rstrip("\r\n") for line in file]
        for number, line in enumerate(lines, 1):
            if len(line) > MAX_CHARACTERS:
                raise DravidaError(f"Line {number} has {len(line):,} characters; the limit is {MAX_CHARACTERS:,}.")
    if lines:
        sys.stdout.buffer.write(model.reform("\n".join(lines), arguments.method).encode() + b"\n")
