"""Reading rows that have any number of labels, and telling them from rows that have one."""

import json
from pathlib import Path

import datasets
import pandas
import pytest
from support import dravida_command, refusal, topic_rows

import dravida
from dravida.data.splitting import with_validation
from dravida.errors import DravidaError

ROWS = topic_rows(30)
TEXTS, LISTS = [row["text"] for row in ROWS], [row["labels"] for row in ROWS]
NAMES = ["acting", "music", "story"]


def read(cells, **options):
    table = {"text": [f"comment number {at}" for at in range(len(cells))], "label": cells}
    return [row.shown_label for row in dravida.load_dataset(table, **options).train]


def flags(yes, no):
    return pandas.DataFrame({"text": TEXTS} | {name: [yes if name in own else no for own in LISTS] for name in NAMES})


@pytest.mark.parametrize(
    "write",
    [
        list,
        tuple,
        set,
        str,
        json.dumps,
        ",".join,
        ", ".join,
        ";".join,
        " | ".join,
        lambda own: str(tuple(own)),
        lambda own: str(set(own)),
        lambda own: f" {own}",
        lambda own: f"[{', '.join(own)}]",
    ],
)
def test_every_way_to_write_several_labels_gives_the_same_lists(write):
    assert [] in LISTS and read(list(map(write, LISTS))) == LISTS


@pytest.mark.parametrize("name", ["a.csv", "a.jsonl", "a.parquet", "a.xlsx", "classes.parquet", "a.txt"])
def test_files_of_lists_need_no_flag(name):
    frame, expected = pandas.DataFrame(ROWS), LISTS
    if name == "classes.parquet":
        kinds = datasets.Features(text=datasets.Value("string"), labels=datasets.List(datasets.ClassLabel(names=NAMES)))
        typed = datasets.Dataset.from_list(ROWS, kinds)
        assert dravida.load_dataset(typed).to_pandas()["label"].tolist() == LISTS
        typed.to_parquet(name)
    elif name == "a.txt":
        rows = [row for row in ROWS if row["labels"]]
        Path(name).write_text("".join(f"__label__{' __label__'.join(row['labels'])} {row['text']}\n" for row in rows))
        expected = [row["labels"] for row in rows]
    elif name == "a.jsonl":
        frame.to_json(name, orient="records", lines=True)
    else:
        getattr(frame, {"a.csv": "to_csv", "a.parquet": "to_parquet", "a.xlsx": "to_excel"}[name])(name, index=False)
    assert dravida.load_dataset(name).to_pandas()["label"].tolist() == expected


@pytest.mark.parametrize(("yes", "no"), [(1, 0), (1.0, 0.0), (True, False), ("Yes", "no"), ("x", None)])
def test_a_column_for_each_label(yes, no):
    flags(yes, no).to_csv("a.csv", index=False)
    for source in (flags(yes, no), "a.csv"):
        assert dravida.load_dataset(source, label_columns=NAMES).to_pandas()["label"].tolist() == LISTS


def test_columns_of_flags_are_not_guessed_at(capsys):
    flags(1, 0).to_csv("a.csv", index=False)
    assert "--label_columns" in refusal(capsys, "train", "classify", "--train_file", "a.csv")
    assert "--label_columns" in refusal(capsys, "train", "classify", "--train_file", "a.csv", "--label_column", *NAMES)
    flags(1, -1).to_csv("b.csv", index=False)
    assert "Row 2 has '-1' in 'acting'" in refusal(capsys, "data", "check", "b.csv", "--label_columns", *NAMES)
    with pytest.raises(DravidaError, match="not both"):
        dravida.load_dataset("a.csv", label_column="music", label_columns=NAMES)


def test_vectors_name_their_labels_by_position():
    assert read([[0, 1, 1], [1, 0, 0], [0, 0, 0]]) == read(["0,1,1", "1,0,0", "0,0,0"]) == [["1", "2"], ["0"], []]
    assert read([[0, 1], [1], [0]]) == [["0", "1"], ["1"], ["0"]]
    assert read([[0, 1], [1, 0]]) == ["1", "0"]


def test_joined_labels_never_silently_become_a_class(caplog):
    cells = ["offensive,targeted", "offensive", "clean", "Targeted, offensive"]
    assert read(cells) == [["offensive", "targeted"], ["offensive"], ["clean"], ["offensive", "targeted"]]
    assert "Multi-label" in caplog.text
    assert read(cells, multi_label=False) == cells


@pytest.mark.parametrize(
    "cells",
    [
        ["offensive,targeted", "clean"] * 3,
        ["Yes, definitely", "Yes", "No"] * 3,
        ["good;bad", *["good", "bad"] * 100],
        ["sport|cricket", "sport|kabaddi", "news|cricket"] * 3,
        ["3,5", "3", "5", "4,5"] * 3,
    ],
)
def test_where_it_is_unclear_the_user_chooses(cells):
    with pytest.raises(DravidaError, match=r"multi_label=True.*multi_label=False"):
        read(cells)
    assert read(cells, multi_label=False) == cells
    assert len(read(cells, multi_label=True)[0]) == 2


def test_a_comma_can_be_part_of_a_name(caplog):
    assert read(["Food, drink", "Travel"]) == ["Food, drink", "Travel"] and "one class" in caplog.text
    assert read(["Food, drink|Travel", "Travel", "Food, drink"] * 2)[:2] == [["Food, drink", "Travel"], ["Travel"]]
    assert read([["Food, drink", "Travel"], ["Food, drink"]]) == [["Food, drink", "Travel"], ["Food, drink"]]
    assert read(["a;b", "a,b", "a", "b"])[:2] == [["a", "b"]] * 2
    assert read(["1,0", "2,0", "1,0"]) == ["1,0", "2,0", "1,0"]


def test_lists_of_one_stay_one_label_unless_asked():
    assert read([["a"], ["b", "B"], []]) == ["a", "b"]
    assert read([["a"], ["b"], []], multi_label=True) == [["a"], ["b"], []]
    with pytest.raises(DravidaError, match="several labels"):
        read([["a"], ["a", "b"]], multi_label=False)


def test_a_row_that_nobody_labelled_is_not_a_row_with_no_labels():
    assert read([["a", "b"], [], None]) == [["a", "b"], []]
    table = {"text": ["one", "two", "three"], "a": [1, 0, None], "b": [1, 0, None]}
    assert len(dravida.load_dataset(table, label_columns=["a", "b"]).train) == 2
    review = {"text": TEXTS[:4], "label": [["a"]] * 4, "score": [0.5] * 4, "corrected_label": ["a;b", "", "a", "a;b"]}
    assert [row.input for row in dravida.load_dataset(review).train] == [TEXTS[0], *TEXTS[2:4]]
    with pytest.raises(DravidaError, match="No row has both"):
        dravida.load_dataset(ROWS, test={"text": TEXTS, "labels": [""] * len(TEXTS)})


def test_all_splits_are_read_alike():
    data = dravida.load_dataset(ROWS, test={"text": ["one", "two"], "labels": ["Music", "story"]})
    assert data.to_pandas("test")["label"].tolist() == [["music"], ["story"]]


def test_validation_gets_its_share_of_a_rare_label():
    rows = [row | {"labels": row["labels"] + ["rare"] * (at < 20)} for at, row in enumerate(topic_rows(400))]
    data = with_validation(dravida.load_dataset(rows))
    assert sum("rare" in row.label for row in data.validation) in (1, 2, 3) and 35 <= len(data.validation) <= 45


def test_checking_and_building(capsys):
    flags(True, False).to_csv("a.csv", index=False)
    dravida_command("data", "check", "a.csv", "--json", "--label_columns", *NAMES)
    facts = json.loads(capsys.readouterr().out)
    assert "agreement" not in facts and facts["splits"]["train"]["labels_a_text"]["0"] == LISTS.count([])
    assert facts["splits"]["train"]["labels"] == {name: sum(name in own for own in LISTS) for name in NAMES}
    dravida_command("data", "build", "a.csv", "--output_dir", "built", "--label_columns", *NAMES)
    assert dravida.load_dataset("built").to_pandas()["label"].tolist() == LISTS
