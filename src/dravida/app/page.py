"""The page: its tabs, its limits and its server."""

import os
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import gradio as gr

from dravida.app import poems, sentiment, tagging, uploads
from dravida.app.catalog import ZERO_SHOT, Catalog
from dravida.app.controls import SESSION_SECONDS, telling, view
from dravida.app.starter_models import missing_names, train_quick_models, trained_folders
from dravida.models.cards import model_card
from dravida.scratch import scratch_folder

_QUEUE_SIZE = 128
_FONTS = [
    "system-ui",
    *(f"Noto Sans {name}" for name in ("Tamil", "Malayalam", "Kannada", "Telugu")),
    "Nirmala UI",
    "sans-serif",
]


def _models_tab(catalog: Catalog, refreshes: list[Any]) -> None:
    def models() -> dict[str, str]:
        """The names of the models on offer, each with what it does."""
        return {name: entry.role for name, entry in catalog.entries.items()}

    def listed() -> Any:
        return gr.update(choices=[name for name in models() if name != ZERO_SHOT], value="sentiment-tamil")

    def describe(name: str) -> tuple[str, str]:
        model = catalog.model(name)
        return view("scores", model.metrics, model.provenance.source or {}), model_card(model, name).split(
            "\n---\n", 1
        )[1]

    name = gr.Dropdown([], label="Model to inspect")
    scores = gr.HTML(elem_id="model-scores")
    card = gr.Markdown(container=True, latex_delimiters=[], elem_id="model-card")
    gr.on(refreshes, listed, None, name, api_visibility="private")
    name.change(telling(describe), name, [scores, card], api_visibility="private")
    gr.api(models, api_name="models")


def _more_models(catalog: Catalog, is_local: bool, model_count: Any) -> None:
    def train() -> Iterator[str]:
        failures = []
        for message in train_quick_models():
            failures += [message] if " failed. " in message else []
            yield view("notices", [message])
        catalog.add(map(str, trained_folders()))
        yield view("notices", failures or ["The quick models are ready."])

    with gr.Accordion("More models", open=bool(missing_names()) and is_local):
        gr.Markdown(
            "`dravida demo --train` trains a second sentiment model for each language, the taggers and the Kuruntokai "
            "models, in a few minutes. `dravida demo FOLDER USER/NAME` adds your own."
        )
        if is_local:
            button, news = gr.Button("Train the quick models"), gr.HTML(elem_id="training-news")
            button.click(train, None, news, api_visibility="private", concurrency_limit=1).then(
                lambda: len(catalog.entries), None, model_count, api_visibility="private"
            )


def build_page(catalog: Catalog, is_local: bool) -> Any:
    with gr.Blocks(title="Dravida", analytics_enabled=False, delete_cache=(300, SESSION_SECONDS)) as page:
        gr.HTML(view("masthead"))
        model_count = gr.State(0)
        refreshes = [page.load, model_count.change]
        tabs = {
            "Sentiment": sentiment.build,
            "File": uploads.build,
            "Tagging": tagging.build,
            "Kuruntokai": poems.build,
            "Models": _models_tab,
        }
        with gr.Tabs():
            for title, build in tabs.items():
                with gr.Tab(title):
                    build(catalog, refreshes)
        _more_models(catalog, is_local, model_count)
    return page.queue(api_open=False, max_size=_QUEUE_SIZE, default_concurrency_limit=4)


def serve(catalog: Catalog, port: int | None = None) -> None:
    """Uploads and results are kept in a folder that goes with the server, or at the next start if it was killed."""
    parent = Path(os.environ.get("GRADIO_TEMP_DIR") or tempfile.gettempdir())
    parent.mkdir(parents=True, exist_ok=True)
    with scratch_folder(parent) as folder:
        os.environ["GRADIO_TEMP_DIR"] = str(folder)
        _launch(catalog, port)


def _launch(catalog: Catalog, port: int | None) -> None:
    host = os.environ.get("GRADIO_SERVER_NAME", "127.0.0.1")
    build_page(catalog, is_local=host in ("127.0.0.1", "localhost", "::1")).launch(
        server_name=host,
        server_port=port,
        share=False,
        enable_monitoring=False,
        run_history=False,
        ssr_mode=False,
        max_file_size=uploads.MAX_UPLOAD_BYTES,
        footer_links=["api"],
        # Named fonts only, so that the page fetches none.
        theme=gr.themes.Base(
            primary_hue="teal", neutral_hue="stone", font=_FONTS, font_mono=["ui-monospace", "monospace"]
        ),
        css=view("style"),
    )
