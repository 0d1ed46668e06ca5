"""Learning from more than one corpus's labels: distillation, respelling and joint training."""

import random
import sys
from pathlib import Path

import numpy as np
import pytest
import transformers
from scipy import sparse
from sklearn.linear_model import Ridge
from support import FAST, dravida_command, read_json, refusal, sample, write_sample

import dravida
from dravida.data.examples import Example, inputs_of
from dravida.evaluation.predictions import Predictions
from dravida.text.key import cross_script_key
from dravida.text.respelling import respell, romanize
from dravida.training.distillation import lessons
from dravida.training.fit_cache import FitCache, FitRequest
from dravida.training.neural.joint import _pooled
from dravida.training.recipes import load_recipe
from dravida.training.svm import fit_svm


@pytest.mark.parametrize(
    ("native", "typed"),
    [("படம் Super 😍", "patam super 😍"), ("സിനിമ കൊള്ളാം", "sinima kollaam"), ("ಚೆನ್ನಾಗಿದೆ", "chennaagide"), ("അവൻ", "avan")],
)
def test_romanising(native, typed):
    assert romanize(native) == typed


def test_respellings_vary_and_still_sound_alike():
    generator = random.Random(0)
    spellings = {respell("கலக்கல்", generator) for _ in range(50)}
    assert len(spellings) > 3 and set(map(cross_script_key, spellings)) == {cross_script_key("கலக்கல்")}


def test_a_teachers_probabilities_are_fitted_by_least_squares():
    generator = np.random.default_rng(0)
    features = sparse.random_array((200, 30), density=0.3, format="csr", dtype=np.float32, rng=generator)
    targets = generator.dirichlet(np.ones(3), 200)
    theirs = Ridge(alpha=1, fit_intercept=False).fit(features.toarray(), 2 * targets - 1).coef_.T
    np.testing.assert_allclose(fit_svm(features, targets, np.full(200, 0.5), np.arange(200), 0), theirs, atol=0.02)


def test_a_student_learns_words_that_only_its_teacher_saw_labelled():
    def rows(**words):
        return "text\tlabel\n" + "".join(f"{word} {n}\t{label}\n" for word, label in words.items() for n in range(30))

    Path("few.tsv").write_text(rows(semma="good", mokka="bad"))
    Path("many.tsv").write_text(rows(semma="good", mokka="bad", mokkai="good", semmai="bad"))
    Path("more.txt").write_text("".join(f"{word} {n}\n" for word in ("mokkai", "semmai") for n in range(60)))
    train = ["train", "classify", "--train_file"]
    dravida_command(*train, "many.tsv", "--output_dir", "teacher")
    dravida_command(*train, "few.tsv", "--output_dir", "alone")
    dravida_command(*train, "few.tsv", "--teacher", "teacher", "--unlabelled", "more.txt", "--output_dir", "student")
    assert dravida.load("alone").predict(["mokkai", "semmai"]) == ["bad", "good"]
    assert dravida.load("student").predict(["mokkai", "semmai"]) == ["good", "bad"]


def test_no_held_out_text_reaches_a_student(tmp_path):
    data = sample()
    data.splits["train"].append(Example("அருமை", data.labels[0], "native"))
    data.splits["test"].append(Example("arumai", data.labels[0], "typed"))
    held_out = [row.input for split in ("validation", "test") for row in data.splits.get(split, [])]
    Path("more.txt").write_text("\n".join([*map(str.upper, held_out), "puthu comment"]), encoding="utf-8")
    recipe = load_recipe("ngram").changed(settings={"teacher": "ngram", "unlabelled": ["more.txt"], "respell": 5})
    found = lessons(FitRequest(recipe, recipe.family_settings(), data, None, 0, tmp_path, FitCache(tmp_path)))
    assert found.texts[: len(data.train) + 1] == [*inputs_of(data.train), "puthu comment"]
    assert not {text.lower() for text in held_out} & {text.lower() for text in found.texts}
    assert found.weights.sum() == pytest.approx(len(data.train) + 1)


def test_a_trained_teacher_is_refused_in_folds(zoo, capsys):
    assert "Name a recipe" in refusal(capsys, "train", "classify", "--teacher", zoo["ngram"], "--folds", 2)
    assert "--teacher" in refusal(capsys, "train", "classify", "--unlabelled", "sample")


def test_one_corpus_does_not_teach_what_another_holds_out():
    first = sample()
    second = first.with_splits(train=[*first.splits["test"], Example("puthu", "x", "1")], validation=[])
    assert [row.input for row in _pooled([first, second]).train if row.label.startswith("1/")] == ["puthu"]


@pytest.mark.parametrize("head", ["linear", "mean"])
def test_joint_training_saves_an_ordinary_model_for_each_corpus(head, zoo):
    write_sample(Path("moods.tsv"))
    rows = (f"{word} {n}\t{label}\n" for word, label in (("semma", "yes"), ("padam", "no")) for n in range(60))
    Path("answers.tsv").write_text("text\tlabel\n" + "".join(rows))
    flags = ["--model", zoo["base"], "--head", head, "--eval_strategy", "no", *FAST]
    dravida_command("train", "joint", "--dataset", "moods.tsv", "answers.tsv", *flags, "--output_dir", "joint")
    assert dravida.load("joint/moods").labels == sample().labels
    assert read_json("joint/answers/metrics.json")["validation"]["accuracy"] == 1
    saved = Predictions.load(Path("joint/moods/predictions/validation.jsonl"))
    again = Predictions.of(dravida.load("joint/moods"), saved.examples)
    np.testing.assert_allclose(again.probabilities, saved.probabilities, atol=1e-5)
    if head == "linear":
        assert transformers.pipeline("text-classification", "joint/answers")("semma 3")[0]["label"] == "yes"


@pytest.mark.parametrize(("flags", "expected"), [([], "10 minutes"), (["--seeds", 6, "--refit"], "2.0 hours")])
def test_a_run_with_an_encoder_says_how_long_it_will_take(flags, expected, zoo, monkeypatch, capsys):
    # Two layers 32 wide, three epochs of six operations a weight and piece; on a machine that needs ten minutes for it.
    pieces = sum(2 + len(row.text) / 3 for row in sample().train)
    monkeypatch.setattr("dravida.training.duration._operations_a_second", lambda: 12 * 2 * 32**2 * pieces * 18 / 600)
    monkeypatch.setattr("dravida.api.training.run_recipe", lambda *_: sys.exit())
    with pytest.raises(SystemExit):
        dravida_command("train", "classify", "--model", zoo["base"], "--num_train_epochs", 3, *flags)
    assert f"This will take about {expected} on" in capsys.readouterr().err
