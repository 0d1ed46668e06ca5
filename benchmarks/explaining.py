"""`explain` beside LIME on a scikit-learn pipeline, and beside leaving out each word in turn on that pipeline."""

from functools import partial

import scikit_peer
from common import DUEL, comments, duel, show
from lime.lime_text import LimeTextExplainer

import dravida

table = comments(3_000)
train, texts = table[:2_000], [text for text in table.text[2_000:] if len(text.split()) > 1]
model, peer = dravida.train(train[["text", "label"]]).model, scikit_peer.pipeline().fit(train.text, train.label)


def lime(texts: list[str]) -> None:
    explainer = LimeTextExplainer(split_expression=str.split, random_state=0)  # its default would cut at vowel signs
    for text in texts:
        explainer.explain_instance(text, peer.predict_proba, top_labels=1)


def leave_one_out(texts: list[str]) -> None:
    for words in map(str.split, texts):
        peer.predict_proba([" ".join(words[:at] + words[at + 1 :]) for at in range(len(words) + 1)])


if __name__ == "__main__":
    texts = sorted(texts[:500], key=len)
    typical = [texts[len(texts) // 2]]
    cases = {
        "One comment, LIME": (typical, lime),
        "10 comments, LIME": (texts[25::50], lime),
        "One comment, leave one out": (typical, leave_one_out),
        "500 comments, leave one out": (texts, leave_one_out),
    }
    rows = [duel(name, partial(model.explain, some), partial(other, some)) for name, (some, other) in cases.items()]
    show("Explaining", [DUEL, *rows])
