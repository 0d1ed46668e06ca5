import csv
import json
from pathlib import Path

import openpyxl
import pyarrow
import pyarrow.parquet
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dravida.data.files.layout import ReadOptions
from dravida.data.files.tables import read_table
from dravida.data.files.writing import write_table
from dravida.data.loading import from_files
from dravida.data.tagged import read_tagged
from dravida.errors import DravidaError

ROWS = [("padam semma, vera level", "good"), ("படம் மொக்கை", "bad"), ("nan", "good"), ("NA null None", "bad")] * 2


def lines(separator, header=("text", "label"), ending="\n"):
    rows = [header, *ROWS] if header else ROWS
    return "".join(separator.join(f'"{cell}"' if separator in cell else cell for cell in row) + ending for row in rows)


def saved(name, content, encoding="utf-8"):
    Path(name).write_bytes(content.encode(encoding))
    return Path(name)


def labelled(path, **options):
    return [(row.input, row.label) for row in from_files("classify", {"train": path}, ReadOptions(**options)).train]


def cells(path, **options):
    return read_table(path, ReadOptions(**options)).whole()


AS_SAVED = {
    "comma": ("a.csv", lines(",")),
    "semicolon": ("a.csv", lines(";")),
    "tab named csv": ("a.csv", lines("\t")),
    "comma named tsv": ("a.tsv", lines(",")),
    "pipe": ("a.txt", lines("|")),
    "crlf": ("a.csv", lines(",", ending="\r\n")),
    "cr": ("a.csv", lines(",", ending="\r")),
    "bom": ("a.csv", lines(","), "utf-8-sig"),
    "utf-16": ("a.txt", lines("\t"), "utf-16"),
    "no header": ("a.tsv", lines("\t", None)),
    "no header, commas": ("a.csv", lines(",", None)),
    "title": ("a.csv", "Comments of May\n\n" + lines(",")),
    "padded title": ("a.csv", "Comments,\n,\n" + lines(",")),
    "excel hint": ("a.csv", "sep=;\n" + lines(";")),
    "trailing tabs": ("a.tsv", lines("\t", ending="\t\t\n")),
    "empty rows": ("a.csv", lines(",", ending="\n\n") + ",\n"),
    "other names": ("a.csv", lines(",", ("COMMENT ", "Category"))),
    "unknown names": ("a.csv", lines(",", ("Karuthu", "Vagai"))),
    "json lines": ("a.jsonl", "".join(json.dumps({"Sentence": text, "label": label}) + "\n\n" for text, label in ROWS)),
    "json": ("a.json", json.dumps([{"text": text, "label": label} for text, label in ROWS], indent=1)),
    "json lines named json": ("a.json", "\n".join(json.dumps({"text": text, "label": label}) for text, label in ROWS)),
    "json named jsonl": ("a.jsonl", json.dumps([{"text": text, "label": label} for text, label in ROWS], indent=1)),
    "a line of spaces": ("a.csv", lines(",", ending="\n  \n")),
    "invisible marks in labels": ("a.csv", lines(",").replace("good", "good\u200b", 1)),
    "json columns": ("a.json", json.dumps(dict(zip(("text", "label"), zip(*ROWS))))),
}


@pytest.mark.parametrize("form", AS_SAVED)
def test_a_file_as_people_save_it_reads_like_a_clean_one(form):
    assert labelled(saved(*AS_SAVED[form])) == ROWS


def test_a_workbook_with_a_title_and_numeric_labels():
    book = openpyxl.Workbook()
    for row in [["Survey"], [], ["Comment", "Class"], ["semma", 1], ["nan", 0.0], [100, "1"]]:
        book.active.append(row)
    book.save("a.xlsx")
    assert labelled(Path("a.xlsx")) == [("semma", "1"), ("nan", "0"), ("100", "1")]


def test_stray_quotes_in_a_tsv_do_not_join_rows():
    texts = ['"semma padam', "mokka", 'vera level"']
    assert cells(saved("a.tsv", "text\n" + "\n".join(texts)))["text"] == texts
    assert cells(saved("a.tsv", "text\tlabel\n" + "".join(f"{text}\tx\n" for text in texts)))["text"] == texts


@pytest.mark.parametrize("separator", [",", "\t"])
def test_quoted_line_breaks_stay_inside_their_text(separator):
    path = saved("a.csv", f'text{separator}label\n"one\n\n""two"""{separator}a\nthree{separator}b\n')
    assert labelled(path) == [('one\n\n"two"', "a"), ("three", "b")]


@pytest.mark.parametrize("name", ["a.txt", "a.csv"])
def test_plain_lines_keep_their_commas(name):
    texts = ["semma, vera level", "mokka", "", "good, bad; ugly", "nan"]
    assert cells(saved(name, "\n".join(texts))) == {"text": texts}
    assert cells(saved(name, "text\n" + "\n".join(texts))) == {"text": texts}


def test_one_line_with_a_comma_is_one_text():
    assert cells(saved("a.txt", "nice, review\n")) == {"text": ["nice, review"]}


def test_labels_that_differ_in_case_or_spacing_are_one_class():
    path = saved("a.csv", "text,label\na,Positive\nb,positive \nc,POSITIVE\nd,Positive\ne,-1\nf,1\ng,1.0\nh,None\n")
    assert from_files("classify", {"train": path}, ReadOptions()).labels == ["-1", "1", "None", "Positive"]


def test_dropped_rows_are_reported_with_the_reason():
    path = saved("a.csv", f"text,label\na,x\n,x\nb,\n{'c' * 20_001},y\nd,y\n")
    notes = " ".join(from_files("classify", {"train": path}, ReadOptions()).notes)
    assert all(part in notes for part in ("no text (row 3)", "no label (row 4)", "20,000 characters (row 5)"))


@pytest.mark.parametrize(
    ("content", "encoding", "message"),
    [
        ("text,label\ncafé,x\n", "cp1252", "`encoding=`"),
        ("text,label\na,x\nb, c,y\n", "utf-8", "Row 3 has 3 cells"),
        ('text,label\na,x\n"b,y\nc,x\n', "utf-8", "Row 3"),
        ("one two,three four\nfive six,seven eight\n", "utf-8", "`header=False`"),
        ("comment,review,label\na b,c d,x\ne f,g h,y\n", "utf-8", "`text_column=`"),
        ("", "utf-8", "no rows"),
    ],
)
def test_an_unclear_file_gets_a_message_that_names_the_cause(content, encoding, message):
    with pytest.raises(DravidaError, match=message):
        labelled(saved("a.csv", content, encoding))


@settings(max_examples=60, derandomize=True, deadline=None, database=None)
@given(
    st.lists(st.text(st.sampled_from('ab ,;"\n\t|பல்😍'), max_size=8).map("x".__add__), min_size=1, max_size=5),
    st.sampled_from([".csv", ".tsv", ".jsonl", ".parquet", ".xlsx"]),
)
def test_what_is_written_reads_back(texts, suffix):
    table = {"id": [f"00{number}" for number in range(len(texts))], "text": texts, "label": ["a"] * len(texts)}
    write_table(Path("a" + suffix), list(table), [table])
    assert cells(Path("a" + suffix)) == table


def test_no_cell_can_run_as_a_formula():
    texts = ['=HYPERLINK("x")', "+cmd", "@fan", "-1.5", "-a", " =1", "<r>x</r>", "http://x.in"]
    for suffix in (".csv", ".xlsx", ".jsonl", ".parquet"):
        write_table(Path("a" + suffix), ["=text"], [{"=text": texts}])
    guarded = ["'=text", *("'" + text if index in (0, 1, 2, 4, 5) else text for index, text in enumerate(texts))]
    assert [row[0] for row in csv.reader(Path("a.csv").read_text().splitlines())] == guarded
    column = openpyxl.load_workbook("a.xlsx").active["A"]
    assert [(cell.value, cell.data_type) for cell in column] == [(text, "s") for text in ["=text", *texts]]
    assert cells(Path("a.jsonl")) == pyarrow.parquet.read_table("a.parquet").to_pydict() == {"=text": texts}


SENTENCES = [(["nenu", "#", "nan"], ["PRON", "SYM", "null"]), (["undi"], ["VERB"])]
CONLLU = "# text = x\n1-2\tnenu#\t_\t_\t_\t_\t_\t_\t_\t_\n" + "\n".join(
    "".join(f"{at}\t{word}\t_\t{tag}\t_\t_\t0\t_\t_\t_\n" for at, (word, tag) in enumerate(zip(*sentence), 1))
    for sentence in SENTENCES
)
TAGGED = {
    "tabs": ("a.txt", "nenu\tPRON\n#\tSYM\nnan\tnull\n\nundi\tVERB\n"),
    "spaces, crlf": ("a.conll", "nenu PRON\r\n# SYM\r\nnan null\r\n\r\n\r\nundi VERB"),
    "languages": ("a.tsv", "nenu\tte\tPRON\n#\tuniv\tSYM\nnan\tte\tnull\n\t\t\nundi\tte\tVERB\n", "utf-16"),
    "header": ("a.tsv", "Word\tPOS\nnenu\tPRON\n#\tSYM\nnan\tnull\n\nundi\tVERB\n"),
    "conllu": ("a.conllu", CONLLU),
    "json lines": ("a.jsonl", "\n".join(json.dumps({"tokens": words, "tags": tags}) for words, tags in SENTENCES)),
    "a row a word": ("a.csv", "Sentence #,Word,Tag\n1,nenu,PRON\n,#,SYM\n,nan,null\n2,undi,VERB\n"),
    "a row a sentence": ("a.csv", "sentence,tags\nnenu # nan,PRON SYM null\nundi,VERB\n"),
}


@pytest.mark.parametrize("form", TAGGED)
def test_tagged_sentences_in_every_layout(form):
    assert [(row.input, row.label) for _, row in read_tagged(saved(*TAGGED[form]), ReadOptions())] == SENTENCES


def test_a_missing_tag_names_its_line():
    with pytest.raises(DravidaError, match="Line 2"):
        read_tagged(saved("a.conll", "a\tX\nb\nc\tY\n"), ReadOptions())
