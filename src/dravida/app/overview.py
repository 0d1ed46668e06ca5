"""The Models tab, and `/models`. It reads only cards and scores, so it loads no model."""

import json
import re
from collections.abc import Callable
from pathlib import Path

import gradio as gr

from dravida.app.catalog import Catalog, Entry, Role
from dravida.app.tag_names import TAG_NAMES
from dravida.app.views import PRIVATE, answer_area, view
from dravida.evaluation.report import main_split
from dravida.models.storable import Metrics

_HEADINGS: dict[str, tuple[Role, ...]] = {
    "Comments": ("sentiment", "language", "offence", "multi_label"),
    "Words": ("tagger",),
    "Classical Tamil": ("poem", "reform"),
}
_CLEAR_LEAD = 0.05
_FEWEST_TO_JUDGE = 20
_UNITS = {"tagger": "words", "poem": "poems"}


def _first_sentence(text: str) -> str:
    return re.split(r"(?<=\.) (?=[A-Z])", text)[0]


def _learnt_from(entry: Entry) -> str:
    about = entry.about
    if not about.source:
        return about.training or "It does not say what it learnt from."
    size = f"{about.training_examples:,} examples of " if about.training_examples else ""
    learnt = _first_sentence(about.training) or f"It learnt from {size}{about.source.name}."
    return f"{learnt} {_first_sentence(about.source.caveat)}"


def _quality(entry: Entry, metrics: Metrics) -> str:
    if not metrics:
        return "It has not been scored here."
    scores = metrics[main_split(metrics)]
    if "word_f1" in scores:
        return f"It finds {100 * scores['recall']:.0f} of every 100 words in {scores['n']:,} held-out poems."
    if "majority_baseline" not in scores:
        return "Its card has its scores."
    unit, right, guessed = _UNITS.get(entry.role, "texts"), scores["accuracy"], scores["majority_baseline"]["accuracy"]
    recalls = {label: row["recall"] for label, row in scores["per_class"].items() if row["support"] >= _FEWEST_TO_JUDGE}
    weakest = min(recalls, key=recalls.__getitem__, default=None)
    sentences = [
        f"Right on {100 * right:.0f} of every 100 among {scores['n']:,} held-out {unit}; always giving the commonest "
        f"label gets {100 * guessed:.0f}."
    ]
    if entry.role == "multi_label":
        right, guessed = scores["micro_f1"], scores["majority_baseline"]["micro_f1"]
        sentences = [
            f"It gives a text any number of labels, in the File tab. Its micro F1 is {right:.2f} on {scores['n']:,} "
            f"held-out texts, and it has every label right on {100 * scores['accuracy']:.0f} in 100."
        ]
    if right < guessed + _CLEAR_LEAD:
        sentences.append("So take its answer as a hint.")
    if weakest:
        name = TAG_NAMES.get(weakest, weakest)
        sentences.append(f"It is weakest on “{name}”, of which it finds {100 * recalls[weakest]:.0f} in 100.")
    return " ".join(sentences)


def _card(entry: Entry, shows_paths: bool) -> str:
    """Without its header, and with code that finds the model from outside its folder."""
    path = entry.file("README.md")
    if path is None or entry.location is None:
        return "This model has no card."
    folder = Path(entry.location).expanduser().resolve()
    location = (str(folder) if shows_paths else folder.name) if entry.is_own and folder.is_dir() else entry.location
    text = re.sub(r"\A---\n.*?\n---\n", "", path.read_text(encoding="utf-8", errors="replace"), flags=re.DOTALL)
    return re.sub(r'dravida\.load\(".*?"\)', lambda _: f"dravida.load({json.dumps(location)})", text)


def build(catalog: Catalog, opening: Callable[..., object], shows_paths: bool) -> None:
    def overview() -> str:
        groups = {
            heading: [
                (entry, _learnt_from(entry), _quality(entry, entry.metrics())) for entry in catalog.of_role(*roles)
            ]
            for heading, roles in _HEADINGS.items()
        }
        return view("overview", groups)

    def describe(name: str) -> tuple[str, str]:
        entry = catalog.entries[name]
        metrics = entry.metrics()
        split = main_split(metrics) if metrics else None
        return view("scores", metrics, split), _card(entry, shows_paths)

    def models() -> dict[str, str]:
        """The names of the models on offer, each with what it does."""
        return {name: entry.role for name, entry in catalog.entries.items()}

    name = gr.Dropdown(
        list(catalog.entries), value=None, label="For a model's full scores and card, choose it here", filterable=False
    )
    scores = answer_area("model-scores")
    card = gr.Markdown(latex_delimiters=[], elem_id="model-card")
    listing = gr.HTML(elem_id="model-overview")
    opening(overview, None, listing, **PRIVATE)
    name.change(describe, name, [scores, card], **PRIVATE)
    gr.api(models, api_name="models")
