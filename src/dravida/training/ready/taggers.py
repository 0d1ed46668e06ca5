"""Building each ready tagger, with the scores and the words for its card."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np

from dravida.data.corpora import CORPORA
from dravida.data.corpora.comments import own_rows
from dravida.data.corpora.tagged_comments import tags_and_languages
from dravida.data.examples import SPLITS, Example, inputs_of
from dravida.evaluation.metrics import split_metrics
from dravida.evaluation.predictions import Predictions
from dravida.models.base import Tagger
from dravida.models.provenance import Provenance
from dravida.text import plain
from dravida.text.scripts import word_script
from dravida.training.families.hashed import Lesson, fit_tagger
from dravida.training.ready.linear import SEED
from dravida.training.ready.material import DRAVIDIAN
from dravida.training.ready.scores import agreement_sentence
from dravida.training.ready.tagger_material import LANGUAGES, LANGUAGES_BY_SCRIPT, UPOS, lessons
from dravida.training.settings import HashedSettings

_TEXT = "Tamil, Malayalam, Kannada and Telugu, in their own scripts or romanised, and English, in any mix"
# CMTET's four classes. Any other answer of ours is wrong there.
_AS_CMTET = {"telugu": "te", "mixed": "te", "english": "en", "name": "ne", "symbol": "univ"}


def _examples(name: str, column: str = "tags", splits: tuple[str, ...] = ("test",)) -> list[Example]:
    tables = CORPORA[name].tables()
    rows = [row for split in splits for row in zip(tables[split]["words"], tables[split][column])]
    return [Example(words, tags, str(number)) for number, (words, tags) in enumerate(rows, 1)]


def _renamed(model: Tagger, examples: list[Example], names: Mapping[str, str]) -> Predictions:
    renamed = [names.get(label, "other") for label in model.labels]
    labels = sorted(set(renamed))
    merging = np.array(renamed)[:, None] == np.array(labels)
    return Predictions(labels, examples, np.concatenate(model.predict_proba(inputs_of(examples))) @ merging)


def _tests(model: Tagger, column: str) -> Iterator[tuple[str, str, Predictions]]:
    """Each one's name, dataset and predictions."""
    yield "test", "tagged-comments", Predictions.of(model, _examples("tagged-comments", column))
    for language in DRAVIDIAN:
        name = f"tagged-comments-{language}"
        yield f"test, {language.title()}", name, Predictions.of(model, _examples(name, column))
    if column == "languages":
        yield "cmtet-lid", "cmtet-lid", _renamed(model, _examples("cmtet-lid"), _AS_CMTET)
        return
    for name, splits in {"tagged-sentences": ("test",), "ud-tamil-ttb": ("test",), "ud-malayalam-ufal": SPLITS}.items():
        yield name, name, Predictions.of(model, _examples(name, splits=splits))


def second_pass_agreement(column: str) -> str:
    at = ("tags", "languages").index(column)
    first = {row["fingerprint"]: tags_and_languages(row)[at] for row in own_rows("tagged-comments.tsv")}
    second = own_rows("tagged-comments-second-pass.tsv")
    pairs = [list(pair) for row in second for pair in zip(first[row["fingerprint"]], tags_and_languages(row)[at])]
    return agreement_sentence(pairs, " of their words")


def _described(
    model: Tagger, column: str, material: list[Lesson], purpose: str, other_rows: str, limits: list[str]
) -> Tagger:
    own = CORPORA["tagged-comments"].source
    others = "; ".join(CORPORA[name].source.credit for name in ("labelled-comments", "dravidian-ner", "cmtet-lid"))
    caveat = f"The test rows are model-labelled real comments. {second_pass_agreement(column)} {other_rows}"
    model.steps = [plain.STEP]
    model.metrics = {
        name: split_metrics(found, None) | {"dataset": data} for name, data, found in _tests(model, column)
    }
    model.provenance = Provenance(
        description=purpose,
        source=replace(own, label_column=column, credit=others, caveat=caveat),
        scripts=sorted({word_script(word) for lesson in material for word in lesson.words}),
        training=f"It learnt from {sum(lesson.share == 1 for lesson in material):,} model-labelled comments and "
        "sentences (tagged-comments, tagged-sentences and part of dravidian-ner), which no person checked, and from "
        "romanised copies of them. It took hints from the training rows of labelled-comments, dravidian-ner and "
        "cmtet-lid. It learnt no text that any of these sets holds out, and no treebank, and it holds no text.",
        command="dravida bundle",
        notes=limits,
    )
    return model


def pos() -> Tagger:
    material = lessons(romanised=0.5, entities=0.15, cmtet=0.01, known_language=0.02)
    return _described(
        fit_tagger(material, [UPOS, LANGUAGES], HashedSettings(passes=14), SEED),
        "tags",
        material,
        f"Gives each word its universal part of speech, by its function in the sentence. It reads {_TEXT}.",
        "The two ud rows are treebanks that people labelled, tagged in their own division into words: the Tamil test "
        "file, and the whole Malayalam one.",
        [
            "A word keeps its suffixes and clitics, and gets one tag. Treebanks that split them off tag differently.",
            "It takes many unfamiliar names for common nouns.",
        ],
    )


def word_language() -> Tagger:
    material = lessons(romanised=0.5, entities=0.1, cmtet=0.05, known_language=0.15)
    model = fit_tagger(material, [LANGUAGES, UPOS], HashedSettings(passes=10), SEED)
    model.labels_by_script = dict(LANGUAGES_BY_SCRIPT)
    return _described(
        model,
        "languages",
        material,
        f"Names the language of each word. It reads {_TEXT}. An English stem with a Dravidian suffix is mixed, and "
        "punctuation, emoji and numbers are symbol.",
        "People labelled cmtet-lid. There mixed counts as Telugu and symbol as univ, a class that also holds words.",
        [
            "A word in a Dravidian script is that script's language, a name or mixed. So English written in such a "
            "script counts as borrowed, and Tulu in Kannada script as Kannada.",
            "A romanised word by itself is often a word of several languages. It has seen little Hindi, and no Tulu.",
        ],
    )
