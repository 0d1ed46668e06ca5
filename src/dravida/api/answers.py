"""A model's probabilities in the standard form of transformers' pipelines, without needing transformers."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import compress, count, groupby
from statistics import fmean
from typing import NamedTuple, TypedDict, cast

import msgspec
import numpy as np

from dravida.errors import DravidaError, unknown
from dravida.models.base import Classifier, Tagger
from dravida.models.inputs import checked_texts
from dravida.models.sentences import by_sentence


class Label(TypedDict):
    label: str
    score: float


class _Span(TypedDict):
    score: float
    word: str
    start: int
    end: int


class Word(_Span):
    entity: str
    index: int


class Group(_Span):
    entity_group: str


class Options(TypedDict, total=False):
    top_k: int | None
    aggregation_strategy: str | None
    ignore_labels: list[str]


class Tagged(NamedTuple):
    words: list[str]
    tags: list[str]
    scores: list[float]


Output = tuple[str, np.ndarray | Tagged]  # a text, with its probabilities or its tags
Answer = Label | list[Label] | list[Word] | list[Group]
Input = str | Mapping[str, str | None]

_OPTIONS = {"classify": ("top_k",), "tag": ("aggregation_strategy", "ignore_labels")}
_IGNORED = ("truncation", "padding", "max_length")  # the model carries its own length limit and padding


def checked_options(model: Classifier | Tagger, options: Mapping[str, object]) -> Options:
    known = _OPTIONS[model.task]
    for name in options.keys() - {*known, *_IGNORED}:
        raise unknown("pipeline option", name, known)
    try:
        return msgspec.convert({name: options[name] for name in known if name in options}, Options)
    except msgspec.ValidationError as error:
        raise DravidaError(f"Bad pipeline option: {error}.") from error


def _text_of(item: Input) -> str:
    if not isinstance(item, Mapping):
        return item
    if item.get("text_pair") is not None:
        raise DravidaError("These models read one text at a time, so they take no text_pair. Join the two, or drop it.")
    if (text := item.get("text")) is None:
        raise DravidaError(f"An input that is a mapping needs a 'text'; this has: {', '.join(map(str, item))}.")
    return text


def texts_of(inputs: Iterable[Input]) -> list[str]:
    return checked_texts(list(map(_text_of, inputs)))


def outputs_of(model: Classifier | Tagger, texts: list[str]) -> list[Output]:
    if isinstance(model, Classifier):
        return list(zip(texts, model.predict_proba(texts)))
    tagged: list[Tagged] = []
    for rows, batch in model.in_batches(model.words(texts)):
        tags, scores = model.best_labels(rows), rows.max(axis=1).tolist()
        tagged += map(Tagged, batch, by_sentence(tags, batch), by_sentence(scores, batch))
    return list(zip(texts, tagged))


def answer_for(model: Classifier | Tagger, output: Output, options: Options) -> Answer:
    text, found = output
    if isinstance(model, Classifier):
        probabilities = cast(np.ndarray, found)
        order = np.argsort(-probabilities, kind="stable")
        ranked = [Label(label=model.labels[at], score=float(probabilities[at])) for at in order]
        if "top_k" in options:
            return ranked[: options["top_k"]]
        return list(compress(ranked, model.chosen(probabilities)[order])) if model.multi_label else ranked[0]
    its_words, tags, scores = found
    words: list[Word] = [
        {"entity": tag, "score": score, "index": index, "word": text[start:end], "start": start, "end": end}
        for index, tag, score, (start, end) in zip(count(1), tags, scores, model.word_spans(text, its_words))
    ]
    ignored = options.get("ignore_labels", ["O"])
    if options.get("aggregation_strategy") in ("none", None):
        return [word for word in words if word["entity"] not in ignored]
    return [group for group in _grouped(model, text, words) if group["entity_group"] not in ignored]


def _grouped(model: Tagger, text: str, words: list[Word]) -> Iterator[Group]:
    """Neighbours with one tag; under BIO, a B also starts a new group."""
    from dravida.evaluation.tagging import is_bio

    has_spans, begun = is_bio(model.labels), 0

    def group_of(word: Word) -> tuple[str, int]:
        nonlocal begun
        begun += has_spans and word["entity"][0] in "BS"
        return word["entity"][2:] or "O" if has_spans else word["entity"], begun

    for (tag, _), members in groupby(words, group_of):
        group = list(members)
        start, end, score = group[0]["start"], group[-1]["end"], fmean([word["score"] for word in group])
        yield Group(entity_group=tag, score=score, word=text[start:end], start=start, end=end)
