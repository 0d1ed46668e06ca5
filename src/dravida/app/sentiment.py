"""The Sentiment tab, and `/classify`."""

from collections.abc import Callable, Mapping

import gradio as gr

from dravida.app.catalog import DEFAULT, Catalog
from dravida.app.combining import Choice, Memory, combined, deciders, telling_words
from dravida.app.controls import ModelControls
from dravida.app.views import answer_area, checked_text, examples, for_api, notice, view
from dravida.models.base import Classifier

# Model-written, each with the sentiment and the language that the ready models must give it.
EXAMPLES = {
    "படம் செம்ம, thalaivar acting vera level 😍": ("positive", "tamil"),
    "second half romba mokka, time waste": ("negative", "tamil"),
    "trailer eppo release aagum?": ("neutral", "tamil"),
    "ബോറൻ പടം, കാശ് പോയി": ("negative", "malayalam"),
    "ಸಿನಿಮಾ ತುಂಬಾ ಚೆನ್ನಾಗಿದೆ guru, super acting": ("positive", "kannada"),
    "ఈ పాట చాలా బాగుంది": ("positive", "telugu"),
    "comedy masth edde undu, porlu aathund": ("positive", "tulu"),
}
_CAUTIONS = {
    "other": "This does not look like a language that the ready models learnt, so do not rely on their answer.",
    "none": "This has no words, so the answer rests on its emoji or signs, if on anything.",
}
_WITH_LANGUAGE = "sentiment-auto"


def _best(model: Classifier, text: str) -> tuple[str, float]:
    row = model.predict_proba([text])[0]
    return model.labels[row.argmax()], float(row.max())


def _panel(models: Mapping[str, Classifier], choice: Choice, memory: Memory) -> str:
    answer = combined(models, choice, memory)
    label, deciding = answer.labels[answer.probabilities.argmax()], deciders(answer, choice)
    words = telling_words(label, models, deciding, memory)
    return view("answer", answer, words, f"Answered by {' and '.join(deciding)}")


def build(catalog: Catalog, opening: Callable[..., object]) -> None:
    entries = [entry for entry in catalog.of_role("sentiment") if entry.name != _WITH_LANGUAGE]
    ticked = [entry.name for entry in entries if entry.is_own or entry.name == DEFAULT]
    with gr.Column(elem_classes="workspace"):
        with gr.Column():
            text = gr.Textbox(
                next(iter(EXAMPLES)), label="Comment", info="In any of the five languages or English, in any script."
            )
            button = gr.Button("Classify", variant="primary")
        area = answer_area("sentiment-result")
        example = examples(list(EXAMPLES), text, "Examples", example_labels=list(EXAMPLES))
        controls = ModelControls(catalog, Classifier, entries, ticked)

    def render(groups: list[dict[str, Classifier]], choice: Choice, memory: Memory) -> str:
        language, offence = (_best(catalog.model(name, Classifier), memory.text) for name in ("language", "offensive"))
        panels = [_panel(group, choice, memory) for group in groups]
        caution = notice(_CAUTIONS[language[0]]) if language[0] in _CAUTIONS else ""
        return caution + view("facts", language, offence) + "".join(panels)

    def classify(text: str, model: str = _WITH_LANGUAGE) -> dict[str, float]:
        """Each label's probability for a text, from a classifier that `/models` lists."""
        chosen = catalog.model(model, Classifier)
        return dict(zip(chosen.labels, chosen.predict_proba([checked_text(text)])[0].tolist()))

    controls.connect(render, text, area, opening, [button.click, text.submit, example.then])
    gr.api(for_api(classify), api_name="classify")
