"""Public sets of comments, sentences and words, each read as its authors saved it.

The registered corpora that are built on them, and the ready models, take their rows from here.
"""

import csv
import io
import re
import tarfile
import zipfile
from collections.abc import Callable, Iterable
from functools import cache, partial
from statistics import mean
from typing import NamedTuple

from dravida.data.corpora.corpus import corpus_file, files_of
from dravida.data.examples import Example
from dravida.data.splitting import VALIDATION_SHARE, cut

Splits = dict[str, list[Example]]
_POLAR = 0.75  # on VADER's scale of -4 to 4
_FLAT = 0.25


class PublicSet(NamedTuple):
    credit: str
    read: Callable[[], Splits]


def _examples(pairs: Iterable[Iterable[object]]) -> list[Example]:
    return [Example(str(text), str(label).strip(), str(number)) for number, (text, label) in enumerate(pairs, 1)]


def _unlabelled(texts: Iterable[str | None]) -> Splits:
    return {"train": _examples((text, "") for text in texts if text and text.strip())}


def _text(name: str) -> str:
    return corpus_file(name).read_bytes().decode("utf-8-sig")


def _rows(text: str, separator: str = ",") -> list[list[str]]:
    return [row for row in csv.reader(io.StringIO(text, newline=""), delimiter=separator) if len(row) > 1]


def _tabbed(*names: str, order: int = 1) -> list[Example]:
    return _examples(row[:2][::order] for name in names for row in _rows(_text(name), "\t"))


def _lines(name: str) -> list[list[str]]:
    return [line.split("\t") for line in _text(name).split("\n") if "\t" in line]


def _sheet(name: str) -> list[list[object]]:
    from python_calamine import CalamineWorkbook

    return [
        list(row)
        for row in CalamineWorkbook.from_path(corpus_file(name))
        .get_sheet_by_index(0, load_merged_cells=False)
        .to_python()
    ]


def _zipped(name: str, member: str) -> list[list[str]]:
    with zipfile.ZipFile(corpus_file(name)) as archive:
        return _rows(archive.read(member).decode())[1:]


def _three_ways(examples: list[Example]) -> Splits:
    rest, test = cut(examples, VALIDATION_SHARE)
    train, validation = cut(rest, VALIDATION_SHARE / (1 - VALIDATION_SHARE))
    return {"train": train, "validation": validation, "test": test}


def _youtube_tamil() -> Splits:
    import pyarrow.parquet

    tables = (pyarrow.parquet.read_table(corpus_file(name), columns=["text"]) for name in files_of("youtube-tamil"))
    return _unlabelled(dict.fromkeys(text for table in tables for text in table["text"].to_pylist()))


def _offensive(prefix: str, train: str | None) -> Splits:
    validation, test = (_tabbed(f"offensive2021/{prefix}_{part}.csv") for part in ("dev", "test_with_labels"))
    if train:
        return {"train": _tabbed(f"offensive2021/{train}.csv"), "validation": validation, "test": test}
    held_out = {row.fingerprint() for row in validation + test}
    whole = _examples(row[::2] for row in _zipped("offensive2021/datasets.zip", "Tamil.csv"))
    return {
        "train": [row for row in whole if row.fingerprint() not in held_out],
        "validation": validation,
        "test": test,
    }


def _hold() -> Splits:
    official = _examples(row[1:] for row in _sheet("hold2024/Training_Data_Telugu-Hate.xlsx")[1:])
    train, validation = cut(official, VALIDATION_SHARE)
    test = _examples(row[1:] for row in _sheet("hold2024/Telugu-English-Test-Data-with-labels.xlsx"))
    return {"train": train, "validation": validation, "test": test}


def _abusive() -> Splits:
    parts = {"train": "train", "validation": "dev", "test": "test"}
    return {
        split: _tabbed(*(f"abusive2022/{script}-misogyny-{part}.csv" for script in ("ta", "ta-en")), order=-1)
        for split, part in parts.items()
    }


def _hope(prefix: str, gold: str) -> Splits:
    test = _examples(line.rsplit(";", 2)[:2] for line in _text(f"hope2021/{gold}.csv").split("\n")[1:] if ";" in line)
    train, validation = (_tabbed(f"hope2021/{prefix}_{part}.csv") for part in ("train", "dev"))
    return {"train": train, "validation": validation, "test": test}


def _uli() -> Splits:
    def verdict(ratings: list[str]) -> str:
        given = [float(rating) for rating in ratings if re.fullmatch(r"[01](\.0)?", rating)]
        return "" if not given else "abusive" if mean(given) >= 0.5 else "not_abusive"

    tables = {split: _rows(_text(f"uli-tamil/{split}_ta_l1.csv"))[1:] for split in ("train", "test")}
    return {split: _examples((row[0], verdict(row[2:])) for row in rows) for split, rows in tables.items()}


def _cmtet() -> Splits:
    labels = {"POS": "positive", "NEG": "negative", "NTL": "neutral"}
    found = re.findall(r"(?m)^(POS|NEG|NTL): (.*)$", _text("cmtet-sentiment/codemix_sentiment_data.txt"))
    return _three_ways(_examples((text, labels[label]) for label, text in found))


def _telugu_news() -> Splits:
    labels = {"pos": "positive", "neg": "negative"}
    rows = _zipped("telugu-news/MTGCN.zip", "MTGCN-main/Data/sa_task.csv")
    return _three_ways(_examples((row[0], labels[row[1]]) for row in rows if row[1] in labels))


def _rated(pairs: Iterable[tuple[str, str]]) -> list[Example]:
    """Ratings between flat and polar get no label."""

    def label(rating: float) -> str:
        return (
            "neutral" if abs(rating) <= _FLAT else "" if abs(rating) < _POLAR else ("negative", "positive")[rating > 0]
        )

    return _examples((text.strip(), label(float(rating))) for text, rating in pairs)


def _vader() -> Splits:
    with tarfile.open(corpus_file("vader/hutto_ICWSM_2014.tar.gz")) as archive:
        files = [archive.extractfile(member) for member in archive if member.name.endswith("GroundTruth.txt")]
        rows = [line.split("\t") for file in files if file for line in file.read().decode("latin-1").split("\n")]
    return _three_ways(_rated((row[2], row[1]) for row in rows if len(row) == 3))


def _english_words() -> Splits:
    rows = _lines("vader/vader_lexicon.txt") + _lines("afinn/AFINN-en-165.txt")
    return {"train": _rated({row[0]: row[1] for row in rows}.items())}


def _hindi_sentiment() -> Splits:
    labels = {"0": "negative", "1": "neutral", "2": "positive"}
    return {
        "train": _examples((row[1], labels.get(row[-1].strip(), "")) for row in _lines(*files_of("hindi-sentiment")))
    }


def _political() -> Splits:
    return {"test": _examples(row for name in files_of("political2025") for row in _rows(_text(name))[1:])}


def _aksharantar(code: str) -> Splits:
    """A word in its own script, with a romanised spelling as its label."""
    return {"train": _examples(row[::-1] for row in _rows(_text(f"aksharantar/{code}_train.csv")))}


_OFFENSIVE = "Chakravarthi et al. 2021, aclanthology.org/2021.dravidianlangtech-1.17"
_HOPE = "Chakravarthi 2020, HopeEDI"

PUBLIC_SETS = {
    "youtube-tamil": PublicSet("Kamalesh 2025", _youtube_tamil),
    "youtube-malayalam": PublicSet(
        "GitHub user Anjana2002",
        lambda: _unlabelled(row[1] for row in _rows(_text(*files_of("youtube-malayalam")))[1:]),
    ),
    "youtube-telugu": PublicSet("Ankitha Namala", lambda: _unlabelled(_text(*files_of("youtube-telugu")).split("\n"))),
    "offensive2021-tamil": PublicSet(_OFFENSIVE, partial(_offensive, "tamil_offensive_full", None)),
    "offensive2021-malayalam": PublicSet(
        _OFFENSIVE, partial(_offensive, "mal_full_offensive", "mal_full_offensive_train")
    ),
    "offensive2021-kannada": PublicSet(
        _OFFENSIVE, partial(_offensive, "kannada_offensive", "kannada_offensive_train_1")
    ),
    "hold2024": PublicSet("Premjith et al. 2024, DravidianLangTech", _hold),
    "abusive-telugu": PublicSet(
        "GitHub user Ranveer098", lambda: {"test": _examples(_sheet(*files_of("abusive-telugu"))[1:])}
    ),
    "abusive2022": PublicSet("Priyadharshini et al. 2022, DravidianLangTech", _abusive),
    "uli-tamil": PublicSet("Arora et al. 2024, the Uli dataset", _uli),
    "hope2021-tamil": PublicSet(_HOPE, partial(_hope, "tamil_hope_first", "tamil_GOLD_set")),
    "hope2021-malayalam": PublicSet(_HOPE, partial(_hope, "malayalam_hope", "malayalam_goldlabels")),
    "political2025": PublicSet("Chakravarthi et al. 2025, DravidianLangTech", _political),
    "cmtet-sentiment": PublicSet("Kusampudi, Sathineni and Mamidi 2021, RANLP", _cmtet),
    "telugu-news": PublicSet("Marreddy et al. 2022", _telugu_news),
    "vader": PublicSet("Hutto and Gilbert 2014, VADER", _vader),
    "english-words": PublicSet("Hutto and Gilbert 2014, VADER; Nielsen 2011, AFINN", _english_words),
    "hindi-sentiment": PublicSet("Prabhu et al. 2016", _hindi_sentiment),
    "hindi-tweets": PublicSet(
        "Bohra et al. 2018", lambda: _unlabelled(row[0] for row in _lines(*files_of("hindi-tweets")))
    ),
    "tulu-sentences": PublicSet(
        "GitHub user ape-with-helmet", lambda: _unlabelled(_text("tulu-sentences/tu_tr.txt").split("\n"))
    ),
    **{
        f"aksharantar-{language}": PublicSet("Madhani et al. 2023, Aksharantar", partial(_aksharantar, language[:3]))
        for language in ("tamil", "malayalam", "kannada", "telugu")
    },
}


@cache
def public_set(name: str) -> Splits:
    return PUBLIC_SETS[name].read()
