"""Excel workbooks. Texts are string cells, so none runs; numbers, dates, times and booleans keep their types."""

import datetime
import io
from collections.abc import Iterable
from decimal import Decimal
from pathlib import Path

import xlsxwriter

from dravida.data.cells import python_cells
from dravida.data.files.written_cells import written_text
from dravida.data.table import Batch, check_width
from dravida.errors import DravidaError

_ROWS, _CELL_CHARACTERS, _EXACT_INTEGERS = 1_048_576, 32_767, 10**15
_TIME_FORMATS = {
    datetime.datetime: "yyyy-mm-dd hh:mm:ss",
    datetime.date: "yyyy-mm-dd",
    datetime.time: "hh:mm:ss",
    datetime.timedelta: "[h]:mm:ss",
}
_WIDTH_ROWS, _WIDEST = 200, 60


def _is_excel_time(cell: object) -> bool:
    """Excel has no time zones and nothing before 1900, so those are written as text."""
    return type(cell) in _TIME_FORMATS and not getattr(cell, "tzinfo", None) and getattr(cell, "year", 1901) > 1900


def write_excel(path: Path, columns: list[str], batches: Iterable[Batch]) -> None:
    check_width(len(columns))
    archive = io.BytesIO()  # on a full disk, XlsxWriter would leave its own half closed and complain at exit
    with xlsxwriter.Workbook(archive, {"constant_memory": True}) as book:
        sheet, bold = book.add_worksheet(), book.add_format({"bold": True})
        formats = {kind: book.add_format({"num_format": shown}) for kind, shown in _TIME_FORMATS.items()}

        def write_text(row: int, column: int, text: str, *style: object) -> None:
            if len(text) > _CELL_CHARACTERS:
                raise DravidaError(f"Row {row + 1} has a cell too long for Excel. Write .csv instead.")
            if text.startswith("<r>") and text.endswith("</r>"):  # XlsxWriter would copy it into the sheet as markup
                sheet.write_rich_string(row, column, text[:1], text[1:2], text[2:])
            elif text:
                sheet.write_string(row, column, text, *style)

        widths = list(map(len, columns))
        for column, name in enumerate(columns):
            write_text(0, column, name, bold)
        rows = (row for batch in batches for row in zip(*(python_cells(batch[name]) for name in columns)))
        for number, row in enumerate(rows, 1):
            if number == _ROWS:
                raise DravidaError(f"A worksheet holds only {_ROWS:,} rows. Write .csv or .parquet instead.")
            if number <= _WIDTH_ROWS:
                widths = [max(width, len(written_text(cell))) for width, cell in zip(widths, row)]
            for column, cell in enumerate(row):
                if type(cell) is bool:
                    sheet.write_boolean(number, column, cell)
                elif type(cell) in (int, float, Decimal) and abs(cell) < _EXACT_INTEGERS:
                    sheet.write_number(number, column, cell)
                elif _is_excel_time(cell):
                    sheet.write_datetime(number, column, cell, formats[type(cell)])
                else:
                    write_text(number, column, written_text(cell))
        for column, width in enumerate(widths):  # a date in too narrow a column shows as ####
            sheet.set_column(column, column, min(width, _WIDEST) + 2)
        sheet.freeze_panes(1, 0)
    path.write_bytes(archive.getbuffer())
