"""The Python API on small and large tables, beside the lines that a user would write with other libraries."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import fasttext_peer
import pandas
import polars
import pyarrow
import scikit_peer
from common import DUEL, comments, duel, scratch_folder, show
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.feature_selection import chi2
from sklearn.metrics import classification_report, confusion_matrix
from sklearn.model_selection import train_test_split

import dravida

SMALL, LEARNT, LARGE = 300, 10_000, 100_000


def scikit_train(table: pandas.DataFrame) -> None:
    train, held = train_test_split(table, test_size=0.1, random_state=0)
    classification_report(held.label, scikit_peer.pipeline().fit(train.text, train.label).predict(held.text))


def fasttext_evaluate(model: Any, table: pandas.DataFrame) -> None:
    guesses = fasttext_peer.predict(model, table.text)
    classification_report(table.label, guesses), confusion_matrix(table.label, guesses)


def fasttext_label(model: Any, table: Any, texts: Any, with_columns: Any) -> None:
    labels, scores = model.predict([text.lower().replace("\n", " ") for text in texts(table["text"])])
    with_columns(table, label=[best[0][9:] for best in labels], score=[float(best[0]) for best in scores])


def pandas_summary(table: pandas.DataFrame) -> None:
    pandas.crosstab(table.video_id, table.label, normalize="index")
    sample = table.sample(frac=1, random_state=0).groupby("label").head(5_000)
    chi2(CountVectorizer(binary=True, token_pattern=r"\S+").fit_transform(sample.text), sample.label)


FRAMES = {  # how to make each kind of table, list a column of it, and add columns to it
    "pandas": (pandas.DataFrame, pandas.Series.tolist, pandas.DataFrame.assign),
    "Polars": (polars.from_pandas, polars.Series.to_list, lambda table, **new: table.hstack(polars.DataFrame(new))),
    "Arrow": (
        pyarrow.table,
        pyarrow.ChunkedArray.to_pylist,
        lambda table, **new: pyarrow.table({"text": table["text"], **new}),
    ),
}


def learning(table: pandas.DataFrame, rounds: int) -> Iterator[list[str]]:
    size, pairs = f"{len(table):,} rows", (table.text, table.label)
    yield duel(f"`train`, {size}", lambda: dravida.train(table), lambda: scikit_train(table), rounds)
    fits = lambda: dravida.Estimator().fit(*pairs), lambda: scikit_peer.pipeline().fit(*pairs)
    yield duel(f"`Estimator.fit`, {size}", *fits, rounds)


def using(table: pandas.DataFrame, ours: dravida.Estimator, peer: Any, rounds: int) -> Iterator[list[str]]:
    size, model, scored = f"{len(table):,} rows", ours.model_, table[["text", "label"]]
    cases = {
        "`Estimator.predict`": (partial(ours.predict, table.text), partial(fasttext_peer.predict, peer, table.text)),
        "`evaluate`": (partial(dravida.evaluate, model, scored), partial(fasttext_evaluate, peer, scored)),
    }
    for kind, (make, *verbs) in FRAMES.items():
        frame = make(table[["text"]])
        cases[f"`label`, {kind}"] = partial(dravida.label, model, frame), partial(fasttext_label, peer, frame, *verbs)
    cases["`summarize`"] = partial(dravida.summarize, table, "video_id"), partial(pandas_summary, table)
    return (duel(f"{name}, {size}", *sides, rounds) for name, sides in cases.items())


if __name__ == "__main__":
    everything = comments(LEARNT + LARGE)
    train, unseen = everything[:LEARNT][["text", "label"]], everything[LEARNT:].reset_index(drop=True)
    ours = dravida.Estimator().fit(train.text, train.label)
    peer = fasttext_peer.train(train.text, train.label, scratch_folder() / "fasttext.txt", **fasttext_peer.SUBWORDS)
    show("Learning, beside scikit-learn", [DUEL, *learning(train[:SMALL], 5), *learning(train, 1)])
    rows = [*using(unseen[:SMALL], ours, peer, 15), *using(unseen, ours, peer, 3)]
    show("Using a model, beside fastText, and `summarize` beside pandas", [DUEL, *rows])
