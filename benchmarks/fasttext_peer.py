"""fastText as its users run it. As a script it labels a CSV file, INPUT OUTPUT MODEL…, or learns one, INPUT MODEL."""

import csv
import sys
from collections.abc import Iterable
from itertools import islice
from pathlib import Path
from typing import Any, TextIO

import fasttext

SUBWORDS = {"minn": 2, "maxn": 5, "wordNgrams": 2}
MANY_LABELS = {"dim": 64, "epoch": 50, "lr": 1.0}


def one_line(text: str) -> str:
    return " ".join(text.lower().split())


def train(texts: list[str], labels: list[str], path: Path, **options: Any) -> Any:
    path.write_text("".join(f"__label__{label} {one_line(text)}\n" for text, label in zip(texts, labels)), "utf-8")
    # Its command line's 12 threads: with fewer than 10, fastText leaves part of its matrix uninitialised.
    return fasttext.train_supervised(str(path), thread=12, verbose=0, **{"dim": 16, "epoch": 10, "lr": 0.3} | options)


def predict(model: Any, texts: Iterable[str]) -> list[str]:
    return [labels[0].removeprefix("__label__") for labels in model.predict(list(map(one_line, texts)))[0]]


def learn_table(source: TextIO, path: Path) -> None:
    _, *rows = csv.reader(source)
    texts, labels = map(list, zip(*rows))
    options = SUBWORDS | (MANY_LABELS if len(set(labels)) > 16 else {})
    train(texts, labels, path.with_suffix(".txt"), **options).save_model(str(path))


def label_table(models: list[Any], source: TextIO, target: TextIO) -> None:
    """The first model's label and score, and each other one's label."""
    reader, writer = csv.reader(source), csv.writer(target)
    writer.writerow([*next(reader), "label", "score", *range(1, len(models))])
    while rows := list(islice(reader, 10_000)):
        lines = [row[0].lower().replace("\n", " ") for row in rows]
        (labels, scores), *others = (model.predict(lines) for model in models)
        columns = zip(rows, labels, scores, *(their_labels for their_labels, _ in others))
        writer.writerows(
            [*row, label[0], f"{score[0]:.6f}", *(other[0] for other in more)] for row, label, score, *more in columns
        )


if __name__ == "__main__":
    with Path(sys.argv[1]).open(encoding="utf-8") as source:
        if models := sys.argv[3:]:
            with Path(sys.argv[2]).open("w", encoding="utf-8") as target:
                label_table(list(map(fasttext.load_model, models)), source, target)
        else:
            learn_table(source, Path(sys.argv[2]))
