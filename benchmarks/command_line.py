"""`dravida predict` on a million real comments, whole process, beside fastText giving sentiment and language."""

import sys
from pathlib import Path
from statistics import median

import fasttext_peer
import numpy as np
import pyarrow
import pyarrow.csv
from common import process, scratch_folder, show

from dravida.data.corpora.comments import source_texts
from dravida.training.ready.material import own_pairs

PREDICT = [sys.executable, "-m", "dravida", "predict", "sentiment-auto"]


def million(folder: Path) -> Path:
    path = folder / "million.csv"
    if not path.exists():
        pyarrow.csv.write_csv(pyarrow.table({"text": source_texts("youtube-tamil")[:1_000_000]}), path)
    return path


def peer_model(folder: Path, kind: str) -> Path:
    path = folder / f"{kind}.bin"
    if not path.exists():
        texts, labels = map(list, zip(*own_pairs("labelled-comments", kind)))
        fasttext_peer.train(texts, labels, folder / "fasttext.txt", **fasttext_peer.SUBWORDS).save_model(str(path))
    return path


if __name__ == "__main__":
    folder = scratch_folder()
    source, output = million(folder), folder / "out.csv"
    peers = [peer_model(folder, kind) for kind in ("sentiment", "language")]
    commands = {
        "sentiment-auto": [*PREDICT, source, "--output", output],
        "with --also offensive": [*PREDICT, source, "--also", "offensive", "--output", output],
        "fastText, subwords": [sys.executable, fasttext_peer.__file__, source, output, *peers],
    }
    process(*commands["sentiment-auto"])  # compiles the kernels, if need be
    results = np.median([[process(*command)[:2] for command in commands.values()] for _ in range(3)], axis=0)
    rows = [
        [name, f"{taken:.1f}", f"{results[-1, 0] / taken:.1f}×", f"{peak:.0f}"]
        for name, (taken, peak) in zip(commands, results)
    ]
    show("A million comments, CSV to CSV", [["", "seconds", "against fastText", "peak MB"], *rows])
    cold = median(process(*PREDICT, stdin=b"padam semma mass")[0] for _ in range(5))
    print(f"\nOne comment from a cold start: {cold:.2f} s")
