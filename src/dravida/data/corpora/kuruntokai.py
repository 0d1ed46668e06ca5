"""Kuruntokai: Wilden's edition for the verse, its words and the speaker; Open Sangam for the urai, tinai and poet."""

import csv
import json
import re
import unicodedata
from functools import cache
from pathlib import Path
from typing import Any

from tqdm import tqdm

from dravida.data.corpora.corpus import Corpus, Tables, corpus_file, files_of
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
        # Before a clitic, inside the word, a glide or doubled consonant is part of the spelling.
        is_inside = bool(text.strip()) and not ends_word
        if {"elided": ends_word, "glide": is_inside, "geminated": is_inside}.get(mark.get("type"), True):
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
def _commentary() -> dict[int, dict[str, Any]]:
    entries = json.loads(corpus_file("kuruntokai/urai/kurunthokai.json").read_bytes())
    return {entry["number"]: {name: entry[name] for name in ("urai", "tinai", "poet")} for entry in entries}


def _own_rows(name: str) -> list[dict[str, str]]:
    with Path(__file__).with_name(name).open(encoding="utf-8") as file:
        return list(csv.DictReader(file, delimiter="\t"))


@cache
def _emotions(anthology: str = "kuruntokai") -> dict[int, str]:
    return {int(row["poem"]): row["label"] for row in _own_rows(f"{anthology}-emotion-labels.tsv")}


@cache
def poem(number: int) -> dict[str, Any]:
    """Poem 320 has no urai, tinai or poet."""
    commentary = _commentary().get(number, dict.fromkeys(("urai", "tinai", "poet")))
    return {"id": str(number), **_edition(number), **commentary, "emotion": _emotions()[number]}


@cache
def natrinai() -> list[dict[str, str]]:
    """A sister anthology, from the same source as the urai. Its verse is printed in words, not cīr.

    Poem 385 is left out: it is a fragment, with an editor's note in place of its urai.
    """
    entries, emotions = (
        [json.loads(corpus_file(name).read_bytes()) for name in files_of("natrinai")],
        _emotions("natrinai"),
    )
    return [
        {
            "verse": entry["sangamTamil"].partition("\n- ")[0],  # the poet's name follows
            "urai": entry["urai"],
            "tinai": entry["tinai"],
            "emotion": emotions[entry["number"]],
        }
        for entry in entries
        if entry["number"] in emotions
    ]


def conventional_words() -> dict[str, list[str]]:
    """The words of verse and commentary that convention ties to each tinai and emotion. A language model wrote them."""
    return {row["label"]: row["words"].split() for row in _own_rows("sangam-lexicon.tsv")}


def poems_by_split() -> dict[str, list[int]]:
    """Cut once, by poem and on emotion, so that every view and task has the same split.

    Word reformation is scored on every fifth poem. Those are all held out here too, so the bundled splitter, which
    learns from this training split, has seen no poem that either task is scored on.
    """
    rows = [Example(str(number), _emotions()[number], str(number)) for number in POEMS]
    fifths = rows[4::5]
    spare, test = cut(fifths, 0.75)
    train, validation = cut([row for row in rows if row not in fifths], 1 / 8)
    splits = {"train": train, "validation": validation + spare, "test": test}
    return {split: [int(row.id) for row in chosen] for split, chosen in splits.items()}


def _tables() -> Tables:
    poems = {number: poem(number) for number in tqdm(POEMS, "Kuruntokai", leave=False, delay=3, disable=None)}
    return {
        split: {column: [poems[number][column] for number in numbers] for column in poem(1)}
        for split, numbers in poems_by_split().items()
    }


CORPORA = [
    Corpus(
        Source(
            "kuruntokai",
            ("ta",),
            "the poems are public domain; the copyright of the urai and of the edition's analysis is unverified",
            "Wilden's edition (Tamilex, University of Hamburg); Open Sangam project, from sangathamizh.com",
            "The emotion labels are model-labelled, so scores on them do not compare with the paper's.",
        ),
        "classify",
        "The 401 poems of Kuruntokai: the verse in cīr and in words, the urai, tinai, poet, speaker and emotion, cut "
        "70/15/15 by poem. For emotion, one language model read each poem three times, and the label is the majority.",
        _tables,
        text_column="urai",
        label_column="emotion",
        class_columns=("emotion", "tinai", "speaker"),
        model_labelled="emotion",
        folds_take_test=True,
    )
]
