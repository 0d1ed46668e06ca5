"""What the File tab shows of a labelled table: its summary, its download and its rows."""

from collections.abc import Callable, Sequence

import gradio as gr

from dravida.app.file_request import FileRequest
from dravida.app.file_settings import WORK_IT_OUT, Updates
from dravida.app.uploads import Labelled
from dravida.app.views import CONTROLS, PRIVATE, SESSION_SECONDS, answer_area, notice, only_latest, view
from dravida.errors import DravidaError
from dravida.scratch import scratch_folder

FORMATS = [".csv", ".xlsx", ".jsonl"]
_UNGROUPED = "(nothing)"
_DAY_FIRST = {WORK_IT_OUT: None, "day first": True, "month first": False}
_WAITING = "Upload a file of comments, check how it was read, and label it."
_EXPIRED = "These results have expired, and were deleted. Upload the file again."


def served(done: Labelled, suffix: str, holder: gr.File) -> str:
    """Written into Gradio's cache, which is swept. Our own copy goes at once."""
    with scratch_folder() as scratch:
        return holder.move_resource_to_block_cache(done.write(scratch, suffix))


class FileResults:
    def __init__(self) -> None:
        with gr.Column(elem_classes="answer"):
            self.status = answer_area("file-status", notice(_WAITING))
            with gr.Column(visible=False) as self.box:
                self.kind = gr.Radio(FORMATS, value=FORMATS[0], label="Download as")
                self.download = gr.File(label="Labelled file", interactive=False, elem_id="file-download")
                with gr.Row():
                    self.by = gr.Dropdown([_UNGROUPED], value=_UNGROUPED, label=CONTROLS["by"], filterable=False)
                    self.dates = gr.Radio(
                        list(_DAY_FIRST), value=WORK_IT_OUT, label=CONTROLS["day_first"], visible=False
                    )
                self.summary = gr.HTML(elem_id="file-summary")
        with gr.Column(visible=False, elem_classes="wide") as self.table:
            with gr.Row():
                self.labels = gr.CheckboxGroup([], label="Only these labels", scale=2)
                self.search = gr.Textbox(label="Only texts with")
            self.rows = gr.HTML(elem_id="file-rows")
            with gr.Row():
                self.back, self.onward = (gr.Button(name, min_width=100) for name in ("Previous page", "Next page"))
        self.done = gr.State(None, time_to_live=SESSION_SECONDS)
        self.page, self.request = gr.State(1), gr.State(FileRequest())
        self._paging = [self.rows, self.page]
        self.outputs = [self.status, self.box, self.table, self.done, self.download, self.by, self.dates, self.summary]
        self.outputs += [self.labels, self.search, *self._paging]
        self._connect()

    def cleared(self, message: str | DravidaError = _WAITING) -> Updates:
        hidden = {box: gr.update(visible=False) for box in (self.box, self.table)}
        return hidden | {self.status: notice(message), self.done: None, self.summary: "", self.rows: ""}

    def cleared_if_outdated(self, request: FileRequest) -> Updates:
        if request.answered == request.question:
            return {}
        request.answered = None
        return self.cleared()

    def filled(self, done: Labelled, name: str, kind: str) -> Updates:
        summary = done.summary()
        groups = [column for column in done.columns if column not in (done.reading.text_column, *done.added[:2])]
        return {
            self.status: view("tally", summary.overall.rows, summary.unlabelled, name),
            self.box: gr.update(visible=True),
            self.table: gr.update(visible=True),
            self.done: done,
            self.download: served(done, kind, self.download),
            self.by: gr.update(choices=[_UNGROUPED, *groups], value=_UNGROUPED),
            self.dates: gr.update(value=WORK_IT_OUT, visible=False),
            self.summary: summary._repr_html_(),
            self.labels: gr.update(choices=summary.labels, value=[]),
            self.search: "",
            **self._turned(done, [], "", 1),
        }

    def _turned(self, done: Labelled | None, labels: list[str], search: str, number: int = 1) -> Updates:
        if done is None:
            return {self.rows: notice(_EXPIRED)}
        page = done.page(number, labels, search or "")
        return {self.rows: view("rows", page), self.page: page.number}

    def _grouped(self, done: Labelled | None, by: str, dates: str) -> Updates:
        if done is None:
            return {self.summary: notice(_EXPIRED)}
        try:
            summary = done.summary(None if by == _UNGROUPED else by, _DAY_FIRST[dates])
        except DravidaError as error:
            return {self.summary: notice(error), self.dates: gr.update(visible="day_first=" in str(error))}
        return {self.summary: summary._repr_html_(), self.dates: gr.update(visible=dates != WORK_IT_OUT)}

    def _rewritten(self, done: Labelled | None, kind: str) -> Updates:
        if done is None:
            return self.cleared(_EXPIRED)
        try:
            return {self.download: served(done, kind, self.download)}
        except DravidaError as error:
            return {self.download: None, self.status: notice(error)}

    def _on_these_results(
        self, answer: Callable[..., Updates], inputs: Sequence[object], turn: gr.State
    ) -> dict[str, object]:
        """As `only_latest`. The answer is also dropped if the results have since been cleared or replaced."""

        def guarded(request: FileRequest, *values: object) -> Updates:
            answered = request.answered
            updates = answer(*values)
            return updates if request.answered is answered else gr.skip()

        return only_latest(guarded, [self.request, *inputs], turn) | PRIVATE

    def _connect(self) -> None:
        quiet, filters, paging = {"show_progress": "hidden"}, [self.done, self.labels, self.search], gr.State([])
        filtering = self._on_these_results(self._turned, filters, paging)
        gr.on([self.labels.input, self.search.change], **filtering, outputs=self._paging, **quiet)
        for button, step in ((self.back, -1), (self.onward, 1)):

            def turn(done: Labelled | None, labels: list[str], search: str, page: int, step: int = step) -> Updates:
                return self._turned(done, labels, search, page + step)

            button.click(**self._on_these_results(turn, [*filters, self.page], paging), outputs=self._paging, **quiet)
        grouping = self._on_these_results(self._grouped, [self.done, self.by, self.dates], gr.State([]))
        gr.on([self.by.change, self.dates.input], **grouping, outputs=[self.summary, self.dates], **quiet)
        rewriting = self._on_these_results(self._rewritten, [self.done, self.kind], gr.State([]))
        self.kind.input(**rewriting, outputs=self.outputs, show_progress_on=self.download)
