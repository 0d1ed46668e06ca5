"""Kuruntokai: Wilden's edition for the verse, its words and the speaker; Open Sangam for the urai, tinai and poet."""

import csv
import json
import re
import unicodedata
from functools import cache
from pathlib import Path
from typing import Any

from dravida.data.corpora.corpus import Corpus, Tables, corpus_file
from dravida.data.examples import Example, Source
from dravida.data.splitting import cut
from dravida.text.transliteration import from_latin

POEMS = range(1, 402)
_SPEAKERS = {"she": "heroine", "he": "hero", "confidante": "confidante"}


def _tamil(latin: str) -> str:
    return from_latin(" ".join(re.sub(r"[-.,]", "", unicodedata.normalize("NFC", latin)).split()))


def _word(form: Any) -> str:
    """A form without glides and doubled consonants, and with an elided u restored only at its end."""
    text = form.text or ""
    for index, mark in enumerate(form):
        tail = (mark.tail or "").strip()
        ends_word = not tail and index == len(form) - 1
        if mark.get("type") == "uncertain" or (mark.get("type") == "elided" and ends_word):
            text += mark.text
        # Inside a word, before a clitic, a glide or doubled consonant is part of the spelling.
        elif mark.get("type") in ("glide", "geminated") and text.strip() and not ends_word:
            text += mark.text
        text += tail
    return _tamil(text)


def _forms(entries: Any) -> list[Any]:
    forms = []
    for entry in entries.iterchildren("{*}entry", "{*}superEntry"):
        if entry.tag.endswith("superEntry"):
            forms += _forms(entry.find("{*}entry"))  # the first of the alternative readings
        else:
            forms.append(entry.find("{*}form"))
    return forms


def _speaker(title: str) -> str | None:
    """None where the edition names no speaker, or two."""
    if ":" not in title:
        return None
    names = [re.sub(r"^the |\(\?\)", "", name.strip()) for name in title.rpartition(":")[2].lower().split("/")]
    speakers = {_SPEAKERS.get(name, "other") for name in names}
    return speakers.pop() if len(speakers) == 1 else None


def _edition(number: int) -> dict[str, Any]:
    from lxml import etree

    parser = etree.XMLParser(collect_ids=False, resolve_entities=False)  # one file repeats an id
    tree: Any = etree.parse(str(corpus_file(f"kuruntokai/edition/KT{number}.xml")), parser)
    etree.strip_elements(tree, "{*}note", with_tail=False)
    verse = tree.xpath(f"//*[local-name()='lg'][@xml:id='KT{number}']")[0]
    # The other word splits are of the colophon, which gives the labels away.
    split = tree.find(f".//{{*}}standOff[@type='wordsplit'][@corresp='#KT{number}']")
    return {
        "verse": "\n".join(_tamil("".join(line.itertext())) for line in verse.iter("{*}l")),
        "words": " ".join(map(_word, _forms(split))),
        "speaker": _speaker("".join(tree.find(".//{*}titleStmt/{*}title").itertext())),
    }


@cache
def poems() -> dict[int, dict[str, Any]]:
    """Every poem by its number. Poem 320 has no urai, tinai or poet."""
    entries = json.loads(corpus_file("kuruntokai/urai/kurunthokai.json").read_bytes())
    commentary = {entry["number"]: entry for entry in entries}
    with Path(__file__).with_name("kuruntokai-emotion-labels.tsv").open(encoding="utf-8") as file:
        emotions = {int(row["poem"]): row["label"] for row in csv.DictReader(file, delimiter="\t")}
    return {
        number: {
            "id": str(number),
            **_edition(number),
            **{name: commentary.get(number, {}).get(name) for name in ("urai", "tinai", "poet")},
            "emotion": emotions[number],
        }
        for number in POEMS
    }


def _tables() -> Tables:
    # Cut once, by poem and on emotion, so that every view and task has the same split.
    rest, test = cut([Example(poem["id"], poem["emotion"], poem["id"]) for poem in poems().values()], 0.15)
    train, validation = cut(rest, 0.15 / 0.85)
    return {
        split: {column: [poems()[int(row.id)][column] for row in rows] for column in poems()[1]}
        for split, rows in {"train": train, "validation": validation, "test": test}.items()
    }


CORPORA = [
    Corpus(
        Source(
            "kuruntokai",
            ("ta",),
            "the poems are public domain; the copyright of the urai and of the edition's analysis is unverified",
            "Wilden's edition (Tamilex, University of Hamburg); Open Sangam project, from sangathamizh.com",
            "The emotion labels are model-labelled, so scores on them are not comparable with scores on scholars' labels.",
        ),
        "classify",
        "The 401 poems of Kuruntokai: the verse in cīr and in words, the urai, tinai, poet, speaker and emotion, cut "
        "70/15/15 by poem. For emotion, one language model read each poem three times, and the label is the majority.",
        _tables,
        text_column="urai",
        label_column="emotion",
        class_columns=("emotion", "tinai", "speaker"),
        model_labelled="emotion",
    )
]
