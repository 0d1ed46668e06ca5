"""The poem family, and what it learns from beside its own rows."""

from collections import Counter
from pathlib import Path

import pytest
from support import dravida_command, needs_more_corpora, refusal

import dravida
from dravida.data.corpora.kuruntokai import natrinai

TRAIN = ["train", "classify", "--train_file", "poems.tsv", "--output_dir", "mine", "--recipe"]


def write_poems(labels):
    """Rows whose words say nothing of their labels."""
    words = ["அது", "இது", "ஒன்று", "இரண்டு", "அங்கு", "இங்கு"]
    cells = [(f"{first} {second}", label) for first in words for second in words for label in labels]
    rows = [f"{text} {number}\t{label}\n" for number, (text, label) in enumerate(cells)]
    Path("poems.tsv").write_text("text\tlabel\n" + "".join(rows), encoding="utf-8")


def test_the_lexicon_teaches_words_that_no_poem_has():
    write_poems(["neytal", "kurinji"])
    dravida_command(*TRAIN, "kuruntokai-lexicon")
    assert dravida.load("mine").predict(["புன்னை கானல் துறைவன்", "வேங்கை சாரல் நாடன்"]) == ["neytal", "kurinji"]


@pytest.mark.parametrize("view", ["urai", "verse"])
def test_natrinai_is_learnt_in_the_named_view_and_the_card_says_so(view, monkeypatch):
    sisters = [
        {"verse": "", "urai": "", view: text, "tinai": "palai", "emotion": emotion}
        for text, emotion in [("சக்கரம்", "consolation"), ("ஜன்னல்", "lamentation")] * 10
    ]
    monkeypatch.setattr("dravida.training.families.poems.natrinai", lambda: sisters)
    write_poems(["consolation", "lamentation"])
    dravida_command(*TRAIN, "kuruntokai-best", "--natrinai", view)
    assert dravida.load("mine").predict(["சக்கரம்", "ஜன்னல்"]) == ["consolation", "lamentation"]
    card = Path("mine/README.md").read_text(encoding="utf-8")
    assert card.count(f"the {view} of 20 poems of Natrinai, model-labelled") == 1


def test_natrinai_is_refused_for_labels_that_it_lacks(capsys):
    write_poems(["hero", "neytal"])
    assert "no poem labelled hero." in refusal(capsys, *TRAIN, "kuruntokai-lexicon", "--natrinai", "urai")


@needs_more_corpora
def test_natrinai_has_its_labels_and_no_poets_name():
    poems = natrinai()
    assert Counter(poem["emotion"] for poem in poems) == {"lamentation": 276, "consolation": 123}
    assert not [poem for poem in poems if "\n-" in poem["verse"]]
