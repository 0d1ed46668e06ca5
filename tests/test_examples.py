"""The notebooks, and the code in the Python manual and the README, run as they are written."""

import re
import shutil
from pathlib import Path

import nbformat
import pandas as pd
from nbclient import NotebookClient
from support import ROOT, sample

import dravida


def shown_by(name):
    """Runs a notebook in a real kernel, and gives the HTML and Markdown that it showed."""
    shutil.copytree(ROOT / "examples", ".", dirs_exist_ok=True)
    notebook = NotebookClient(nbformat.read(name, as_version=4), timeout=300).execute()
    outputs = [output.get("data", {}) for cell in notebook.cells for output in cell.get("outputs", [])]
    return "".join(data.get(kind, "") for data in outputs for kind in ("text/html", "text/markdown"))


def code_in(page):
    return re.findall(r"```python\n(.*?)```", (ROOT / page).read_text(encoding="utf-8"), re.DOTALL)


def test_entering_a_shared_task():
    shown = shown_by("enter_a_shared_task.ipynb")
    assert "<svg" in shown and "paired permutation p" in shown
    submitted = pd.read_csv("submission.tsv", sep="\t")
    assert list(submitted.iloc[:, -1]) == dravida.load("runs/entry").predict(sample().to_pandas("test").text)


def test_labelling_and_summarising_a_file():
    assert "trailer" in shown_by("label_and_summarise.ipynb") and "trailer" in Path("summary.html").read_text()
    labelled = pd.read_parquet("labelled.parquet")
    assert list(labelled.label) == dravida.load("sentiment-auto").predict(labelled.comment)


def test_the_python_manual():
    names = {}
    exec("\n".join(code for code in code_in("docs/python.md") if "logging" not in code), names)
    assert len(names["comparison"].differences) == 3 and dravida.load("runs/searched").labels == sample().labels


def test_the_readmes_three_lines():
    sample().to_pandas().to_csv("comments.csv", index=False)
    exec(next(code for code in code_in("README.md") if "dravida.train" in code), {})
    assert dravida.load("runs/mine").metrics["validation"]["n"] == 5
