"""The compiled pass: negation, Arrow's buffers, and several models at once."""

from pathlib import Path

import numpy as np
import pyarrow as pa
import pytest
from support import TEXTS

import dravida
from dravida.models.ngram import kernels
from dravida.models.ngram.compiling import interpreted
from dravida.models.ngram.features import extract
from dravida.models.together import annotate_together
from dravida.models.with_columns import WithColumns
from dravida.text.limits import MAX_CHARACTERS

AWKWARD = [*TEXTS, "", "a&amp;b<br>ᴄ", "ﬁne e\u0301", "എൻ്റെ അവൻ", "not good 𝓼𝓾𝓹𝓮𝓻"]


@pytest.mark.parametrize(
    ("text", "negated"),
    [
        ("indha padam nalla illa bro", [0, 1, 1, 0, 0]),
        ("super, mosam illaaaa", [0, 0, 1, 0]),
        ("i don't like this film much", [0, 0, 0, 0, 1, 1, 1, 0]),
        ("not good but fun", [0, 1, 0, 0]),
        ("ಈ ಸಿನಿಮಾ ಚೆನ್ನಾಗಿಲ್ಲ", [0, 1, 1]),
        ("nalla நல்ல note", [0, 0, 0]),
    ],
)
def test_which_tokens_are_negated(text, negated):
    assert extract(["illa", text, "illa"]).is_negated[1:-1].tolist() == list(map(bool, negated))


def test_arrow_strings_score_as_pythons_do(zoo):
    model, texts = dravida.load(zoo["ngram"]), AWKWARD * 60
    expected = model.predict_proba(texts)
    np.testing.assert_array_equal(model.predict_proba(pa.array(texts)[3:]), expected[3:])
    np.testing.assert_array_equal(model.predict_proba(pa.array([""])), model.predict_proba([""]))
    with interpreted():
        np.testing.assert_allclose(model.predict_proba(pa.array(AWKWARD)), expected[: len(AWKWARD)], atol=1e-5)
    assert model.predict(pa.array([], pa.string())) == []
    for bad in (None, "x" * (MAX_CHARACTERS + 1)):
        with pytest.raises(dravida.DravidaError, match="index 1"):
            model.predict(pa.array(["fine", bad]))


def test_models_together_answer_as_each_does_alone(zoo):
    names = [zoo["ngram"], zoo["classic"], Path(__file__).parent / "stored/format-1/ngram", "sentiment-auto"]
    models = list(map(dravida.load, names))
    models.append(WithColumns({"main": models[0], "other": models[1]}))
    for model, (rows, columns) in zip(models, annotate_together(models, pa.array(AWKWARD))):
        np.testing.assert_allclose(rows, model.predict_proba(AWKWARD), atol=1e-5)
        assert columns == model.annotate(AWKWARD)[1]
    assert columns == {"other": models[1].predict(AWKWARD)}


def test_the_ready_models_read_a_text_once(monkeypatch):
    models, calls, tokenize = [dravida.load("sentiment-auto"), dravida.load("offensive")], [], kernels.tokenize
    monkeypatch.setattr(kernels, "tokenize", lambda *arguments: calls.append(1) or tokenize(*arguments))
    with interpreted():
        annotate_together(models, ["semma padam"])
    assert len(calls) == 1
