"""`dravida summarize`."""

import json
from argparse import ArgumentParser
from pathlib import Path

from dravida.api.summarize import summarize
from dravida.cli.options import add_reading, collecting_rarely, input_file, read_options
from dravida.processes import say
from dravida.summary.dates import PERIODS


def main(parser: ArgumentParser, argv: list[str]) -> None:
    parser.add_argument("file", help="a table with labels, such as `predict` writes; - is standard input")
    parser.add_argument("--by", metavar="COLUMN", help="a column to group by; or day, week or month")
    parser.add_argument("--per", choices=PERIODS, help="how to group a column of dates; by default, to suit their span")
    parser.add_argument("--day_first", action="store_true", default=None, help="01/02/2024 is in February")
    parser.add_argument("--no_day_first", action="store_false", dest="day_first", default=None, help="it is in January")
    parser.add_argument("--output", type=Path, help="the page; by default FILE-summary.html, beside the file")
    parser.add_argument("--overwrite", action="store_true", help="let the page replace a file that is not a summary")
    parser.add_argument("--json", action="store_true", help="print a record for each group and label")
    add_reading(parser)
    arguments = parser.parse_args(argv)
    with input_file(arguments.file) as path, collecting_rarely():
        reading = read_options(arguments)
        summary = summarize(path, arguments.by, per=arguments.per, day_first=arguments.day_first, reading=reading)
    print(json.dumps(summary.table(), ensure_ascii=False) if arguments.json else summary, flush=True)
    beside = path.with_name(f"{path.stem}-summary.html") if path == Path(arguments.file) else None
    if page := arguments.output or beside:
        summary.save(page, overwrite=arguments.overwrite)
        say(f"The page is {page}.")
