"""Training, scoring and comparing from Python, as in a notebook."""

import logging
import pickle
import re
import subprocess
import sys
from pathlib import Path

import datasets
import msgspec
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from lxml import html
from sklearn.model_selection import GridSearchCV, cross_val_score
from support import TEXTS, dravida_command, read_json, refusal, sample, write_sample

import dravida
from dravida import DravidaError
from dravida.evaluation.scores import SplitScores


def frame(split="train", task="classify"):
    return sample(task).to_pandas(split)


def with_class_numbers(table):
    return datasets.Dataset.from_pandas(table).class_encode_column("label")


@pytest.mark.parametrize(
    "convert",
    [
        pl.from_pandas,
        pa.Table.from_pandas,
        with_class_numbers,
        lambda table: table.to_dict("list"),
        lambda table: table.to_dict("records"),
        lambda table: [table[:20], table[20:]],
        lambda table: write_sample(Path("train.tsv")),
    ],
)
def test_every_kind_of_table_trains_the_same_model(convert):
    model, expected = dravida.train(convert(frame())).model, dravida.train(frame()).model
    assert model.labels == sample().labels
    np.testing.assert_array_equal(model.predict_proba(TEXTS), expected.predict_proba(TEXTS))


def test_a_dataset_dict_keeps_its_splits_but_for_an_unlabelled_one():
    tables = {"train": frame(), "dev": frame("validation"), "test": frame("test").assign(label=None)}
    run = dravida.train(datasets.DatasetDict({name: datasets.Dataset.from_pandas(t) for name, t in tables.items()}))
    assert {split: scores["n"] for split, scores in run.metrics.items()} == {"validation": len(tables["dev"])}


def test_nothing_is_written_or_printed_unless_asked(zoo, tmp_path, monkeypatch, capsys, caplog):
    base, scratch = zoo["base"], tmp_path / "scratch"
    scratch.mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(scratch))
    capsys.readouterr()
    with caplog.at_level(logging.INFO, "dravida"):
        for _ in range(2):
            run = dravida.train(frame(), model=base, max_steps=2, disable_tqdm=True)
            dravida.compare(dravida.evaluate(run, frame("test")), dravida.evaluate(run.model, frame("test")))
    assert capsys.readouterr() == ("", "") and "Training encoder on a table in memory" in caplog.text
    assert [path.name for path in tmp_path.iterdir()] == ["scratch"] and not list(scratch.glob("*dravida*"))


def test_python_and_the_command_line_give_one_result():
    run = dravida.train("sample", "word-tfidf", seeds=2, ngram_range=(1, 3), steps="lowercase", output_dir="python")
    flags = ["--recipe", "word-tfidf", "--dataset", "sample", "--seeds", 2, "--ngram-range", 1, 3, "--steps=lowercase"]
    dravida_command("train", "classify", *flags, "--output-dir", "shell")
    assert run.metrics == read_json("python/metrics.json") == read_json("shell/metrics.json")
    assert Path("python/README.md").read_text() == Path("shell/README.md").read_text()
    assert dravida.evaluate("python", "sample").metrics["weighted_f1"] == run.metrics["test"]["weighted_f1"]


def test_a_run_is_not_taken_for_a_model_to_label_with():
    with pytest.raises(DravidaError, match=r"`\.model`"):
        dravida.label(dravida.train("sample"), frame())


def test_options_may_be_numpys_numbers():
    run = dravida.train(frame(), "word-tfidf", seed=np.int64(1), parameters={"C": np.float64(0.5)})
    assert run.model.estimator.C == 0.5


def test_mistakes_are_a_table_with_the_surest_first():
    model, rows = dravida.train(frame()).model, frame("test")
    rows.loc[:3, "label"] = "sarcasm"
    wrong = dravida.evaluate(model, rows).mistakes()
    assert set(wrong.text) == set(rows.text[rows.label != model.predict(rows.text)]) and len(wrong) >= 4
    assert wrong.score.is_monotonic_decreasing and list(wrong.predicted_label) == model.predict(wrong.text)


def test_a_tagger_trains_from_a_table_and_names_its_wrong_words():
    run = dravida.train(frame(task="tag"), test=frame("test", "tag"), task="tag")
    wrong, scores = run.mistakes(), run.metrics["test"]
    assert len(wrong) == round(scores["n"] * (1 - scores["accuracy"])) > 0
    assert all(row.text.split()[row.position] == row.word for row in wrong.itertuples())
    assert dravida.train("sample-tags").model.task == "tag"


def test_a_result_shows_the_report_in_a_notebook_and_keeps_text_as_text():
    rows = frame().replace({"label": {"positive": "<img src=x>"}})
    run = dravida.train(rows)
    shown = html.fragment_fromstring(run._repr_html_().strip())
    assert len(shown.xpath("//svg")) == 2 and "<img src=x>" in shown.text_content() and not shown.xpath("//img")
    assert shown.find("style").text.strip().startswith(".dravida-report {") and "macro F1" in repr(run)


def test_runs_in_memory_combine_compare_and_export(zoo):
    ngram, words = dravida.train("sample"), dravida.train("sample", "word-tfidf")
    both = dravida.ensemble(ngram, words, weights=[3, 1], data="sample")
    mean = 0.75 * ngram.model.predict_proba(TEXTS) + 0.25 * words.model.predict_proba(TEXTS)
    np.testing.assert_allclose(both.model.predict_proba(TEXTS), mean, atol=1e-6)
    compared = dravida.compare({"ngram": ngram, "both": both}, metric="accuracy")
    assert compared.scores == {
        name: run.metrics["test"]["accuracy"] for name, run in (("ngram", ngram), ("both", both))
    }
    exported = dravida.export(dravida.load(zoo["encoder"]), validation=frame("validation"))
    assert exported.family == "onnx" and "9 validation rows" in exported.provenance.notes[-1]
    assert not list(Path().iterdir())


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"folds": 1}, "`folds=` must be at least 2"),
        ({"folds": 500}, "`folds=` must be between"),
        ({"seeds": "many"}, "for `seeds=`"),
        ({"max_feature": 3}, "Did you mean `max_features=`"),
        ({"text_column": "txt"}, "Did you mean 'text'"),
        ({"sampling": "upsampel"}, "repeat_rare, upsample"),
        ({"sampling": "boost_rare"}, "change nothing"),
        ({"learning_rate": 0.1, "recipe": "word-tfidf"}, "`learning_rate=` would change nothing in word-tfidf"),
        ({"lora": True}, "a setting of encoder"),
        ({"teacher_share": 0.1}, "needs `teacher=`"),
        ({"recipe": "encoder", "lora_rank": 4}, "needs `lora=True`"),
        ({"recipe": "encoder", "hub_strategy": "end"}, "cannot be set"),
        ({"resume_from_checkpoint": "/no/such"}, "not a checkpoint"),
        ({"public": True}, "without `push_to_hub=True`"),
        ({"recipe": "tulu-tfidf"}, "train_recipe_set"),
        ({"recipe": ["positive", "negative"]}, "Texts and labels go in one table"),
        ({"separator": ";"}, "`separator=` would change nothing"),
        ({"recipe": "encoder", "epochs": 3}, "`num_train_epochs=`"),
        ({"dataset": "sample"}, "not both"),
        ({"test": ["a text"]}, "no file"),
        ({"test": 3}, "not a table"),
    ],
)
def test_a_bad_option_is_refused_in_pythons_terms_before_any_fit(options, message, monkeypatch):
    monkeypatch.delattr("dravida.training.fit_cache.FitCache.fit")
    with pytest.raises(DravidaError, match=re.escape(message)) as refused:
        dravida.train(frame(), **options)
    assert "--" not in str(refused.value)


def test_the_command_line_says_the_same_in_flags(capsys):
    assert "--teacher_share would change nothing in ngram: it needs --teacher." in refusal(
        capsys, "train", "classify", "--teacher-share", 0.1
    )
    assert "Unexpected argument 'a.csv'" in refusal(capsys, "train", "classify", "a.csv")


def test_help_lists_every_setting_and_loads_no_pytorch():
    script = "import atexit, sys; from dravida.cli import main; atexit.register(lambda: print(*sys.modules))"
    script += "; main(['train', 'classify', '-h'])"
    shown = subprocess.check_output([sys.executable, "-c", script], text=True)
    assert {"--class_weights", "--lora", "--gazetteer", "--steps", "--splits", "--sheet"} <= set(shown.split())
    assert "torch" not in shown.split()


def test_every_public_name_loads():
    assert all(getattr(dravida, name).__name__ == name for name in dravida.__all__)
    assert set(dravida.__all__) == {"DravidaError", *dravida._MODULE_OF}


def test_the_estimator_works_in_scikit_learn():
    texts = pd.Series([f"{word} {number}" for number in range(12) for word in ("semma", "mokka", "eppo")])
    numbers = np.tile([10, 2, 1], 12)
    assert cross_val_score(dravida.Estimator(recipe="ngram"), texts, numbers, cv=2).tolist() == [1, 1]
    search = GridSearchCV(dravida.Estimator(cost=1.0), {"max_features": [1, 1000]}, cv=2).fit(texts.to_frame(), numbers)
    best = pickle.loads(pickle.dumps(search.best_estimator_))
    assert best.get_params() == {"recipe": None, "cost": 1.0, "max_features": 1000}
    assert best.predict(["mokka", "semma", None])[:2].tolist() == [2, 10]
    assert best.classes_[best.predict_proba(["eppo"]).argmax()] == 1
    assert best.model_.provenance.training_examples == len(texts)
    with pytest.raises(DravidaError, match="one column of texts"):
        best.predict(frame())


def test_a_tilde_is_the_home_folder(monkeypatch, tmp_path):
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    dravida.train("sample").save("~/run")
    (tmp_path / "home/in.txt").write_text("padam semma\n")
    dravida.label_files("~/run", "~/in.txt", "~/out.csv")
    dravida.summarize("~/out.csv").save("~/page.html")
    assert [path.name for path in tmp_path.iterdir()] == ["home"] and (tmp_path / "home/page.html").exists()


def test_a_column_that_pandas_numbered_can_be_asked_for():
    table = pd.DataFrame({"text": ["semma padam"], 0: ["mokka padam"]})
    assert dravida.label("sentiment-auto", table, text_column=0)["label"].tolist() == ["negative"]


def test_a_flag_with_a_value_cannot_be_switched_off(capsys):
    assert "takes a value" in refusal(capsys, "train", "classify", "--no_respell")


@pytest.mark.parametrize("task", ["classify", "tag"])
def test_the_declared_scores_are_those_that_a_run_gives(task):
    metrics = dravida.train(sample(task), seeds=2, folds=2, random_splits=2).metrics
    assert msgspec.convert(metrics, dict[str, SplitScores]) == metrics  # it drops any key that is not declared
