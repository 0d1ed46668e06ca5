"""Phrases put together from the written lexicon, which show a model what its words do among other words.

In real comments "very" and "I feel" come mostly with praise, and "not" with blame, so a linear model takes them for
praise and blame themselves. Here they stand as often on each side. The phrases need not be grammatical.
"""

import random
from collections import defaultdict

from dravida.data.corpora.comments import own_rows
from dravida.models.ngram.features import extract

Pairs = list[tuple[str, str]]
_OPPOSITE = {"positive": "negative", "negative": "positive"}
# By language, and whether it is in Latin letters: frames that keep a word's sentiment, and frames that negate it.
_FRAMES = {
    ("tamil", False): (
        "ரொம்ப {}|மிகவும் {} இருக்கிறது|நான் மிகவும் {} இருக்கிறேன்|எனக்கு ரொம்ப {} இருக்கு|படம் {}|இது மிக {} உள்ளது",
        "{} இல்லை|எந்த {} இல்லை|ஒரு {} இல்ல",
    ),
    ("tamil", True): (
        "romba {} ah iruku|enakku romba {}|padam sema {}|sariyana {}|indha phone {} irukku",
        "{} illa|oru {} um illa|{} ah illai",
    ),
    ("malayalam", False): (
        "വളരെ {} ആണ്|എനിക്ക് ഭയങ്കര {} ഉണ്ട്|ഞാൻ വളരെ {}|സിനിമ {} ആയിരുന്നു|എനിക്ക് ഒരുപാട് {} തോന്നി",
        "{} ഇല്ല|ഒരു {} ഇല്ല|ഒട്ടും {} അല്ല",
    ),
    ("malayalam", True): (
        "valare {} aanu|enikku bhayankara {} und|padam {} aayirunnu|orupad {} thonni",
        "{} illa|oru {} um illa|ottum {} alla",
    ),
    ("kannada", False): (
        "ತುಂಬಾ {} ಇದೆ|ನನಗೆ ತುಂಬಾ {} ಆಗಿದೆ|ಸಿನಿಮಾ ಬಹಳ {}|ನಾನು ತುಂಬಾ {}|ಇದು ಅತ್ಯಂತ {} ಆಗಿತ್ತು",
        "{} ಇಲ್ಲ|ಯಾವುದೇ {} ಇಲ್ಲ|{} ಅಲ್ಲ",
    ),
    ("kannada", True): (
        "tumba {} ide|nanage thumba {} aytu|movie sakkath {}|ee phone {} agide",
        "{} illa|enu {} illa|{} alla",
    ),
    ("telugu", False): (
        "చాలా {} ఉంది|నాకు చాలా {} గా ఉంది|సినిమా చాలా {}|నేను చాలా {} ఉన్నాను|ఇది ఎంతో {} అనిపించింది",
        "{} లేదు|ఎలాంటి {} లేదు|అస్సలు {} కాదు",
    ),
    ("telugu", True): (
        "chala {} ga undi|naaku chaala {} undi|cinema chala {}|ee phone {} ga vundi",
        "{} ledu|asalu {} ga ledu|em {} ledhu|{} kaadu",
    ),
    ("english", True): (
        "very {}|I am so {}|this is really {}|the movie was {}|I feel {} today|my friend {} me",
        "not {}|no {} at all|it was never {}|it isn't {}",
    ),
}


def composed(english_words: Pairs) -> tuple[Pairs, Pairs]:
    """Phrases in which a word keeps its sentiment, and phrases in which it is negated."""
    words: dict[tuple[str, bool], Pairs] = defaultdict(list, {("english", True): list(english_words)})
    for row in own_rows("written.tsv"):
        if row["split"] == "train" and row["sentiment"] in _OPPOSITE and " " not in row["text"]:
            words[row["language"], row["text"].isascii()].append((row["text"], row["sentiment"]))
    generator, kept, denied = random.Random(0), [], []
    for key, (keeping, denying) in _FRAMES.items():
        for word, label in words[key]:
            kept += [(frame.format(word), label) for frame in generator.sample(keeping.split("|"), 2)]
            if not extract([word]).is_negated.any():
                denied.append((generator.choice(denying.split("|")).format(word), _OPPOSITE[label]))
    return kept, denied
