"""sklearn-crfsuite as its users run it, with our `crf` features. As a script it tags a CSV file: INPUT OUTPUT MODEL."""

import csv
import json
import re
import sys
import unicodedata
from pathlib import Path
from typing import TextIO

from sklearn_crfsuite import CRF

from dravida.text.key import cross_script_key
from dravida.text.normalization import normalize
from dravida.text.words import split_words

_PATTERNS = {"digit": re.compile(r"\d"), "hyphen": re.compile("-"), "stretched": re.compile(r"(.)\1\1")}
_REPEATS = re.compile(r"(..)\1+")


def _word_features(word: str) -> tuple[list[str], list[str], list[str]]:
    """As the word being tagged, as its neighbour, and from two words away."""
    form = normalize(word).lower()
    key, shape = cross_script_key(form), _REPEATS.sub(r"\1", "".join(map(unicodedata.category, word)))[:12]
    common = [f"word={form}", f"shape={shape}", *["title"] * word.istitle(), *["upper"] * word.isupper()]
    vowels = round(4 * sum(map(form.count, "aeiou")) / max(1, len(form)))
    own = [*common, "bias", f"length={min(len(form), 12)}", f"vowels={vowels}", f"key={key}", f"key_suffix={key[-3:]}"]
    for size in range(1, min(4, len(form)) + 1):
        own += [f"prefix={form[:size]}", f"suffix={form[-size:]}"]
    own += [name for name, pattern in _PATTERNS.items() if pattern.search(form)]
    own += {f"gram={form[at : at + 3]}" for at in range(len(form) - 2)}
    return own, [*common, f"suffix={form[-2:]}", f"suffix={form[-3:]}"], common[:1]


def features(words: list[str]) -> list[list[str]]:
    edges = [([], ["edge"], [])] * 2
    found = [*edges, *map(_word_features, words), *edges]
    around = [(offset, str(offset), abs(offset)) for offset in (-2, -1, 1, 2)]
    return [
        found[at][0] + [mark + name for offset, mark, distance in around for name in found[at + offset][distance]]
        for at in range(2, len(words) + 2)
    ]


def tag(model: CRF, texts: list[str]) -> list[list[str]]:
    return [model.predict_single(features(split_words(text))) for text in texts]


def tag_table(model: CRF, source: TextIO, target: TextIO) -> None:
    reader, writer = csv.reader(source), csv.writer(target)
    writer.writerow([*next(reader), "words", "label"])
    for row in reader:
        words = split_words(row[0])
        cells = words, model.predict_single(features(words))
        writer.writerow([*row, *(json.dumps(cell, ensure_ascii=False) for cell in cells)])


if __name__ == "__main__":
    with Path(sys.argv[1]).open(encoding="utf-8") as source, Path(sys.argv[2]).open("w", encoding="utf-8") as target:
        tag_table(CRF(model_filename=sys.argv[3]), source, target)
