from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from scipy import sparse
from sklearn.svm import LinearSVC
from support import FAST, TEXTS, dravida_command, read_json, records, refusal, sample, write_sample

import dravida
from dravida.data.examples import Example, inputs_of, labels_of
from dravida.data.splitting import cut
from dravida.models.base import softmax
from dravida.models.ngram.classifier import NgramClassifier
from dravida.models.ngram.scoring import Weights
from dravida.training.design import Design, negation_factors
from dravida.training.neural import trainer
from dravida.training.neural.batch_order import LikeLengthSampler
from dravida.training.sampling import resampled
from dravida.training.svm import fit_svm


def train(*flags, output_dir="out"):
    dravida_command("train", "classify", *flags, "--output_dir", output_dir)
    return read_json(Path(output_dir, "metrics.json"))


@pytest.mark.parametrize("rows_at_once", [25, 4_096])
def test_training_and_prediction_see_the_same_features(rows_at_once, monkeypatch):
    monkeypatch.setattr("dravida.training.design._ROWS_AT_ONCE", rows_at_once)
    texts = [*inputs_of(sample().train), *TEXTS, "semma semma semma semma", "not good, good padam illa"]
    labels = ["negative", "neutral", "positive"]
    design = Design(texts, negation_factors(labels)).keep_commonest(10**6)
    weights = np.random.default_rng(0).normal(size=(len(design.buckets) + 1, 3))
    model = NgramClassifier(labels, Weights(design.buckets, design.idf, weights[:-1], weights[-1], design.negation))
    expected = softmax(design.scores(weights, np.arange(len(texts))))
    np.testing.assert_allclose(model.predict_proba(texts), expected, atol=1e-3)
    np.testing.assert_array_equal(model.predict_proba(texts * 20)[-len(texts) :], model.predict_proba(texts))


@pytest.mark.parametrize("classes", [3, 19])
def test_our_svm_finds_liblinears_weights(classes, monkeypatch):
    monkeypatch.setattr("dravida.training.svm._TOLERANCE", 1e-5)
    features = sparse.random_array((200, 30), density=0.2, format="csr", dtype=np.float32, rng=0)
    targets = np.arange(200) % classes
    theirs = LinearSVC(C=0.5, fit_intercept=False, tol=1e-6).fit(features, targets).coef_.T
    np.testing.assert_allclose(
        fit_svm(features, np.eye(classes)[targets], np.full(200, 0.5), np.arange(200), 0), theirs, atol=0.001
    )


def test_the_word_that_carries_the_sentiment_explains_it(zoo):
    (contributions,) = dravida.load(zoo["ngram"]).explain(["indha trailer arumai"], label="positive")
    assert max(contributions, key=lambda pair: pair[1])[0] == "arumai"


def test_validation_is_cut_from_train_and_the_test_file_decides_nothing(tmp_path):
    files = ["--train_file", write_sample(tmp_path / "train.tsv"), "--test_file"]
    metrics = train(*files, write_sample(tmp_path / "test.tsv", "test"))
    train(*files, write_sample(tmp_path / "other.tsv", "validation"), output_dir="other")
    held = {row["text"] for row in records(Path("out/predictions/validation.jsonl").read_text())}
    assert held < set(inputs_of(sample().train)) and metrics["validation"]["n"] == len(held) == 5
    assert Path("out/ngram.safetensors").read_bytes() == Path("other/ngram.safetensors").read_bytes()


def test_copies_of_a_text_stay_on_one_side_and_every_class_stays_in_train():
    rows = [Example(f"Text {number % 40}", "ab"[number % 2], "") for number in range(120)] + [Example("one", "c", "")]
    kept, held = cut(rows, 0.25)
    assert not set(inputs_of(kept)) & set(inputs_of(held))
    assert Counter(labels_of(held)) == {"a": 15, "b": 15}


def test_a_lone_example_and_an_unseen_test_label(tmp_path, capsys):
    path = write_sample(tmp_path / "train.tsv")
    path.write_text(path.read_text() + "vaanga subscribe pannunga\tspam\n")
    Path("test.csv").write_text("text,label\npadam semma,positive\npadam semma,sarcasm\n")
    metrics = train("--train_file", path, "--test_file", "test.csv")["test"]
    assert (metrics["n"], metrics["accuracy"], metrics["unknown_labels"]) == (2, 0.5, ["sarcasm"])
    assert "sarcasm" in capsys.readouterr().out and "spam" in dravida.load("out").labels


def test_one_class_is_refused(capsys):
    Path("a.csv").write_text("text,label\n" + "".join(f"text {number},x\n" for number in range(20)))
    assert "at least two" in refusal(capsys, "train", "classify", "--train_file", "a.csv")


def test_seeds_folds_splits_and_refit():
    metrics = train("--seeds", 3, "--folds", 4, "--splits", 2, "--refit")
    seeds = metrics["test"]["seeds"]["macro_f1"]
    assert seeds["values"][0] == metrics["test"]["macro_f1"] and seeds["sd"] == np.std(seeds["values"], ddof=1)
    texts = [row["text"] for row in records(Path("out/predictions/cross_validation.jsonl").read_text())]
    assert sorted(texts) == sorted(row.input for row in sample().train + sample().validation)
    assert len(metrics["repeated_splits"]["splits"]["accuracy"]["values"]) == 2
    assert dravida.load("out").provenance.training_examples == len(sample().train) + len(sample().validation)


def test_an_ensemble_with_an_encoder_refits(zoo):
    train(
        "--recipe",
        "best",
        "--model",
        zoo["base"],
        "--num_train_epochs",
        2,
        *FAST,
        "--refit",
        "--load_best_model_at_end",
    )
    assert [member.family for member in dravida.load("out").members] == ["encoder", "ngram", "transfer"]


@pytest.mark.parametrize("order", ["random", "group_by_length"])
def test_early_stopping_keeps_the_best_epoch(order, zoo, capsys):
    flags = ["--num_train_epochs", 40, "--patience", 2, "--train_sampling_strategy", order]
    metrics = train("--model", zoo["base"], *flags, *FAST)
    scores = [float(line.split()[-1]) for line in capsys.readouterr().err.splitlines() if line.startswith("epoch")]
    assert len(scores) == scores.index(max(scores)) + 3 < 40
    assert metrics["validation"]["macro_f1"] == pytest.approx(max(scores), abs=1e-4)


@pytest.mark.parametrize("sampling", [[], ["--sampling", "boost_rare"]])
def test_an_interrupted_run_leaves_the_old_model_and_resumes_to_the_same_result(zoo, monkeypatch, capsys, sampling):
    flags = ["--model", zoo["base"], "--num_train_epochs", 4, "--patience", 0, *FAST, *sampling]
    train(*flags, output_dir="whole")
    train()

    def interrupt(self, args, state, control, **_):
        if state.global_step == 10:
            raise KeyboardInterrupt

    with monkeypatch.context() as patched, pytest.raises(SystemExit):
        patched.setattr(trainer._Progress, "on_step_end", interrupt)
        train(*flags, "--overwrite")
    assert dravida.load("out").family == "ngram"
    (next(Path("out.partial").glob("*/checkpoints")) / "checkpoint-12").mkdir()  # as if killed while saving
    train(*flags, "--overwrite")
    assert "Resuming from checkpoint-8" in capsys.readouterr().err and not Path("out.partial").exists()
    assert Path("out/model.safetensors").read_bytes() == Path("whole/model.safetensors").read_bytes()


@pytest.mark.parametrize("error", [OSError(28, "No space left on device"), RuntimeError("file write failed")])
def test_a_full_disk_leaves_the_old_model(error, monkeypatch, capsys):
    train()
    before = {path: path.read_bytes() for path in Path().rglob("*.*")}

    def no_space(*_):
        raise error

    monkeypatch.setattr("dravida.evaluation.results.render_report", no_space)
    assert "No space" in refusal(capsys, "train", "classify", "--cost", 3, "--output_dir", "out", "--overwrite")
    assert {path: path.read_bytes() for path in Path().rglob("*.*")} == before


def test_nothing_is_overwritten_unasked(tmp_path, capsys):
    train()
    assert "--overwrite" in refusal(capsys, "train", "classify", "--output_dir", "out")
    assert "holds a model" in refusal(capsys, "evaluate", "out", "sample", "--output_dir", "out", "--overwrite")
    inside = write_sample(tmp_path / "out" / "train.tsv")
    assert "reads" in refusal(capsys, "train", "classify", "--train_file", inside, "--output_dir", "out", "--overwrite")
    assert "other files" in refusal(capsys, "train", "classify", "--output_dir", ".", "--overwrite")


def test_rare_tags_are_repeated_and_boosted():
    rows = (
        [Example(["a"], ["COMMON"], "")] * 40 + [Example(["b"], ["RARE"], "")] * 20 + [Example(["c"], ["RAREST"], "")]
    )
    repeated, odds = resampled(rows, ["repeat_rare", "boost_rare"], 0)
    assert Counter(labels_of(repeated)) == {"COMMON": 40, "RARE": 60, "RAREST": 6}
    assert Counter(odds) == {1: 40, 4: 66}
    assert set(Counter(labels_of(resampled(rows, ["upsample"], 0)[0])).values()) == {40}


def test_the_character_network_carries_a_word_across_scripts(capsys):
    words = {"கலக்கல்": "good", "மோசம்": "bad"}
    rows = [f"{word} {number}\t{label}" for word, label in words.items() for number in range(30)]
    Path("words.tsv").write_text("\n".join(["text\tlabel", *rows, "மோசம் " * 80 + "\tbad"]), encoding="utf-8")
    Path("held.tsv").write_text("text\tlabel\nகலக்கல்!\tgood\nமோசம்!\tbad\n", encoding="utf-8")
    files = ["--train_file", "words.tsv", "--validation_file", "held.tsv"]
    train("--recipe", "character-cnn", *files, "--num_train_epochs", 5)
    assert dravida.load("out").predict(["Kalakkal", "mosam", "കലക്കൽ", "ಮೋಸಂ"]) == ["good", "bad"] * 2
    assert "Cut 1 of the training texts to 400 characters" in capsys.readouterr().err


def test_the_character_network_does_not_tag(capsys):
    Path("mine.yaml").write_text("{extends: character-cnn, task: tag}", encoding="utf-8")
    assert "--model crf" in refusal(capsys, "train", "tag", "--recipe", "mine.yaml", "--dataset", "sample-tags")


@pytest.mark.parametrize("count", [3, 403])
def test_batches_of_like_length_hold_every_example_once(count):
    lengths = np.random.default_rng(0).integers(1, 200, count)
    sampler = LikeLengthSampler(lengths.tolist(), 8, seed=1)
    order = list(sampler)
    assert sorted(order) == list(range(count)) and list(sampler) == order
    if count > 8:
        widths = lengths[order[:400]].reshape(-1, 8).max(1)
        assert 8 * widths.sum() < 1.25 * lengths.sum() and 15 < (np.diff(widths) > 0).sum() < 35
        sampler.set_epoch(1)
        assert list(sampler) != order
