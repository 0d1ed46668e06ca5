"""What an n-gram student learns from: its labels, a teacher's probabilities, and respelled copies."""

import random
from typing import NamedTuple

import numpy as np

from dravida.data.examples import Example, inputs_of, text_fingerprint
from dravida.errors import DravidaError
from dravida.evaluation.predictions import Predictor
from dravida.models.ensemble import columns_by_name
from dravida.models.loading import load
from dravida.text.limits import MAX_CHARACTERS
from dravida.text.respelling import respell
from dravida.training.auxiliary import cleaned_like_target, held_out_fingerprints, unlabelled_texts
from dravida.training.fit_cache import FitRequest
from dravida.training.recipes import load_recipe, names_a_recipe


class Lessons(NamedTuple):
    """The training rows come first, in order."""

    texts: list[str]
    targets: np.ndarray  # a probability for each label
    weights: np.ndarray
    origins: np.ndarray  # the training row that each came from, or -1


def _teacher(request: FitRequest) -> Predictor:
    name = request.settings.teacher
    teacher = (
        request.fits.fit(load_recipe(name), request.data, request.seed).model if names_a_recipe(name) else load(name)
    )
    if teacher.task != "classify":
        raise DravidaError(f"The teacher must be a classifier, and {name} is not.")
    return teacher


def _unlabelled(request: FitRequest) -> list[Example]:
    rows = [row for name in request.settings.unlabelled for row in unlabelled_texts(name, [request.data])]
    cleaned = cleaned_like_target(request, [row for row in rows if len(row.input) <= MAX_CHARACTERS])
    taken = {row.fingerprint() for rows in request.data.splits.values() for row in rows}
    new = [row for fingerprint, row in {row.fingerprint(): row for row in cleaned}.items() if fingerprint not in taken]
    if request.settings.unlabelled:
        request.note(f"Unlabelled text: {len(new):,} new texts, of {len(rows):,}.")
    return new


def _taught(request: FitRequest, own: Lessons) -> Lessons:
    teacher, more = _teacher(request), _unlabelled(request)
    columns = columns_by_name(request.data.labels, teacher.labels)
    targets = request.fits.predict(teacher, request.data.train + more).probabilities[:, columns]
    targets[: len(own.texts)] += (1 - request.settings.teacher_share) * (own.targets - targets[: len(own.texts)])
    weights = np.append(own.weights, np.full(len(more), request.settings.unlabelled_weight))
    return Lessons(own.texts + inputs_of(more), targets, weights, np.append(own.origins, np.full(len(more), -1)))


def with_respellings(request: FitRequest, originals: list[str]) -> tuple[list[str], list[int]]:
    """The texts and then their copies, with the position of each one's original. No copy is a held-out text."""
    generator, held_out = random.Random(request.seed), held_out_fingerprints([request.data])
    texts, sources = list(originals), list(range(len(originals)))
    for source, text in list(enumerate(originals)) * request.settings.respell:
        copy = respell(text, generator)
        if text_fingerprint(copy) not in held_out:
            texts.append(copy)
            sources.append(source)
    return texts, sources


def _with_copies(request: FitRequest, lessons: Lessons) -> Lessons:
    """A text and its copies share its target, and between them its weight."""
    texts, sources = with_respellings(request, lessons.texts)
    shares = lessons.weights / np.bincount(sources)
    return Lessons(texts, lessons.targets[sources], shares[sources], lessons.origins[sources])


def lessons(request: FitRequest) -> Lessons:
    train, settings = request.data.train, request.settings
    if settings.unlabelled and not settings.teacher:
        raise DravidaError('`unlabelled=` needs a `teacher=` to label it. To self-train, pass `teacher="ngram"`.')
    targets = request.targets(train)
    certain = targets.astype(float) if request.data.multi_label else np.eye(len(request.data.labels))[targets]
    found = Lessons(inputs_of(train), certain, np.ones(len(train)), np.arange(len(train)))
    found = _taught(request, found) if settings.teacher else found
    return _with_copies(request, found) if settings.respell else found
