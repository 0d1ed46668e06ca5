"""The Tagging tab, and `/tag`."""

from typing import Any

import gradio as gr

from dravida.app.catalog import Catalog
from dravida.app.controls import MAX_TYPED_CHARACTERS, EnsembleControls, checked_text, telling, view
from dravida.errors import DravidaError
from dravida.text.words import split_words

# Model-written.
_EXAMPLES = [
    "nenu ninna kotha movie chusanu, climax chala bagundi!",
    "repu office ki late ga vastanu bro",
    "ఈ పాట super undi",
]


def _tagged(model: Any, words: list[str]) -> list[tuple[str, float]]:
    rows = model.predict_proba([words])[0]
    return [(model.labels[row.argmax()], float(row.max())) for row in rows]


def build(catalog: Catalog, refreshes: list[Any]) -> None:
    with gr.Row():
        with gr.Column(scale=5):
            text = gr.Textbox(_EXAMPLES[0], label="Sentence", max_length=MAX_TYPED_CHARACTERS)
            button = gr.Button("Tag", variant="primary")
            examples = gr.Examples(_EXAMPLES, text, api_visibility="private")
        with gr.Column(scale=6):
            result = gr.HTML(elem_id="tagging-result")
            controls = EnsembleControls(catalog, "pos")

    def word_languages(words: list[str], model: Any, memory: dict[Any, Any]) -> list[tuple[str, float]]:
        """From a language tagger on offer, else from the one that a member carries."""
        if "languages" not in memory:
            carried = [getattr(member.model, "identifier", None) for member in model.members]
            identifier = next(filter(None, carried), None)
            for entry in catalog.of_role("language")[:1]:
                identifier = catalog.model(entry.name)
            if identifier is None:
                return []
            memory["languages"] = _tagged(identifier, words)
        return memory["languages"]

    def show(sentence: str, *settings: Any) -> str:
        if not catalog.of_role("pos"):
            return view("notices", ["No tagger is here yet. “More models”, below, says how to add them."])
        try:
            model, names, problems = controls.ensemble(checked_text(sentence), *settings)
        except DravidaError as error:
            return view("notices", [str(error)])
        words = split_words(sentence)
        members = {name: _tagged(member, words) for name, member in zip(names, model.members) if len(names) > 1}
        try:
            languages = word_languages(words, model, settings[0])
        except DravidaError as error:
            languages, problems = [], [*problems, str(error)]
        return view("notices", problems) + view("tags", words, _tagged(model, words), languages, members, model.labels)

    def tag(text: str, model: str) -> list[dict[str, Any]]:
        """Each word of a text with its tag and the tag's probability."""
        words = split_words(checked_text(text))
        tags = _tagged(catalog.model(model, "pos", "language"), words)
        return [{"word": word, "tag": tag, "score": score} for word, (tag, score) in zip(words, tags)]

    gr.on(refreshes, controls.offered, None, controls.members, api_visibility="private").then(
        show, [text, *controls.inputs], result, api_visibility="private"
    )
    controls.connect([button.click, text.submit], fn=show, inputs=[text, *controls.inputs], outputs=result)
    examples.load_input_event.then(show, [text, *controls.inputs], result, api_visibility="private")
    gr.api(telling(tag), api_name="tag")
