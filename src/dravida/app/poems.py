"""The Kuruntokai tab, and `/reform`."""

from typing import Any

import gradio as gr

from dravida.app.catalog import Catalog
from dravida.app.controls import MAX_TYPED_CHARACTERS, checked_text, telling, view
from dravida.data.corpora.kuruntokai import POEMS, poem
from dravida.errors import DravidaError
from dravida.models.cleaning import SPLITTER
from dravida.processes import say


def _picked(number: int | None) -> tuple[str, str]:
    if number is None or number not in POEMS:
        raise DravidaError(f"The poems are numbered {POEMS[0]} to {POEMS[-1]}.")
    try:
        found = poem(int(number))
    except DravidaError as error:
        say(str(error))
        raise DravidaError("The poem could not be downloaded. Paste a verse instead.") from error
    return found["verse"], found["urai"] or ""


def build(catalog: Catalog, refreshes: list[Any]) -> None:
    gr.Markdown(
        "Paste a verse or its urai, or pick a poem. **The emotion labels behind these models are model-labelled**, "
        "not a scholar's; the tinai labels are the tradition's own. The models learnt from seven in ten of these poems."
    )
    with gr.Row():
        with gr.Column(scale=5):
            with gr.Row(equal_height=True):
                number = gr.Number(40, label="Poem number", precision=0)
                pick = gr.Button("Pick this poem")
            verse = gr.Textbox(label="Verse, in cīr", lines=5, max_length=MAX_TYPED_CHARACTERS)
            urai = gr.Textbox(label="Urai", lines=4, max_length=MAX_TYPED_CHARACTERS)
            button = gr.Button("Read", variant="primary")
        with gr.Column(scale=6):
            result = gr.HTML(elem_id="poem-result")

    def reform(text: str) -> str:
        """Classical Tamil verse split into words, a line for a line."""
        return catalog.model(SPLITTER).reform(checked_text(text))

    def read(verse: str, urai: str) -> str:
        checked_text(verse or urai)
        texts = {"verse": verse, "words": reform(verse)} if verse.strip() else {}
        texts |= {"urai": checked_text(urai)} if urai.strip() else {}
        parts = [view("reformed", verse.split("\n"), texts["words"].split("\n"))] if "words" in texts else []
        for entry in catalog.of_role("poem"):
            column = entry.source.get("text_column") or "urai"
            if column in texts:
                try:
                    model = catalog.model(entry.name)
                except DravidaError as error:
                    parts.append(view("notices", [str(error)]))
                    continue
                title = f"{entry.source.get('label_column') or 'label'} from the {column}"
                title += " (model-labelled)" if entry.source.get("caveat") else ""
                answer = model.predict_proba([texts[column]])[0]
                parts.append(view("answer", model.labels, answer, {}, model.explain([texts[column]])[0], title))
        if not catalog.of_role("poem"):
            parts.append(
                view("notices", ["No emotion or tinai model is here yet. “More models”, below, says how to add them."])
            )
        return "".join(parts)

    reading = {"fn": telling(read), "inputs": [verse, urai], "outputs": result, "api_visibility": "private"}
    button.click(**reading)
    gr.on([pick.click, number.submit], telling(_picked), number, [verse, urai], api_visibility="private").success(
        **reading
    )
    gr.api(telling(reform), api_name="reform")
