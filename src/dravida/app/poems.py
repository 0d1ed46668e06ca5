"""The Kuruntokai tab, and `/reform`."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import gradio as gr
import regex

from dravida.app.catalog import Catalog
from dravida.app.combining import Answer
from dravida.app.views import PRIVATE, answer_area, checked_text, examples, for_api, notice, only_latest, reveal, view
from dravida.data.corpora.kuruntokai import POEMS, poem, poems_by_split
from dravida.errors import DravidaError
from dravida.models.base import Classifier, Contributions
from dravida.models.cleaning import SPLITTER
from dravida.models.reform.splitter import Splitter
from dravida.processes import say


class Poem(NamedTuple):
    verse: str
    urai: str
    tinai: str | None
    emotion: str
    poet: str | None = None
    number: int | None = None


# Model-written, in the anthology's manner, so that the tab works without a download.
EXAMPLES = {
    "By the sea, she waits": Poem(
        "புன்னை பூத்த கானலம் பெருந்துறைத்\nதிரைபொரு சேர்ப்பன் றுறந்தன னாகக்\nகண்ணே துயிலா நெஞ்சே நோமே\nயானெவன் செய்கோ வளைநெகிழ்ந் தனவே",
        "புன்னை மலர்ந்த கடற்கரைச் சோலையையும் அலை மோதும் பெரிய துறையையும் உடைய தலைவன் என்னைப் பிரிந்தான்; என் கண்கள் "
        "துயிலாவாயின; என் நெஞ்சம் வருந்தும்; வளைகள் நெகிழ்ந்தன; யான் என் செய்வேன்!",
        "neytal",
        "lamentation",
    ),
    "In the hills, her friend consoles her": Poem(
        "நின்னயந் தனரே நன்னுத லரிவை\nவேங்கை பூத்த வருவி யடுக்கத்துச்\nசிறுதினை விளையு நன்மலை நாடர்\nவரைவொடு வருவ ரஞ்ச னீயே",
        "தோழி, நீ வருந்தற்க; வேங்கை மலர்ந்த, அருவி வீழும் மலைப் பக்கத்தில் தினையைக் காக்கும் நாட்டை உடைய தலைவர் "
        "நின்பால் மிக்க விருப்பம் உடையவர்; ஆதலின் நின்னை மணந்து கொள்ள விரைவில் வருவர்; நீ ஆற்றுவாயாக.",
        "kurinji",
        "consolation",
    ),
}
FIRST_POEM = 5  # a test poem, so the models have not learnt it
_MEANINGS = {
    "kurinji": "the hills: lovers meet",
    "mullai": "the forest: patient waiting",
    "marutam": "the farmland: lovers quarrel",
    "neytal": "the seashore: pining",
    "palai": "the wasteland: parting",
}


def _fetched(number: float | None) -> Poem:
    if number is None or number not in POEMS:
        raise DravidaError(f"The poems are numbered {POEMS[0]} to {POEMS[-1]}.")
    try:
        found = poem(int(number))
    except DravidaError as error:
        say(str(error))
        raise DravidaError("The poem could not be downloaded. Paste a verse, or try an example.") from error
    return Poem(found["verse"], found["urai"] or "", found["tinai"], found["emotion"], found["poet"], int(number))


def _in_tamil(text: str, name: str) -> str:
    letters = regex.findall(r"\p{L}", checked_text(text))
    if 2 * len(regex.findall(r"\p{Tamil}", "".join(letters))) <= len(letters):
        raise DravidaError(f"Please give the {name} in Tamil script. These models can read nothing else.")
    return text


class _Judgement(NamedTuple):
    title: str
    answer: Answer
    words: Contributions


def _judgements(catalog: Catalog, texts: dict[str, str]) -> Iterator[_Judgement | DravidaError]:
    """From each model that reads one of these views of the poem."""
    for column, text in texts.items():
        for entry in catalog.of_role("poem"):
            source = entry.about.source
            if source is None or column != (source.text_column or "urai"):
                continue
            try:
                model = catalog.model(entry.name, Classifier)
            except DravidaError as error:
                yield error
                continue
            title = f"{(source.label_column or 'emotion').capitalize()} from the {column}"
            answer = Answer(model.labels, model.predict_proba([text]), {})
            yield _Judgement(title + f", by {entry.name}" * entry.is_own, answer, model.explain([text])[0])


def _reformed(catalog: Catalog, verse: str) -> str:
    return catalog.model(SPLITTER, Splitter).reform(checked_text(verse))


def _reading(catalog: Catalog, verse: str, urai: str, known: Poem | None) -> str:
    """`known` is the poem last picked, which the boxes may no longer hold."""
    typed = {name: text for name, text in {"verse": verse, "urai": urai}.items() if text and text.strip()}
    if not typed:
        return notice("Paste a verse or its urai first.")
    parts, texts = [], {}
    for name, text in typed.items():
        try:
            texts[name] = _in_tamil(text, name)
        except DravidaError as error:
            parts.append(notice(error))
    if known and all(getattr(known, name).split() == text.split() for name, text in typed.items()):
        parts.append(view("known_poem", known, known.number in poems_by_split()["train"], _MEANINGS))
    if "verse" in texts:
        texts["words"] = _reformed(catalog, verse)
    found = list(_judgements(catalog, texts))
    judgements = [one for one in found if isinstance(one, _Judgement)]
    parts += [*(notice(one) for one in found if isinstance(one, DravidaError)), view("verdicts", judgements)]
    if "words" in texts:
        parts.append(view("reformed", zip(verse.split("\n"), texts["words"].split("\n"))))
    return "".join([*parts, *(view("answer", one.answer, one.words, one.title, _MEANINGS) for one in judgements)])


def build(catalog: Catalog, opening: Callable[..., object]) -> None:
    first = next(iter(EXAMPLES.values()))
    with gr.Column(elem_classes="workspace"):
        with gr.Column():
            verse = gr.Textbox(first.verse, label="Verse", info="In Tamil script, in cīr (metrical feet).", lines=4)
            urai = gr.Textbox(first.urai, label="Urai", info="Its explanation in prose. Either is enough.", lines=3)
            button = gr.Button("Read", variant="primary")
        area = answer_area("poem-result")
        rows = [[example.verse, example.urai] for example in EXAMPLES.values()]
        example = examples(rows, [verse, urai], "Made-up examples (model-written)", example_labels=list(EXAMPLES))
        with gr.Column():
            hint = f"From {POEMS[0]} to {POEMS[-1]}. Each is downloaded when it is first picked."
            number = gr.Number(FIRST_POEM, label="Poem of Kuruntokai", info=hint)
            pick = gr.Button("Pick this poem")
            gr.HTML(view("about_poems"))
    picked = gr.State(None)

    def reform(text: str) -> str:
        """Classical Tamil verse split into words, a line for a line."""
        return _reformed(catalog, text)

    def read(verse: str, urai: str, known: Poem | None) -> str:
        return _reading(catalog, verse, urai, known)

    def read_picked(number: float | None) -> dict[object, object]:
        try:
            found = _fetched(number)
        except DravidaError as error:
            return {area: notice(error)}
        return {verse: found.verse, urai: found.urai, picked: found, area: read(found.verse, found.urai, found)}

    quiet = {"show_progress": "minimal", "show_progress_on": area, **PRIVATE}
    turn = gr.State([])
    reading = {**only_latest(read, [verse, urai, picked], turn), "outputs": area, **quiet}
    picking = {**only_latest(read_picked, [number], turn), "outputs": [verse, urai, picked, area], **quiet}
    opening(**reading)
    for request in (button.click, example.then):
        reveal(area, request(**reading).then)
    reveal(area, gr.on([pick.click, number.submit], **picking).then)
    gr.api(for_api(reform), api_name="reform")
