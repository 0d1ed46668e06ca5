"""The demo as visitors meet it: in headless Chromium, and through its API."""

import csv
import os
import shutil
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import httpx
import pytest
from gradio_client import Client, handle_file
from gradio_client.exceptions import AppError
from playwright.sync_api import expect, sync_playwright
from support import ROOT, dravida_command, needs_corpora, sample

import dravida
from dravida.app import starter_models as quick
from dravida.app.catalog import Catalog
from dravida.app.controls import Remembering
from dravida.app.page import build_page
from dravida.models.ensemble import ensemble_of

ATTACK = "<img src=x onerror=alert(1)>"
CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def address(zoo, tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo")
    (folder / "broken").mkdir()
    models = [zoo["crf"], zoo["tag-recurrent"], folder / "broken"]
    if os.environ.get("DRAVIDA_CORPUS_DIR"):
        models += [folder / "verse", folder / "urai"]
        for path, task in zip(models[-2:], ("tinai", "emotion")):
            dravida_command(
                "train",
                "classify",
                "--dataset",
                "kuruntokai",
                "--text_column",
                path.name,
                "--label_column",
                task,
                "--output_dir",
                path,
            )
    with serving(folder, *models) as (_, url):
        yield url


@contextmanager
def serving(folder, *models):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    environment = os.environ | {
        "GRADIO_SERVER_PORT": str(port),
        "GRADIO_TEMP_DIR": str(folder / "cache"),
        "PYTHONUNBUFFERED": "1",
    }
    with subprocess.Popen(
        [sys.executable, ROOT / "demo/app.py", *models], cwd=folder, env=environment, stdout=subprocess.PIPE, text=True
    ) as server:
        try:
            assert any(f"http://127.0.0.1:{port}" in line for line in server.stdout)
            yield server, f"http://127.0.0.1:{port}"
        finally:
            server.kill()


@pytest.fixture(scope="module")
def browser():
    if not CHROMIUM and not os.environ.get("CI"):
        pytest.skip("Chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


def visit(browser, address):
    page = browser.new_page()
    page.route(lambda url: not url.startswith(address), lambda route: route.abort())
    page.goto(address)
    expect(page.locator("#sentiment-result .verdict")).to_be_visible()
    return page


@pytest.fixture
def page(browser, address):
    page = visit(browser, address)
    yield page
    page.close()


def test_sentiment_with_toggles(page):
    text, result = f"padam mokka waste {ATTACK}", page.locator("#sentiment-result")
    page.get_by_label("Comment").fill(text)
    page.get_by_role("button", name="Classify").click()
    expect(result).to_contain_text(f"{dravida.load('sentiment-tamil').predict_proba(text).max():.3f}")
    expect(result).to_contain_text("onerror")
    assert not result.locator("img").count()
    page.get_by_label("sentiment-auto").first.check()
    expect(result.locator("th", has_text="sentiment-auto")).to_be_visible()
    page.get_by_label("weighted", exact=True).first.check()
    expect(page.get_by_label("number input for Weight of sentiment-tamil")).to_have_value("0.7")
    page.get_by_label("broken").check()
    expect(result).to_contain_text("broken could not be loaded")
    expect(result.locator(".verdict")).to_have_text("negative")
    expect(page.get_by_text("downloads XLM-R large")).to_be_visible()


def test_an_example_switches_the_language(page):
    page.get_by_text("സിനിമ കൊള്ളാം").click()
    expect(page.get_by_label("sentiment-malayalam").first).to_be_checked()
    expect(page.locator("#sentiment-result .words")).to_contain_text("കൊള്ളാം")


def test_a_file_of_comments(page, tmp_path):
    (tmp_path / "in.csv").write_text(
        f"id;Comment\n007;padam semma mass\n2;=1+1 {ATTACK}\n3;\n4;padam mokka waste\n", "utf-16"
    )
    page.get_by_role("tab", name="File").click()
    page.locator("input[type=file]").first.set_input_files(tmp_path / "in.csv")
    expect(page.get_by_label("Text column")).to_have_value("Comment")
    page.get_by_role("button", name="Label the file").click()
    expect(page.locator("#file-summary")).to_contain_text("Labelled 3 of 4 rows")
    expect(page.locator("#file-rows")).to_contain_text(ATTACK)
    page.get_by_label("Only texts with").fill("mokka")
    expect(page.locator("#file-rows tr")).to_have_count(1)
    with page.expect_download() as download:
        page.locator("#file-download a").click()
    rows = list(csv.DictReader(Path(download.value.path()).read_text().splitlines()))
    assert (len(rows), rows[0]["id"], rows[0]["label"], rows[1]["Comment"][:2]) == (4, "007", "positive", "'=")


def test_tagging(page):
    page.get_by_role("tab", name="Tagging").click()
    page.get_by_label("Sentence").fill("nenu movie chusanu")
    page.get_by_role("button", name="Tag", exact=True).click()
    expect(page.locator("#tagging-result .token")).to_have_count(3)
    page.get_by_label("tag-recurrent", exact=True).uncheck()
    expect(page.locator("#tagging-result .token > small")).to_have_count(0)
    expect(page.locator("#tagging-result .tag")).to_contain_text(["PRON", "NOUN", "VERB"])
    expect(page.locator("#tagging-result .language")).to_contain_text(["te", "en", "te"])


def test_a_pasted_verse(page):
    page.get_by_role("tab", name="Kuruntokai").click()
    expect(page.get_by_text("models are model-labelled")).to_be_visible()
    page.get_by_label("Verse, in cīr").fill("காதல ரவர்")
    page.get_by_role("button", name="Read").click()
    expect(page.locator("#poem-result .split span")).to_have_text(["காதலர்", "அவர்"])


@needs_corpora
def test_a_poem_by_its_number(page):
    page.get_by_role("tab", name="Kuruntokai").click()
    page.get_by_role("button", name="Pick this poem").click()
    expect(page.locator("#poem-result")).to_contain_text("tinai from the verse")
    expect(page.locator("#poem-result")).to_contain_text("emotion from the urai (model-labelled)")


def test_the_models_tab(page):
    page.get_by_role("tab", name="Models").click()
    expect(page.locator("#model-scores")).to_contain_text(
        f"{dravida.load('sentiment-tamil').metrics['test']['weighted_f1']:.3f}"
    )
    expect(page.locator("#model-scores .matrix")).to_be_visible()
    expect(page.locator("#model-card")).to_contain_text("Chakravarthi")
    page.set_viewport_size({"width": 390, "height": 800})
    page.wait_for_function("document.documentElement.scrollWidth <= 390")


def test_the_button_fills_an_empty_tab(browser, monkeypatch):
    monkeypatch.setattr(quick, "_QUICK", {"pos": "tag --dataset sample-tags"})
    app = build_page(Catalog([]), is_local=True)
    try:
        page = visit(browser, app.launch(prevent_thread_lock=True, quiet=True)[1].rstrip("/"))
        page.get_by_role("tab", name="Tagging").click()
        expect(page.locator("#tagging-result")).to_contain_text("No tagger is here yet")
        page.get_by_role("button", name="Train the quick models").click()
        expect(page.locator("#tagging-result .token").first).to_be_visible()
        page.close()
    finally:
        app.close()


def test_a_toggle_runs_no_model_again(zoo, monkeypatch):
    model, memory = dravida.load(zoo["ngram"]), {}
    first = ensemble_of([Remembering(model, memory)]).explain(["padam semma"])
    monkeypatch.setattr(model, "probabilities", None)
    assert ensemble_of([Remembering(model, memory)], strategy="confidence").explain(["padam semma"]) == first


def test_twenty_clients_each_get_their_own_answer(address):
    texts, model = [row.input for row in sample().train[:20]], dravida.load("sentiment-tamil")
    with ThreadPoolExecutor(20) as pool:
        answers = list(
            pool.map(
                lambda text: Client(address, verbose=False).predict(text, "sentiment-tamil", api_name="/classify"),
                texts,
            )
        )
    assert answers == [pytest.approx(dict(zip(model.labels, row))) for row in model.predict_proba(texts)]


def test_limits_hold_through_the_api(address, zoo, tmp_path):
    client = Client(address, verbose=False)
    with pytest.raises(AppError, match="limit"):
        client.predict("a" * 3_001, "sentiment-tamil", api_name="/classify")
    for name in (str(zoo["ngram"]), "someone/model"):
        with pytest.raises(AppError, match="not on offer"):
            client.predict("semma", name, api_name="/classify")
    (tmp_path / "long.txt").write_text("a\n" * 200_001)
    with pytest.raises(AppError, match="200,000 rows"):
        client.predict(handle_file(tmp_path / "long.txt"), api_name="/classify_file")
    assert httpx.post(f"{address}/gradio_api/upload", files={"files": b"a" * (21 << 20)}).status_code == 413
    assert httpx.post(f"{address}/gradio_api/run/classify", json={"data": ["a", "sentiment-tamil"]}).status_code == 404


def test_uploads_do_not_outlive_the_server(tmp_path):
    def kept():
        return [path for path in (tmp_path / "cache").rglob("*.*") if path.is_file() and b"secret" in path.read_bytes()]

    (tmp_path / "mine.txt").write_text("padam semma secret\n")
    for ending in ("kill", "terminate"):
        with serving(tmp_path) as (server, url):
            assert not kept()
            Client(url, verbose=False).predict(handle_file(tmp_path / "mine.txt"), api_name="/classify_file")
            assert len(kept()) >= 2  # the upload and its result
            getattr(server, ending)()
            server.wait()
    assert not kept()
