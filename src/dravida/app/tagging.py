"""The Tagging tab, and `/tag`."""

from collections.abc import Callable

import gradio as gr

from dravida.app.catalog import Catalog
from dravida.app.combining import Choice, Memory, combined
from dravida.app.controls import ModelControls
from dravida.app.tag_names import TAG_NAMES
from dravida.app.views import answer_area, checked_text, examples, for_api, view
from dravida.models.base import Tagger

# Model-written, each with the tags that the ready `pos` must give it.
EXAMPLES = {
    "naan oru pudhu movie paathen 😍": "PRON DET ADJ NOUN VERB SYM",
    "ഞാൻ ഒരു പുതിയ സിനിമ കണ്ടു": "PRON DET ADJ NOUN VERB",
    "nenu kotha movie chusanu": "PRON ADJ NOUN VERB",
    "ನಾನು ಹೊಸ ಸಿನಿಮಾ ನೋಡಿದೆ": "PRON ADJ NOUN VERB",
}


def _render(groups: list[dict[str, Tagger]], choice: Choice, memory: Memory) -> str:
    answers = [combined(group, choice, memory) for group in groups]
    return view("tags", memory.sentence, answers, TAG_NAMES) if answers else ""


def build(catalog: Catalog, opening: Callable[..., object]) -> None:
    entries = catalog.of_role("tagger")
    with gr.Column(elem_classes="workspace"):
        with gr.Column():
            text = gr.Textbox(next(iter(EXAMPLES)), label="Sentence", info="In its own script, romanised or mixed.")
            button = gr.Button("Tag", variant="primary")
        area = answer_area("tagging-result")
        example = examples(list(EXAMPLES), text, "Examples", example_labels=list(EXAMPLES))
        controls = ModelControls(catalog, Tagger, entries, [entry.name for entry in entries])

    def tag(text: str, model: str = "pos") -> list[dict[str, str | float]]:
        """Each word of a text with its tag and the tag's probability."""
        tagger = catalog.model(model, Tagger)
        (words,) = tagger.words(checked_text(text))
        rows = tagger.predict_proba([words])[0]
        tagged = zip(words, tagger.best_labels(rows), rows.max(axis=1).tolist())
        return [{"word": word, "tag": tag, "score": score} for word, tag, score in tagged]

    controls.connect(_render, text, area, opening, [button.click, text.submit, example.then])
    gr.api(for_api(tag), api_name="tag")
