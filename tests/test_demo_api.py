"""The demo without a browser: its examples, its arithmetic, its API, and the Space that serves it."""

import os
import socket
import subprocess
import sysconfig
import venv
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import httpx
import pytest
from gradio_client import Client, handle_file
from gradio_client.exceptions import AppError
from support import ROOT, needs_corpora, sample, serve_encoder

import dravida
from dravida.app import poems, sentiment, tagging
from dravida.app.catalog import Catalog
from dravida.app.combining import RULES, Choice, Memory, combined, deciders, telling_words
from dravida.app.page import launch
from dravida.data.corpora.kuruntokai import poem, poems_by_split
from dravida.hub.space import build_space
from dravida.training.recipes import load_recipe

POEM_MODELS = [(task, view) for task in ("emotion", "tinai") for view in ("verse", "urai")]


def test_the_ready_models_get_the_pages_examples_right():
    texts = list(sentiment.EXAMPLES)
    found = zip(dravida.load("sentiment").predict(texts), dravida.load("language").predict(texts))
    assert list(found) == list(sentiment.EXAMPLES.values())
    assert set(dravida.load("offensive").predict(texts)) == {"not_offensive"}
    assert list(map(" ".join, dravida.load("pos").predict(list(tagging.EXAMPLES)))) == list(tagging.EXAMPLES.values())
    for task, view in POEM_MODELS:
        texts, labels = ([getattr(one, name) for one in poems.EXAMPLES.values()] for name in (view, task))
        assert dravida.load(f"{task}-from-{view}").predict(texts) == labels


@needs_corpora
@pytest.mark.parametrize(("task", "view"), POEM_MODELS)
def test_a_poem_model_has_its_cards_score_and_gets_the_first_poem_right(task, view):
    model, rows = dravida.load(f"{task}-from-{view}"), list(map(poem, poems_by_split()["test"]))
    is_right = {row["id"]: model.predict(row[view]) == [row[task]] for row in rows}
    assert sum(is_right.values()) / len(rows) == pytest.approx(model.metrics["test"]["accuracy"])
    assert is_right[str(poems.FIRST_POEM)]


@pytest.fixture(scope="module")
def members():
    catalog = Catalog([])
    return {name: catalog.model(name, dravida.Classifier) for name in ("whole-words", "sentiment")}


@pytest.mark.parametrize("rule", ["confidence", "threshold"])
def test_the_highlighted_words_are_those_of_the_member_that_answered(members, rule):
    text = "padam semma but climax mokka"
    rows = [model.predict_proba([text]) for model in members.values()]
    choice, memory = Choice(dict.fromkeys(members, 1.0), rule, min(row.max() for row in rows)), Memory(text)
    surest = max(zip(members, rows), key=lambda pair: pair[1].max())[0]
    deciding = deciders(combined(members, choice, memory), choice)
    assert deciding == {surest: 1.0}
    (label,), (own,) = members[surest].predict([text]), members[surest].explain([text])
    assert dict(telling_words(label, members, deciding, memory)) == pytest.approx(dict(own))


def test_a_change_of_rule_runs_no_model_again(members, monkeypatch):
    weights, memory = dict.fromkeys(members, 1.0), Memory("padam romba nalla irukku")
    first = sentiment._panel(members, Choice(weights, "weighted", 0.8), memory)
    for model in members.values():
        monkeypatch.setattr(model, "predict_proba", None)
    panels = [sentiment._panel(members, Choice(weights, rule, 0.8), memory) for rule in RULES]
    assert panels[0] == first and len(set(panels)) > 1


def test_the_zero_shot_model_is_downloaded_only_when_asked_for(hub, zoo):
    hub.repositories["model", load_recipe("zero-shot").model] = hub.repositories[
        "model", serve_encoder(hub, zoo["nli"])
    ]
    catalog = Catalog([])
    assert catalog.entries["zero-shot"].metrics() == {} and not hub.requests
    model = catalog.model("zero-shot", dravida.Classifier)
    assert model.labels == dravida.load("sentiment").labels and model.predict_proba("semma").sum() == pytest.approx(1)


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("GRADIO_TEMP_DIR", str(tmp_path_factory.mktemp("uploads")))
        app = launch(Catalog([]), waits=False)
        yield app.local_url.rstrip("/")
        app.close()


def test_many_clients_each_get_their_own_answer(address):
    texts, model = [row.input for row in sample().train[:8]], dravida.load("sentiment")

    def answer(text):
        return Client(address, verbose=False).predict(text, "sentiment-tamil", api_name="/classify")

    with ThreadPoolExecutor(len(texts)) as pool:
        answers = list(pool.map(answer, texts))
    assert answers == [pytest.approx(dict(zip(model.labels, row))) for row in model.predict_proba(texts)]


def test_each_endpoint_gives_plain_values(address, tmp_path):
    client = Client(address, verbose=False, download_files=tmp_path)
    (tmp_path / "in.csv").write_text("n,text\n1,padam semma mass\n2,\n3,mokka waste\n4,vera level\n")
    path, counts = client.predict(handle_file(tmp_path / "in.csv"), api_name="/classify_file")
    assert counts == {"positive": 2, "negative": 1}
    assert Path(path).read_text("utf-8-sig").splitlines()[0] == "n,text,label,score,language"
    assert client.predict("காதல ரவர்", api_name="/reform") == "காதலர் அவர்"
    assert [word["tag"] for word in client.predict("nenu movie chusanu", "pos", api_name="/tag")] == [
        "PRON",
        "NOUN",
        "VERB",
    ]
    assert client.predict(api_name="/models")["tinai-from-verse"] == "poem"


def test_limits_hold_through_the_api(address, tmp_path):
    client = Client(address, verbose=False)
    with pytest.raises(AppError, match="limit"):
        client.predict("a" * 3_001, "sentiment", api_name="/classify")
    for name in (str(ROOT / "tests/stored/format-1/ngram"), "someone/model"):
        with pytest.raises(AppError, match="not on offer"):
            client.predict("semma", name, api_name="/classify")
    (tmp_path / "long.txt").write_text("a\n" * 200_001)
    with pytest.raises(AppError, match="200,000 rows"):
        client.predict(handle_file(tmp_path / "long.txt"), api_name="/classify_file")
    (tmp_path / "unclear.csv").write_text("padam,semma\nvera,level\nromba,mokka\n")
    with pytest.raises(AppError, match=r"names the columns\. Set “The first row is”\.$"):
        client.predict(handle_file(tmp_path / "unclear.csv"), separator=",", api_name="/classify_file")
    with pytest.raises(AppError, match="not on offer for files"):
        client.predict(handle_file(tmp_path / "long.txt"), model="zero-shot", api_name="/classify_file")
    assert httpx.post(f"{address}/gradio_api/upload", files={"files": b"a" * (21 << 20)}).status_code == 413
    assert httpx.post(f"{address}/gradio_api/run/classify", json={"data": ["a", "sentiment"]}).status_code == 404


def environment_without_dravida(folder):
    """It has our dependencies, by link, so that pip needs no index. Gives its Python."""
    venv.create(folder, symlinks=True)
    packages = next(folder.glob("lib/*/site-packages"))
    for path in Path(sysconfig.get_path("purelib")).iterdir():
        if "dravida" not in path.name:
            (packages / path.name).symlink_to(path)
    return folder / "bin/python"


@contextmanager
def serving(python, space):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    settings = {"GRADIO_SERVER_PORT": str(port), "GRADIO_TEMP_DIR": str(space / "cache"), "PYTHONUNBUFFERED": "1"}
    environment = os.environ | settings | {"PYTHONPATH": "", "PIP_NO_INDEX": "1", "PIP_DISABLE_PIP_VERSION_CHECK": "1"}
    with subprocess.Popen([python, "app.py"], cwd=space, env=environment, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert any(f"http://127.0.0.1:{port}" in line for line in server.stdout)
            yield server, Client(f"http://127.0.0.1:{port}", verbose=False)
        finally:
            server.kill()


def test_the_space_installs_itself_serves_a_hub_model_and_keeps_no_upload(hub, zoo, tmp_path):
    def kept():
        return [path for path in (space / "cache").rglob("*.*") if path.is_file() and b"secret" in path.read_bytes()]

    model, space = dravida.load(zoo["ngram"]), tmp_path / "space"
    model.push_to_hub("me/mine")
    space.mkdir()
    build_space(ROOT, space, ["me/mine"])
    python = environment_without_dravida(tmp_path / "environment")
    (tmp_path / "mine.txt").write_text("padam semma secret\n")
    for ending in ("kill", "terminate"):
        with serving(python, space) as (server, client):
            assert not kept()
            answer = client.predict("semma", "me/mine", api_name="/classify")
            assert answer == pytest.approx(dict(zip(model.labels, model.predict_proba("semma")[0])))
            client.predict(handle_file(tmp_path / "mine.txt"), api_name="/classify_file")
            assert len(kept()) >= 2  # the upload and its result
            getattr(server, ending)()
            server.wait()
        for wheel in space.glob("*.whl"):  # it is installed now
            wheel.unlink()
    assert not kept()
