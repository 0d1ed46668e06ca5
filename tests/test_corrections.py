"""Continuing from a ready or saved classifier."""

from pathlib import Path

import numpy as np
import pytest
from support import TEXTS, dravida_command, refusal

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
