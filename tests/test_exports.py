"""Files as exporters, annotation tools and spreadsheets leave them."""

import csv
import datetime
import io
import json
import zipfile
from pathlib import Path

import openpyxl
import pandas
import pyarrow.parquet
import pytest
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st
from support import dravida_command
from test_tables import cells, labelled, saved

import dravida
from dravida.data.cells import is_arrow
from dravida.data.files import blocks, records, separated, text, workbook_limits
from dravida.data.files.layout import ReadOptions
from dravida.data.files.tables import read_table
from dravida.data.files.writing import write_table
from dravida.data.tagged import read_tagged
from dravida.errors import DravidaError

ROWS = [
    (f"{words} take {at}", label) for at in range(3) for words, label in [("padam semma", "good"), ("மொக்கை", "bad")]
]
RECORDS = [{"text": words, "label": label} for words, label in ROWS]
FRAME = pandas.DataFrame(RECORDS)


def thread(words, label):
    comment = {"snippet": {"textDisplay": f"<b>{words}</b>", "textOriginal": words, "authorDisplayName": "A Viewer"}}
    return {"label": label, "snippet": {"topLevelComment": comment}, "replies": {"comments": [comment]}}


def task(words, label):
    result = {"result": [{"value": {"choices": [label]}, "type": "choices"}]}
    guess = {"result": [{"value": {"choices": ["bad"]}}]}
    return {"id": 1, "predictions": [guess], "annotations": [result, result], "data": {"text": words}, "project": 3}


def csv_of(header, separator=",", end=""):
    return header + "".join(f"\n{at}{separator}{row[0]}{separator}{row[1]}{end}" for at, row in enumerate(ROWS, 1))


PAGES = [{"pageInfo": {"total": 6}, "items": [thread(*row) for row in rows]} for rows in (ROWS[:2], ROWS[2:])]
EXPORTS = {
    "youtube": ("a.json", json.dumps({"kind": "list", "items": [thread(*row) for row in ROWS]})),
    "youtube pages": ("a.json", json.dumps(PAGES)),
    "youtube pages, a line each": ("a.jsonl", "\n".join(map(json.dumps, PAGES))),
    "youtube pages, appended": ("a.json", "\n".join(json.dumps(page, indent=1) for page in PAGES)),
    "deep list": ("a.json", json.dumps({"message": "all well", "users": [{"id": 1}], "result": {"rows": RECORDS}})),
    "a video and its comments": (
        "a.json",
        json.dumps({"title": "A film", "formats": [{"id": 1}], "comments": RECORDS}),
    ),
    "label studio": ("a.json", json.dumps([task(*row) for row in ROWS])),
    "doccano": ("a.jsonl", "\n".join(json.dumps({"text": a, "label": [b], "Comments": []}) for a, b in ROWS)),
    **{
        f"pandas {orient}": ("a.json", FRAME.to_json(orient=orient))
        for orient in ("records", "columns", "index", "split", "table", "values")
    },
    "pandas csv": ("a.csv", FRAME.to_csv()),
    "fasttext": ("a.train", "".join(f"__label__{label} {words}\n" for words, label in ROWS)),
    "a printed list": ("a.csv", "text,label\n" + "".join(f"{words},['{label}']\n" for words, label in ROWS)),
    "title, semicolons": ("a.csv", csv_of("March, 2024\nNo;Karuthu;Vagai", ";")),
    "title named like a column": ("a.csv", csv_of("Comments;;\nNo;Karuthu;Vagai", ";")),
    "notes": ("a.csv", csv_of("Post:,A trailer,\nExported:,2024-03-01,\nNo,Comment,Class")),
    "tamil header": ("a.csv", csv_of("எண்;கருத்து;வகை", ";")),
    "counts named comments": ("a.csv", csv_of("Comments,Caption,Tone")),
    "counts named text": ("a.csv", csv_of("Text,Message,Tone")),
    "a full stop": ("a.csv", csv_of("id,text,label") + "."),
}


@pytest.mark.parametrize("form", EXPORTS)
def test_an_export_reads_like_a_clean_file(form):
    assert labelled(saved(*EXPORTS[form])) == ROWS


def test_a_dotted_column_can_be_asked_for_but_never_a_list():
    path = saved(*EXPORTS["youtube"])
    assert labelled(path, text_column="snippet.topLevelComment.snippet.textDisplay")[0][0] == f"<b>{ROWS[0][0]}</b>"
    with pytest.raises(DravidaError, match="holds lists"):
        labelled(path, text_column="replies.comments.snippet.textDisplay")


@pytest.mark.parametrize("form", [form for form in EXPORTS if "youtube" in form])
def test_replies_are_named_and_can_be_labelled(form):
    name, content = EXPORTS[form]
    path = saved(name, content)
    assert 'pass `sheet="replies.comments"`' in str(read_table(path, ReadOptions()).reading)
    (reading,) = dravida.label_files(
        "language", path, "out.csv", reading=ReadOptions(sheet="replies.comments")
    ).readings
    assert (reading.text_column, reading.further_texts) == ("snippet.textOriginal", None)
    assert cells(Path("out.csv"))["parent.label"] == [label for _, label in ROWS]


def test_a_long_post_is_not_taken_for_its_comments():
    posts = [{"body": "a long post " * 30, "answers": [{"body": "semma padam", "likes": 1}]}]
    options = ReadOptions(sheet="answers")
    done = dravida.label_files("language", saved("a.json", json.dumps(posts)), "out.csv", reading=options)
    assert done.readings[0].text_column == "body"


@pytest.mark.parametrize("cell", [{"textOriginal": "semma padam"}, [{"text": "it's ok"}], ["semma", "padam"]])
def test_printed_values_are_not_classified(cell):
    pandas.DataFrame({"text": [cell] * 3, "label": "good"}).to_csv("a.csv")
    with pytest.raises(DravidaError, match="printed lists or dictionaries"):
        dravida.label_files("language", "a.csv", "out.csv")
    with pytest.raises(DravidaError, match="printed lists or dictionaries"):
        dravida.load_dataset("a.csv")


def test_a_csv_of_one_column_is_called_that():
    assert "one column, header in row 1" in str(read_table(saved("a.csv", 'text\n"a, b"\nc\n'), ReadOptions()).reading)


def test_comments_under_each_video_keep_their_video():
    videos = [{"video": name, "comments": [{"text": f"{name} semma"}, {"text": "mokka"}]} for name in "ab"]
    assert cells(saved("a.json", json.dumps(videos)))["parent.video"] == ["a", "a", "b", "b"]


def test_a_comment_is_no_header_for_having_a_blank_line_above_it():
    assert cells(saved("a.txt", "semma\n\nreview\n\nmokka"))["text"][::2] == ["semma", "review", "mokka"]


def test_half_an_emoji_is_replaced():
    assert cells(saved("a.jsonl", '{"text":"a \\ud83d"}\n{"text":"\\ud83d\\ude0d"}'))["text"] == ["a \ufffd", "😍"]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", csv_of("", ";", ";").lstrip() + "\n7;vera level ;) mass;good;", "Row 7 has 5 cells"),
        ("a.csv", csv_of("id,text,label,note", end=",") + "\n7,semma, mass,good,", "Row 8 has 5 cells"),
        ("a.csv", 'id,text\n1,a b\n2,"padam\n3,c d\n4,tv 55"\n5,e f\n', "Row 3 has a stray quotation"),
        ("a.csv", 'text,label\na b,x\n"padam,y\nc d,x\ntv 55",y\ne f,y\n', "Row 3 has a stray quotation"),
        ("a.csv", 'text\n"padam\n' + "semma\n" * 20 + 'tv 55"\n', "Row 2 has a stray quotation"),
        ("a.json", json.dumps({"train": RECORDS, "test": RECORDS}), r"Several lists hold records \(train, test\)"),
        ("a.jsonl", '{"text": "a", "label": ["x", "x"]}\n{"text": "b", "label": ["x", "y"]}', "annotators' votes"),
        ("a.csv", "Post,Answer,label\n" + "".join(f"A trailer,{a},{b}\n" for a, b in ROWS), "holds the text"),
        ("a.json", '{"kind": "list", "items": []}', "no rows"),
        ("a.csv", " \n", "empty"),
        ("a.csv", "%PDF-1.7\n", "a PDF"),
        ("a.xlsx", "PK\x03\x04", "Not a readable workbook"),
        ("a.json", "[" * 100_000 + "]" * 100_000, "nested too deeply"),
        ("a.jsonl", '{"a":' * 100_000 + "1" + "}" * 100_000, "nested too deeply"),
        ("a.csv", ("x," * 100_000 + "\n") * 2, "100,001 columns"),
        ("a.json", json.dumps([dict.fromkeys(range(100_000), 1)]), "100,000 columns"),
    ],
    ids=lambda value: value[:25],
)
def test_what_cannot_be_read_rightly_is_refused(name, content, message):
    with pytest.raises(DravidaError, match=message):
        labelled(saved(name, content))


def test_a_comment_of_several_lines_with_commas_is_one_comment():
    assert cells(saved("a.csv", 'id,text\n1,a\n2,"semma,mass\nvera,level"\n'))["text"][1] == "semma,mass\nvera,level"
    listing = saved("a.csv", 'id,text\n1,a\n2,"songs\n1,first"\n')
    assert cells(listing, separator=",")["text"] == ["a", "songs\n1,first"]


def test_a_huge_line_or_document_is_refused(monkeypatch):
    monkeypatch.setattr(text, "MAX_LINE_CHARACTERS", 5_000)
    monkeypatch.setattr(records, "MAX_DOCUMENT_BYTES", 5_000)
    with pytest.raises(DravidaError, match="A line is over"):
        cells(saved("a.txt", "fine\n" * 600 + "a" * 6_000))
    with pytest.raises(DravidaError, match="Save it as JSON Lines"):
        cells(saved("a.json", json.dumps(["a" * 6_000])))


def test_rows_are_named_as_a_spreadsheet_shows_them():
    path = saved("a.csv", 'text,label\n"a\nb",x\n\n\nc,y\n\n,x\nd,x\n')
    assert dravida.load_dataset(path).notes == ("train: dropped 1 with no text (row 7).",)


def outcome(path):
    try:
        return {name: list(column) for name, column in cells(path).items()}
    except DravidaError as error:
        return str(error)


@settings(max_examples=200, derandomize=True, deadline=None, database=None)
@given(
    st.lists(st.text(st.sampled_from('a1 ,"\n\r\tப'), max_size=6), min_size=1, max_size=12),
    st.sampled_from([",", "\t"]),
    st.sets(st.integers(0, 11), max_size=2),
    st.sampled_from(["\n", "\r\n"]),
)
def test_arrow_reads_exactly_what_the_careful_reader_does(texts, separator, unquoted, ending):
    content = io.StringIO()
    writer = csv.writer(content, delimiter=separator, lineterminator=ending)
    writer.writerows([["\ufeffA title"], ["id", "text"], [0, "first"]])
    for at, cell in enumerate(texts):
        content.write(f"{at}{separator}{cell}{ending}") if at in unquoted else writer.writerow([at, cell])
    path = saved("a.csv", content.getvalue())
    careful = outcome(path)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(separated, "ARROW_FROM_BYTES", 0)
        patch.setattr(blocks, "BLOCK_BYTES", 40)
        assert outcome(path) == careful


def test_a_large_well_formed_file_stays_in_arrow():
    path = saved("a.csv", "id,text\n" + '007,"semma, ""vera""\nlevel"\n' * 50_000)
    batches = list(read_table(path, ReadOptions()).batches)
    assert all(is_arrow(batch["text"]) for batch in batches) and sum(len(batch["id"]) for batch in batches) == 50_000
    assert (batches[0]["id"][0].as_py(), batches[0]["text"][0].as_py()) == ("007", 'semma, "vera"\nlevel')


TYPED = {
    "Comment": ["padam semma", "mokka da"],
    "Posted": [datetime.datetime(2024, 1, 4), datetime.datetime(2024, 1, 5, 10, 30)],
    "At": [datetime.time(9, 5), None],
    "Pinned": [True, False],
    "Likes": [None, 2],
    "Share": [1, 0.5],
}


def test_a_report_keeps_its_types_in_a_workbook_and_in_parquet():
    book = openpyxl.Workbook()
    for row in [[], [None, "Post:", "A trailer"], [], [None, *TYPED], *([None, *row] for row in zip(*TYPED.values()))]:
        book.active.append(row)
    book.create_sheet("Notes").append(["Comment"])
    book["Notes"].sheet_state = "hidden"
    book.create_sheet("About").append(["Exported on Monday"])
    book.save("a.xlsx")
    for output in ("b.xlsx", "b.parquet"):
        (reading,) = dravida.label_files("sentiment-tamil", "a.xlsx", output).readings
    assert str(reading) == "a.xlsx: sheet 'Sheet', header in row 4, text from 'Comment'."
    written = {column[0]: list(column[1:]) for column in zip(*openpyxl.load_workbook("b.xlsx").active.values)}
    for table in (written, pyarrow.parquet.read_table("b.parquet").to_pydict()):
        assert {name: table[name] for name in TYPED} == TYPED and table["Pinned"][0] is True


def test_parquet_widens_a_column_rather_than_lose_a_later_value():
    day, moment = datetime.date(2024, 1, 4), datetime.datetime(2024, 1, 5, 10, 30)
    first = {"posted": [day], "likes": [1], "late": [None], "mixed": [7], "huge": [2**60 + 1]}
    second = {"posted": [moment], "likes": [1.5], "late": [True], "mixed": ["many"], "huge": [0.5]}
    write_table(Path("a.parquet"), list(first), [first, second])
    assert pyarrow.parquet.read_table("a.parquet").to_pydict() == {
        "posted": [datetime.datetime(2024, 1, 4), moment],
        "likes": [1, 1.5],
        "late": [None, True],
        "mixed": ["7", "many"],
        "huge": [str(2**60 + 1), "0.5"],
    }


def test_nanoseconds_survive():
    table = pyarrow.table({"text": ["semma"], "at": pyarrow.array([1_700_000_000_000_000_001], "timestamp[ns]")})
    pyarrow.parquet.write_table(table, "a.parquet")
    for output in ("b.parquet", "b.jsonl", "b.csv", "b.xlsx"):
        dravida.label_files("sentiment-tamil", "a.parquet", output)
    assert pyarrow.parquet.read_table("b.parquet").select([0, 1]) == table
    assert cells(Path("b.jsonl"))["at"] == cells(Path("b.csv"))["at"] == ["2023-11-14T22:13:20.000000001"]


def test_a_workbook_that_would_fill_the_memory_is_refused(monkeypatch):
    book = openpyxl.Workbook()
    book.active["A1"], book.active["A2"] = "text", "semma"
    book.active["Z1048576"].number_format = "0.0"
    book.save("styled.xlsx")
    assert cells(Path("styled.xlsx")) == {"text": ["semma"]}
    book.active["Z1048576"] = "far"
    book.save("far.xlsx")
    with pytest.raises(DravidaError, match="row 1,048,576 and column 26"):
        cells(Path("far.xlsx"))
    with zipfile.ZipFile("far.ods", "w") as archive:
        cell = '<table:table-cell office:value-type="string" table:number-columns-repeated="999"/>'
        archive.writestr("content.xml", f'<table:table-row table:number-rows-repeated="99999">{cell}</table:table-row>')
    with pytest.raises(DravidaError, match="row 99,999 and column 999"):
        cells(Path("far.ods"))
    with xlsxwriter.Workbook("repeated.xlsx") as repeated:
        repeated.add_worksheet().write_column(0, 0, ["text", *["semma " * 5_000] * 50, *["ok"] * 500])
    with zipfile.ZipFile("repeated.ods", "w") as archive:
        cell = f'<table:table-cell office:value-type="string">{"x" * 30_000}</table:table-cell>'
        archive.writestr("content.xml", f'<table:table-row table:number-rows-repeated="50">{cell}</table:table-row>')
    monkeypatch.setattr(workbook_limits, "MAX_TEXT_BYTES", 2 << 20)
    assert len(cells(Path("repeated.xlsx"))["text"]) == 550
    monkeypatch.setattr(workbook_limits, "MAX_TEXT_BYTES", 1 << 20)
    for name in ("repeated.xlsx", "repeated.ods"):
        with pytest.raises(DravidaError, match="texts in its cells come to 1 MB"):
            cells(Path(name))
    monkeypatch.setattr(workbook_limits, "MAX_UNPACKED_BYTES", 1_000)
    with pytest.raises(DravidaError, match="unpacks to"):
        cells(Path("styled.xlsx"))


SENTENCES = [(["Ravi", ",", "1/2", "."], ["B-PER", "O", "O", "O"]), (["it's", "!"], ["O", "O"])]
WORDS = [pair for sentence in SENTENCES for pair in zip(*sentence)]
TAGGED = {
    "printed lists": ("a.csv", pandas.DataFrame(SENTENCES, columns=["tokens", "tags"]).to_csv(index=False)),
    "printed arrays": (
        "a.tsv",
        "tokens\ttags\n" + "".join(f"[{' '.join(map(repr, a))}]\t[{' '.join(map(repr, b))}]\n" for a, b in SENTENCES),
    ),
    "slashes": ("a.txt", "".join(" ".join(map("/".join, zip(*sentence))) + "\n\n" for sentence in SENTENCES)),
    "underscores": ("a.txt", "".join(" ".join(map("_".join, zip(*sentence))) + "\n" for sentence in SENTENCES)),
    "no ids": ("a.csv", pandas.DataFrame(WORDS, columns=["Word", "Tag"]).to_csv(index=False)),
    "an id a word": ("a.tsv", pandas.DataFrame(WORDS, columns=["Word", "Tag"]).to_csv(index_label="id", sep="\t")),
}


@pytest.mark.parametrize("form", TAGGED)
def test_tagged_sentences_as_tools_save_them(form):
    assert [(row.input, row.label) for _, row in read_tagged(saved(*TAGGED[form]), ReadOptions())] == SENTENCES


PREDICTED = "text,label,score,language,{}\na b,good,0.6,tamil,{}\nc d,good,0.9,tamil,\ne f,bad,0.7,tulu,{}\n"


@pytest.mark.parametrize("column", ["corrected_label", "Right answer", "sentiment"])
def test_corrections_are_learnt_and_our_own_predictions_are_not(column):
    assert labelled(saved("a.csv", PREDICTED.format(column, "bad", "bad"))) == [("a b", "bad"), ("e f", "bad")]


def test_corrections_beside_labels_with_no_scores_or_beside_predictions():
    assert labelled(saved("a.csv", "text,label,fixed\na b,good,bad\nc d,bad,\n")) == [("a b", "bad")]
    assert labelled(saved("a.csv", "text,label,predicted_label,score\na b,x,good,0.6\n")) == [("a b", "x")]


@pytest.mark.parametrize(
    ("cells", "message"), [(("corrected_label", "", ""), "is empty"), (("correct", "no", "yes"), "Cannot tell")]
)
def test_predictions_are_not_learnt_for_want_of_corrections(cells, message):
    with pytest.raises(DravidaError, match=message):
        labelled(saved("a.csv", PREDICTED.format(*cells)))


@pytest.mark.parametrize(
    ("content", "raters"),
    [
        ("".join(f"{label}\t{words}\n" for words, label in ROWS), None),
        ("text\tlabel\tlikes\treplies\n" + "".join(f"{a}\t{b}\t0\t0\n" for a, b in ROWS), None),
        ("text\tlabel\tprediction\n" + "".join(f"{words}\t{label}\tgood\n" for words, label in ROWS), None),
        ("text\tAnu\tBala\n" + "".join(f"{words}\t{label}\tgood\n" for words, label in ROWS), 2),
        ("text\trater\tlabel\n" + "".join(f"{a}\t{name}\t{b}\n" for name in "ABC" for a, b in ROWS), 3),
    ],
    ids=["label first", "counts", "a model", "a column a rater", "a row a rating"],
)
def test_raters_are_found_and_never_invented(capsys, content, raters):
    dravida_command("data", "check", saved("a.tsv", content), "--json")
    assert json.loads(capsys.readouterr().out).get("agreement", {}).get("raters") == raters


def test_spans_are_never_taken_for_tags():
    with pytest.raises(DravidaError, match="marks spans"):
        dravida.load_dataset(saved("a.jsonl", '{"text": "Ravi", "label": [[0, 4, "PER"]]}'), task="tag")


def test_scores_shown_as_percentages_still_mark_our_own_labels():
    content = "text,label,score,verdict\na b,positive,90%,negative\nc d,negative,55.5%,positive\n"
    assert labelled(saved("a.csv", content)) == [("a b", "negative"), ("c d", "positive")]
