import datetime
import json
import re
import shlex
from pathlib import Path

import pytest
from scipy.stats import binomtest
from support import dravida_command, refusal
from test_tables import cells

import dravida
from dravida.errors import DravidaError

TABLE = {
    "video": ["a"] * 30 + ["<b>"] * 10 + [None],
    "text": [f"padam semma take {n}" for n in range(24)] + [f"padam mokka <script>{n}" for n in range(16)] + [""],
    "label": ["positive"] * 24 + ["negative"] * 16 + [None],
}


def test_counts_shares_and_wilson_intervals():
    summary = dravida.summarize(TABLE, by="Video")
    rows = [(row["group"], row["label"], row["rows"], row["share"]) for row in summary.table()]
    assert rows == [
        ("a", "positive", 24, 0.8),
        ("a", "negative", 6, 0.2),
        ("<b>", "positive", 0, 0),
        ("<b>", "negative", 10, 1),
    ]
    interval = binomtest(24, 30).proportion_ci(method="wilson")
    assert summary.groups[0].shares["positive"][2:] == pytest.approx(tuple(interval), abs=1e-6)
    assert summary.unlabelled == 1 and "24 = 80.0% (62.7–90.5)" in str(summary)


def test_the_page_has_telling_words_and_examples_and_runs_nothing():
    summary = dravida.summarize(TABLE, by="video")
    assert {word for word, _ in summary.words["positive"]} == {"semma", "take"}
    assert len(summary.examples["negative"]) == 5 and all("mokka" in text for text in summary.examples["negative"])
    page = summary.html()
    assert "&lt;script&gt;" in page and "&lt;b&gt;" in page and not re.search("<script|https?:", page)


@pytest.mark.parametrize(
    "dates",
    [
        [datetime.datetime(2024, 1, 28, 23), datetime.date(2024, 1, 29), datetime.date(2024, 2, 1)],
        ["2024-01-28T23:00:00+05:30", "2024-01-29 08:00", "2024/2/1"],
        ["28/01/2024 11:00 PM", "29-01-2024", "1.2.24"],
        ["1/28/2024", "1/29/2024", "2/1/2024"],
        ["Sun Jan 28 20:19:24 +0000 2024", "29 January 2024", "Feb 1, 2024, 9:05 AM"],
        [1706400000, 1706486400000, "1706745600.5"],
    ],
)
def test_dates_as_exports_write_them(dates):
    def groups(**options):
        summary = dravida.summarize({"posted": dates, "label": ["a"] * 3}, **options)
        return {group.name: group.rows for group in summary.groups}

    assert groups(by="week") == {"2024-01-22": 1, "2024-01-29": 2}
    assert groups(by="posted", per="month") == {"2024-01": 2, "2024-02": 1}


def test_a_doubtful_date_is_not_guessed():
    table = {"posted": ["01/02/2024", "03/02/2024"], "label": ["a", "b"]}
    with pytest.raises(DravidaError, match="01/02/2024 may have its day or its month first"):
        dravida.summarize(table, by="posted")
    assert dravida.summarize(table, by="month", day_first=True).groups[0][:2] == ("2024-02", 2)
    with pytest.raises(DravidaError, match="Row 2 has '2 days ago'"):
        dravida.summarize(table | {"posted": ["2024-01-01", "2 days ago"]}, by="posted", per="day")


def test_the_command_counts_the_predictions_and_replaces_only_its_own_page(capsys):
    Path("a.csv").write_text("text,label,predicted_label,score\na b,mine,good,0.6\n")
    for _ in range(2):
        dravida_command("summarize", "a.csv", "--json")
        assert json.loads(capsys.readouterr().out)[0]["label"] == "good"
    Path("a-summary.html").write_text("mine")
    assert "not a summary" in refusal(capsys, "summarize", "a.csv")
    assert Path("a-summary.html").read_text() == "mine"


def test_the_manuals_analysis_runs_as_written(capsys):
    page = (Path(__file__).parents[1] / "docs" / "analysis.md").read_text(encoding="utf-8")
    for kind, name, block in re.findall(r'^```(\w+)(?: title="(.+)")?\n((?s:.*?))^```', page, re.MULTILINE):
        if name:
            Path(name).write_text(block, encoding="utf-8")
        elif kind == "python":
            exec(block, {})
        for command in block.splitlines() if kind == "sh" else []:
            dravida_command(*shlex.split(command, comments=True)[1:])
    assert cells(Path("all.xlsx"))["file"] == ["trailer.json"] * 3 + ["song.csv"] * 5
    assert cells(Path("review.xlsx"))["corrected_label"] == [None] * 4
    assert re.search(r"^song +5 ", capsys.readouterr().out, re.MULTILINE)
    assert "By video" in Path("all-summary.html").read_text(encoding="utf-8")
    assert "By week of" in Path("weeks.html").read_text(encoding="utf-8")
