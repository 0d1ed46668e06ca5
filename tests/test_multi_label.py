"""Models that give a text any number of labels."""

import json
import pickle
import shutil
from pathlib import Path

import numpy as np
import pandas
import pytest
import transformers
from sklearn.metrics import accuracy_score, f1_score
from sklearn.model_selection import cross_val_score
from sklearn.preprocessing import MultiLabelBinarizer
from support import TOPICS, Zoo, build_encoder, dravida_command, read_json, serve_encoder, topic_rows

import dravida
from dravida.api.endpoint import Endpoint
from dravida.data.cells import cell_list
from dravida.errors import DravidaError
from dravida.evaluation.thresholds import best_thresholds
from dravida.models.locating import model_folder

TRAIN, HELD_OUT = topic_rows(120), topic_rows(40, seed=9)
TEXTS = ["നടൻ పాట semma bro", "indha padam romba", "கதை vera level da"]
ANSWERS = [["acting", "music"], [], ["story"]]
NOISY = [
    row | {"labels": other["labels"]} if at % 3 == 0 else row for at, (row, other) in enumerate(zip(HELD_OUT, TRAIN))
]


@pytest.fixture(scope="module", params=Zoo.MULTI_LABEL)
def folder(request, zoo):
    return zoo[request.param]


@pytest.fixture(scope="module")
def ngram(zoo):
    return zoo["multi-ngram"]


def test_it_gives_the_labels_that_reach_their_thresholds(folder):
    model = dravida.load(folder)
    assert model.multi_label and model.labels == list(model.thresholds) == list(TOPICS)
    assert model.predict(TEXTS) == pickle.loads(pickle.dumps(model)).predict(TEXTS) == ANSWERS
    assert model.predict_proba(TEXTS)[0].sum() > 1.1 and model.predict([]) == []
    assert max(model.explain(TEXTS, "music")[0], key=lambda pair: pair[1])[0] == "పాట"
    model.thresholds["acting"] = 1.0
    model.save_pretrained("strict")
    assert dravida.load("strict").predict(TEXTS[0]) == [["music"]]
    assert read_json("strict/config.json")["format_version"] == 3  # which earlier releases refuse


def test_the_hub_the_pipeline_and_the_endpoint(folder, hub):
    model, name = dravida.load(folder), f"me/{folder.name}"
    model.push_to_hub(name)
    assert dravida.load(name).thresholds == model.thresholds
    assert "| label | threshold |" in hub.repositories["model", name].files["README.md"].decode()
    pipeline, endpoint = dravida.pipeline(name), Endpoint(model_folder(name))
    answers = pipeline(TEXTS)
    assert [sorted(one["label"] for one in answer) for answer in answers] == ANSWERS
    assert endpoint.answer({"inputs": TEXTS}) == answers
    assert pipeline(TEXTS[1]) == endpoint.answer({"inputs": TEXTS[1]}) == []
    assert len(pipeline(TEXTS[1], top_k=None)) == 3


def test_an_encoder_is_a_plain_transformers_model(zoo):
    plain = transformers.pipeline("text-classification", str(zoo["multi-encoder"]), top_k=None)
    scores = [[one["score"] for one in sorted(row, key=lambda one: one["label"])] for row in plain(TEXTS)]
    np.testing.assert_allclose(scores, dravida.load(zoo["multi-encoder"]).predict_proba(TEXTS), atol=1e-5)
    further = dravida.train(model=zoo["multi-encoder"], max_steps=1, output_dir="single")
    assert not further.model.multi_label and not dravida.load("single").multi_label


def test_someone_elses_multi_label_encoder(tmp_path):
    options = {"id2label": dict(enumerate("abc")), "problem_type": "multi_label_classification"}
    model = dravida.load(build_encoder(tmp_path / "theirs", kind="AutoModelForSequenceClassification", **options))
    assert model.thresholds == dict.fromkeys("abc", 0.5) and model.predict_proba(TEXTS)[0].sum() > 1.4


def test_the_other_networks_and_best(zoo, hub):
    small = {"max_steps": 3, "disable_tqdm": True}
    runs = [
        dravida.train(TRAIN, model=serve_encoder(hub), lora=True, adapter=True, focal_gamma=2, **small),
        dravida.train(TRAIN, "tulu-bilstm-attention", hidden_size=8, label_smoothing_factor=0.1, **small),
        dravida.train(TRAIN, "ngram-transfer"),
        dravida.train(TRAIN, "best", model=zoo["base"], refit=True, **small),
    ]
    for number, run in enumerate(runs):
        run.save(str(number))
        saved = dravida.load(str(number))
        assert saved.thresholds == run.model.thresholds == run.metrics["validation"]["thresholds"]
        np.testing.assert_allclose(saved.predict_proba(TEXTS), run.model.predict_proba(TEXTS), atol=1e-5)
    assert runs[-1].model.predict(TEXTS) == runs[-2].model.predict(TEXTS) == ANSWERS


def test_scores_equal_scikit_learns(ngram):
    rows = [*NOISY, {"text": "camera work", "labels": ["camera", "music"]}]
    scores, binarizer = dravida.evaluate(ngram, rows, "scored"), MultiLabelBinarizer()
    gold = binarizer.fit_transform([row["labels"] for row in rows])
    given = binarizer.transform(dravida.load(ngram).predict([row["text"] for row in rows]))
    expected = {f"{kind}_f1": f1_score(gold, given, average=kind) for kind in ("micro", "macro", "weighted")}
    expected["samples_f1"] = f1_score(gold, given, average="samples", zero_division=1)
    for name, value in (expected | {"accuracy": accuracy_score(gold, given)}).items():
        low, high = scores.metrics["intervals"][name]
        assert low < scores.metrics[name] == pytest.approx(value) and value < high
    assert [scores.metrics["per_class"][name]["f1"] for name in binarizer.classes_] == pytest.approx(
        f1_score(gold, given, average=None)
    )
    mistakes = scores.mistakes()
    assert len(mistakes) == (gold != given).any(axis=1).sum() and ["music", "camera"] in mistakes["label"].tolist()
    assert scores.metrics["unknown_labels"] == ["camera"] and "subset accuracy" in str(scores)
    report = Path("scored/report.html").read_text()
    assert "Micro F1" in report and "Wrongly given" in report and "Confusion" not in report


def test_thresholds_follow_validation_and_never_the_test():
    def thresholds(validation, test):
        return dravida.train(NOISY, validation=validation, test=test).model.thresholds

    lenient = [row | {"labels": {*row["labels"], "story"}} for row in TRAIN]
    assert thresholds(TRAIN, TRAIN) == thresholds(TRAIN, lenient)
    assert thresholds(lenient, TRAIN)["story"] < thresholds(TRAIN, TRAIN)["story"] - 0.1


def test_a_rare_label_stays_near_the_shared_threshold():
    shares = np.random.default_rng(0).random(500)
    probabilities, truth = np.tile(shares[:, None], 3), np.zeros((500, 3), bool)
    truth[:, 0], truth[shares.argmax(), 1] = shares > 0.3, True
    common, seen_once, unseen = best_thresholds(probabilities, truth, "macro_f1")
    assert common == pytest.approx(0.3, abs=0.03) and seen_once == pytest.approx(unseen, abs=0.04)
    assert len(set(best_thresholds(probabilities, truth, "micro_f1"))) == 1


def test_repeats_and_comparisons(ngram, zoo):
    run = dravida.train(TRAIN, test=NOISY, seeds=2, folds=2, random_splits=2, metric="micro_f1", output_dir="run")
    assert len(run.metrics["test"]["seeds"]["samples_f1"]["values"]) == 2
    assert run.metrics["cross_validation"]["n"] == len(TRAIN) and run.metrics["repeated_splits"]["micro_f1"] > 0.9
    never = dravida.load(ngram)
    never.thresholds |= {"music": 1, "story": 1}
    other = dravida.evaluate(never, NOISY[::-1])
    comparison = dravida.compare({"run": "run", "never": other})
    assert comparison.scores == {"run": run.metrics["test"]["micro_f1"], "never": other.metrics["micro_f1"]}
    assert comparison.differences[0].is_real and dravida.compare(run, other, test="mcnemar").differences[0].is_real


@pytest.mark.parametrize("suffix", ["csv", "tsv", "jsonl", "parquet", "xlsx"])
def test_labelled_files_hold_lists_and_are_summarized(ngram, suffix):
    pandas.DataFrame({"text": [*TEXTS, " "], "film": list("aabb")}).to_csv("in.csv", index=False)
    dravida_command("predict", ngram, "in.csv", "--also", "offensive", "--output", f"out.{suffix}")
    readers = {"csv": pandas.read_csv, "tsv": pandas.read_table, "xlsx": pandas.read_excel}
    readers |= {"parquet": pandas.read_parquet, "jsonl": lambda name: pandas.read_json(name, lines=True)}
    assert list(map(cell_list, readers[suffix](f"out.{suffix}")["label"])) == [*ANSWERS, None]
    summary = dravida.summarize(f"out.{suffix}", "film")
    assert (summary.overall.rows, summary.unlabelled) == (3, 1) and "more than 100%" in summary.html()
    shares = {label: share.share for label, share in summary.groups[0].shares.items()}
    assert shares == {"acting": 0.5, "music": 0.5, "(none)": 0.5, "story": 0}


def test_tables_reviews_and_submissions(ngram, capsys):
    table = dravida.label(ngram, pandas.DataFrame({"text": TEXTS}), probabilities=True)
    assert table["label"].tolist() == ANSWERS
    assert table["score"][2] == pytest.approx(
        min(1 - table["prob_acting"][2], 1 - table["prob_music"][2], table["prob_story"][2])
    )
    assert dravida.summarize(table[1:]).overall.shares["(none)"].share == 0.5
    table[["text"]].to_csv("in.csv", index=False)
    capsys.readouterr()
    dravida_command("predict", ngram, "in.csv", "--review", 1)
    assert json.loads(capsys.readouterr().out)["score"] == table["score"].min()
    dravida_command("predict", ngram, "in.csv", "--submission", "--output", "entry.tsv")
    assert Path("entry.tsv").read_text().splitlines() == ["id\tlabels", "1\tacting,music", "2\t", "3\tstory"]


def test_the_estimator_takes_a_matrix():
    texts, lists = [row["text"] for row in TRAIN], [row["labels"] for row in TRAIN]
    truth = np.column_stack([np.zeros(len(texts), int), MultiLabelBinarizer().fit_transform(lists)])
    assert dravida.Estimator().fit(texts, truth).predict(TEXTS).tolist() == [[0, 1, 1, 0], [0] * 4, [0, 0, 0, 1]]
    named = pandas.DataFrame(truth[:, :0:-1], columns=list(TOPICS)[::-1])
    assert dravida.Estimator().fit(texts, named).model_.predict(TEXTS) == ANSWERS
    assert cross_val_score(dravida.Estimator(), texts, named, cv=2, scoring="f1_micro").min() > 0.9
    with pytest.raises(DravidaError, match="MultiLabelBinarizer"):
        dravida.Estimator().fit(texts, lists)


def test_a_multi_label_teacher(ngram):
    assert dravida.train(TRAIN, teacher=ngram, respell=1).model.predict(TEXTS) == ANSWERS


def test_what_takes_one_label_is_refused_before_any_work(ngram, zoo, monkeypatch):
    single = zoo["ngram"]
    monkeypatch.setattr("dravida.training.fit_cache.FitCache.fit", None)
    refusals = {
        "classic family": lambda: dravida.train(TRAIN, "word-tfidf"),
        "corrections family": lambda: dravida.train(TRAIN, model="offensive"),
        "cannot take corrections": lambda: dravida.train(model=ngram),
        "`sampling=` is for rows with one": lambda: dravida.train(TRAIN, sampling="upsample"),
        "`class_weights=` is for rows with one": lambda: dravida.train(TRAIN, class_weights="sqrt"),
        "cascade.* picks one label": lambda: dravida.train(TRAIN, "cascade", model=zoo["base"]),
        "voting.* picks one label": lambda: dravida.ensemble(ngram, ngram, strategy="voting", validation=TRAIN),
        "cannot be members of one": lambda: dravida.ensemble(
            ngram, dravida.load(single).__class__(list(TOPICS), dravida.load(ngram).weights)
        ),
        "both be multi-label": lambda: dravida.train(teacher=ngram),
        "joint training takes one": lambda: dravida.train_jointly({"a": TRAIN, "b": NOISY}),
        "a single-label model takes one": lambda: dravida.evaluate(single, TRAIN),
        "exactly one label": lambda: dravida.evaluate(single, dravida.load_dataset(TRAIN)),
        "equals accuracy": lambda: dravida.train(metric="micro_f1"),
        "A word has one tag": lambda: dravida.train(task="tag", multi_label=True),
    }
    for message, call in refusals.items():
        with pytest.raises(DravidaError, match=message):
            call()


def test_thresholds_that_were_edited_wrongly_are_refused(ngram):
    shutil.copytree(ngram, "copy")
    for thresholds in ({"acting": 0.5}, dict.fromkeys(TOPICS, 50)):
        Path("copy/config.json").write_text(json.dumps(read_json(ngram / "config.json") | {"thresholds": thresholds}))
        with pytest.raises(DravidaError, match="damaged"):
            dravida.load("copy")
