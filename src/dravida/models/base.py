"""The two contracts. Evaluation, ensembles, the command line, the pipelines and the demo use nothing else."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from itertools import accumulate
from pathlib import Path
from typing import Any, ClassVar, Literal, Self

import numpy as np

from dravida.errors import DravidaError
from dravida.models.learnt import write_learnt
from dravida.models.provenance import Provenance
from dravida.text.limits import MAX_CHARACTERS

Task = Literal["classify", "tag", "reform"]
Config = dict[str, Any]
Contributions = list[tuple[str, float]]

# An explanation costs one prediction a word, so longer texts are explained in runs of words.
_MAX_OCCLUSIONS = 128
_BLANKED_WORD = "·"


class Model(ABC):
    """What every family shares: labels, text processing, and a folder to live in."""

    family: ClassVar[str]
    task: ClassVar[Task]

    def __init__(self, labels: Sequence[str]) -> None:
        self.labels = list(labels)
        self.steps: list[str] = []
        self.splitter: Any = None  # for the `reform` step
        self.provenance = Provenance()
        self.metrics: dict[str, Any] = {}
        self.learnt: np.ndarray | None = None  # fingerprints of its training texts, where they are known

    @abstractmethod
    def write(self, folder: Path) -> Config:
        """Write the weights, and return what `read` needs to find in `config.json`."""

    @classmethod
    @abstractmethod
    def read(cls, folder: Path, config: Config) -> Self: ...

    def parts(self) -> dict[str, Model]:
        """The models that this one carries, by the name of the folder that each is saved in."""
        return {}

    def save_pretrained(self, folder: str | Path, *, overwrite: bool = False) -> None:
        from dravida.files import whole_folder
        from dravida.models.folder import write_model

        with whole_folder(Path(folder), overwrite) as staged:
            write_model(self, staged)
            write_learnt(self.learnt, staged)

    def push_to_hub(self, repo_id: str, *, private: bool = True, token: str | None = None) -> str:
        """Upload the model and its card, and return the repository's address."""
        from dravida.hub.push import push_model

        return push_model(self, repo_id, private=private, token=token)

    @cached_property
    def _clean(self) -> Callable[[str], str]:
        from dravida.models.cleaning import cleaner

        return cleaner(self.steps, self.splitter)

    def best_labels(self, probabilities: np.ndarray) -> list[str]:
        return np.array(self.labels, dtype=object)[probabilities.argmax(axis=1)].tolist()

    def __repr__(self) -> str:
        return f"{type(self).__name__}(labels={self.labels})"


class Classifier(Model):
    task = "classify"

    @abstractmethod
    def probabilities(self, texts: list[str]) -> np.ndarray:
        """The family's own work, on a non-empty list of checked and cleaned texts."""

    def predict_proba(self, texts: str | Iterable[str]) -> np.ndarray:
        """A row for each text, and a column for each of `labels`."""
        return self.annotate(texts)[0]

    def predict(self, texts: str | Iterable[str]) -> list[str]:
        return self.best_labels(self.predict_proba(texts))

    def annotate(self, texts: str | Iterable[str]) -> tuple[np.ndarray, dict[str, list[str]]]:
        """The probabilities, and any other columns that the model has for each text, such as its language."""
        checked = checked_texts(texts)
        if not checked:
            return np.empty((0, len(self.labels))), {name: [] for name in self.extra_columns}
        return self._annotate(list(map(self._clean, checked)) if self.steps else checked)

    extra_columns: tuple[str, ...] = ()

    def _annotate(self, texts: list[str]) -> tuple[np.ndarray, dict[str, list[str]]]:
        return self.probabilities(texts), {}

    def explain(self, texts: str | Iterable[str], label: str | None = None) -> list[Contributions]:
        """For each text, each word with how far the log-odds of the predicted label (or `label`) fall without it."""
        from dravida.text.words import word_spans

        if label is not None and label not in self.labels:
            raise DravidaError(f"Unknown label {label!r}. The model has: {', '.join(self.labels)}.")
        explanations = []
        for text in checked_texts(texts):
            spans = word_spans(text)
            runs = _runs(len(spans))
            without = [text[: spans[run[0]][0]] + text[spans[run[-1]][1] :] for run in runs]
            odds = _log_odds(self.predict_proba([text, *without]))
            column = odds[0].argmax() if label is None else self.labels.index(label)
            words = [text[start:end] for start, end in spans]
            explanations.append(_spread(words, runs, odds[0, column] - odds[1:, column]))
        return explanations


Sentences = str | Iterable[str | Sequence[str]]


class Tagger(Model):
    task = "tag"

    @abstractmethod
    def probabilities(self, sentences: list[list[str]]) -> list[np.ndarray]:
        """The family's own work, on non-empty sentences of cleaned words."""

    def predict_proba(self, sentences: Sentences) -> list[np.ndarray]:
        """For each sentence, a row for each word and a column for each of `labels`. A string is split into words."""
        words = checked_sentences(sentences)
        filled = [list(map(self._clean, sentence)) if self.steps else sentence for sentence in words if sentence]
        results = iter(self.probabilities(filled) if filled else [])
        return [next(results) if sentence else np.empty((0, len(self.labels))) for sentence in words]

    def predict(self, sentences: Sentences) -> list[list[str]]:
        return [self.best_labels(rows) for rows in self.predict_proba(sentences)]

    def explain(self, sentences: Sentences) -> list[list[Contributions]]:
        """For each word of each sentence: every word with how far the log-odds of that tag fall when it is blanked."""
        explanations = []
        for words in checked_sentences(sentences):
            runs = _runs(len(words))
            blanked = [[_BLANKED_WORD if index in run else word for index, word in enumerate(words)] for run in runs]
            odds = _log_odds(np.stack(self.predict_proba([words, *blanked])))
            tags = enumerate(odds[0].argmax(axis=1))
            explanations.append([_spread(words, runs, odds[0, at, tag] - odds[1:, at, tag]) for at, tag in tags])
        return explanations


def softmax(logits: np.ndarray) -> np.ndarray:
    exponentials = np.exp(logits - logits.max(axis=-1, keepdims=True), dtype=np.float64)
    return exponentials / exponentials.sum(axis=-1, keepdims=True)


def by_sentence(rows: np.ndarray, sentences: Sequence[Sequence[str]]) -> list[np.ndarray]:
    """Rows for all the words, cut back into their sentences."""
    ends = accumulate(map(len, sentences))
    return [rows[end - len(sentence) : end] for sentence, end in zip(sentences, ends)]


def checked_texts(texts: str | Iterable[str]) -> list[str]:
    texts = texts.to_pylist() if hasattr(texts, "to_pylist") else texts
    checked = [texts] if isinstance(texts, str) else list(texts)
    if set(map(type, checked)) <= {str} and max(map(len, checked), default=0) <= MAX_CHARACTERS:
        return checked
    for index, text in enumerate(checked):
        if not isinstance(text, str):
            raise DravidaError(f"The text at index {index} is {text!r:.40}, not a string.")
        _check_length(index, len(text))
    return checked


def checked_sentences(sentences: Sentences) -> list[list[str]]:
    from dravida.text.words import split_words

    checked = []
    for index, sentence in enumerate([sentences] if isinstance(sentences, str) else sentences):
        try:
            _check_length(index, len("".join(sentence)))
        except TypeError:
            raise DravidaError(f"The sentence at index {index} is neither a string nor a list of strings.") from None
        checked.append(split_words(sentence) if isinstance(sentence, str) else list(sentence))
    return checked


def _check_length(index: int, length: int) -> None:
    if length > MAX_CHARACTERS:
        raise DravidaError(f"The text at index {index} has {length:,} characters; the limit is {MAX_CHARACTERS:,}.")


def _runs(word_count: int) -> list[range]:
    size = max(1, -(-word_count // _MAX_OCCLUSIONS))
    return [range(start, min(start + size, word_count)) for start in range(0, word_count, size)]


def _spread(words: list[str], runs: list[range], drops: np.ndarray) -> Contributions:
    return [(words[index], float(drop) / len(run)) for run, drop in zip(runs, drops) for index in run]


def _log_odds(probabilities: np.ndarray) -> np.ndarray:
    clipped = probabilities.clip(1e-9, 1 - 1e-9)
    return np.log(clipped / (1 - clipped))
