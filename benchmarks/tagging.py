"""Tagging raw comments that no model has learnt, through each interface, beside sklearn-crfsuite."""

import csv
import gc
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median

import crfsuite_peer
import numpy as np
import pandas
from common import comments, corpus, in_turns, process, scratch_folder, show
from sklearn_crfsuite import CRF

import dravida
from dravida.data.corpora.comments import comment_fingerprint, own_rows
from dravida.data.examples import inputs_of, labels_of
from dravida.text.words import split_words

CORPUS, PEER = "tagged-comments-malayalam", "sklearn-crfsuite"
IN_MEMORY, ONE_BY_ONE, IN_FILE = 10_000, 500, 100_000
SETTINGS = {"c1": 0.1, "c2": 1.0, "max_iterations": 30}


def train(ours: Path, peer: Path) -> None:
    data = corpus(CORPUS)
    dravida.train(data, "crf", languages=False, focus=False, **SETTINGS).model.save_pretrained(ours, overwrite=True)
    model = CRF(all_possible_transitions=True, model_filename=str(peer), **SETTINGS)
    model.fit(list(map(crfsuite_peer.features, inputs_of(data.train))), [row.label for row in data.train])
    test = inputs_of(data.splits["test"])
    found = dravida.load(ours).predict(test), model.predict(list(map(crfsuite_peer.features, test)))
    accuracies = [np.mean(np.concatenate(list(tags)) == labels_of(data.splits["test"])) for tags in found]
    print(f"Test accuracy on {CORPUS}: crf {accuracies[0]:.3f}, {PEER} {accuracies[1]:.3f}")


def unseen_comments() -> list[str]:
    learnt = {row["fingerprint"] for name in ("comments.tsv", "tagged-comments.tsv") for row in own_rows(name)}
    return [text for text in comments(2 * IN_FILE).text if comment_fingerprint(text) not in learnt][:IN_FILE]


def word_count(texts: list[str]) -> int:
    return sum(len(split_words(text)) for text in texts)


def in_memory(taggers: dict[str, Callable[[list[str]], object]], texts: list[str]) -> None:
    many = in_turns({name: partial(tag, texts) for name, tag in taggers.items()}, 3)
    singles = [[text] for text in texts[:ONE_BY_ONE]]
    one = in_turns({name: lambda tag=tag: list(map(tag, singles)) for name, tag in taggers.items()}, 3)
    words = word_count(texts)
    rows = [
        [name, f"{words / taken:,.0f}", f"{many[PEER] / taken:.1f}×", f"{1000 * one[name] / ONE_BY_ONE:.2f}"]
        for name, taken in many.items()
    ]
    show(f"Python, {len(texts):,} comments", [["", "words a second", "our lead", "ms for one comment"], *rows])


def predict_command(model: object, source: Path, output: Path) -> list[object]:
    return [sys.executable, "-m", "dravida", "predict", model, source, "--output", output]


def in_files(commands: dict[str, Callable[[Path, Path], list[object]]], source: Path, texts: list[str]) -> None:
    one, output, results = source.with_name("one.csv"), source.with_name("out.csv"), {}
    for path, its in ((source, texts), (one, texts[:1])):
        pandas.DataFrame({"text": its}).to_csv(path, index=False, quoting=csv.QUOTE_ALL)
    for name, command in commands.items():
        cold = median(process(*command(one, output))[0] for _ in range(3))
        results[name] = *process(*command(source, output))[:2], cold
    rows = [
        [name, f"{taken:.1f}", f"{results[PEER][0] / taken:.1f}×", f"{peak:.0f}", f"{cold:.2f}"]
        for name, (taken, peak, cold) in results.items()
    ]
    title = f"CSV to CSV, whole process, {len(texts):,} comments of {word_count(texts):,} words"
    show(title, [["", "seconds", "our lead", "peak MB", "seconds for one comment"], *rows])


if __name__ == "__main__":
    folder = scratch_folder()
    crf, peer = folder / "crf", folder / "peer.crfsuite"
    if not peer.exists():
        train(crf, peer)
    texts, models = unseen_comments(), {"crf": crf, "pos": "pos", "word-language": "word-language"}
    taggers = {name: dravida.load(model).predict for name, model in models.items()}
    taggers |= {
        "pos, pipeline": dravida.pipeline("pos"),
        PEER: partial(crfsuite_peer.tag, CRF(model_filename=str(peer))),
    }
    for tag in taggers.values():
        tag(texts[-500:])  # loads the kernels, and compiles them if need be
    gc.freeze()  # else one sweep over all that the pipeline imported would land on someone's clock
    in_memory(taggers, texts[:IN_MEMORY])
    commands = {name: partial(predict_command, models[name]) for name in ("crf", "pos")}
    commands[PEER] = lambda source, output: [sys.executable, crfsuite_peer.__file__, source, output, peer]
    in_files(commands, folder / "tagging.csv", texts)
