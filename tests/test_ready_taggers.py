"""The bundled taggers, on sentences that were written for these tests."""

import subprocess
import sys

import pytest

import dravida
from dravida.models.folder import BUNDLED

LANGUAGES = ("tamil", "malayalam", "kannada", "telugu")


@pytest.fixture(scope="module")
def pos():
    return dravida.load("pos")


@pytest.fixture(scope="module")
def identifier():
    return dravida.load("word-language")


@pytest.mark.parametrize(
    ("text", "tags"),
    [
        ("nenu kotha movie chusanu!", "PRON ADJ NOUN VERB PUNCT"),
        ("naan oru nalla padam paathen 😍", "PRON DET ADJ NOUN VERB SYM"),
        ("njan innale oru puthiya phone vangi .", "PRON ADV DET ADJ NOUN VERB PUNCT"),
        ("nanu ee movie 3 sala nodide", "PRON DET NOUN NUM NOUN VERB"),
        ("அவள் புதிய புத்தகத்தை வாங்கினாள்.", "PRON ADJ NOUN VERB PUNCT"),
        ("അവൾ പുതിയ പുസ്തകം വാങ്ങി.", "PRON ADJ NOUN VERB PUNCT"),
        ("ಅವಳು ಹೊಸ ಪುಸ್ತಕವನ್ನು ಓದಿದಳು.", "PRON ADJ NOUN VERB PUNCT"),
        ("ఆమె కొత్త పుస్తకం చదివింది.", "PRON ADJ NOUN VERB PUNCT"),
        ("She is watching a very old film in Chennai", "PRON AUX VERB DET ADV ADJ NOUN ADP PROPN"),
    ],
)
def test_parts_of_speech(pos, text, tags):
    assert pos.predict(text) == [tags.split()]


@pytest.mark.parametrize(
    ("text", "languages"),
    [
        ("nenu movie chusanu, bagundi", "telugu english telugu symbol telugu"),
        ("Vijay acting romba nalla irukku 🔥", "name english tamil tamil tamil symbol"),
        ("njan schoolil poyi 2 times", "malayalam mixed malayalam symbol english"),
        ("song tumba chennagide guru", "english kannada kannada kannada"),
        ("இந்த song ചെറിയ ಹಾಡು చాలా", "tamil english malayalam kannada telugu"),
    ],
)
def test_languages_of_words(identifier, text, languages):
    assert identifier.predict(text) == [languages.split()]


def test_the_sentence_settles_a_word_that_languages_share(identifier):
    found = identifier.predict(["oru nalla padam paathen", "oru nalla padam kandu njan"])
    assert [set(languages) for languages in found] == [{"tamil"}, {"malayalam"}]


def test_a_script_rules_out_the_other_languages(identifier):
    words = ["சூப்பர்", "സൂപ്പർ", "ಸೂಪರ್", "సూపర్"]
    for word, language in zip(words, LANGUAGES):
        (rows,) = identifier.predict_proba([["this", "is", word, "movie"]])
        assert {label for label, share in zip(identifier.labels, rows[2]) if share} <= {language, "name", "mixed"}
    assert identifier.predict("यह फिल्म 𝐠𝐨𝐨𝐝 🫎") == [["other", "other", "english", "symbol"]]


def test_markup_changes_nothing(pos, identifier):
    for model in (pos, identifier):
        assert model.predict("<b>padam</b> semma<br>I&#39;m happy") == model.predict("padam semma I'm happy")


@pytest.mark.parametrize("name", ["pos", "word-language"])
def test_it_is_small_and_holds_numbers_alone(name):
    files = {path.name: path.stat().st_size for path in (BUNDLED / name).iterdir()}
    assert sum(files.values()) < 5_000_000
    assert {name for name, size in files.items() if size > 100_000} == {"hashed.safetensors"}


def test_they_need_no_training_library():
    code = (
        "import sys, dravida; [dravida.load(name).predict('padam semma') for name in ('pos', 'word-language')]; "
        "print(*{'torch', 'sklearn', 'scipy', 'pandas', 'pycrfsuite'} & set(sys.modules))"
    )
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout == "\n"
