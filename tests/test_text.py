import re
import sys
import unicodedata

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from tokenizers import Tokenizer, models

from dravida.models.ngram import characters, kernels
from dravida.models.ngram.compiling import interpreted
from dravida.models.ngram.features import extract, tokenize
from dravida.models.pieces import with_our_normalizer
from dravida.text.key import cross_script_key
from dravida.text.normalization import normalize
from dravida.text.scripts import script_style, scripts
from dravida.text.steps import STEPS, compose
from dravida.text.transliteration import from_latin, from_sounds, to_sounds
from dravida.text.words import split_words

AWKWARD = "aAeEhlsuy1 \t\n.!'@#கபலனெேொாௗஒ்നരളറംെൊാ്ൻಕೀೊೊ್కై్ड़\u200c\u200d\ufe0f\ufeff\u0301\xa0…𝐌ﬁİ😍❤👍🏽"
awkward_text = st.text(st.sampled_from(AWKWARD), max_size=24)
seeded = settings(max_examples=300, derandomize=True, deadline=None, database=None)
TOKENIZER = with_our_normalizer(Tokenizer(models.WordLevel()))


def compiled_tokens(text):
    tokens, _, letters, starts = tokenize([text])
    return ["".join(map(chr, letters[starts[token] : starts[token + 1]])) for token in tokens]


@pytest.mark.parametrize("text", ["സിനിമ കൊള്ളാം", "ಸಿನಿಮಾ ಚೆನ್ನಾಗಿದೆ", "படம் அருமை", "సినిమా బాగుంది"])
def test_words_do_not_break_at_vowel_signs(text):
    assert split_words(text) == compiled_tokens(text) == text.split()


@pytest.mark.parametrize("step", STEPS)
def test_every_step_keeps_minimal_pairs_apart(step):
    words = ["பல்", "பல", "கால்", "கல்"]
    assert list(map(compose([step]), words)) == words


def test_the_older_chillu_is_the_newer_one_and_not_the_dative():
    assert normalize("അവന്\u200d") == "അവൻ" != normalize("അവന്")
    assert compiled_tokens("അവന്\u200d അവന്") == ["അവൻ", "അവന്"]


def test_emoji_come_apart_from_words():
    assert normalize("semma😍") == "semma 😍"
    assert split_words("semma😍👨‍👩‍👧 #mass @fan don't 3.5 :)") == [
        "semma",
        "😍",
        "👨‍👩‍👧",
        "#mass",
        "@fan",
        "don't",
        "3.5",
        ":)",
    ]


@seeded
@given(awkward_text)
def test_python_tokenizer_and_compiled_pass_normalise_alike(text):
    normal = normalize(text)
    assert normalize(normal) == normal
    assert TOKENIZER.normalizer.normalize_str(text) == normal
    assert compiled_tokens(text) == compiled_tokens(normal)
    assert "".join(compiled_tokens(text)) == "".join(letter.lower()[0] for letter in normal if letter != " ")


def test_every_character_that_composes_is_handled_by_a_rule_or_left_to_python():
    pairs = [unicodedata.decomposition(chr(code)).split() for code in range(sys.maxunicode + 1)]
    texts = ["".join(chr(int(part, 16)) for part in pair) for pair in pairs if len(pair) == 2 and "<" not in pair[0]]
    assert [text for text in texts if compiled_tokens(text) != compiled_tokens(normalize(text))] == []


@seeded
@given(st.lists(awkward_text, min_size=1, max_size=3))
def test_interpreted_and_compiled_kernels_agree(texts):
    with interpreted():
        plain = extract(texts)
    assert all(map(np.array_equal, plain, extract(texts)))


@seeded
@given(awkward_text)
def test_the_compiled_key_is_the_python_key(text):
    for word in compiled_tokens(text):
        key = np.zeros(400, np.int32)
        end = kernels.sound_key(
            np.array(list(map(ord, word))), key, characters.SPELLINGS, characters.PAIRS, characters.FOLDS
        )
        assert "".join(map(chr, key[1:end])) == cross_script_key(word)


@pytest.mark.parametrize(
    "spellings",
    [
        "padam படம் പടം patam",
        "semma செம்ம semmaaa sema",
        "irukku இருக்கு iruku irukk",
        "kollam കൊള്ളാം kollaam",
        "chennagide ಚೆನ್ನಾಗಿದೆ",
        "bagundi బాగుంది baagundhi",
        "nandri நன்றி",
        "tamizh தமிழ் thamil",
        "ente എന്റെ",
    ],
)
def test_spellings_of_a_word_meet(spellings):
    assert len(set(map(cross_script_key, spellings.split()))) == 1
    assert cross_script_key(spellings.split()[0]) != cross_script_key("mokka")


@seeded
@given(awkward_text, st.sampled_from(sorted(STEPS)))
def test_a_step_is_idempotent(text, step):
    clean = compose([step])
    assert clean(clean(text)) == clean(text)


@seeded
@given(st.from_regex(re.compile("([கபலನകల][ாிெೀുా்്]? ?){1,8}"), fullmatch=True))
def test_cleaning_never_loses_a_vowel_sign(text):
    def marks(text):
        return [sign for sign in text if unicodedata.category(sign)[0] == "M"]

    assert marks(compose([name for name in STEPS if name != "clause_ends"])(text)) == marks(text)


def test_the_papers_steps_together():
    clean = compose(
        [
            "drop_urls",
            "drop_emails",
            "drop_mentions",
            "name_emoji",
            "shorten_runs",
            "unify_spellings",
            "mark_negation",
            "mark_sentiment",
            "lowercase",
        ]
    )
    assert clean("@fan Spr MASSSSS, not bad😂 a@b.in http://x.in/y") == "[POS] mass, [NOT] [NEG] face_with_tears_of_joy"


def test_romanised_text_is_latin_script():
    assert scripts("padam romba nalla irukku") == ["Latin"]
    assert [script_style(text) for text in ("padam", "படம்", "படம் mass", "😍", "अच्छा")] == [
        "romanised",
        "native",
        "mixed",
        "no letters",
        "other script",
    ]


def test_transliteration_round_trips():
    assert from_latin("neñcē kaṇṇīr aḵtu auvai") == "நெஞ்சே கண்ணீர் அஃது ஔவை"
    assert from_sounds(to_sounds("நசைஇ மகஇ கௌவை")) == "நசைஇ மகஇ கௌவை"


def test_clause_ends_keeps_the_one_addressed_and_the_verbs():
    assert compose(["clause_ends"])("தோழி, அவர் வந்தார்; நான் மகிழ்ந்தேன்.") == "தோழி,; வந்தார்; மகிழ்ந்தேன்"
