"""A network with a length limit reads the whole text, in windows."""

import numpy as np
import pytest
from support import ROOT, SENTENCES, dravida_command

import dravida
from dravida.models.networks import even_windows
from dravida.models.onnx.conversion import to_onnx

OPENING = "indha padam semma " * 60
LONG_TEXTS = [OPENING + "semma mass " * 300, OPENING + "mokka waste " * 300]


@pytest.mark.parametrize("name", ["encoder", "pooled", "onnx", "characters", "zero-shot"])
def test_the_end_of_a_long_text_counts(zoo, name):
    first, second = dravida.load(zoo[name]).predict_proba(LONG_TEXTS)
    assert np.abs(first - second).max() > 1e-6


def test_an_exported_character_network_reads_the_same_windows(zoo):
    model = dravida.load(zoo["characters"])
    np.testing.assert_allclose(to_onnx(model).predict_proba(LONG_TEXTS), model.predict_proba(LONG_TEXTS), atol=1e-4)


def test_windows_hold_every_piece_once():
    assert even_windows(list(range(9)), 4) == [[0, 1, 2], [3, 4, 5], [6, 7, 8]]
    assert even_windows("abcd", 4) == ["abcd"] and even_windows("", 4) == [""]


@pytest.mark.parametrize("name", ["encoder", "onnx", "characters", "zero-shot"])
def test_a_model_of_format_1_keeps_its_answers_and_says_so(name, caplog):
    dravida.load(ROOT / "tests/stored/format-1" / name).save_pretrained("copy")
    first, second = dravida.load("copy").predict_proba(LONG_TEXTS)
    np.testing.assert_allclose(first, second, atol=1e-6)
    assert "only the start" in caplog.text


def test_a_crfs_encoder_is_exported_with_it(zoo):
    from dravida.models.crf import CrfTagger

    crf = CrfTagger.from_pretrained(zoo["crf"])
    crf.with_parts({"identifier": dravida.load(zoo["tag-encoder"])}).save_pretrained("crf")
    dravida_command("export", "crf", "--output_dir", "exported")
    exported = dravida.load("exported")
    assert [model.family for model in exported.walk()] == ["crf", "onnx"] and not exported.metrics
    assert exported.predict(SENTENCES) == dravida.load("crf").predict(SENTENCES)
