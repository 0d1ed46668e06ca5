"""fastText as its users run it. As a script it is `fasttext predict-prob`: MODEL INPUT OUTPUT."""

import csv
import sys
from itertools import islice
from pathlib import Path
from typing import Any, TextIO

import fasttext

SUBWORDS = {"minn": 2, "maxn": 5, "wordNgrams": 2}


def one_line(text: str) -> str:
    return " ".join(text.lower().split())


def train(texts: list[str], labels: list[str], path: Path, **options: Any) -> Any:
    path.write_text("".join(f"__label__{label} {one_line(text)}\n" for text, label in zip(texts, labels)), "utf-8")
    # Its command line's 12 threads: with fewer than 10, fastText leaves part of its matrix uninitialised.
    return fasttext.train_supervised(str(path), dim=16, epoch=10, lr=0.3, thread=12, verbose=0, **options)


def label_lines(model: Any, source: TextIO, target: TextIO) -> None:
    """Only the label and its score are written, as by `fasttext predict-prob`."""
    while lines := [line.rstrip("\n").lower() for line in islice(source, 10_000)]:
        target.writelines(f"{label[0]} {score[0]:.6f}\n" for label, score in zip(*model.predict(lines)))


def label_table(model: Any, source: TextIO, target: TextIO) -> None:
    reader, writer = csv.reader(source), csv.writer(target)
    writer.writerow([*next(reader), "label", "score"])
    while rows := list(islice(reader, 10_000)):
        answers = model.predict([row[0].lower().replace("\n", " ") for row in rows])
        writer.writerows([*row, label[0], f"{score[0]:.6f}"] for row, label, score in zip(rows, *answers))


if __name__ == "__main__":
    with Path(sys.argv[2]).open(encoding="utf-8") as source, Path(sys.argv[3]).open("w", encoding="utf-8") as target:
        (label_table if sys.argv[2].endswith(".csv") else label_lines)(fasttext.load_model(sys.argv[1]), source, target)
