"""Under default settings a run leaks nothing, loses nothing, and shows no learnt row as held out."""

import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from support import FAST, TEXTS, dravida_command, needs_corpora, read_json, refusal, sample, write_sample

import dravida
from dravida import DravidaError
from dravida.data.splitting import resplit_pool
from dravida.training import fit_cache
from dravida.training.families import ngram, recurrent
from dravida.training.recipes import load_recipe

TRAIN = ["train", "classify"]


def frame(split="train"):
    return sample().to_pandas(split)


@pytest.mark.parametrize("flags", [["--hub-token", "hf_mine"], ["--hub_token=hf_mine"], ["--hub-token=hf_mine"]])
def test_dashed_flags_push_the_model_alone_and_save_no_token(flags, zoo, hub):
    more = ["--model", zoo["base"], "--max-steps", 2, *FAST, "--push-to-hub", "--hub-model-id", "me/mine"]
    dravida_command(*TRAIN, *more, *flags, "--output-dir", "out")
    (repository,) = hub.repositories.values()
    assert repository.private and "model.safetensors" in repository.files
    assert not any("fingerprints" in name for name in repository.files)
    saved = [path.read_bytes() for path in Path().rglob("*") if path.is_file()]
    assert not any(b"hf_mine" in content for content in [*saved, *repository.files.values()])
    assert "--max_steps 2" in Path("out/README.md").read_text()


@pytest.mark.parametrize("setting", ["push_to_hub: true", "hub_token: hf_mine"])
def test_a_recipe_cannot_make_the_trainer_push(setting, capsys):
    Path("mine.yaml").write_text(f"extends: character-cnn\ntraining: {{{setting}}}")
    message = refusal(capsys, *TRAIN, "--recipe", "mine.yaml")
    assert "cannot be set" in message and "hf_mine" not in message


def test_someone_elses_partial_folder_keeps_its_files(zoo):
    Path("out.partial/fit-notes").mkdir(parents=True)
    Path("out.partial/fit-notes/thesis.txt").write_text("mine")
    dravida.train("sample", model=zoo["base"], max_steps=2, output_dir="out")
    assert [path.name for path in Path("out.partial").rglob("*")] == ["fit-notes", "thesis.txt"]


def test_every_training_file_is_learnt(capsys):
    files = [write_sample(Path(f"{split}.tsv"), split) for split in ("train", "validation", "test")]
    dravida_command(*TRAIN, "--train_file", files[0], "--train_file", *files[1:], "--refit", "--output_dir", "out")
    assert dravida.load("out").provenance.training_examples == sum(map(len, sample().splits.values()))
    capsys.readouterr()
    dravida_command("data", "check", "--train_file", files[0], "--train_file", *files[1:], "--json")
    assert json.loads(capsys.readouterr().out)["splits"]["train"]["rows"] == sum(map(len, sample().splits.values()))


@pytest.fixture
def interrupted(monkeypatch):
    """Runs a call up to the point of saving, with every fit counted as slow enough to keep."""

    def run(*arguments, **options):
        def stop(*_, **__):
            raise KeyboardInterrupt

        with monkeypatch.context() as patched, pytest.raises(KeyboardInterrupt):
            patched.setattr(fit_cache, "_WORTH_KEEPING_SECONDS", 0)
            patched.setattr(dravida.Run, "save", stop)
            dravida.train(*arguments, output_dir="out", **options)

    return run


def test_a_finished_fit_is_restored_whole(interrupted, monkeypatch):
    expected = dravida.train("sample", refit=True)
    interrupted("sample", refit=True)
    monkeypatch.delattr(ngram, "fit")
    run = dravida.train("sample", refit=True, output_dir="out")
    np.testing.assert_array_equal(run.model.predict_proba(TEXTS), expected.model.predict_proba(TEXTS))
    assert run.metrics == expected.metrics and not Path("out.partial").exists()


def test_a_fit_is_not_restored_after_a_file_that_it_read_has_changed(interrupted):
    Path("names.txt").write_text("hyderabad\n")
    interrupted("sample-tags", gazetteer="names.txt")
    Path("names.txt").write_text("vijayawada\n")
    assert list(dravida.train("sample-tags", gazetteer="names.txt", output_dir="out").model.gazetteer) == ["vijayawada"]


@pytest.mark.parametrize("setting", ["model", "teacher", "auxiliary", "vectors", "vector_text", "unlabelled"])
def test_a_fits_key_follows_the_contents_of_what_it_names(setting):
    Path("named").mkdir()
    value = ["named/file"] if setting in ("auxiliary", "vector_text", "unlabelled") else "named"
    member = load_recipe("ngram").changed(**{"model": value} if setting == "model" else {"settings": {setting: value}})
    recipe, keys = load_recipe("cascade").changed(members=[member]), []
    for content in "aba":
        Path("named/file").write_text(content)
        keys.append(fit_cache.FitCache(Path("work")).key(recipe, sample(), 0))
    assert keys[0] == keys[2] != keys[1]


def test_a_test_file_that_overlaps_training_is_scored_on_its_unseen_rows_too():
    test = pd.concat([frame("test"), frame()[:20].assign(text=lambda rows: rows.text.str.upper())])
    run = dravida.train(frame(), validation=frame("validation"), test=test, output_dir="out")
    accuracy = dravida.evaluate(run, frame("test")).metrics["accuracy"]
    assert run.metrics["test"]["unseen_in_training"]["accuracy"] == accuracy < run.metrics["test"]["accuracy"]
    for shown in (str(run), Path("out/README.md").read_text().replace("|", "")):
        assert f"test, unseen in training 11 {accuracy:.3f}" in " ".join(shown.split())


@pytest.mark.parametrize("has_fingerprints", [True, False])
def test_a_refitted_models_validation_rows_are_known_as_learnt_through_any_nesting(has_fingerprints):
    dravida.train("sample", refit=True, output_dir="refitted")
    if not has_fingerprints:  # as after a pull from the Hub
        Path("refitted/training_fingerprints.npy").unlink()
    dravida.ensemble("refitted", dravida.train("sample"), output_dir="inner")
    for model in ("refitted", "inner"):
        assert "9 of the 9 were learnt" in str(dravida.evaluate(model, "sample", split="validation"))
    with pytest.raises(DravidaError, match="has learnt most of the validation rows"):
        dravida.ensemble("inner", "inner", strategy="fitted", data="sample")


@pytest.mark.parametrize("has_fingerprints", [True, False])
def test_folds_are_refused_from_a_model_that_has_learnt_their_rows(has_fingerprints, zoo, capsys):
    shutil.copytree(zoo["encoder"], "tuned")
    if not has_fingerprints:
        Path("tuned/training_fingerprints.npy").unlink()
    assert "has learnt most of the rows that --folds" in refusal(capsys, *TRAIN, "--model", "tuned", "--folds", 2)


def test_a_model_inherits_what_its_starting_point_learnt(zoo):
    run = dravida.train(frame("test"), validation=frame("validation"), test=frame(), model=zoo["encoder"], max_steps=1)
    assert run.metrics["test"]["unseen_in_training"] == {"n": 0}
    assert dravida.evaluate(zoo["onnx"], frame()).metrics["unseen_in_training"] == {"n": 0}


def test_no_held_out_text_reaches_the_word_vectors_through_a_text_step(monkeypatch):
    seen, usual = [], recurrent.train_vectors
    monkeypatch.setattr(recurrent, "train_vectors", lambda texts, *rest: seen.extend(texts) or usual(texts, *rest))
    test = {"text": ["rahasiyam 123!", "maraivu"], "label": ["positive", "negative"]}
    Path("more.txt").write_text("rahasiyam 123!\nmaraivu 7\nputhiyathu ondru\n")
    options = {"vectors": "train", "vector_text": "more.txt", "embedding_size": 4, "max_steps": 1}
    dravida.train(frame(), "tulu-lstm", test=test, steps=["drop_digits", "drop_punctuation"], **options)
    assert {"puthiyathu", "rahasiyam", "maraivu"} & {word for words in seen for word in words} == {"puthiyathu"}


def test_folds_and_random_splits_leave_the_test_rows_out():
    run = dravida.train(frame(), test=frame("test"), folds=2, splits=2)
    assert sorted(row.text for row in run.results.predictions["cross_validation"].examples) == sorted(frame().text)
    assert run.metrics["repeated_splits"]["n"] == round(0.3 * len(frame()))


@needs_corpora
def test_kuruntokais_folds_keep_every_poem():
    assert len(resplit_pool(dravida.load_dataset("kuruntokai", text_column="verse"))) == 401


def test_a_refit_learns_validation_and_reports_the_first_fits_score_on_it():
    validation = {"text": [f"zzq {n}" for n in range(10)], "label": ["positive"] * 5 + ["novel"] * 5}
    validation["text"][5:] = [f"xxk {n}" for n in range(5)]
    plain, refitted = (dravida.train(frame(), validation=validation, refit=refit) for refit in (False, True))
    assert plain.metrics["validation"]["accuracy"] == refitted.metrics["validation"]["accuracy"] <= 0.5
    assert refitted.model.predict(validation["text"]) == validation["label"]


@pytest.mark.parametrize("settings", ["{strategy: stacked}", "{strategy: fitted, tune_offsets: true}", "{}"])
def test_an_ensemble_refits_with_a_label_that_only_validation_has(settings):
    Path("mine.yaml").write_text(f"{{family: ensemble, members: [ngram, word-tfidf], settings: {settings}}}")
    novel = pd.DataFrame({"text": [f"xxk qqz {n}" for n in range(12)], "label": "mixed"})
    validation = pd.concat([frame("validation"), novel])
    dravida.train(frame(), "mine.yaml", validation, refit=True, output_dir="out")
    assert dravida.load("out").predict(["xxk qqz", "padam semma arumai"]) == ["mixed", "positive"]
    assert read_json("out/metrics.json")["validation"]["unknown_labels"] == ["mixed"]


@pytest.mark.parametrize(
    "content",
    [
        "&me {family: ensemble, members: [*me]}",
        "&me {extends: *me}",
        "&me {extends: tulu-svm, settings: {parameters: *me}}",
        "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(60)),
        "members: " + "[" * 5_000,
    ],
)
def test_a_recipe_without_end_is_refused(content, capsys):
    Path("mine.yaml").write_text(content)
    assert "mine.yaml" in refusal(capsys, *TRAIN, "--recipe", "mine.yaml")


def test_a_column_of_ids_is_not_taken_for_labels():
    rows = {"text": [f"padam {n}" for n in range(20_000)], "label": [*range(19_999), "positive"]}
    for call in (lambda: dravida.train(rows), lambda: dravida.evaluate("sentiment-tamil", rows)):
        with pytest.raises(DravidaError, match=r"20,000 different values.*`label_column=`"):
            call()
