"""The File tab, and `/classify_file`."""

from collections import Counter
from itertools import chain
from pathlib import Path

import gradio as gr

from dravida.app.catalog import DEFAULT, Catalog
from dravida.app.file_request import FileRequest
from dravida.app.file_results import FORMATS, FileResults, served
from dravida.app.file_settings import HEADERS, WORK_IT_OUT, FileSettings, Updates, read_options
from dravida.app.uploads import MAX_UPLOAD_BYTES, Labelled, Upload
from dravida.app.views import PRIVATE, for_api, reveal
from dravida.data.files.layout import ReadOptions
from dravida.errors import DravidaError
from dravida.models.base import Classifier
from dravida.models.locating import ALIASES

_FIRST_MODEL = "sentiment-auto"
_LABELLING = {"concurrency_limit": 2, "concurrency_id": "labelling"}


def _model_names(catalog: Catalog) -> list[str]:
    """The large models would take hours over a full upload."""
    entries = catalog.of_role("sentiment", "offence", "language", "multi_label")
    return [entry.name for entry in entries if not entry.download]


def _labelled(catalog: Catalog, path: Path | None, options: ReadOptions, column: str | None, name: str) -> Labelled:
    if ALIASES.get(name, name) not in _model_names(catalog):
        raise DravidaError("That model is not on offer for files here.")
    return Upload.read(path, options).with_text_column(column).labelled_by(catalog.model(name, Classifier))


def _api(catalog: Catalog) -> None:
    """Only a component can take or give a file, so the endpoint has its own, which the page does not show."""

    def classify_file(
        file: str | None, first_row: str, column: str, model: str, kind: str, sheet: str, separator: str
    ) -> tuple[str, dict[str, int]]:
        """The file with a label and a score on every row, and how many rows got each label."""
        options = ReadOptions(header=HEADERS[first_row], sheet=sheet or None, separator=separator or None)
        done = _labelled(catalog, Path(file) if file else None, options, column, model)
        return served(done, kind, labelled), dict(Counter(chain.from_iterable(done.label_lists())).most_common())

    with gr.Column(visible=False):
        inputs = [
            gr.File(label="file"),
            gr.Radio(list(HEADERS), value=WORK_IT_OUT, label="first_row"),
            gr.Textbox("", label="column"),
            gr.Textbox(_FIRST_MODEL, label="model"),
            gr.Radio(FORMATS, value=FORMATS[0], label="kind"),
            gr.Textbox("", label="sheet"),
            gr.Textbox("", label="separator"),
        ]
        labelled, counts = gr.File(label="labelled file"), gr.JSON(label="counts")
        gr.Button().click(for_api(classify_file), inputs, [labelled, counts], api_name="classify_file", **_LABELLING)


def build(catalog: Catalog) -> None:
    names = [name for name in _model_names(catalog) if name != DEFAULT]
    with gr.Column(elem_classes="workspace"):
        with gr.Column():
            gr.Markdown(f"CSV, TSV, Excel, JSON, Parquet or a text a line, up to {MAX_UPLOAD_BYTES >> 20} MB.")
            upload = gr.File(label="File", show_label=False, elem_id="file-upload")
            settings = FileSettings()
            own = [name for name in names if catalog.entries[name].is_own]
            model = gr.Dropdown(names, value=next(iter(own), _FIRST_MODEL), label="Model", filterable=False)
            button = gr.Button("Label the file", variant="primary")
        results = FileResults()

    def changed(request: FileRequest, file: str | None) -> Updates:
        # Gradio fails on a swept upload before any code of ours can say so; a path in a state it leaves alone.
        request.file = Path(file) if file else None
        return settings.reset(request.file) | results.cleared_if_outdated(request)

    def reread(
        request: FileRequest, shown: tuple[ReadOptions, str | None] | None, column: str | None, *layout: str
    ) -> Updates:
        """A menu reports our own changes too, and has no event for a visitor's alone that a keyboard fires."""
        file, options, request.menus = request.file, read_options(*layout), (column, *layout)
        if shown is None or shown == (options, column):
            return gr.skip()
        read = settings.reread(file, options, column if options == shown[0] else None)
        return read | results.cleared_if_outdated(request) if request.file == file else gr.skip()

    def chosen(request: FileRequest, name: str) -> Updates:
        request.model = name
        return results.cleared_if_outdated(request) or gr.skip()

    def label(request: FileRequest, name: str, kind: str, column: str, *layout: str) -> Updates:
        request.model, request.menus = name, (column, *layout)
        question = request.question
        try:
            updates = results.filled(_labelled(catalog, request.file, read_options(*layout), column, name), name, kind)
        except DravidaError as error:
            updates = results.cleared(error)
        if request.question != question:
            return gr.skip()
        request.answered = question
        return updates

    everything = {"outputs": [*settings.outputs, *results.outputs], "show_progress": "hidden", **PRIVATE}
    upload.change(changed, [results.request, upload], **everything)
    menus = [settings.column, *settings.layout]
    gr.on([menu.change for menu in menus], reread, [results.request, settings.shown, *menus], **everything)
    model.change(chosen, [results.request, model], **everything)
    inputs = [results.request, model, results.kind, *menus]
    button.click(label, inputs, results.outputs, show_progress_on=results.status, **PRIVATE, **_LABELLING)
    reveal(results.status, button.click)
    _api(catalog)
