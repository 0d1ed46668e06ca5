"""The controls that say how an upload is read."""

from dataclasses import replace
from pathlib import Path

import gradio as gr

from dravida.app.uploads import Upload, sheets_of
from dravida.app.views import CONTROLS, notice, view
from dravida.data.files.layout import ReadOptions
from dravida.errors import DravidaError

WORK_IT_OUT = "work it out"
HEADERS = {WORK_IT_OUT: None, "column names": True, "data": False}
_SEPARATORS = {
    WORK_IT_OUT: None,
    "comma": ",",
    "semicolon": ";",
    "tab": "tab",
    "bar": "|",
    "none: a text a line": "none",
}
_ENCODINGS = {WORK_IT_OUT: None, "Western European (cp1252)": "cp1252", "UTF-16": "utf-16-le"}

Updates = dict[object, object]


def _menu(parameter: str, choices: list[str]) -> gr.Dropdown:
    return gr.Dropdown(
        choices, value=next(iter(choices), None), label=CONTROLS[parameter], filterable=False, min_width=160
    )


def read_options(sheet: str | None, separator: str, first_row: str, encoding: str) -> ReadOptions:
    return ReadOptions(
        sheet=sheet or None, separator=_SEPARATORS[separator], header=HEADERS[first_row], encoding=_ENCODINGS[encoding]
    )


class FileSettings:
    def __init__(self) -> None:
        with gr.Column(visible=False) as self.box:
            self.account = gr.HTML(elem_id="file-reading", js_on_load="element.ariaLive = 'polite'")
            with gr.Row():
                self.column = _menu("text_column", [])
                self.sheet = _menu("sheet", [])
                self.separator = _menu("separator", list(_SEPARATORS))
                self.first_row = _menu("header", list(HEADERS))
                self.encoding = _menu("encoding", list(_ENCODINGS))
        self.layout = [self.sheet, self.separator, self.first_row, self.encoding]
        self.shown = gr.State(None)  # the options and the text column that `account` is about
        self.outputs = [self.box, self.account, self.shown, self.column, *self.layout]

    def reread(self, path: Path | None, options: ReadOptions, column: str | None = None) -> Updates:
        """Say what was read, and offer its columns."""
        columns: list[str] = []
        try:
            upload = Upload.read(path, options)
            columns, options = list(upload.columns), replace(options, sheet=upload.reading.sheet)
            upload = upload.with_text_column(column)
            account = view("reading", str(upload.reading), len(upload.texts), upload.first_texts())
            column = upload.reading.text_column
        except DravidaError as error:
            account, column = notice(error), None
        return {
            self.account: account,
            self.shown: (options, column),
            self.column: gr.update(choices=columns, value=column),
            self.sheet: gr.update(value=options.sheet),
        }

    def reset(self, path: Path | None) -> Updates:
        """For a new file, or none."""
        if path is None:
            return {self.box: gr.update(visible=False), self.shown: None}
        try:
            sheets = sheets_of(path)
        except DravidaError:  # reading it says why
            sheets = []
        read = self.reread(path, ReadOptions())
        return read | {
            self.box: gr.update(visible=True),
            self.sheet: gr.update(choices=sheets, visible=bool(sheets)) | read[self.sheet],
            self.separator: gr.update(value=WORK_IT_OUT, visible=not sheets),
            self.first_row: gr.update(value=WORK_IT_OUT),
            self.encoding: gr.update(value=WORK_IT_OUT, visible=not sheets),
        }
