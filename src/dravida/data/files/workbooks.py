"""Excel and OpenDocument workbooks. Numbers, dates, times, booleans and blanks keep their types."""

import datetime
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from dravida.data.files.layout import ReadOptions, Rows, named_header
from dravida.data.files.rows import Grid, in_groups
from dravida.data.files.text import SAMPLE_LINES
from dravida.data.files.workbook_limits import check_workbook
from dravida.data.table import Reading, Table, batch_rows
from dravida.errors import DravidaError, first_line, unknown

_ROW_LENGTH = 100
_EXACT_INTEGERS = 2**53


def _sample(sheet: CalamineSheet) -> Rows:
    return list(islice(sheet.iter_rows(empty_as_none=True), SAMPLE_LINES))


def _sheet(book: CalamineWorkbook, options: ReadOptions) -> CalamineSheet:
    """The sheet asked for, else the only visible one with data, or with a header that we know."""
    if options.sheet and options.sheet not in book.sheet_names:
        raise unknown("sheet", options.sheet, book.sheet_names)
    visible = [
        sheet.name
        for sheet in book.sheets_metadata
        if sheet.visible == SheetVisibleEnum.Visible and sheet.typ == SheetTypeEnum.WorkSheet
    ]
    asked = [options.sheet] if options.sheet else visible
    sheets = [book.get_sheet_by_name(name, load_merged_cells=False) for name in asked]
    filled = [sheet for sheet in sheets if sheet.height]
    if not filled:
        raise DravidaError(f"The sheet is empty: it has no rows. The workbook has: {', '.join(book.sheet_names)}.")
    largest = max(filled, key=lambda sheet: sheet.height)
    if len(filled) > 1 and [sheet for sheet in filled if named_header(_sample(sheet), options) is not None] != [
        largest
    ]:
        names = ", ".join(sheet.name for sheet in filled)
        raise DravidaError(f"Several sheets hold data ({names}). Pick one with `sheet=`.")
    return largest


def _typed(cells: Sequence[Any]) -> Sequence[Any]:
    """A workbook keeps whole numbers as floats, and its reader gives a time of midnight as a date."""
    kinds = set(map(type, cells))
    if float in kinds:
        cells = [int(x) if type(x) is float and x.is_integer() and abs(x) < _EXACT_INTEGERS else x for x in cells]
    if {datetime.date, datetime.datetime} <= kinds:
        cells = [datetime.datetime.combine(x, datetime.time()) if type(x) is datetime.date else x for x in cells]
    return cells


@contextmanager
def _opened(path: Path) -> Iterator[CalamineWorkbook]:
    check_workbook(path)
    try:
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:  # by content, whatever its name
            yield book
    except CalamineError as error:
        raise DravidaError(f"Not a readable workbook ({first_line(error)}).") from error


def sheet_names(path: Path) -> list[str]:
    with _opened(path) as book:
        return book.sheet_names


def read_workbook(path: Path, options: ReadOptions) -> Table:
    with _opened(path) as book:
        sheet = _sheet(book, options)
    grid = Grid.of([_typed(row) for row in _sample(sheet)], options)
    groups = in_groups(sheet.iter_rows(empty_as_none=True), batch_rows(_ROW_LENGTH, sheet.width))
    batches = ({name: _typed(cells) for name, cells in batch.items()} for batch in grid.batches(groups))
    reading = Reading(kind="workbook", sheet=sheet.name, header_row=grid.header_row)
    return Table(grid.columns, batches, grid.numbers, reading=reading)
