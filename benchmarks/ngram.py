"""The n-gram model beside fastText and scikit-learn, on Tamil: training, the Python API and the command line."""

import argparse
import random
import sys
from pathlib import Path
from statistics import median
from typing import Any

import fasttext_peer
import numpy as np
from common import corpus, in_turns, process, scratch_folder, seconds, show
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score
from sklearn.pipeline import make_pipeline

from dravida.data.corpora.sentiment import BY_LANGUAGE
from dravida.data.examples import Dataset, inputs_of, labels_of
from dravida.training.fit_cache import FitCache
from dravida.training.recipes import load_recipe


def train_ours(data: Dataset) -> Any:
    fits = FitCache(scratch_folder() / "work")
    model = fits.fit(load_recipe("ngram"), data, 42).model
    fits.close()
    return model


def training(data: Dataset) -> tuple[Any, Any]:
    train_ours(corpus("fire2021-kannada")).predict("compile first")
    peer = make_pipeline(
        TfidfVectorizer(analyzer="char", ngram_range=(1, 5), min_df=2, sublinear_tf=True),
        LogisticRegression(max_iter=1000),
    )
    models = []
    ours = seconds(lambda: models.append(train_ours(data)))
    theirs = seconds(lambda: peer.fit(inputs_of(data.train), labels_of(data.train)))
    rows = [["ngram, with calibration", f"{ours:.1f}", ""], ["scikit-learn", f"{theirs:.1f}", f"{theirs / ours:.1f}×"]]
    show("Training", [["", "seconds", "our lead"], *rows])
    return models[0], peer


def api(data: Dataset, ours: Any, scikit: Any, fasttexts: dict[str, Any]) -> None:
    """On the held-out comments, each once. fastText's line clean-up is done beforehand, in its favour."""
    test, gold = inputs_of(data.splits["test"]), labels_of(data.splits["test"])
    texts = list(dict.fromkeys(test + inputs_of(data.validation)))
    lines = list(map(fasttext_peer.one_line, texts))
    contenders = {"ngram": lambda: ours.predict_proba(texts), "scikit-learn": lambda: scikit.predict_proba(texts)}
    guesses = {"ngram": ours.predict(test), "scikit-learn": scikit.predict(test)}
    for name, model in fasttexts.items():
        contenders[name] = lambda model=model: model.predict(lines, k=-1)
        guesses[name] = [
            labels[0].removeprefix("__label__") for labels in model.predict(list(map(fasttext_peer.one_line, test)))[0]
        ]
    times = in_turns(contenders, 7)
    rows = [
        [
            name,
            f"{len(texts) / taken:,.0f}",
            f"{taken / times['ngram']:.1f}×",
            f"{f1_score(gold, guesses[name], average='weighted'):.3f}",
        ]
        for name, taken in times.items()
    ]
    show(f"Python API, {len(texts):,} comments", [["", "comments a second", "our lead", "test weighted F1"], *rows])
    print(
        f"\nOne comment a call: {1000 * seconds(lambda: [ours.predict([text]) for text in texts]) / len(texts):.3f} ms"
    )


def write_varied(path: Path, count: int) -> None:
    """Distinct comments: halves of two real ones from any of the four corpora, with a typo in one word."""
    generator = random.Random(0)
    pool = [row.input.split() for name in BY_LANGUAGE.values() for row in corpus(name).train]
    with path.open("w", encoding="utf-8") as file:
        for _ in range(count):
            first, second = generator.choices(pool, k=2)
            words = first[: (len(first) + 1) // 2] + second[len(second) // 2 :]
            at = generator.randrange(len(words))
            cut = generator.randrange(len(words[at]))
            words[at] = words[at][:cut] + generator.choice(words[at]) + words[at][cut:]
            file.write(" ".join(words) + "\n")


def command_line(fasttext_file: Path, large: bool) -> None:
    folder, predict = scratch_folder(), [sys.executable, "-m", "dravida", "predict", "sentiment-tamil"]
    source = folder / "million.txt"
    if not source.exists():
        write_varied(source, 1_000_000)
    peer = [sys.executable, fasttext_peer.__file__, fasttext_file]
    rows = []
    for first, second in (("million.txt", "out.csv"), ("million.txt", "out.jsonl"), ("out.csv", "again.csv")):
        commands = [*predict, folder / first, "--output", folder / second], [*peer, folder / first, folder / "peer.txt"]
        turns = [[process(*command)[:2] for command in commands] for _ in range(3)]
        (ours, peak), (theirs, _) = np.median(turns, axis=0)
        kinds = f"{Path(first).suffix} to {Path(second).suffix}"
        rows.append([kinds, f"{ours:.1f}", f"{theirs:.1f}", f"{theirs / ours:.1f}×", f"{peak:.0f}"])
    if large:
        with (folder / "large.txt").open("wb") as file:
            file.writelines([source.read_bytes()] * 10)
        taken, peak, _ = process(*predict, folder / "large.txt", "--output", folder / "out.csv")
        rows.append(["ten million, .txt to .csv", f"{taken:.1f}", "", "", f"{peak:.0f}"])
    show("A million comments, file to file", [["", "our seconds", "fastText's", "our lead", "our peak MB"], *rows])
    cold = median(process(*predict, stdin=b"padam semma mass")[0] for _ in range(5))
    print(f"\nOne comment from a cold start: {cold:.2f} s")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ten_million", action="store_true", help="also measure memory on ten million rows")
    large = parser.parse_args().ten_million
    tamil = corpus("fire2021-tamil")
    examples = inputs_of(tamil.train), labels_of(tamil.train), scratch_folder() / "fasttext.txt"
    peers = {
        "fastText, subwords": fasttext_peer.train(*examples, **fasttext_peer.SUBWORDS),
        "fastText, words": fasttext_peer.train(*examples),
    }
    api(tamil, *training(tamil), peers)
    peers["fastText, subwords"].save_model(str(scratch_folder() / "fasttext.bin"))
    command_line(scratch_folder() / "fasttext.bin", large)
