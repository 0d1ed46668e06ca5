from pathlib import Path

import numpy as np
import pytest
from support import dravida_command, needs_corpora, read_json

import dravida
from dravida.api.reform_training import kuruntokai_splits
from dravida.models.reform.hashing import crc, hashed, joined, numbers
from dravida.training.splitter import word_f1

# Model-written lines in the old style.
POEMS = [("அவனு மவளும் வந்தன ரென்று", "அவனும் அவளும் வந்தனர் என்று"), ("மலைப் பெருங் கடலி னலையே", "மலை பெரும் கடலின் அலையே")]


@pytest.fixture(scope="module")
def splitter():
    return dravida.load("reform-tamil")


def test_sandhi_is_undone_and_words_rejoin_across_lines(splitter):
    assert splitter.reform("பெருங்கட னாடன் வந்தன\nனென்று தோழிக்குச் சொல்") == "பெரும் கடல் நாடன் வந்தனன்\nஎன்று தோழிக்கு சொல்"


def test_a_line_for_a_line_with_other_text_left_alone(capsys):
    Path("verse.txt").write_text("12. (note)\r\n\r\nநெஞ்சே, தோழி!\r\n\u0bcd\r\n", encoding="utf-16")
    dravida_command("reform", "verse.txt")
    assert capsys.readouterr().out == "12. (note)\n\nநெஞ்சே, தோழி!\n\u0bcd\n"


@pytest.mark.parametrize("unit", ["பெருங்கடனாடன்வந்தனனென்று", "க்", "அ"])
def test_the_longest_line_with_no_space(splitter, unit):
    line = unit * (19_900 // len(unit))
    assert len(splitter.reform(line).replace(" ", "")) == pytest.approx(len(line), rel=0.2)


def test_strings_hashed_in_columns_get_their_crc():
    columns = np.array([numbers(["ṉ", "", "ā"]), numbers(["", "", "ḻ"]), numbers(["True", "", "12"])])
    assert crc(joined("W", columns, then=joined("*"))).tolist() == list(map(hashed, ["WṉTrue*", "W*", "Wāḻ12*"]))


def test_the_papers_rule_merges_a_foot_that_fails(splitter):
    assert splitter.reform("காதல ரவர்", method="paper") == "காதலர் அவர்"


def test_a_splitter_trains_on_a_users_file():
    Path("poems.tsv").write_text("verse\twords\n" + "".join(f"{verse}\t{words}\n" for verse, words in POEMS * 4))
    dravida_command("train", "reform", "--train_file", "poems.tsv", "--output_dir", "mine")
    assert word_f1(dravida.load("mine").reform, POEMS)["word_f1"] == 1
    assert word_f1(str, POEMS)["word_f1"] == 0


def test_a_model_with_the_reform_step_carries_its_splitter():
    dravida_command("train", "classify", "--steps", "reform", "--output_dir", "out")
    assert read_json("out/splitter/config.json")["family"] == dravida.load("out").splitter.family == "splitter"


@needs_corpora
def test_the_bundled_splitter_on_every_fifth_poem(splitter):
    splits = kuruntokai_splits()
    assert len(splits["test"]) == 80 and not set(splits["test"]) & set(splits["train"])
    assert word_f1(splitter.reform, splits["test"])["word_f1"] == splitter.metrics["test"]["word_f1"] > 0.72
