"""The one reader of users' tables. It streams, so memory does not grow with the file."""

import codecs
import zipfile
from dataclasses import replace
from pathlib import Path

from dravida.data.files.layout import ReadOptions
from dravida.data.files.records import looks_like_json, read_json
from dravida.data.files.separated import read_separated
from dravida.data.files.text import naming_file, naming_file_in, open_text
from dravida.data.table import Table
from dravida.errors import DravidaError

_OPENING_BYTES = 4096
_ZIP, _OLD_OFFICE, _PARQUET = b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"PAR1\x15"
_NOT_TABLES = {
    b"%PDF-": "a PDF",
    b"{\\rtf": "an RTF document",
    b"\x89PNG": "an image",
    b"\xff\xd8\xff": "an image",
    b"\x1f\x8b": "a gzip archive",
    b"<!doctype html": "a web page",
    b"<!DOCTYPE html": "a web page",
    b"<html": "a web page",
    b"<?xml": "an XML document",
}


def file_format(path: Path, options: ReadOptions) -> str:
    """`workbook`, `parquet`, `json` or `lines`, by the file's content first and its name second."""
    if not path.is_file():
        raise DravidaError(
            f"{path} is a folder. Name the files in it." if path.is_dir() else f"There is no file {path}."
        )
    with path.open("rb") as file:
        opening, suffix = file.read(_OPENING_BYTES), path.suffix.lower()
    with naming_file(path):
        kind = next((kind for mark, kind in _NOT_TABLES.items() if opening.startswith(mark)), None)
        if opening.startswith(_ZIP) and zipfile.is_zipfile(path) and suffix not in (".xlsx", ".xlsm", ".xlsb", ".ods"):
            with zipfile.ZipFile(path) as archive:
                folders = {name.partition("/")[0] for name in archive.namelist()}
            kind = "a Word document" if "word" in folders else None if "xl" in folders else "a ZIP archive"
        if kind and not options.separator:
            raise DravidaError(f"It is {kind}, not a table. Save its texts as CSV, Excel, JSON or a text a line.")
        if opening.startswith((_ZIP, _OLD_OFFICE)):
            return "workbook"
        if opening.startswith(_PARQUET) or (opening and suffix == ".parquet"):
            return "parquet"
        with open_text(path, options.encoding) as text:
            start = text.read(_OPENING_BYTES)
        if len(start) < _OPENING_BYTES and not start.strip():
            raise DravidaError("It is empty: there are no rows.")
        is_json = suffix in (".json", ".jsonl", ".ndjson") or (looks_like_json(start) and not options.separator)
        return "json" if is_json else "lines"


def read_table(path: Path, options: ReadOptions, keep_nesting: bool = False) -> Table:
    """Nested fields become dotted columns; with `keep_nesting`, only if the text is inside one."""
    kind = file_format(path, options)
    with naming_file(path):
        if kind == "workbook":
            from dravida.data.files.workbooks import read_workbook

            table = read_workbook(path, options)
        elif kind == "parquet":
            from dravida.data.files.parquet import read_parquet

            table = read_parquet(path, options, keep_nesting)
        else:
            table = read_json(path, options, keep_nesting) if kind == "json" else read_separated(path, options)
    with path.open("rb") as file:
        has_bom = file.read(3).startswith((codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    reading = replace(table.reading, name=path.name, has_bom=has_bom)
    return replace(table, batches=naming_file_in(path, table.batches), reading=reading)
