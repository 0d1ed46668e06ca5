import csv
import datetime
import signal
from pathlib import Path

import pyarrow
import pyarrow.parquet
import pytest
from support import dravida_command, needs_corpora, records, refusal

import dravida
from dravida.data import table as tables


def predict(capsys, *arguments):
    capsys.readouterr()
    dravida_command("predict", *arguments)
    printed = capsys.readouterr()
    return records(printed.out), printed.err


@pytest.mark.parametrize("batch_rows", [2, 1000])
def test_one_row_out_for_each_row_in(zoo, capsys, monkeypatch, batch_rows):
    monkeypatch.setattr(tables, "BATCH_ROWS", batch_rows)
    Path("a.csv").write_text(f"id,Comment,label\n007,padam semma,x\n1e3,,y\n9,{'a' * 20_001},z\n10,  ,z\n11,nan,NA\n")
    rows, message = predict(capsys, zoo["ngram"], "a.csv", "--probabilities")
    assert list(rows[0]) == [
        "id",
        "Comment",
        "label",
        "predicted_label",
        "score",
        "prob_negative",
        "prob_neutral",
        "prob_positive",
    ]
    assert [(row["id"], row["label"]) for row in rows] == [
        ("007", "x"),
        ("1e3", "y"),
        ("9", "z"),
        ("10", "z"),
        ("11", "NA"),
    ]
    assert [row["predicted_label"] for row in rows[:4]] == ["positive", None, None, None] and rows[4]["predicted_label"]
    assert rows[0]["score"] == pytest.approx(dravida.load(zoo["ngram"]).predict_proba("padam semma").max(), abs=1e-6)
    assert "2 had empty text" in message and "(row 4)" in message


def test_other_columns_keep_their_types(zoo, capsys):
    columns = {
        "id": pyarrow.array([1, None], pyarrow.int8()),
        "day": [datetime.date(2021, 1, 2)] * 2,
        "text": [None, "semma"],
    }
    pyarrow.parquet.write_table(pyarrow.table(columns), "a.parquet")
    predict(capsys, zoo["ngram"], "a.parquet", "--output", "b.parquet")
    assert pyarrow.parquet.read_table("b.parquet").select(list(columns)) == pyarrow.table(columns)
    Path("a.jsonl").write_text('{"text": "semma", "id": 123456789012345678901234}\n{"text": "x", "more": {"a": [1]}}\n')
    rows, _ = predict(capsys, zoo["ngram"], "a.jsonl")
    assert (rows[0]["id"], rows[1]["more"]) == (123456789012345678901234, {"a": [1]})


@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".jsonl", ".parquet", ".xlsx"])
def test_a_file_with_no_rows(zoo, capsys, suffix):
    Path("a.csv").write_text("id,text\n")
    assert "0 of 0" in predict(capsys, zoo["ngram"], "a.csv", "--output", "b" + suffix)[1]
    assert Path("b" + suffix).exists()


def test_the_input_and_an_earlier_output_survive_a_mistake(zoo, capsys, monkeypatch):
    monkeypatch.setattr(tables, "BATCH_ROWS", 2)
    Path("a.csv").write_text("id,text\n" + "1,fine\n" * 20 + "2,one,too many\n")
    Path("b.csv").write_text("earlier")
    assert "input file" in refusal(capsys, "predict", zoo["ngram"], "a.csv", "--output", "./a.csv")
    assert "Row 22" in refusal(capsys, "predict", zoo["ngram"], "a.csv", "--output", "b.csv")
    assert Path("b.csv").read_text() == "earlier" and len(list(Path().iterdir())) == 2


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", "nenu movie chusanu\nundi\n"),
        ("a.jsonl", '{"tokens": ["nenu", "movie", "chusanu"]}\n{"tokens": ["undi"]}\n'),
        ("a.conll", "nenu\nmovie\nchusanu\n\nundi\n"),
        ("a.txt", "nenu\tX\nmovie\tX\nchusanu\tY\n\nundi\tX\n"),
        ("a.csv", "sentence_id,word\n1,nenu\n1,movie\n1,chusanu\n2,undi\n"),
    ],
)
def test_tagging_a_file(zoo, capsys, name, content):
    Path(name).write_text(content)
    assert [row["label"] for row in predict(capsys, zoo["crf"], name)[0]] == [["PRON", "NOUN", "VERB"], ["VERB"]]


def test_the_router_adds_each_rows_language_and_uses_its_model(capsys):
    texts = {
        "tamil": "படம் ரொம்ப அருமை",
        "malayalam": "സിനിമ കൊള്ളാം",
        "kannada": "ಸಿನಿಮಾ ತುಂಬಾ ಚೆನ್ನಾಗಿದೆ",
        "tulu": "masth edde undu porlu aathund",
    }
    Path("a.txt").write_text("\n".join(texts.values()))
    for row, (language, text) in zip(predict(capsys, "sentiment-auto", "a.txt")[0], texts.items(), strict=True):
        assert row["language"] == language
        assert row["score"] == pytest.approx(dravida.load(f"sentiment-{language}").predict_proba(text).max(), abs=1e-5)


@needs_corpora
def test_a_submission_has_the_organisers_ids_and_spellings(capsys):
    predict(
        capsys,
        "sentiment-tulu",
        "--dataset",
        "tulu2025",
        "--split",
        "unlabelled",
        "--submission",
        "--output",
        "run.csv",
    )
    header, *rows = csv.reader(Path("run.csv").read_text().splitlines())
    assert (header, len(rows), rows[0][0]) == (["Id", "Label"], 1479, "SA_TU_01")
    assert {label for _, label in rows} == {"Positive", "Negative", "Neutral"}


def test_a_terminated_prediction_leaves_only_the_earlier_output(monkeypatch):
    Path("in.txt").write_text("semma\n")
    Path("out.csv").write_text("earlier")
    monkeypatch.setattr("dravida.data.files.writing_csv._guarded", lambda *_: signal.raise_signal(signal.SIGTERM))
    with pytest.raises(SystemExit, match="143"):
        dravida_command("predict", "sentiment-tamil", "in.txt", "--output", "out.csv")
    assert {path.name: path.read_text() for path in Path().iterdir()} == {"in.txt": "semma\n", "out.csv": "earlier"}
