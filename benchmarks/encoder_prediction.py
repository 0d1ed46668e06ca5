"""An exported encoder beside `transformers.pipeline` at its best batch size, on a corpus's test split."""

import argparse

import transformers
from common import corpus, seconds, show
from sklearn.metrics import f1_score

import dravida
from dravida.data.examples import inputs_of, labels_of

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", help="a fine-tuned encoder's folder")
    parser.add_argument("exported", help="what `dravida export` made of it")
    parser.add_argument("--dataset", default="fire2021-kannada")
    asked = parser.parse_args()
    test = corpus(asked.dataset).splits["test"]
    texts, gold = inputs_of(test), labels_of(test)

    peer = transformers.pipeline("text-classification", asked.model, truncation=True)
    peer(texts[:8])
    best = min((1, 2, 4, 8, 16), key=lambda size: seconds(lambda: peer(texts[:64], batch_size=size)))
    contenders = {
        f"pipeline, batch {best}": lambda texts: [answer["label"] for answer in peer(texts, batch_size=best)],
        "dravida, PyTorch": dravida.load(asked.model).predict,
        "dravida, exported": dravida.load(asked.exported).predict,
    }
    rows, times = [], []
    for name, predict in contenders.items():
        predict(texts[:8])
        guesses: list[str] = []
        times.append(seconds(lambda predict=predict, guesses=guesses: guesses.extend(predict(texts))))
        rows.append(
            [
                name,
                f"{len(texts) / times[-1]:.0f}",
                f"{times[0] / times[-1]:.1f}×",
                f"{f1_score(gold, guesses, average='weighted'):.3f}",
            ]
        )
    show(f"{len(texts):,} comments", [["", "comments a second", "lead", "weighted F1"], *rows])
