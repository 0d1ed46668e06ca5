"""What every tab shares: its templates, its place for answers, and the checks on what a visitor types."""

import re
from collections.abc import Callable, Sequence
from functools import cache, wraps
from html import escape
from typing import ParamSpec, TypeVar

import gradio as gr
import jinja2

from dravida.errors import DravidaError, as_controls
from dravida.evaluation.report import templates

MAX_TYPED_CHARACTERS = 3_000
SESSION_SECONDS = 1_800
# The label of the control that stands for each of the library's parameters.
CONTROLS = {
    "sheet": "Sheet",
    "separator": "Separator",
    "header": "The first row is",
    "text_column": "Text column",
    "encoding": "Encoding",
    "by": "Group by",
    "day_first": "Order in dates",
}
PRIVATE = {"api_visibility": "private", "trigger_mode": "always_last"}

Values = ParamSpec("Values")
Result = TypeVar("Result")


def _percent(share: float) -> str:
    return ">99%" if share >= 0.995 else f"{share:.0%}"


@cache
def _macros() -> object:
    loader = jinja2.ChoiceLoader([jinja2.PackageLoader("dravida.app"), jinja2.PackageLoader("dravida.evaluation")])
    environment = templates().overlay(loader=loader)
    environment.filters = environment.filters | {"percent": _percent}
    return environment.get_template("views.html").module


def view(name: str, *values: object) -> str:
    """One of the macros in `views.html`, which escapes everything that it is given."""
    return str(getattr(_macros(), name)(*values))


def worded(error: DravidaError) -> str:
    """In the page's terms, where “pass this or that” is one control to set."""
    message = re.sub(r"(“[^”]+”) or \1", r"\1", as_controls(str(error), CONTROLS))
    return message.replace("Pass “", "Set “").replace("pass “", "set “")


def notice(message: str | DravidaError) -> str:
    return view("notices", [message if isinstance(message, str) else worded(message)])


def answer_area(elem_id: str, value: str = "") -> gr.HTML:
    """A screen reader announces what lands in it."""
    return gr.HTML(value, elem_id=elem_id, elem_classes="answer", js_on_load="element.ariaLive = 'polite'")


def only_latest(answer: Callable[..., object], inputs: Sequence[object], turn: gr.State) -> dict[str, object]:
    """A listener's `fn` and `inputs`. Its answer is dropped if the visitor has since asked again under `turn`."""

    def guarded(latest: list[object], *values: object) -> object:
        latest[:] = [request := object()]
        result = answer(*values)
        return result if latest[0] is request else gr.skip()

    return {"fn": guarded, "inputs": [turn, *inputs]}


def reveal(area: gr.HTML, trigger: Callable[..., object]) -> None:
    """Where the page is one column, the answer may be off the screen."""
    scroll = f"document.getElementById('{area.elem_id}').scrollIntoView({{block: 'nearest'}})"
    trigger(None, js=f"() => {{ if (matchMedia('(max-width: 50rem)').matches) setTimeout(() => {scroll}, 100) }}")


def examples(rows: Sequence[object], inputs: object, label: str, **options: object) -> gr.events.Dependency:
    """Gives the event of loading one."""
    with gr.Column():
        return gr.Examples(list(rows), inputs, label=label, api_visibility="private", **options).load_input_event


def checked_text(text: object) -> str:
    """A textbox's own limit would cut a pasted text without a word, and does not hold in the API."""
    if not isinstance(text, str) or not text.strip():
        raise DravidaError("Type some text first.")
    if len(text) > MAX_TYPED_CHARACTERS:
        raise DravidaError(f"The text has {len(text):,} characters; the limit here is {MAX_TYPED_CHARACTERS:,}.")
    return text


def for_api(action: Callable[Values, Result]) -> Callable[Values, Result]:
    """Pass a caller's mistake on as a message, which Gradio takes for HTML."""

    @wraps(action)
    def told(*values: Values.args, **named: Values.kwargs) -> Result:
        try:
            return action(*values, **named)
        except DravidaError as error:
            raise gr.Error(escape(worded(error), quote=False), print_exception=False) from None

    return told
