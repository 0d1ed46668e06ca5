"""The controls that choose and combine models, which the Sentiment and Tagging tabs share."""

from collections.abc import Callable, Mapping, Sequence
from typing import Generic, TypeVar

import gradio as gr

from dravida.app.catalog import Catalog, Entry
from dravida.app.combining import RULES, Choice, Memory, with_same_labels
from dravida.app.views import PRIVATE, SESSION_SECONDS, checked_text, notice, only_latest, reveal
from dravida.errors import DravidaError
from dravida.models.base import Classifier, Tagger
from dravida.models.rules import DEFAULT_THRESHOLD

Member = TypeVar("Member", bound=Classifier | Tagger)
# From the groups of models that share their labels, the controls and the text's memory, to the answer's HTML.
Render = Callable[[list[dict[str, Member]], Choice, Memory], str]


class ModelControls(Generic[Member]):
    """A tick and a weight for each model, a rule and a threshold. Only those that can change the answer are shown."""

    def __init__(self, catalog: Catalog, kind: type[Member], entries: Sequence[Entry], ticked: Sequence[str]) -> None:
        self.catalog, self.names = catalog, [entry.name for entry in entries]
        self.kind: type[Member] = kind
        with gr.Row(elem_classes=["choices", "wide"]):
            with gr.Column(min_width=280):
                self.ticks = gr.CheckboxGroup(
                    [(entry.caption, entry.name) for entry in entries],
                    value=list(ticked),
                    label="Models",
                    info="Those with the same labels are combined. Others answer side by side.",
                )
                self.weights = [self._slider(f"Weight of {entry.name}", entry.weight) for entry in entries]
            with gr.Column(min_width=280):
                rules = [(f"{name}: {rule.explanation}", name) for name, rule in RULES.items()]
                self.rule = gr.Radio(rules, value=next(iter(RULES)), label="Combining rule", visible=False)
                self.threshold = self._slider("Sure enough above", DEFAULT_THRESHOLD)
        self.memory = gr.State(None, time_to_live=SESSION_SECONDS)

    @staticmethod
    def _slider(label: str, value: float) -> gr.Slider:
        return gr.Slider(0, 1, value, step=0.01, label=label, visible=False, buttons=[])

    def _groups(self, names: Sequence[str]) -> tuple[list[dict[str, Member]], str]:
        """The models that load, and a notice for each that does not."""
        models, notices = {}, "" if names else notice("Tick at least one model.")
        for name in names:
            try:
                models[name] = self.catalog.model(name, self.kind)
            except DravidaError as error:
                notices += notice(error)
        return [{name: models[name] for name in group} for group in with_same_labels(models)], notices

    def _visibility(self, groups: Sequence[Mapping[str, Member]], rule: str) -> list[object]:
        combining = {name for group in groups if len(group) > 1 for name in group}
        weighted = [name in combining and RULES[rule].is_weighted for name in self.names]
        return [
            gr.update(visible=shown) for shown in (bool(combining), bool(combining) and rule == "threshold", *weighted)
        ]

    def connect(
        self,
        render: Render[Member],
        text: gr.Textbox,
        area: gr.HTML,
        opening: Callable[..., object],
        requests: Sequence[Callable[..., gr.events.Dependency]],
    ) -> None:
        """Fill `area` at the `opening`, on the visitor's `requests`, and whenever a control changes."""

        def show(
            typed: str, memory: Memory | None, ticked: list[str], rule: str, threshold: float, *weights: float
        ) -> list[object]:
            choice = Choice(
                {name: share for name, share in zip(self.names, weights) if name in ticked}, rule, threshold
            )
            groups, html = self._groups(list(choice.weights))
            try:
                if memory is None or memory.text != typed:
                    memory = Memory(checked_text(typed))
                html += render(groups, choice, memory)
            except DravidaError as error:
                html += notice(error)
            return [html, memory, *self._visibility(groups, rule)]

        settings = [self.rule, self.threshold, *self.weights]
        inputs, outputs = [text, self.memory, self.ticks, *settings], [area, self.memory, *settings]
        showing = {
            **only_latest(show, inputs, gr.State([])),
            "outputs": outputs,
            "show_progress": "minimal",
            "show_progress_on": area,
            **PRIVATE,
        }
        gr.on([opening, self.ticks.change, *(control.change for control in settings)], **showing)
        for request in requests:
            reveal(area, request(**showing).then)
