"""Labelling from Python, several files and models at once, pipes, submissions and the rows worth correcting."""

import codecs
import json
import subprocess
import sys
from pathlib import Path

import pandas
import pytest
from support import dravida_command, refusal
from test_frames import FRAMES
from test_predict import predict
from test_tables import cells, saved

import dravida
from dravida.data.files import separated
from dravida.data.frames import from_frame


@pytest.mark.parametrize("kind", FRAMES)
def test_label_gives_back_the_type_given(zoo, kind):
    frame, model = FRAMES[kind](), dravida.load(zoo["ngram"])
    labelled = dravida.label({"first": model, "auto": "sentiment-auto"}, frame)
    columns = from_frame(labelled).whole()
    assert type(labelled) is type(frame)
    assert list(columns) == ["text", "likes", "label", "score", "auto_label", "auto_score", "auto_language"]
    assert columns["label"] == [*model.predict("semma"), None, *model.predict("nan")]
    assert columns["auto_label"][0] == dravida.load("sentiment-auto").predict("semma")[0]


def test_label_passes_over_blank_and_long_texts_and_keeps_the_index(zoo):
    frame = pandas.DataFrame({"Comment": [" ", "a" * 20_001, "padam semma"]}, index=list("xyz"))
    assert dravida.label(zoo["ngram"], frame)["label"].dropna().to_dict() == {"z": "positive"}
    assert dravida.label(zoo["ngram"], frame[:1])["label"].isna().all()
    assert list(dravida.label(zoo["ngram"], frame[:0])) == ["Comment", "label", "score"]


def test_arrow_batches_give_what_python_rows_do(zoo, monkeypatch):
    saved("a.csv", 'id,text\n1,"semma, ""mass"""\n2,\n3,@fan mokka\n4, \n5,படம்\n-6,' + "a" * 20_001 + "\n")
    dravida.label_files([zoo["ngram"], "sentiment-auto"], "a.csv", "rows.csv", probabilities=True)
    monkeypatch.setattr(separated, "ARROW_FROM_BYTES", 0)
    done = dravida.label_files([zoo["ngram"], "sentiment-auto"], "a.csv", "arrow.csv", probabilities=True)
    pandas.testing.assert_frame_equal(pandas.read_csv("rows.csv"), pandas.read_csv("arrow.csv"))
    assert (done.tally.empty, done.tally.long_rows, done.guarded_cells) == (2, [7], 1)


def test_several_files_and_models_make_one_table(zoo, capsys):
    saved("a.json", json.dumps({"items": [{"snippet": {"textDisplay": "padam semma"}, "video": "x"}]}))
    saved("b.csv", "video;Comment;label\ny;mokka padam;mine\n")
    rows, said = predict(capsys, zoo["ngram"], "a.json", "--also", "sentiment-tamil", "b.csv")
    assert [list(row.values())[:5] for row in rows] == [
        ["a.json", "padam semma", "x", None, "positive"],
        ["b.csv", "mokka padam", "y", "mine", "negative"],
    ]
    assert list(rows[0])[4:] == ["predicted_label", "score", "sentiment-tamil_label", "sentiment-tamil_score"]
    assert "b.csv: separated by semicolons, header in row 1, text from 'Comment'." in said


def test_csv_keeps_its_bom_and_says_what_it_guarded(zoo, capsys):
    saved("a.csv", "author,text\n@fan,படம்\n", "utf-8-sig")
    assert "1 cell" in predict(capsys, zoo["ngram"], "a.csv", "--output", "b.csv")[1]
    assert Path("b.csv").read_bytes().startswith(codecs.BOM_UTF8 + b"author,text,label,score\n'@fan,")
    predict(capsys, zoo["ngram"], "a.csv", "--output", "b.csv", "--exact")
    assert cells(Path("b.csv"))["author"] == ["@fan"]


def test_a_file_on_standard_input_is_not_replaced(zoo, capsys, monkeypatch):
    with saved("own.csv", "text\nsemma\n").open() as stdin:
        monkeypatch.setattr(sys, "stdin", stdin)
        assert "input file" in refusal(capsys, "predict", zoo["ngram"], "--output", "own.csv")
    assert Path("own.csv").read_text() == "text\nsemma\n"


@pytest.mark.parametrize(
    ("opening", "line"), [("", "{}\n"), ("id,text\n", '7,"{}"\n'), ("", '{{"text": "{}", "more": {{"a": 1}}}}\n')]
)
def test_a_line_is_answered_before_the_input_ends(zoo, opening, line):
    command = [sys.executable, "-m", "dravida", "predict", zoo["ngram"]]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        process.stdin.write(opening)
        for text, label in [("padam semma", "positive"), ("mokka, padam", "negative")]:
            process.stdin.write(line.format(text))
            process.stdin.flush()
            answer = json.loads(process.stdout.readline())
            assert (answer["text"], answer["label"]) == (text, label)
        process.stdin.close()
        assert process.stdout.read() == "" and process.wait() == 0


def test_one_comment_loads_no_heavy_library():
    code = "import sys; from dravida.cli import main; main(['predict', 'sentiment-auto']); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], input="semma\n", capture_output=True, text=True).stdout
    assert '"label"' in loaded and not {"pyarrow", "pandas", "numba", "jinja2"} & set(loaded.split())


def test_review_lists_the_least_sure_distinct_texts(zoo, capsys, monkeypatch):
    monkeypatch.setattr("dravida.data.table.BATCH_ROWS", 3)
    texts = ["padam semma", "zzz", "", "mokka padam", "ZZZ", "semma mokka", "qqq semma", "zzz", "super"]
    saved("a.txt", "\n".join(texts))
    scores = {row["text"].lower(): row["score"] for row in predict(capsys, zoo["ngram"], "a.txt")[0] if row["text"]}
    rows, _ = predict(capsys, zoo["ngram"], "a.txt", "--review", 3)
    assert [row["text"] for row in rows] == sorted(scores, key=scores.get)[:3]
    assert [row["corrected_label"] for row in rows] == [None] * 3


def test_a_submission_has_the_header_of_the_organisers_files(capsys):
    saved("train.csv", "Text,Labels\n" + "".join(f"semma {n},Good\nmokka {n},Bad\n" for n in range(10)))
    saved("test.csv", "ID,Text\nT_1,mokka\n")
    dravida.train("train.csv", output_dir="model")
    dravida_command("predict", "model", "test.csv", "--submission", "--output", "run.csv")
    assert Path("run.csv").read_text() == "ID,Labels\nT_1,Bad\n"


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("Word\nnenu\nmovie\nchusanu\n\nundi\n", "Word,label\nnenu,PRON\nmovie,NOUN\nchusanu,VERB\n,\nundi,VERB\n"),
        ("sid,Word,POS\n1,nenu,\n1,movie,\n2,undi,\n", "sid,Word,POS\n1,nenu,PRON\n1,movie,NOUN\n2,undi,VERB\n"),
    ],
)
def test_a_submission_of_words_has_one_plain_tag_a_row(zoo, content, expected):
    dravida.label_files(zoo["crf"], saved("a.csv", content), "run.csv", submission=True)
    assert Path("run.csv").read_text() == expected
