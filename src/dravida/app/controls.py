"""Limits, rendering and the ensemble controls that the tabs share."""

from collections.abc import Callable, Sequence
from functools import cache, wraps
from html import escape
from typing import Any, cast

import gradio as gr
import jinja2
import numpy as np

from dravida.app.catalog import Catalog
from dravida.errors import DravidaError
from dravida.evaluation.report import templates
from dravida.models.base import Model
from dravida.models.ensemble import ensemble_of
from dravida.models.rules import DEFAULT_THRESHOLD, RULES, member_weights

MAX_TYPED_CHARACTERS = 3_000
MAX_MEMBERS = 6
SESSION_SECONDS = 1_800
_RULES = [name for name in RULES if name != "cascade"]


@cache
def _views() -> Any:
    loader = jinja2.ChoiceLoader([jinja2.PackageLoader("dravida.app"), jinja2.PackageLoader("dravida.evaluation")])
    return templates().overlay(loader=loader).get_template("views.html").module


def view(name: str, *values: Any) -> str:
    """One of the macros in `views.html`, which escapes everything that it is given."""
    return str(getattr(_views(), name)(*values))


def checked_text(text: Any) -> str:
    # A textbox's own max_length is not enforced through the API.
    if not isinstance(text, str) or not text.strip():
        raise DravidaError("Type some text first.")
    if len(text) > MAX_TYPED_CHARACTERS:
        raise DravidaError(f"The text has {len(text):,} characters; the limit here is {MAX_TYPED_CHARACTERS:,}.")
    return text


def telling(action: Callable[..., Any]) -> Callable[..., Any]:
    """Show a visitor's mistake as a message. Gradio renders messages as HTML."""

    @wraps(action)
    def told(*values: Any) -> Any:
        try:
            return action(*values)
        except DravidaError as error:
            raise gr.Error(escape(str(error), quote=False), print_exception=False) from None

    return told


class Remembering:
    """A model that answers from `memory` where it can, so that a toggle recombines without running anything."""

    def __init__(self, model: Any, memory: dict[Any, np.ndarray]) -> None:
        self.model, self.memory, self.labels, self.task = model, memory, model.labels, model.task

    def predict_proba(self, inputs: list[Any]) -> Any:
        keys = [hash(item if isinstance(item, str) else tuple(item)) for item in inputs]
        if new := {key: item for key, item in zip(keys, inputs) if key not in self.memory}:
            self.memory.update(zip(new, self.model.predict_proba(list(new.values()))))
        rows = [self.memory[key] for key in keys]
        return rows if self.task == "tag" else np.array(rows)


class EnsembleControls:
    """Tick boxes, a rule, a weight for each ticked model and a threshold."""

    def __init__(self, catalog: Catalog, role: str) -> None:
        self.catalog, self.role = catalog, role
        self.members = gr.CheckboxGroup([], label="Models", info="The first one ticked is the primary.")
        self.rule = gr.Radio(_RULES, value="soft", label="Combining rule")
        self.weights = [gr.Slider(0, 1, 0.5, step=0.01, label="Weight", visible=False) for _ in range(MAX_MEMBERS)]
        self.threshold = gr.Slider(0, 1, DEFAULT_THRESHOLD, step=0.01, label="Threshold", visible=False)
        self.memory = gr.State({}, time_to_live=SESSION_SECONDS)
        self.inputs = [self.memory, self.members, self.rule, self.threshold, *self.weights]

    def offered(self, language: str | None = None) -> Any:
        entries = self.catalog.of_role(self.role, language)
        own = [entry.name for entry in entries if 0 < len(entry.source.get("languages", ())) <= 2]
        return gr.update(
            choices=[(entry.caption, entry.name) for entry in entries],
            value=own[:2] or [entry.name for entry in entries[:1]],
        )

    def _sliders(self, names: list[str], rule: str) -> list[Any]:
        shares = member_weights(rule, max(1, len(names))).tolist()
        shown = list(zip(names, shares)) if len(names) > 1 and rule != "confidence" else []
        sliders = [gr.update(label=f"Weight of {name}", value=round(share, 2), visible=True) for name, share in shown]
        sliders += [gr.update(value=0.5, visible=False) for _ in range(MAX_MEMBERS)]
        return [gr.update(visible=rule == "threshold"), *sliders[:MAX_MEMBERS]]

    def connect(self, triggers: Sequence[Any], **show: Any) -> None:
        """Run `show` on the triggers and whenever a control changes."""
        show |= {"api_visibility": "private", "show_progress": "minimal", "trigger_mode": "always_last"}
        sliders = [self.threshold, *self.weights]
        gr.on([*triggers, *(slider.change for slider in sliders)], **show)
        gr.on(
            [self.members.change, self.rule.change],
            self._sliders,
            [self.members, self.rule],
            sliders,
            api_visibility="private",
            show_progress="hidden",
            trigger_mode="always_last",
        ).then(**show)

    def ensemble(
        self, text: str, memory: dict[Any, Any], names: list[str], rule: str, threshold: float, *weights: float
    ) -> tuple[Any, list[str], list[str]]:
        """The ensemble of those that load, their names, and a message for each that does not."""
        if not 0 < len(names) <= MAX_MEMBERS:
            raise DravidaError(f"Tick between one and {MAX_MEMBERS} models.")
        if memory.get("text") != hash(text):
            memory.clear()
            memory["text"] = hash(text)
        members, shares, problems = {}, [], []
        for name, weight in zip(names, weights):
            try:
                members[name] = Remembering(self.catalog.model(name, self.role), memory.setdefault(("model", name), {}))
                shares.append(weight)
            except DravidaError as error:
                problems.append(str(error))
        if not members:
            raise DravidaError(" ".join(problems))
        return (
            ensemble_of(cast(list[Model], list(members.values())), strategy=rule, weights=shares, threshold=threshold),
            list(members),
            problems,
        )
