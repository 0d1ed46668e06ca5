"""fastText as its users run it. As a script it is `fasttext predict-prob`: MODEL INPUT OUTPUT."""

import sys
from itertools import islice
from pathlib import Path
from typing import Any

import fasttext

SUBWORDS = {"minn": 2, "maxn": 5, "wordNgrams": 2}


def one_line(text: str) -> str:
    return " ".join(text.lower().split())


def train(texts: list[str], labels: list[str], path: Path, **options: Any) -> Any:
    path.write_text("".join(f"__label__{label} {one_line(text)}\n" for text, label in zip(texts, labels)), "utf-8")
    return fasttext.train_supervised(str(path), dim=16, epoch=10, lr=0.3, thread=1, verbose=0, **options)


if __name__ == "__main__":
    model = fasttext.load_model(sys.argv[1])
    with Path(sys.argv[2]).open(encoding="utf-8") as source, Path(sys.argv[3]).open("w", encoding="utf-8") as target:
        while lines := [line.rstrip("\n").lower() for line in islice(source, 10_000)]:
            target.writelines(f"{label[0]} {score[0]:.6f}\n" for label, score in zip(*model.predict(lines)))
