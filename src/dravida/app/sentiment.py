"""The Sentiment tab, and `/classify`."""

from typing import Any

import gradio as gr

from dravida.app.catalog import LANGUAGES, Catalog
from dravida.app.controls import MAX_TYPED_CHARACTERS, EnsembleControls, checked_text, telling, view
from dravida.errors import DravidaError

# Model-written.
_EXAMPLES = [
    ["Tamil", "படம் செம்ம, thalaivar acting vera level 😍"],
    ["Tamil", "second half romba mokka, time waste"],
    ["Malayalam", "സിനിമ കൊള്ളാം, climax adipoli ആയിരുന്നു"],
    ["Kannada", "ಸಿನಿಮಾ ತುಂಬಾ ಚೆನ್ನಾಗಿದೆ guru, super acting"],
    ["Tulu", "comedy masth edde undu, porlu aathund"],
]


def build(catalog: Catalog, refreshes: list[Any]) -> None:
    languages = [name for name in LANGUAGES if any(entry.source for entry in catalog.of_role("sentiment", name))]
    with gr.Row():
        with gr.Column(scale=5):
            language = gr.Radio(languages, value=languages[0], label="Language")
            text = gr.Textbox(_EXAMPLES[0][1], label="Comment", max_length=MAX_TYPED_CHARACTERS)
            button = gr.Button("Classify", variant="primary")
            examples = gr.Examples(_EXAMPLES, [language, text], api_visibility="private")
        with gr.Column(scale=6):
            result = gr.HTML(elem_id="sentiment-result")
            controls = EnsembleControls(catalog, "sentiment")

    def show(comment: str, *settings: Any) -> str:
        try:
            model, names, problems = controls.ensemble(checked_text(comment), *settings)
        except DravidaError as error:
            return view("notices", [str(error)])
        members = model.aligned([member.predict_proba([comment]) for member in model.members])[:, 0]
        columns = dict(zip(names, members)) if len(names) > 1 else {}
        answer = model.predict_proba([comment])[0]
        return view("notices", problems) + view("answer", model.labels, answer, columns, model.explain([comment])[0])

    def classify(text: str, model: str = "sentiment-auto") -> dict[str, float]:
        """Each label's probability for a text, from a model that `/models` lists."""
        chosen = catalog.model(model, "sentiment", "poem")
        return dict(zip(chosen.labels, chosen.predict_proba([checked_text(text)])[0].tolist()))

    gr.on([language.change, *refreshes], controls.offered, language, controls.members, api_visibility="private")
    controls.connect([button.click, text.submit], fn=show, inputs=[text, *controls.inputs], outputs=result)
    examples.load_input_event.then(show, [text, *controls.inputs], result, api_visibility="private")
    gr.api(telling(classify), api_name="classify")
