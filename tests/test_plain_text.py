"""Markup and keyboard variants are not words."""

from pathlib import Path

import numpy as np
import pytest
from tokenizers import Tokenizer, models

import dravida
from dravida.models.pieces import with_our_normalizer
from dravida.text.normalization import normalize
from dravida.text.plain import plain_text

SAME = [
    ('<a href="https://example.org/watch?v=1&amp;t=37s">0:37</a> mokka padam', "0:37 mokka padam"),
    ("sem<B>ma</B><br />padam", "semma padam"),
    ("don&#39;t &quot;like&quot; &amp;amp; it &lt;3", 'don\'t "like" & it <3'),
    ("ᴍᴏᴋᴋᴀ ᴘᴀᴅᴀᴍ", "mokka padam"),
    ("എൻ്റെ പൊന്നോ", "എന്റെ പൊന്നോ"),
    ("എൻറെ എന്\u200dറെ", "എന്റെ എന്റെ"),
]


@pytest.mark.parametrize(("written", "plain"), SAME)
def test_python_and_tokenizers_read_it_alike(written, plain):
    tokenizer = with_our_normalizer(Tokenizer(models.WordLevel()))
    assert plain_text(written) == plain == plain_text(plain)
    assert tokenizer.normalizer.normalize_str(written) == normalize(plain)


def test_any_entity_is_read():
    assert plain_text("&#128514; &#x0BA4; caf&eacute;") == "😂 த café"


@pytest.mark.parametrize("text", ["i <3 u", "a<b and c>d", "<semma>", "R&D; q&a", "x&notes;", "അവൻ വന്നു"])
def test_what_only_looks_like_markup_stays(text):
    assert plain_text(text) == text


@pytest.mark.parametrize("name", ["ngram", "classic", "characters", "encoder", "onnx", "ensemble"])
def test_a_new_model_scores_both_spellings_alike(zoo, name):
    model = dravida.load(zoo[name])
    written, plain = zip(*SAME)
    np.testing.assert_allclose(model.predict_proba(written), model.predict_proba(plain), atol=1e-5)


def test_a_model_of_format_1_reads_text_as_it_did_even_when_saved_again():
    model = dravida.load(Path(__file__).parent / "stored/format-1/ngram")
    model.save_pretrained("again")
    rows = dravida.load("again").predict_proba(SAME[3])
    np.testing.assert_array_equal(rows, model.predict_proba(SAME[3]))
    assert not np.allclose(*rows)
