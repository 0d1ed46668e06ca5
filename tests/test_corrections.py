"""Continuing from a ready or saved classifier."""

from pathlib import Path

import numpy as np
import openpyxl
import pytest
from support import ROOT, TEXTS, dravida_command, refusal

import dravida
from dravida.data.corpora.comments import own_rows

WRITTEN = [row for row in own_rows("written.tsv") if row["split"] != "train"]


def accuracy(model, rows):
    return np.mean(np.array(model.predict([row["text"] for row in rows])) == [row["sentiment"] for row in rows])


def test_forty_corrections_stick_and_little_else_moves():
    before, rest = dravida.load("sentiment-auto"), WRITTEN[1::2]
    wrong = [row for row in WRITTEN[::2] if before.predict(row["text"]) != [row["sentiment"]]][:30]
    # A house style that the model cannot have guessed.
    wrong += [{"text": f"refund eppo varum order {n}", "sentiment": "negative"} for n in range(40 - len(wrong))]
    lines = "".join(f"{row['text']}\t{row['sentiment'].title()}\n" for row in wrong)
    Path("fixes.tsv").write_text(f"text\tlabel\n{lines}", encoding="utf-8")
    dravida_command(
        "train", "classify", "--model", "sentiment-auto", "--train_file", "fixes.tsv", "--output_dir", "out"
    )
    after = dravida.load("out")
    assert accuracy(after, wrong) >= 0.95 and after.labels == before.labels
    assert accuracy(after, rest) >= accuracy(before, rest) - 0.02
    assert after.predict("refund eppo varum") == ["negative"]
    assert after.annotate(TEXTS)[1] == before.annotate(TEXTS)[1] != {}


@pytest.mark.parametrize("name", ["ngram", "classic", "ensemble"])
def test_one_correction_is_enough_for_a_saved_model_of_any_family(zoo, name):
    before = dravida.load(zoo[name])
    text = "indha vandi aama maadhiri"
    label = before.labels[before.predict_proba(text)[0].argmin()]
    run = dravida.train({"text": [text], "label": [label]}, model=str(zoo[name]), output_dir="out")
    assert run.model.predict(text) == dravida.load("out").predict(text) == [label]
    assert run.model.predict(TEXTS[:3]) == before.predict(TEXTS[:3])


def test_a_label_that_the_model_lacks_is_named(capsys):
    Path("fixes.csv").write_text("text,label\nbuy now,spam\nsemma,positive\n")
    assert "lacks: spam" in refusal(
        capsys, "train", "classify", "--model", "sentiment-auto", "--train_file", "fixes.csv"
    )


FIXES = {"text": ["release eppo?", "yaaru singer", "ott la varuma", "ticket kedaikuma"], "label": ["Positive"] * 4}


def test_a_reviewed_workbook_is_learnt_twice_over_and_never_written_over(capsys):
    Path("in.txt").write_text("\n".join(FIXES["text"]))
    review = "predict", "sentiment-auto", "in.txt", "--also", "offensive", "--review", "3", "--output", "review.xlsx"
    dravida_command(*review)
    book = openpyxl.load_workbook("review.xlsx")
    (text, *_, correction) = book.active[2]
    correction.value = "Negative "
    book.save("review.xlsx")
    assert "may hold your corrections" in refusal(capsys, *review)
    for base in ("sentiment-auto", "out"):
        flags = "--train_file", "review.xlsx", "--output_dir", "out", "--overwrite", "--refit"
        dravida_command("train", "classify", "--model", base, *flags)
    assert "report" not in capsys.readouterr().out
    assert dravida.load("out").predict(text.value) == ["negative"]
    card = Path("out/README.md").read_text()
    assert "That model is sentiment-auto. It was then given corrections (1) from a local file." in card
    assert "That model is out." in card and "Chakravarthi" in card and "- ta\n" in card


def test_corrections_overrule_a_model_that_is_certain_and_do_not_pile_up():
    base = dravida.train("sample", "word-tfidf", estimator="decision_tree", parameters={}, output_dir="out").model
    texts, wrong = FIXES["text"][:2], []
    assert base.predict_proba(texts).max(axis=1).tolist() == [1, 1]
    for text in texts:
        wrong.append(base.labels[base.predict_proba(text)[0].argmin()])
        model = dravida.train(
            {"text": [text], "label": wrong[-1:]}, model="out", output_dir="out", overwrite=True
        ).model
    assert model.predict(texts) == wrong
    assert [part.family for part in model.walk()] == ["ensemble", "classic", "ngram"]


def test_a_model_on_the_hub_is_corrected_and_named_as_the_base(hub):
    dravida.load("offensive").push_to_hub("some/offensive")
    model = dravida.train({"text": ["first comment"], "label": ["offensive"]}, model="some/offensive").model
    assert model.predict("first comment") == ["offensive"] and model.provenance.base_model == "some/offensive"
    model.push_to_hub("some/corrected")
    assert dravida.load("some/corrected").predict("first comment") == ["offensive"]


def test_an_estimator_keeps_the_labels_that_its_corrections_lack():
    estimator = dravida.Estimator(model="sentiment-auto").fit(FIXES["text"], FIXES["label"])
    assert estimator.classes_.tolist() == ["Positive", "negative", "neutral"]
    assert estimator.predict(["release eppo?", "mokka padam"]).tolist() == ["Positive", "negative"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"steps": "romanize"}, "keeps the text steps"),
        ({"seeds": 2}, "change nothing"),
        ({"model": "ofensive"}, "mean"),
    ],
)
def test_what_corrections_cannot_use_is_refused(options, message):
    with pytest.raises(dravida.DravidaError, match=message):
        dravida.train(FIXES, **{"model": "sentiment-auto"} | options)


def test_a_sentiment_auto_saved_in_format_1_keeps_its_language_column():
    folder = ROOT / "tests/stored/format-1/router"
    before = dravida.load(folder)
    label = before.labels[before.predict_proba("release eppo?")[0].argmin()]
    dravida.train({"text": ["release eppo?"], "label": [label]}, model=folder, output_dir="out")
    after = dravida.load("out")
    assert after.predict("release eppo?") == [label] and after.annotate(TEXTS)[1] == before.annotate(TEXTS)[1] != {}
