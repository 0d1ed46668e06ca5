"""What a push may change or reveal, and what the Hub's refusals say."""

import json
import shutil
from pathlib import Path

import datasets
import pytest
from huggingface_hub import HfApi, ModelCard
from loopback_hub import card_faults
from support import ROOT, TEXTS, dravida_command, read_json, refusal, sample, write_sample

import dravida
from dravida.errors import DravidaError
from dravida.manifest import file_names

FORMAT_1 = ROOT / "tests/stored/format-1"


@pytest.fixture(autouse=True)
def _no_other_hosts(monkeypatch):
    monkeypatch.setattr(datasets.config, "USE_PARQUET_EXPORT", False)


@pytest.fixture
def model():
    return dravida.load(FORMAT_1 / "ngram")


def repository_with(hub, name, folder):
    HfApi().create_repo(name, private=True)
    repository = hub.repositories["model", name]
    repository.commits["1" * 40] = {file: (folder / file).read_bytes() for file in file_names(folder)}
    return repository


def test_a_public_repository_takes_only_a_public_push(hub, model, capsys):
    model.push_to_hub("me/open", private=False)
    head = hub.repositories["model", "me/open"].head
    assert "--public" in refusal(capsys, "push", FORMAT_1 / "crf", "me/open")
    assert "already public" in refusal(capsys, "push", FORMAT_1 / "crf", "open")
    training = ["train", "classify", "--push_to_hub", "--hub_model_id", "me/open", "--output_dir", "out"]
    assert "already public" in refusal(capsys, *training) and not Path("out").exists()
    with pytest.raises(DravidaError, match="already public"):
        model.push_to_hub("me/open")
    assert hub.repositories["model", "me/open"].head == head


@pytest.mark.parametrize("is_released", [True, False])
def test_a_second_push_replaces_the_first_and_nothing_else(hub, model, zoo, is_released):
    if is_released:
        repository_with(hub, "me/twice", FORMAT_1 / "ensemble").files["metrics.json"] = b"{}"
    else:
        dravida.load(zoo["ensemble"]).push_to_hub("me/twice")
    repository = hub.repositories["model", "me/twice"]
    owners = dict.fromkeys(["onnx/model.onnx", "v1/model.safetensors", "member-1/notes.txt", "LICENSE"], b"mine")
    repository.files.update(owners)
    model.push_to_hub("me/twice")
    model.push_to_hub("me/once")
    assert repository.files.keys() == hub.repositories["model", "me/once"].files.keys() | owners.keys()
    assert "metrics.json" not in repository.files and owners.items() <= repository.files.items()


def test_the_owners_handler_is_kept(hub, model):
    repository = repository_with(hub, "me/served", FORMAT_1 / "ngram")
    repository.files["handler.py"] = b"mine"
    for _ in range(2):
        model.push_to_hub("me/served")
    assert repository.files["handler.py"] == b"mine" and "requirements.txt" not in repository.files


def test_the_card_of_a_model_trained_on_a_file_is_valid(hub):
    dravida_command("train", "classify", "--train_file", write_sample(Path("my file.tsv")), "--output_dir", "out")
    dravida_command("push", "out", "me/own")
    card = hub.repositories["model", "me/own"].files["README.md"].decode()
    dataset_type = ModelCard(card).data.eval_results[0].dataset_type
    assert list(card_faults(card.replace(dataset_type, "a local file")))


@pytest.mark.parametrize("path", sorted((ROOT / "cards").glob("*.md")), ids=lambda path: path.stem)
def test_the_projects_cards_are_valid(path):
    assert not list(card_faults(path.read_text(encoding="utf-8")))


def test_each_refusal_keeps_its_reason(hub, model, monkeypatch, tmp_path):
    def reason(name, **options):
        with pytest.raises(DravidaError) as error:
            dravida.load(name, cache_dir=tmp_path / "cache", **options)
        return str(error.value)

    monkeypatch.setattr("time.sleep", lambda seconds: None)
    model.push_to_hub("me/reasons")
    assert "spelling" in reason("me/reasosn") and "private" in reason("me/reasons", token=False)
    assert "no such revision" in reason("me/reasons", revision="v9")
    hub.repositories["model", "me/reasons"].gated = True
    assert "gated" in reason("me/reasons")
    hub.repositories["model", "me/reasons"].gated, hub.cuts_downloads = False, True
    assert "connection" in reason("me/reasons")
    hub.cuts_downloads = False
    assert dravida.load("me/reasons", cache_dir=tmp_path / "cache").labels == model.labels

    hub.card_faults = ["the tags are wrong"]
    with pytest.raises(DravidaError, match="the tags are wrong"):
        model.push_to_hub("me/reasons")
    hub.refuses_writes = True
    with pytest.raises(DravidaError, match="403, no writes today"):
        model.push_to_hub("me/reasons")


def test_a_token_and_a_cache_can_be_given(hub, model, monkeypatch):
    model.push_to_hub("me/closed")
    monkeypatch.delenv("HF_TOKEN")
    classify = dravida.pipeline("me/closed", token="hf_given", cache_dir="cache", device="cpu")
    assert [answer["label"] for answer in classify(TEXTS)] == model.predict(TEXTS)
    assert list(Path("cache").rglob("ngram.safetensors"))


def test_someone_elses_classifier_loads_without_its_leftovers(hub, zoo, tmp_path):
    folder = shutil.copytree(zoo["nli"], tmp_path / "theirs")
    shutil.copytree(zoo["nli"], folder / "checkpoint-500")
    (tmp_path / "decoy.json").write_text("not a tokenizer")
    settings = read_json(folder / "tokenizer_config.json") | {"tokenizer_file": str(tmp_path / "decoy.json")}
    (folder / "tokenizer_config.json").write_text(json.dumps(settings))
    repository_with(hub, "them/classifier", folder)
    assert dravida.load("them/classifier").predict(TEXTS) == dravida.load(zoo["nli"]).predict(TEXTS)
    assert not [path for _, path in hub.requests if "checkpoint" in path]


@pytest.mark.parametrize("namespace", ["me", "us"])
def test_publishing_finds_out_first_that_a_space_needs_a_plan(hub, capsys, namespace):
    hub.is_paid = False
    command = ["publish", namespace, "--checkout", ROOT, "--corpora", "sample", "--models"]
    assert "--no_space" in refusal(capsys, *command) and not hub.repositories


def test_publishing_without_the_space(hub, monkeypatch):
    monkeypatch.setattr("dravida.api.publishing.bundled_names", lambda: ["reform-tamil"])
    hub.is_paid = False
    dravida_command("publish", "me", "--no_space", "--corpora", "sample", "--models")
    assert set(hub.repositories) == {("dataset", "me/sample"), ("model", "me/reform-tamil")}


def test_a_users_own_file_becomes_a_dataset(hub, tmp_path):
    rows = sample().train
    lines = [f"someone@example.org\t{row.input}\t{row.label}\n" for row in rows]
    Path("mine.tsv").write_text("author\ttext\tlabel\n" + "".join(lines), encoding="utf-8")
    command = ["data", "build", tmp_path / "mine.tsv", "--test_file", write_sample(Path("held.tsv"), "test")]
    dravida_command(*command, "--output_dir", "built")
    Path("built/notes.txt").write_text("private")
    dravida_command(*command, "--output_dir", "built", "--overwrite", "--push_to_hub", "me/mine")
    files = hub.repositories["dataset", "me/mine"].files
    assert "notes.txt" not in files and str(tmp_path).encode() not in b"".join(files.values())
    built = datasets.load_dataset("me/mine")
    assert built.column_names == {"train": ["text", "label"], "test": ["text", "label"]}
    assert built["train"].features["label"].int2str(list(built["train"]["label"])) == [row.label for row in rows]


def test_a_users_tagged_file_becomes_a_dataset():
    rows = sample("tag").train
    Path("mine.conll").write_text("".join("".join(map("{}\t{}\n".format, row.input, row.label)) + "\n" for row in rows))
    dravida_command("data", "build", "mine.conll", "--output_dir", "built")
    dravida_command("train", "tag", "--dataset", "./built", "--output_dir", "out")
    assert dravida.load("out").labels == sample("tag").labels


def test_every_file_that_a_tokenizer_saves_comes_back(hub):
    model = dravida.load(FORMAT_1 / "encoder")
    model.tokenizer.chat_template = "{{ messages }}"
    model.push_to_hub("some/chatty")
    assert dravida.load("some/chatty").predict(TEXTS[:2]) == model.predict(TEXTS[:2])
