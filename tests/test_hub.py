import json
import os
import pickle
import re
import shutil
import subprocess
import sys
import zipfile
from io import BytesIO
from pathlib import Path

import datasets
import numpy as np
import pytest
import skops.io
from huggingface_hub import ModelCard
from support import (
    OFFLINE_MODELS,
    ROOT,
    SENTENCES,
    TEXTS,
    dravida_command,
    needs_corpora,
    read_json,
    refusal,
    sample,
    serve_encoder,
    write_sample,
)

import dravida
from dravida.data.corpora import CORPORA
from dravida.errors import DravidaError
from dravida.hub.endpoint import ENDPOINT_FILES
from dravida.models.cards import model_card
from dravida.models.checksums import check_checksums
from dravida.models.folder import BUNDLED, FAMILIES, FORMAT_VERSION

STORED = Path(__file__).parent / "stored"


@pytest.fixture(autouse=True)
def _no_other_hosts(monkeypatch):
    monkeypatch.setattr(datasets.config, "USE_PARQUET_EXPORT", False)


def edited(source, **changes):
    shutil.copytree(source, "edited", ignore=shutil.ignore_patterns("checksums.json"))
    Path("edited/config.json").write_text(json.dumps(read_json("edited/config.json") | changes))
    return "edited"


def test_revisions_and_the_offline_cache(zoo, hub):
    dravida_command("push", zoo["ensemble"], "me/changing")
    first = hub.repositories["model", "me/changing"].head
    dravida_command("push", zoo["ngram"], "me/changing")
    assert set(hub.repositories["model", "me/changing"].files) == {
        *ENDPOINT_FILES,
        ".dravida.json",
        "README.md",
        "checksums.json",
        "config.json",
        "metrics.json",
        "ngram.safetensors",
    }
    assert (dravida.load("me/changing").family, dravida.load("me/changing", revision=first).family) == (
        "ngram",
        "ensemble",
    )
    hub.repositories.clear()
    script = f"import dravida; print([dravida.load('me/changing', at).family for at in (None, {first!r})])"
    assert (
        subprocess.check_output([sys.executable, "-c", script], env=os.environ | {"HF_HUB_OFFLINE": "1"}, text=True)
        == "['ngram', 'ensemble']\n"
    )


def test_training_pushes_only_when_asked_and_without_paths_or_tokens(hub, tmp_path):
    command = ["train", "classify", "--train_file", write_sample(tmp_path / "mine.tsv")]
    dravida_command(*command)
    assert not hub.requests
    dravida_command(*command, "--push_to_hub", "--hub_model_id", "me/mine", "--hub_token", "hf_other", "--public")
    repository = hub.repositories["model", "me/mine"]
    everything = b"".join(repository.files.values())
    assert not repository.private and b"--train_file mine.tsv" in everything
    assert b"hf_other" not in everything and str(tmp_path).encode() not in everything


def test_a_missing_token_stops_the_run_before_training(capsys):
    assert "token" in refusal(capsys, "train", "classify", "--push_to_hub", "--output_dir", "out")
    assert not Path("out").exists()


def test_a_failed_push_keeps_the_model_and_says_how_to_retry(hub, capsys):
    hub.refuses_writes = True
    message = refusal(capsys, "train", "classify", "--push_to_hub", "--hub_model_id", "me/x", "--output_dir", "my run")
    assert "dravida push 'my run' me/x" in message and dravida.load("my run").labels


def test_a_pickle_is_refused():
    Path("pickled").mkdir()
    Path("pickled/pytorch_model.bin").write_bytes(pickle.dumps({}))
    with pytest.raises(DravidaError, match="pickle"):
        dravida.load("pickled")


def test_an_untrusted_type_is_refused(zoo):
    skops.io.dump(shutil.which, Path(edited(zoo["classic"]), "estimator.skops"))
    with pytest.raises(DravidaError, match=r"not trusted: shutil\.which"):
        dravida.load("edited")


def test_a_repositorys_code_does_not_run(zoo):
    edited(zoo["encoder"], model_type="custom", auto_map={"AutoConfig": "code.Config"})
    Path("edited/code.py").write_text("open('ran', 'w')")
    with pytest.raises(DravidaError, match="custom code"):
        dravida.load("edited")
    assert not Path("ran").exists()


@pytest.mark.parametrize("part", ["../ngram", "/tmp", "."])
def test_a_part_cannot_lie_outside_the_folder(zoo, part):
    with pytest.raises(DravidaError, match="outside"):
        dravida.load(edited(zoo["ensemble"], parts=[part]))


def test_a_link_cannot_lead_outside_the_folder(zoo):
    weights = Path(edited(zoo["ngram"]), "ngram.safetensors")
    weights.unlink()
    weights.symlink_to(zoo["ngram"] / "ngram.safetensors")
    with pytest.raises(DravidaError, match="leads out"):
        dravida.load("edited")


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("model.safetensors.index.json", {"weight_map": {"x": "../elsewhere.safetensors"}}),
        ("tokenizer_config.json", {"vocab_file": "/elsewhere/vocab.txt"}),
        ("adapter_config.json", {"base_model_name_or_path": "../elsewhere"}),
        ("config.json", {"transformers_weights": "../elsewhere.safetensors"}),
        ("config.json", {"_attn_implementation": "someone/kernel"}),
    ],
)
def test_an_encoders_files_cannot_point_elsewhere(zoo, name, content):
    path = Path(edited(zoo["encoder"]), name)
    path.write_text(json.dumps((read_json(path) if path.exists() else {}) | content))
    with pytest.raises(DravidaError, match="outside"):
        dravida.load("edited")


def test_a_newer_format_is_refused(zoo):
    with pytest.raises(DravidaError, match="Upgrade"):
        dravida.load(edited(zoo["ngram"], format_version=FORMAT_VERSION + 1))


@pytest.mark.parametrize("name", read_json(STORED / "expected.json"))
def test_a_model_stored_by_an_earlier_release_predicts_as_it_did(name, hub):
    serve_encoder(hub)  # for the adapters
    model, expected = dravida.load(STORED / name), read_json(STORED / "expected.json")[name]
    if model.task == "reform":
        assert model.reform(expected["inputs"]) == expected["outputs"]
        return
    rows = model.predict_proba(expected["inputs"])
    assert expected["inputs"] == (SENTENCES if model.task == "tag" else TEXTS) and model.labels == expected["labels"]
    np.testing.assert_allclose(np.vstack(rows), expected["outputs"], atol=1e-4)
    assert expected.get("answers") == (model.predict(TEXTS) if model.multi_label else None)


def test_every_family_has_a_stored_model():
    assert {(config["family"], config["task"]) for config in map(read_json, STORED.glob("*/*/config.json"))} == set(
        FAMILIES
    )


def test_the_large_model_is_whole():
    folder = BUNDLED / "sentiment-large"
    check_checksums(folder / "member-1")
    assert read_json(folder / "member-1/config.json")["base"]["model"] == "sentence-transformers/LaBSE"
    assert (folder / "README.md").read_text() == (ROOT / "cards/sentiment-large.md").read_text()


@pytest.mark.parametrize("name", OFFLINE_MODELS)
def test_a_bundled_model_is_small_and_its_card_is_current(name, capsys):
    assert sum(path.stat().st_size for path in (BUNDLED / name).rglob("*")) < 6_000_000
    card = (ROOT / "cards" / f"{name}.md").read_text()
    assert card == model_card(dravida.load(name), name) == (BUNDLED / name / "README.md").read_text()
    exec(re.search(r"```python\n(.*?)```", card, re.S)[1])
    assert capsys.readouterr().out.strip()


def test_a_card_carries_its_scores_as_a_model_index():
    card, metrics = ModelCard.load(BUNDLED / "sentiment/README.md"), dravida.load("sentiment-tulu").metrics["test"]
    (result,) = [one for one in card.data.eval_results if (one.dataset_split, one.metric_type) == ("test", "macro_f1")]
    assert [result.metric_value, *result.metric_args["interval_95"]] == pytest.approx(
        [metrics["macro_f1"], *metrics["intervals"]["macro_f1"]], abs=1e-4
    )
    assert "tcy" in card.data.language and "Durairaj" in card.text and "model-labelled" in card.text


@pytest.mark.parametrize(("name", "task"), [("sample", "classify"), ("sample-tags", "tag")])
def test_a_built_dataset_opens_in_plain_datasets_and_trains(hub, name, task):
    dravida_command("data", "build", name, "--output_dir", name, "--push_to_hub", f"me/{name}")
    assert hub.repositories["dataset", f"me/{name}"].private
    for number, location in enumerate([f"./{name}", f"me/{name}"]):
        feature = datasets.load_dataset(location)["train"].features[CORPORA[name].label_column]
        assert getattr(feature, "feature", feature).names == sample(task).labels
        dravida_command("train", task, "--dataset", location, "--output_dir", f"out{number}")
        assert dravida.load(f"out{number}").labels == sample(task).labels


def test_a_corpus_without_a_verified_licence_needs_a_flag_to_be_public(hub, capsys):
    command = ["data", "build", "sample", "--overwrite", "--push_to_hub", "me/risky"]
    assert "--accept_licence_risk" in refusal(capsys, *command, "--public") and not hub.repositories
    dravida_command(*command, "--public", "--accept_licence_risk")
    assert "already public" in refusal(capsys, *command)


def test_a_dry_run_lists_everything_and_touches_nothing(hub, capsys):
    dravida_command("publish", "us", "--dry_run", "--public", "--checkout", ROOT)
    plan = capsys.readouterr().out
    unverified = [corpus for corpus in CORPORA.values() if not (corpus.licence_id or corpus.is_sample)]
    assert not hub.requests and plan.count("private: licence") == len(unverified) > 0 and "us/sentiment-auto" in plan


@needs_corpora
def test_one_command_publishes_everything(hub, zoo, monkeypatch):
    monkeypatch.setattr("dravida.api.publishing.bundled_names", lambda: OFFLINE_MODELS)
    corpora = ["fire2021-kannada", "tulu2025", "icon2016-telugu", "kuruntokai", "written-sentences"]
    dravida_command("publish", "us", "--checkout", ROOT, "--models", zoo["crf"], "--corpora", *corpora)
    kinds = [kind for kind, _ in hub.repositories]
    assert [kinds.count(kind) for kind in ("dataset", "model", "space")] == [len(corpora), len(OFFLINE_MODELS) + 1, 1]
    assert all(repository.private for repository in hub.repositories.values())
    assert dravida.load("us/sentiment-auto").predict(TEXTS) == dravida.load("sentiment-auto").predict(TEXTS)
    space = hub.repositories["space", "us/dravida"].files
    assert {"app.py", "README.md", "requirements.txt"} < set(space) and b"us/crf" in space["models.yaml"]
    (wheel,) = [data for name, data in space.items() if name.endswith(".whl")]
    assert "dravida/bundled/sentiment/ngram.safetensors" in zipfile.ZipFile(BytesIO(wheel)).namelist()
    assert len(wheel) < 40_000_000
