"""The page: its tabs, its limits and its server."""

import os
import tempfile
from pathlib import Path

import gradio as gr

from dravida.app import file_tab, overview, poems, sentiment, tagging, uploads
from dravida.app.catalog import Catalog
from dravida.app.views import SESSION_SECONDS, view
from dravida.scratch import scratch_folder

_QUEUE_SIZE = 128
_FONTS = [
    "system-ui",
    *(f"Noto Sans {name}" for name in ("Tamil", "Malayalam", "Kannada", "Telugu")),
    "Nirmala UI",
    "sans-serif",
]


def build_page(catalog: Catalog, is_local: bool) -> gr.Blocks:
    """Only a page that nobody else can reach shows where the owner's models are on disk."""
    with gr.Blocks(title="Dravida", analytics_enabled=False, delete_cache=(300, SESSION_SECONDS)) as page:
        gr.HTML(view("masthead"))
        with gr.Tabs():
            with gr.Tab("Sentiment"):
                sentiment.build(catalog, page.load)
            with gr.Tab("File"):
                file_tab.build(catalog)
            with gr.Tab("Tagging") as tab:
                tagging.build(catalog, tab.select)
            with gr.Tab("Kuruntokai") as tab:
                poems.build(catalog, tab.select)
            with gr.Tab("Models") as tab:
                overview.build(catalog, tab.select, shows_paths=is_local)
    return page.queue(api_open=False, max_size=_QUEUE_SIZE, default_concurrency_limit=4)


def _theme() -> gr.themes.Base:
    """Named fonts only, so that the page fetches none. Every text has a contrast of 4.5:1 or more."""
    theme = gr.themes.Base(
        primary_hue="teal", neutral_hue="stone", font=_FONTS, font_mono=["ui-monospace", "monospace"]
    )
    subdued = ("body_text_color_subdued", "block_info_text_color", "block_title_text_color", "block_label_text_color")
    filled = ("button_primary_background_fill", "checkbox_background_color_selected", "slider_color")
    return theme.set(
        **dict.fromkeys(subdued, "*neutral_600"),
        **{f"{name}_dark": "*neutral_300" for name in subdued},
        **{name + mode: "*primary_700" for name in filled for mode in ("", "_dark")},
        button_primary_background_fill_hover="*primary_800",
        button_primary_background_fill_hover_dark="*primary_800",
        checkbox_border_color="*neutral_500",
        checkbox_label_background_fill="*neutral_100",
        checkbox_label_background_fill_selected="*neutral_100",
        color_accent="*primary_700",
    )


def serve(catalog: Catalog, port: int | None = None) -> None:
    """Uploads and results are kept in a folder that goes with the server, or at the next start if it was killed."""
    parent = Path(os.environ.get("GRADIO_TEMP_DIR") or tempfile.gettempdir())
    parent.mkdir(parents=True, exist_ok=True)
    with scratch_folder(parent) as folder:
        os.environ["GRADIO_TEMP_DIR"] = str(folder)
        launch(catalog, port)


def launch(catalog: Catalog, port: int | None = None, waits: bool = True) -> gr.Blocks:
    host = os.environ.get("GRADIO_SERVER_NAME", "127.0.0.1")
    page = build_page(catalog, is_local=host in ("127.0.0.1", "localhost", "::1"))
    page.launch(
        prevent_thread_lock=not waits,
        server_name=host,
        server_port=port,
        share=False,
        enable_monitoring=False,
        run_history=False,
        ssr_mode=False,
        max_file_size=uploads.MAX_UPLOAD_BYTES,
        footer_links=["api"],
        theme=_theme(),
        css=view("style"),
    )
    return page
