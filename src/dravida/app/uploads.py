"""The tab for a file of comments, and `/classify_file`."""

import zipfile
from collections import Counter
from pathlib import Path
from typing import Any

import gradio as gr

from dravida.api.labelling import Labelling
from dravida.api.predicting import Predictor
from dravida.app.catalog import ZERO_SHOT, Catalog
from dravida.app.controls import SESSION_SECONDS, telling, view
from dravida.data.columns import text_column
from dravida.data.files.layout import ReadOptions, cell_text
from dravida.data.files.parquet import open_parquet, parquet_size
from dravida.data.files.tables import read_table
from dravida.data.files.writing import write_table
from dravida.data.table import Table
from dravida.errors import DravidaError
from dravida.scratch import scratch_folder

MAX_UPLOAD_BYTES = 20 * 2**20
MAX_ROWS = 200_000
_MAX_UNPACKED_BYTES = 10 * MAX_UPLOAD_BYTES
_STEP_ROWS = 2_000
_SHOWN_ROWS = 100
_HEADERS = {"work it out": None, "column names": True, "data": False}


def _unpacked_size(path: Path) -> int:
    if path.suffix.lower() == ".parquet":
        return parquet_size(open_parquet(path))
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            return sum(member.file_size for member in archive.infolist())
    return path.stat().st_size


def _columns(upload: str | None, first_row: str) -> dict[str, list[Any]]:
    if not upload:
        raise DravidaError("Upload a file first.")
    if _unpacked_size(Path(upload)) > _MAX_UNPACKED_BYTES:
        raise DravidaError("The file unpacks to more than this page takes. `dravida predict` has no such limit.")
    return read_table(Path(upload), ReadOptions(header=_HEADERS[first_row])).whole(MAX_ROWS)


def _rows_view(done: dict[str, Any] | None, labels: list[str], search: str) -> str:
    if not done:
        return ""
    rows = [row for row in done["rows"] if (not labels or row[1] in labels) and search.casefold() in row[0].casefold()]
    return view("rows", rows[:_SHOWN_ROWS], len(rows))


def build(catalog: Catalog, refreshes: list[Any]) -> None:
    def model_names() -> list[str]:
        return [entry.name for entry in catalog.of_role("sentiment") if entry.name != ZERO_SHOT]

    with gr.Row():
        with gr.Column(scale=5):
            upload = gr.File(
                label=f"CSV, TSV, Excel, JSON, Parquet or plain lines; up to {MAX_UPLOAD_BYTES >> 20} MB", height=150
            )
            first_row = gr.Radio(list(_HEADERS), value="work it out", label="The first row is")
            column = gr.Dropdown([], value="", label="Text column", allow_custom_value=True)
            model = gr.Dropdown(model_names(), value="sentiment-auto", label="Model")
            kind = gr.Radio([".csv", ".xlsx", ".jsonl"], value=".csv", label="Download as")
            button = gr.Button("Label the file", variant="primary")
        with gr.Column(scale=6):
            summary = gr.HTML(
                view("notices", ["Upload a file of comments to see their labels here."]), elem_id="file-summary"
            )
            download = gr.File(label="Result", visible=False, interactive=False, elem_id="file-download")
            with gr.Row(visible=False) as filters:
                labels = gr.CheckboxGroup([], label="Only these labels", scale=2)
                search = gr.Textbox(label="Only texts with", max_length=100)
            rows = gr.HTML(elem_id="file-rows")
    done = gr.State(None, time_to_live=SESSION_SECONDS)

    def offer_columns(upload: str | None, first_row: str) -> Any:
        columns = _columns(upload, first_row)
        try:
            likeliest = text_column(columns)
        except DravidaError:
            likeliest = None
        return gr.update(choices=list(columns), value=likeliest)

    def classify_file(file: str, first_row: str, column: str | None, model: str, kind: str) -> tuple[Any, ...]:
        """The file with a label and a score on every row."""
        columns, progress = _columns(file, first_row), gr.Progress()
        starts = range(0, len(next(iter(columns.values()))), _STEP_ROWS)
        steps: Any = ({name: cells[at : at + _STEP_ROWS] for name, cells in columns.items()} for at in starts)
        labelling = Labelling(Predictor(catalog.model(model, "sentiment")), Table(list(columns), steps), column or None)
        batches = []
        for batch in labelling:
            batches.append(batch)
            progress((len(batches), len(starts)), "Labelling", unit="batches")
        with scratch_folder() as scratch:
            path = Path(scratch, f"labelled{kind}")
            write_table(path, labelling.columns, batches)
            # Into Gradio's cache, which is swept; our own copy goes at once.
            served = download.move_resource_to_block_cache(path)
        names = labelling.column, labelling.added["label"], labelling.added["score"]
        found = [
            (cell_text(text), label, score) for batch in batches for text, label, score in zip(*map(batch.get, names))
        ]
        counts = Counter(label for _, label, _ in found if label).most_common()
        return (
            view("distribution", counts, str(labelling.tally)),
            gr.update(value=served, visible=True),
            gr.update(visible=True),
            gr.update(choices=[label for label, _ in counts], value=[]),
            {"rows": found},
        )

    private = {"api_visibility": "private"}
    showing = {
        "fn": _rows_view,
        "inputs": [done, labels, search],
        "outputs": rows,
        "trigger_mode": "always_last",
        **private,
    }
    gr.on(refreshes, lambda: gr.update(choices=model_names()), None, model, **private)
    gr.on([upload.upload, first_row.input], telling(offer_columns), [upload, first_row], column, **private)
    button.click(
        telling(classify_file),
        [upload, first_row, column, model, kind],
        [summary, download, filters, labels, done],
        api_name="classify_file",
        concurrency_limit=2,
        show_progress_on=summary,
    ).success(**showing)
    gr.on([labels.change, search.change], show_progress="hidden", **showing)
