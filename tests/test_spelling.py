"""The taggers' compiled features, against the plain definitions."""

import re
import subprocess
import sys
import unicodedata
from zlib import crc32

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

import dravida
from dravida.models import base, crf, crf_features
from dravida.models.hashed import features as hashed_features
from dravida.models.hashed import tagger as hashed_tagger
from dravida.models.ngram import compiling
from dravida.models.spelling import columns, features
from dravida.text.key import cross_script_key
from dravida.text.normalization import normalize
from dravida.text.packed import Packed
from dravida.text.scripts import MIXES, main_script, word_script

HARD = "aaeEhuy<>[]-1٣ \nΣİJ\u030c\u200d\ufe0f😍ﬁ²\ud800ᄀ\u1161கொொ்ന്റോಕೋై𝐀"
# Enough words that they are packed, and not read one by one.
WORDS = st.lists(st.text(st.sampled_from(HARD), max_size=8), max_size=20).map(lambda words: words + ["padam"] * 40)


@settings(deadline=None, max_examples=60)
@given(WORDS)
@example(["!க a", "சொல்", "aa", "a", "", *["x"] * 40])
def test_columns_say_what_the_functions_of_one_word_do(words):
    assert columns.normal_forms(words) == list(map(normalize, words))
    assert columns.marked_keys(words).texts() == [f"[{cross_script_key(word)}]" for word in words]
    assert [main_script(MIXES[mix]) for mix in columns.word_mixes(words)] == list(map(word_script, words))
    assert columns.are_stretched(words).tolist() == [bool(re.search(r"(.)\1\1", word)) for word in words]
    categories = ("".join(map(unicodedata.category, word)) for word in words)
    assert columns.shapes(words).texts() == [re.sub(r"(..)\1+", r"\1", its)[:12] for its in categories]
    found = hashed_features.word_features(words)
    assert found.hashes.tolist() == [crc32(name.encode(errors="replace")) for its in found.names() for name in its]


def test_the_features_that_stored_models_rely_on():
    def names(found):
        return [" ".join(sorted(its)) for its in found.names()]

    assert names(hashed_features.word_features(["Aaaa7", "!!!"])) == [
        "0> <a <aa <aa0 <aa0> [a0] a0> a0] aa0 aa0> length 3 shape LuLlNd",
        "<!!> length 2 shape Po",
    ]
    found = crf_features.word_features(["Aaaa-7", "I"], crf_features.FeatureSet(True, True), {"i": "PRON"})
    own, near, far = map(names, found)
    assert own[0] == (
        "bias digit gram=a-7 gram=aa- gram=aaa hyphen key=a0 key_suffix=a0 length=6 prefix=a prefix=aa prefix=aaa "
        "prefix=aaaa shape=LuLlPdNd stretched suffix=-7 suffix=7 suffix=a-7 suffix=aa-7 title vowels=3 word=aaaa-7"
    )
    assert near[1] == "gazetteer=PRON shape=Lu suffix=i suffix=i title upper word=i"
    assert far == ["word=aaaa-7", "word=i"]


def test_names_that_share_a_hash_stay_apart():
    assert crc32(b"word=plumless") == crc32(b"word=buckeroo")
    found = features.Cutter([features.Kind("word=", "form")])({"form": Packed.of(["plumless", "buckeroo", "x"])})
    assert features.KnownNames(["word=buckeroo", "bias", "word=plumless"]).rows(found).tolist() == [2, 0, 3]
    assert features.KnownNames(["word=buckeroo"]).rows(found).tolist() == [1, 0, 1]
    assert features.KnownNames([]).rows(found).tolist() == [0, 0, 0]


@pytest.mark.parametrize("name", ["crf", "word-language"])
def test_a_sentence_gets_one_answer_interpreted_or_compiled_in_any_batch(zoo, name, monkeypatch):
    model = dravida.load(zoo[name] if name == "crf" else name)
    sentences = [
        "nenu Movie chusanu 😍",
        "",
        "படம் சூப்பர்!!!",
        "a",
        ["", "\u200c"],
        "ok " * 30 + "x" * 99,
        "<br>",
        "nenu",
    ]
    monkeypatch.setattr(compiling, "_INTERPRETED_WORD_CHARACTERS", np.inf)
    alone = [model.predict_proba([sentence])[0] for sentence in sentences]
    monkeypatch.setattr(compiling, "_INTERPRETED_WORD_CHARACTERS", 0)
    monkeypatch.setattr(base, "_WORDS_AT_ONCE", 40)
    for module in (crf, hashed_tagger, features):
        monkeypatch.setattr(module, "_BLOCK_WORDS", 7)
    for together, expected in zip(model.predict_proba(sentences * 2), alone * 2, strict=True):
        np.testing.assert_allclose(together, expected, atol=1e-5)
    assert model.predict(sentences) == list(map(model.best_labels, alone))
    assert model.predict([]) == []


def test_a_few_sentences_do_not_load_numba():
    program = "import sys, dravida; dravida.load('pos').predict('padam semma mass'); print('numba' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "False"
