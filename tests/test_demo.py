"""The demo as visitors meet it, in headless Chromium."""

import csv
import hashlib
import io
import json
import os
import re
import shutil
import threading
from contextlib import contextmanager
from pathlib import Path

import openpyxl
import pytest
from loopback_hub import Repository
from playwright.sync_api import expect, sync_playwright

import dravida
from dravida.app.catalog import Catalog, Entry
from dravida.app.page import launch
from dravida.app.uploads import Labelled, Upload
from dravida.data.corpora import corpus, kuruntokai

MARKUP = "<img src=x onerror=alert(1)> ${1+1} {{value}}"
CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
TOPICS = {
    "text": [f"{words} {n}" for n in range(10) for words in ("paattu bgm", "kadhai climax")],
    "label": ["music", "story"] * 10,
}
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def catalog(zoo, tmp_path_factory):
    folder = tmp_path_factory.mktemp("own")
    (folder / "broken").mkdir()
    dravida.train(TOPICS, output_dir=folder / "topics")
    # It has the ready labels, and the opposite opinions.
    words = {"semma": "negative", "mokka": "positive", "eppo": "neutral"}
    contrary = {"text": [f"{word} {n}" for n in range(10) for word in words], "label": list(words.values()) * 10}
    dravida.train(contrary, output_dir=folder / "contrary")
    return Catalog(
        map(str, [folder / "topics", folder / "contrary", folder / "broken", zoo["crf"], zoo["multi-ngram"]])
    )


@pytest.fixture(scope="module")
def address(catalog, tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("GRADIO_TEMP_DIR", str(tmp_path_factory.mktemp("uploads")))
        app = launch(catalog, waits=False)
        yield app.local_url
        app.close()


@pytest.fixture(scope="module")
def context(address):
    if not CHROMIUM and not os.environ.get("CI"):
        pytest.skip("Chromium is not on PATH")
    with sync_playwright() as playwright:
        # No other host resolves, so the page is seen as it is offline.
        offline = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=[offline]).new_context()


@pytest.fixture
def page(context, address):
    page = context.new_page()
    page.goto(address)
    expect(page.locator("#sentiment-result .verdict").first).to_be_visible()
    yield page
    page.close()


def ask(page, box, text, button):
    page.get_by_role("textbox", name=box).fill(text)
    page.get_by_role("button", name=button, exact=True).click()


def choose(page, menu, option):
    page.get_by_label(menu).locator("visible=true").click()
    page.get_by_role("option", name=option, exact=True).click()


def tick(page, name):
    return page.get_by_role("checkbox", name=re.compile(rf"^{name}( \(|$)"))


def upload(page, path):
    page.get_by_role("tab", name="File").click()
    if (clear := page.locator("#file-upload").get_by_label("Clear")).count():
        clear.click()
    page.locator("#file-upload input[type=file]").set_input_files(path)
    expect(page.locator("#file-reading")).to_contain_text(path.name)


def test_a_comment_gets_its_language_and_every_ticked_models_answer(page, catalog):
    result = page.locator("#sentiment-result")
    expect(result.locator(".by")).to_have_text(["Answered by topics", "Answered by contrary and sentiment"])
    expect(result).to_contain_text("broken could not be loaded")
    tick(page, "contrary").uncheck()
    page.get_by_role("button", name="ബോറൻ പടം").click()
    expect(result.locator(".facts")).to_have_text(re.compile("Language: Malayalam.*Not offensive", re.DOTALL))
    expect(result.locator(".verdict").last).to_have_text("negative")
    expect(tick(page, "topics")).to_be_checked()

    ask(page, "Comment", f"paattu mokka {MARKUP}", "Classify")
    expect(result.locator(".words").first).to_contain_text("onerror")
    expect(result.locator(".verdict").first).to_have_text("music")
    assert not result.locator("img").count()
    ask(page, "Comment", "semma " * 600, "Classify")
    expect(result).to_contain_text("3,600 characters; the limit here is 3,000")
    expect(tick(page, "zero-shot").locator("..")).to_contain_text("downloads 2.2 GB")
    assert not [entry.name for entry in catalog.entries.values() if entry.download and entry.model]


def test_weights_outlast_a_change_of_rule_or_of_ticks(page):
    verdict, weight = (
        page.locator("#sentiment-result .verdict").last,
        page.get_by_label("number input for Weight of contrary"),
    )
    ask(page, "Comment", "mokka", "Classify")
    weight.fill("0.1")
    expect(verdict).to_have_text("negative")
    page.get_by_role("radio", name="confidence: the surest model").check()
    expect(weight).to_be_hidden()
    page.get_by_role("radio", name="threshold:").check()
    page.get_by_label("number input for Sure enough above").fill("0")
    expect(page.locator("#sentiment-result .by").last).to_have_text("Answered by contrary")
    expect(verdict).to_have_text("positive")
    tick(page, "contrary").uncheck()
    expect(weight).to_be_hidden()
    tick(page, "contrary").check()
    expect(weight).to_have_value("0.1")


def test_a_file_is_read_labelled_paged_and_downloaded(page, tmp_path):
    rows = [
        "007;படம் அருமை;song",
        f"2;=1+1 {MARKUP};song",
        "3;;song",
        *(f"{n};mokka waste {n};trailer" for n in range(4, 41)),
    ]
    (tmp_path / "in.csv").write_text("\n".join(["id;Comment;video", *rows]), "utf-8")
    upload(page, tmp_path / "in.csv")
    expect(page.locator("#file-reading")).to_contain_text(
        "separated by semicolons, header in row 1, text from 'Comment'"
    )
    choose(page, re.compile("^Model$"), "sentiment-auto")
    page.get_by_role("button", name="Label the file").click()
    expect(page.locator("#file-status")).to_contain_text("Labelled 39 of 40 rows with sentiment-auto")
    listing = page.locator("#file-rows")
    expect(listing.locator("th")).to_have_text(["Comment", "label", "score", "language", "id", "video"])
    expect(listing).to_contain_text(MARKUP)
    page.get_by_role("button", name="Next page").click()
    expect(listing.locator("tbody tr")).to_have_count(15)
    page.get_by_label("Only texts with").fill("அருமை")
    expect(listing).to_contain_text("Page 1 of 1; 1 matching row.")
    choose(page, "Group by", "video")
    expect(page.frame_locator("#file-summary iframe").get_by_role("heading", name="By video")).to_be_visible()
    with page.expect_download() as download:
        page.locator("#file-download a").click()
    saved = Path(download.value.path()).read_text("utf-8")
    assert saved.startswith("\ufeff")  # by which Excel knows UTF-8
    first, second, *rest = csv.DictReader(io.StringIO(saved[1:]))
    assert (first["id"], first["label"], second["Comment"][:2], len(rest)) == ("007", "positive", "'=", 38)

    choose(page, "Separator", "none: a text a line")
    expect(page.locator("#file-reading")).to_contain_text("a text a line")
    expect(listing).to_be_hidden()


def test_a_multi_label_model_labels_a_file_and_shows_its_scores(page, tmp_path):
    expect(page.get_by_role("checkbox", name="multi-ngram")).to_have_count(0)
    (tmp_path / "in.csv").write_text("text,n\nനടൻ పాట semma bro,1\nindha padam romba,2\n", "utf-8")
    upload(page, tmp_path / "in.csv")
    expect(page.locator("#file-reading")).to_contain_text("text from 'text'")
    choose(page, re.compile("^Model$"), "multi-ngram")
    page.get_by_role("button", name="Label the file").click()
    expect(page.locator("#file-status")).to_contain_text("Labelled 2 of 2")
    expect(page.locator("#file-rows td:nth-child(2)")).to_have_text(["acting, music", "(none)"])
    page.get_by_role("checkbox", name="music").check()
    expect(page.locator("#file-rows")).to_contain_text("1 matching row.")
    page.get_by_role("tab", name="Models").click()
    expect(page.locator("#model-overview")).to_contain_text("any number of labels")
    choose(page, re.compile("full scores"), "multi-ngram")
    expect(page.locator("#model-scores")).to_contain_text("Subset accuracy")


def test_a_new_file_starts_afresh_and_an_expired_one_says_so(page, tmp_path):
    (tmp_path / "first.csv").write_text("text,n\nsemma,1\nmokka,2\n")
    book = openpyxl.Workbook()
    for sheet in (book.active, book.create_sheet("April")):
        for row in (["comment", "reply"], [f"semma {sheet.title}", "nandri"], ["mokka", "sari"]):
            sheet.append(row)
    book.save(tmp_path / "second.xlsx")
    reading, label = page.locator("#file-reading"), page.get_by_role("button", name="Label the file")
    upload(page, tmp_path / "first.csv")
    page.get_by_label("The first row is").focus()  # by keyboard
    for key in ("ArrowDown", "ArrowDown", "Enter"):
        page.keyboard.press(key)
    expect(reading).to_contain_text("no header")
    label.click()
    expect(page.locator("#file-status")).to_contain_text("Labelled 3 of 3")

    upload(page, tmp_path / "second.xlsx")
    expect(reading).to_contain_text("Pick one with “Sheet”.")
    expect(page.get_by_label("The first row is")).to_have_value("work it out")
    expect(page.locator("#file-download")).to_be_hidden()
    choose(page, "Sheet", "April")
    expect(reading).to_contain_text("semma April")
    choose(page, "Text column", "reply")
    expect(reading).to_contain_text("sheet 'April', header in row 1, text from 'reply'")
    next(Path(os.environ["GRADIO_TEMP_DIR"]).rglob("second.xlsx")).unlink()
    label.click()
    expect(page.locator("#file-status")).to_contain_text("The upload has expired")


def test_taggers_with_other_tags_answer_side_by_side(page):
    page.get_by_role("tab", name="Tagging").click()
    expect(tick(page, "crf")).to_be_checked()
    ask(page, "Sentence", "nenu movie chusanu", "Tag")
    tokens = page.locator("#tagging-result .token")
    expect(tokens.locator("b")).to_have_text(["nenu", "movie", "chusanu"])
    expect(tokens.nth(1).locator(".tag")).to_contain_text(["noun", "noun", "English"])
    tick(page, "crf").uncheck()
    expect(tokens.first.locator(".tag")).to_contain_text(["pronoun", "Telugu"])
    expect(tokens.first.locator(".tag")).to_have_count(2)


def test_a_pasted_poem(page):
    result = page.locator("#poem-result")
    page.get_by_role("tab", name="Kuruntokai").click()
    expect(result.locator(".verdict")).to_have_text(["lamentation", "neytal"] * 2)
    for words in result.locator(".words:not(.split)").all():
        assert max(map(float, re.findall(r"--strength: ?([\d.]+)", words.inner_html()))) >= 0.5
    page.get_by_role("textbox", name="Urai").fill("")
    ask(page, "Verse", "காதல ரவர்", "Read")
    expect(result.locator(".split span")).to_have_text(["காதலர்", "அவர்"])
    ask(page, "Verse", "yayum nyayum yar akiyaro 12345", "Read")
    expect(result).to_have_text(re.compile(r"^\s*Please give the verse in Tamil script\. [\w ]+\.\s*$"))


def test_a_poem_is_downloaded_when_first_picked(page, hub, monkeypatch, tmp_path):
    files = {
        "edition/KT5.xml": b"""<TEI><titleStmt><title>KT5: she</title></titleStmt>
            <lg xml:id="KT5"><l>punnai kanal</l></lg>
            <standOff type="wordsplit" corresp="#KT5"><entry><form>punnai</form></entry></standOff></TEI>""",
        "urai/kurunthokai.json": json.dumps(
            [{"number": 5, "urai": "கடல் அலை", "tinai": "neytal", "poet": "புலவர்"}]
        ).encode(),
    }
    manifest = {
        f"kuruntokai/{name}": {
            "url": f"{hub.url}/some/poems/resolve/main/{name}",
            "sha256": hashlib.sha256(content).hexdigest(),
        }
        for name, content in files.items()
    }
    monkeypatch.setattr(corpus, "_manifest", lambda: manifest)
    monkeypatch.setattr(kuruntokai, "_commentary", kuruntokai._commentary.__wrapped__)
    monkeypatch.setattr("dravida.app.poems.poem", kuruntokai.poem.__wrapped__)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.delenv("DRAVIDA_CORPUS_DIR", raising=False)
    result, pick = page.locator("#poem-result"), page.get_by_role("button", name="Pick this poem")
    page.get_by_role("tab", name="Kuruntokai").click()
    expect(result.locator(".verdict")).to_have_count(4)
    pick.click()
    expect(result).to_contain_text("could not be downloaded")
    page.get_by_role("textbox", name="Verse").click()  # nothing covers it

    hub.repositories["model", "some/poems"] = Repository(False, {"1" * 40: files})
    pick.click()
    expect(result).to_contain_text("Its known tinai is neytal")
    expect(page.get_by_role("textbox", name="Urai")).to_have_value("கடல் அலை")
    ask(page, "Urai", "மலை அருவி", "Read")
    expect(result).not_to_contain_text("known tinai")


def test_the_models_tab_explains_each_model_and_loads_none(page, catalog, capsys):
    loaded = [entry.model for entry in catalog.entries.values()]
    page.get_by_role("tab", name="Models").click()
    scores = dravida.load("tinai-from-urai").metrics["cross_validation"]
    panel = page.locator("#model-overview .panel", has_text="tinai-from-urai")
    expect(panel).to_contain_text(f"Right on {100 * scores['accuracy']:.0f} of every 100 among 400 held-out poems")
    expect(panel).to_contain_text("Natrinai")
    for name in ("topics", "tinai-from-urai"):
        choose(page, "full scores and card", name)
        code = page.locator("#model-card pre").first
        expect(code).to_contain_text(name)
        expect(page.locator("#model-scores .matrix")).to_be_visible()
        exec(code.inner_text())
        printed = capsys.readouterr().out.splitlines()[-1]
        assert printed in [str([label]) for label in catalog.entries[name].metrics()["validation"]["per_class"]]
    assert loaded == [entry.model for entry in catalog.entries.values()]


def test_on_a_small_phone_and_by_keyboard(page):
    page.set_viewport_size({"width": 360, "height": 640})
    for name in ("topics", "broken"):
        tick(page, name).uncheck()
    page.get_by_role("button", name="comedy masth").click()
    result = page.locator("#sentiment-result")
    expect(result.locator(".words")).to_contain_text("porlu")
    expect(result.locator(".verdict")).to_be_in_viewport()
    expect(result.locator("[aria-live=polite] .verdict")).to_have_count(1)
    expect(page.get_by_role("tab")).to_have_count(5)
    assert page.evaluate("[...document.querySelectorAll('html, .bar')].every(e => e.scrollWidth <= e.clientWidth)")
    tick(page, "topics").focus()
    page.keyboard.press("Tab")
    expect(tick(page, "contrary").locator("..")).to_have_css("outline-style", "solid")
    for scheme in ("", "dark"):
        page.evaluate("scheme => document.body.className = scheme", scheme)
        page.wait_for_function(f"({LOWEST_CONTRAST})() >= 4.5")


# Of every text on the page, against the backgrounds that are stacked behind it.
LOWEST_CONTRAST = """() => {
  const numbers = colour => colour.match(/[\\d.]+/g).map(Number);
  const behind = element => {
    if (!element) return [255, 255, 255];
    const [r, g, b, alpha = 1] = numbers(getComputedStyle(element).backgroundColor);
    return behind(element.parentElement).map((below, at) => alpha * [r, g, b][at] + (1 - alpha) * below);
  };
  const light = rgb => [0.2126, 0.7152, 0.0722]
    .reduce((sum, k, at) => sum + k * ((rgb[at] / 255 + 0.055) / 1.055) ** 2.4, 0.05);
  const texts = [...document.querySelectorAll('main *')]
    .filter(element => element.checkVisibility({opacityProperty: true}) && !element.closest('[aria-hidden=true]'))
    .filter(element => [...element.childNodes].some(node => node.nodeType === 3 && node.data.trim()));
  return Math.min(...texts.map(element => {
    const ratio = light(numbers(getComputedStyle(element).color)) / light(behind(element));
    return Math.max(ratio, 1 / ratio);
  }));
}"""


@pytest.fixture
def hold_up(page, monkeypatch):
    """Within it, the first call of a method waits. Once the block ends, that call's answer is given time to arrive."""

    @contextmanager
    def holding(owner, method, start):
        original, entered, released = getattr(owner, method), threading.Event(), threading.Event()

        def held_up(*arguments):
            if not entered.is_set():
                entered.set()
                released.wait(60)
            return original(*arguments)

        monkeypatch.setattr(owner, method, held_up)
        start()
        assert entered.wait(30)
        yield
        released.set()
        page.wait_for_timeout(1500)

    return holding


def test_a_slow_first_answer_does_not_replace_a_later_one(page, catalog, hold_up):
    words = page.locator("#tagging-result .token b")
    with hold_up(catalog, "model", page.get_by_role("tab", name="Tagging").click):
        expect(tick(page, "crf")).to_be_checked()
        ask(page, "Sentence", "nenu movie chusanu", "Tag")
        expect(words).to_have_text(["nenu", "movie", "chusanu"])
    assert words.all_inner_texts() == ["nenu", "movie", "chusanu"]


def test_slow_work_on_one_file_is_never_shown_for_the_next(page, tmp_path, hold_up):
    first, second = tmp_path / "first.csv", tmp_path / "second.csv"
    first.write_text("text,reply\nsemma,nandri\nmokka,sari\n")
    second.write_text("text,reply\nsemma,a\nmokka,b\nwaste,c\n")
    label, status = page.get_by_role("button", name="Label the file").click, page.locator("#file-status")
    upload(page, first)
    with hold_up(Upload, "labelled_by", label):
        upload(page, second)
    assert "Labelled" not in status.inner_text()

    with hold_up(Upload, "with_text_column", lambda: choose(page, "Text column", "reply")):
        upload(page, first)
    assert "first.csv" in page.locator("#file-reading").inner_text()

    with hold_up(Upload, "with_text_column", lambda: choose(page, "Text column", "reply")):
        label()
        expect(status).to_contain_text("Labelled 2 of 2")
    assert "Labelled 2 of 2" in status.inner_text()

    with hold_up(Labelled, "write", page.get_by_role("radio", name=".xlsx").check):
        upload(page, second)
        label()
        expect(status).to_contain_text("Labelled 3 of 3")
    assert "second-labelled" in page.locator("#file-download").inner_text()


def test_a_slow_card_does_not_replace_the_one_chosen_after_it(page, hold_up):
    page.get_by_role("tab", name="Models").click()
    expect(page.locator("#model-overview")).to_contain_text("offensive")
    with hold_up(Entry, "metrics", lambda: choose(page, "For a model's full scores", "offensive")):
        choose(page, "For a model's full scores", "pos")
        page.wait_for_timeout(500)
    expect(page.locator("#model-card")).to_contain_text('dravida.load("pos")')
