"""How the bundled classifiers behave on what people type."""

import numpy as np
import pytest

import dravida
from dravida.data.corpora.comments import own_rows
from dravida.models.locating import ALIASES

POSITIVE, NEGATIVE, NEUTRAL = "positive", "negative", "neutral"


@pytest.fixture(scope="module")
def sentiment():
    return dravida.load("sentiment-auto")


@pytest.fixture(scope="module")
def offensive():
    return dravida.load("offensive")


def mistakes(model, texts, label):
    return [text for text, given in zip(texts, model.predict(texts)) if given != label]


PRAISE_AND_ITS_DENIAL = [
    ("padam nalla irukku", "nalla illa"),
    ("Mass um iruku class um iruku", "Mass um illa class um illa"),
    ("சாப்பாடு சுவையாக இருந்தது", "சாப்பாடு சுவையாக இல்லை"),
    ("paattu kollam", "paattu kollilla"),
    ("എനിക്ക് ഈ കഥ ഇഷ്ടമായി", "എനിക്ക് ഈ കഥ ഇഷ്ടമായില്ല"),
    ("haadu chennagide", "haadu chennagilla"),
    ("ಈ ಕಥೆ ಇಷ್ಟವಾಯಿತು", "ಈ ಕಥೆ ಇಷ್ಟವಾಗಲಿಲ್ಲ"),
    ("paata bagundi", "paata bagaledu"),
    ("ఈ కథ నాకు నచ్చింది", "ఈ కథ నాకు నచ్చలేదు"),
    ("good", "not good"),
    ("I like this phone", "I don't like this phone"),
]


def test_negation_turns_praise_round(sentiment):
    praise, denial = zip(*PRAISE_AND_ITS_DENIAL)
    assert mistakes(sentiment, praise, POSITIVE) + mistakes(sentiment, denial, NEGATIVE) == []


def test_negation_softens_blame(sentiment):
    blame = ["padam mosam", "bore aanu", "ಕೆಟ್ಟದು", "the food is bad"]
    denied = ["padam mosam illa", "bore alla", "ಕೆಟ್ಟದು ಅಲ್ಲ", "the food is not bad"]
    column = sentiment.labels.index(NEGATIVE)
    assert all(sentiment.predict_proba(blame)[:, column] > sentiment.predict_proba(denied)[:, column] + 0.2)


@pytest.mark.parametrize(
    ("label", "texts"),
    [
        (
            NEGATIVE,
            ["👎👎👎", "😡", "🤮🤮", "💔", "padam 👎", "ತುಂಬಾ ಕೆಟ್ಟ ಸಿನಿಮಾ", "ബോറൻ പടം", "చెత్త సినిమా", "WORST service"],
        ),
        (POSITIVE, ["❤️❤️😍", "👍🏽", "🔥🔥", "நல்ல விளக்கம் 👌", "adipoli", "ಅದ್ಭುತ ಅಭಿನಯ", "thank you so much"]),
        (NEUTRAL, ["release eppo?", "ബസ് എപ്പോൾ വരും?", "price eshtu", "ఈ ఫోన్ ధర ఎంత?", "what time is the show", "2:35"]),
    ],
)
def test_plain_words_and_emoji(sentiment, label, texts):
    assert mistakes(sentiment, texts, label) == []


def test_sentences_that_it_has_not_learnt(sentiment):
    rows = [row for row in own_rows("written.tsv") if row["split"] == "test"]
    right = np.array(sentiment.predict([row["text"] for row in rows])) == [row["sentiment"] for row in rows]
    assert len(rows) > 300 and right.mean() > 0.9


@pytest.mark.parametrize("name", ["sentiment-auto", "language", "offensive"])
def test_markup_and_spelling_change_nothing(name):
    link = '<a href="https://example.org/watch?v=1&amp;t=37s">0:37</a> mokka padam'
    model = dravida.load(name)
    np.testing.assert_allclose(
        model.predict_proba([link, "ᴍᴏᴋᴋᴀ ᴘᴀᴅᴀᴍ", "എൻ്റെ പൊന്നോ", "didn&#39;t<br>LIKE"]),
        model.predict_proba(["0:37 mokka padam", "mokka padam", "എന്റെ പൊന്നോ", "didn't like"]),
    )


LANGUAGES = {
    "tamil": ["padam romba nalla irukku", "நல்ல விளக்கம் 👌", "this is the best video that I have ever seen, அருமை"],
    "malayalam": ["enikku ithu ishtapettu", "ഫോൺ"],
    "kannada": ["nanage tumba ishta aytu", "ತುಂಬಾ ಕೆಟ್ಟ ಸಿನಿಮಾ"],
    "telugu": ["naku chala nachindi", "సూపర్"],
    "tulu": ["masth edde undu", "ಎಂಕ್ ಮಸ್ತ್ ಖುಷಿ ಆಂಡ್"],
    "hindi": ["mujhe yeh bahut pasand hai", "यह बहुत अच्छा है"],
    "english": ["not good", "I hate this", "Where can I buy this phone?", "nice one ಠ_ಠ"],
    "other": ["খুব ভালো", "很好", "muchas gracias por el video amigo"],
    "none": ["❤️❤️😍", "12:30", "???", ""],
}


@pytest.mark.parametrize(("label", "texts"), LANGUAGES.items())
def test_languages(sentiment, label, texts):
    assert mistakes(dravida.load("language"), texts, label) == []
    assert sentiment.annotate(texts)[1] == {"language": [label] * len(texts)}


@pytest.mark.parametrize("name", ALIASES)
def test_each_language_name_gives_the_three_labels(name):
    model = dravida.load(name)
    assert model.labels == [NEGATIVE, NEUTRAL, POSITIVE] and model.annotate("semma")[1] == {}


def test_abuse_is_offensive_and_criticism_is_not(offensive):
    abuse = ["poda loosu naaye", "പോടാ തെണ്ടി", "ಲೇ ಬೋಳಿ ಮಗನೇ", "orey vedhava", "you stupid idiot"]
    criticism = ["padam romba bore", "ഈ ഫോൺ കൊള്ളില്ല", "ಸಿನಿಮಾ ಚೆನ್ನಾಗಿಲ್ಲ", "story nachaledu", "the battery is terrible"]
    assert mistakes(offensive, abuse, "offensive") + mistakes(offensive, criticism, "not_offensive") == []


def test_naming_a_caste_religion_or_gender_is_not_offensive(offensive):
    names = [row["name"] for row in own_rows("groups.tsv")]
    assert mistakes(offensive, names, "not_offensive") == []
    frames = ["our neighbours are {}", "en friend {} thaan", "ഞങ്ങൾ {} ആണ്", "ನಾವು {}", "మేము {}"]
    phrases = [frame.format(name) for frame in frames for name in names]
    assert len(mistakes(offensive, phrases, "not_offensive")) < 0.01 * len(phrases)
