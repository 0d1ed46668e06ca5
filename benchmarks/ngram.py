"""The n-gram model beside fastText and scikit-learn, on Tamil: training and the Python API."""

from typing import Any

import fasttext_peer
import scikit_peer
from common import corpus, in_turns, scratch_folder, seconds, show
from sklearn.metrics import f1_score

from dravida.data.examples import Dataset, inputs_of, labels_of
from dravida.training.fit_cache import FitCache
from dravida.training.recipes import load_recipe


def train_ours(data: Dataset) -> Any:
    fits = FitCache(scratch_folder() / "work")
    model = fits.fit(load_recipe("ngram"), data, 42).model
    fits.clear()
    return model


def training(data: Dataset) -> tuple[Any, Any]:
    train_ours(corpus("fire2021-kannada")).predict("compile first")
    peer = scikit_peer.pipeline()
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
        guesses[name] = fasttext_peer.predict(model, test)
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


if __name__ == "__main__":
    tamil = corpus("fire2021-tamil")
    examples = inputs_of(tamil.train), labels_of(tamil.train), scratch_folder() / "fasttext.txt"
    peers = {
        "fastText, subwords": fasttext_peer.train(*examples, **fasttext_peer.SUBWORDS),
        "fastText, words": fasttext_peer.train(*examples),
    }
    api(tamil, *training(tamil), peers)
