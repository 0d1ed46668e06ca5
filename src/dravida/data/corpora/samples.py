"""Two small model-written samples, so that training runs offline straight after installing."""

from pathlib import Path

from dravida.data.corpora.corpus import Corpus, Tables
from dravida.data.corpora.tagging import as_tables
from dravida.data.examples import Example, Source, inputs_of, labels_of
from dravida.data.files.layout import ReadOptions
from dravida.data.files.tables import read_table
from dravida.data.splitting import cut

_CAVEAT = "The sample is model-written and model-labelled. Its scores mean nothing."


def _splits(examples: list[Example]) -> dict[str, list[Example]]:
    rest, test = cut(examples, 0.15)
    train, validation = cut(rest, 0.15)
    return {"train": train, "validation": validation, "test": test}


def _comments() -> Tables:
    columns = read_table(Path(__file__).with_name("sample.tsv"), ReadOptions()).whole()
    examples = [Example(text, label, "") for text, label in zip(columns["text"], columns["label"])]
    return {split: {"text": inputs_of(rows), "label": labels_of(rows)} for split, rows in _splits(examples).items()}


def _sentences() -> Tables:
    examples = []
    for line in Path(__file__).with_name("sample-tags.txt").read_text(encoding="utf-8").splitlines():
        words, languages, tags = map(list, zip(*(word.split("/") for word in line.split())))
        examples.append(Example(words, tags, "", languages))
    return as_tables(**_splits(examples))


CORPORA = [
    Corpus(
        Source("sample", ("ta", "ml", "kn", "te", "en"), "the project's own", caveat=_CAVEAT),
        "classify",
        "A few comments to try the commands on.",
        _comments,
        is_sample=True,
    ),
    Corpus(
        Source("sample-tags", ("te", "en"), "the project's own", caveat=_CAVEAT),
        "tag",
        "A few tagged sentences to try the commands on.",
        _sentences,
        text_column="words",
        label_column="tags",
        class_columns=("tags", "languages"),
        is_sample=True,
    ),
]
