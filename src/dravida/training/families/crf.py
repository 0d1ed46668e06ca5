"""Training CRF taggers with CRFsuite."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pycrfsuite

from dravida.data.examples import Example, inputs_of
from dravida.data.files.layout import ReadOptions, cell_text
from dravida.data.files.tables import read_table
from dravida.data.splitting import fold_numbers
from dravida.errors import DravidaError
from dravida.models.crf import CrfTagger, word_languages
from dravida.models.crf_features import OFFSETS, FeatureSet, sentence_features
from dravida.models.loading import load
from dravida.models.spelling.columns import lookup_forms
from dravida.scratch import scratch_folder
from dravida.training.fit_cache import FitRequest, Fitted
from dravida.training.recipes import load_recipe
from dravida.training.sampling import one_draw
from dravida.training.settings import CrfSettings

_LANGUAGE_FOLDS = 3
_GAZETTEER_LEAST_COUNT, _GAZETTEER_LEAST_SHARE = 3, 0.8


def _gazetteer(source: str | None, train: list[Example]) -> dict[str, str]:
    if source is None:
        return {}
    if source != "train":
        columns = list(read_table(Path(source), ReadOptions(header=False)).whole().values())
        categories = columns[1] if len(columns) > 1 else ["listed"] * len(columns[0])
        return dict(zip(lookup_forms(list(map(cell_text, columns[0]))), map(cell_text, categories)))
    tags: dict[str, Counter[str]] = defaultdict(Counter)
    for example in train:
        for word, tag in zip(lookup_forms(example.input), example.label):
            tags[word][tag] += 1
    # Only words that are common and steady: listing a word seen once would hand the model its answer.
    return {
        word: tag
        for word, counts in tags.items()
        for tag, count in counts.most_common(1)
        if count >= max(_GAZETTEER_LEAST_COUNT, _GAZETTEER_LEAST_SHARE * counts.total())
    }


def _identifier(request: FitRequest[CrfSettings], train: list[Example]) -> Any:
    if request.settings.identifier:
        identifier = load(request.settings.identifier)
        if identifier.task != "tag":
            raise DravidaError(f"`identifier=` must be a tagger, and {request.settings.identifier} is not.")
        return identifier
    if not request.settings.languages:
        return None
    identifier = _learnt_identifier(request, train)
    if identifier is None:
        request.note("The data has no language column, so the CRF does without language features.")
    return identifier


def _learnt_identifier(request: FitRequest[CrfSettings], train: list[Example], spellings: Sequence[str] = ()) -> Any:
    sentences = [example.changed(label=example.languages, languages=None) for example in train if example.languages]
    data = replace(request.data, splits={"train": sentences}).with_unified_labels(spellings)
    return (
        request.fits.fit(load_recipe("language-identifier"), data, request.seed).model if len(data.labels) > 1 else None
    )


def _training_languages(
    request: FitRequest[CrfSettings], train: list[Example], identifier: Any
) -> dict[int, list[str]]:
    """By each example's `id()`. An identifier that has learnt a sentence is far surer of it than of a new one."""
    languages: dict[int, list[str]] = {}
    folds = fold_numbers(train, _LANGUAGE_FOLDS, request.seed)
    for fold in range(_LANGUAGE_FOLDS):
        held, rest = ([row for row, at in zip(train, folds) if (at == fold) == is_held] for is_held in (True, False))
        stranger = None if request.settings.identifier else _learnt_identifier(request, rest, identifier.labels)
        languages.update(zip(map(id, held), word_languages(stranger or identifier, inputs_of(held))))
    return languages


def _strength(offset: int, name: str, focus: bool) -> float:
    """A feature's value in training. It is folded into the stored weight."""
    if not focus:
        return 1.0
    return 0.5 if offset else 2.0 if name.startswith(("word=", "key=")) else 1.0


def _train(sequences: Any, settings: CrfSettings) -> Any:
    trainer = pycrfsuite.Trainer("lbfgs", verbose=False)
    for features, tags in sequences:
        trainer.append(features, tags)
    limits = {"c1": settings.c1, "c2": settings.c2, "max_iterations": settings.max_iterations}
    trainer.set_params(limits | {"feature.possible_transitions": True})
    with scratch_folder() as scratch:
        path = str(Path(scratch, "model.crfsuite"))
        trainer.train(path)
        with pycrfsuite.Tagger().open(path) as tagger:
            return tagger.info()


def fit(request: FitRequest[CrfSettings]) -> Fitted:
    settings, labels = request.settings, request.data.labels
    distinct = list({id(example): example for example in request.data.train}.values())
    kinds = FeatureSet(settings.structure, settings.subwords)
    gazetteer, identifier = _gazetteer(settings.gazetteer, distinct), _identifier(request, distinct)
    train = one_draw(request.data.train, request.odds, request.seed)
    found = _training_languages(request, distinct, identifier) if identifier else {}
    languages = [found[id(example)] for example in train if found]

    # CRFsuite sees numbers only: its model dump cannot carry arbitrary words.
    numbers: dict[tuple[int, str], str] = {}

    def numbered(example: Example, words: list[list[tuple[int, str]]]) -> tuple[list[dict[str, float]], list[str]]:
        features = [
            {
                numbers.setdefault(feature, str(len(numbers))): count * _strength(*feature, settings.focus)
                for feature, count in Counter(word).items()
            }
            for word in words
        ]
        return features, [str(labels.index(tag)) for tag in example.label]

    learnt = _train(map(numbered, train, sentence_features(inputs_of(train), languages, kinds, gazetteer)), settings)
    features = list(numbers)
    names = sorted({features[int(number)][1] for number, _ in learnt.state_features})
    rows = {name: row for row, name in enumerate(names)}
    weights = np.zeros((len(OFFSETS), len(names), len(labels)), np.float32)
    for (number, tag), weight in learnt.state_features.items():
        offset, name = features[int(number)]
        weights[OFFSETS.index(offset), rows[name], int(tag)] = weight * _strength(offset, name, settings.focus)
    transitions = np.zeros((len(labels), len(labels)))
    for (before, after), weight in learnt.transitions.items():
        transitions[int(before), int(after)] = weight
    return Fitted(CrfTagger(labels, names, weights, transitions, kinds, gazetteer, identifier), request.recipe)
