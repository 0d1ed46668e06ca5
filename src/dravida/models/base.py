"""The two contracts. Evaluation, ensembles, the command line, the pipelines and the demo use nothing else."""

from __future__ import annotations

import copy
import re
from abc import abstractmethod
from collections.abc import Callable, Iterator, Mapping
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Self, TypeAlias, Union

import numpy as np

from dravida.errors import DravidaError
from dravida.hub.pull import download_model
from dravida.models.cleaning import cleaner, splitter_for
from dravida.models.folder import read_model, write_model
from dravida.models.inputs import Sentences, Texts, checked_sentences, checked_texts
from dravida.models.learnt import write_learnt
from dravida.models.locating import model_folder
from dravida.models.sentences import NumberedSentences, batches_of, by_sentence
from dravida.models.sets import named_sets, sigmoid
from dravida.models.storable import Config, Storable
from dravida.text import plain

if TYPE_CHECKING:
    import torch

__all__ = ["Classifier", "Config", "Contributions", "Device", "Model", "Tagger", "softmax"]

Contributions = list[tuple[str, float]]
# As in transformers: a name, a GPU's number, or -1 for the CPU.
Device: TypeAlias = Union[str, int, "torch.device"]

# An explanation costs one prediction a word, so longer texts are explained in runs of words.
_MAX_OCCLUSIONS = 128
_BLANKED_WORD = "·"
_WORDS_AT_ONCE = 250_000  # more would repeat more of their words, and take more memory
_KINDS = {"classify": "classifier", "tag": "tagger", "reform": "verse splitter"}


class Model(Storable):
    """What every family shares: text processing, saving and loading, and a device to run on."""

    @classmethod
    def from_pretrained(
        cls,
        name: str | Path,
        revision: str | None = None,
        *,
        token: str | bool | None = None,
        cache_dir: str | Path | None = None,
        device: Device | None = None,
    ) -> Self:
        """Open a bundled model, a model folder or a Hub repository, which must hold a model of this kind."""
        download = partial(download_model, token=token, cache_dir=cache_dir)
        model = read_model(model_folder(name, revision, token, cache_dir), download)
        if not isinstance(model, cls):
            raise DravidaError(f"{name} is a {_KINDS[model.task]} of the {model.family} family, not a {cls.__name__}.")
        return model if device is None else model.to(device)

    def save_pretrained(self, folder: str | Path, *, overwrite: bool = False) -> None:
        from dravida.files import whole_folder

        with whole_folder(Path(folder), overwrite) as staged:
            write_model(self, staged)
            write_learnt(self.learnt, staged)

    def push_to_hub(self, repo_id: str, *, private: bool = True, public: bool = False, token: str | None = None) -> str:
        """Upload the model and its card, and return the repository's address. `public=True` is `private=False`."""
        from dravida.hub.endpoint import ENDPOINT_FILES, write_endpoint_files
        from dravida.hub.push import check_can_push, upload
        from dravida.scratch import scratch_folder

        check_can_push(repo_id, token)
        # Written afresh, so that nothing else in a run's folder can travel with it.
        with scratch_folder() as folder:
            write_model(self, folder, name=repo_id)
            write_endpoint_files(folder, (library for model in self.walk() for library in model.libraries))
            return upload(folder, repo_id, "model", public or not private, token, optional=ENDPOINT_FILES)

    def to(self, device: Device) -> Self:
        """Run its PyTorch networks there, instead of on a GPU if there is one. Other families use the CPU."""
        name = ("cpu" if device < 0 else f"cuda:{device}") if isinstance(device, int) else str(device)
        if not re.fullmatch(r"(cpu|cuda|mps|xpu)(:\d+)?", name):
            raise DravidaError(f"Unknown device {device!r}. Give a name such as cpu, cuda:1 or mps, or a GPU's number.")
        for model in self.walk():
            model._use_device(name)
        return self

    def _use_device(self, name: str) -> None:
        """Only a family that can leave the CPU has anything to do."""

    def free_device(self) -> None:
        """Give back any GPU memory, until the next prediction."""
        for part in self.parts().values():
            part.free_device()

    def parts(self) -> Mapping[str, Model]:
        return {}

    def with_parts(self, parts: Mapping[str, Model]) -> Self:
        """A copy that carries these in place of its `parts()`, and has no scores yet."""
        copied = copy.copy(self)
        copied.metrics, copied.provenance = {}, self.provenance.changed()
        copied._take_parts(parts)
        return copied

    def _take_parts(self, parts: Mapping[str, Model]) -> None:
        raise DravidaError(f"The parts of a model of the {self.family} family cannot be converted.")

    def walk(self) -> Iterator[Model]:
        """This model and all that it carries, at any depth."""
        yield self
        for part in self.parts().values():
            yield from part.walk()

    def step_parts(self) -> Mapping[str, Storable]:
        splitter = splitter_for(self.steps, self.splitter)
        return {"splitter": splitter} if splitter else {}

    @cached_property
    def _clean(self) -> Callable[[str], str]:
        return cleaner(self.steps, self.splitter)

    def cleaned(self, texts: list[str]) -> list[str]:
        """Texts or words, after the model's text steps."""
        return list(map(self._clean, texts)) if self.steps else texts

    def __getstate__(self) -> dict[str, object]:
        self.free_device()  # the process that unpickles it may have no GPU
        return {name: value for name, value in vars(self).items() if name != "_clean"}

    def to_probabilities(self, logits: np.ndarray) -> np.ndarray:
        return sigmoid(logits) if self.multi_label else softmax(logits)

    def best_labels(self, probabilities: np.ndarray) -> list[str]:
        return np.array(self.labels, dtype=object)[probabilities.argmax(axis=1)].tolist()

    def __repr__(self) -> str:
        return f"{type(self).__name__}(labels={self.labels})"


class Classifier(Model):
    task = "classify"

    @abstractmethod
    def probabilities(self, texts: list[str]) -> np.ndarray:
        """The family's own work, on a non-empty list of checked and cleaned texts."""

    def predict_proba(self, texts: Texts) -> np.ndarray:
        """A row for each text, and a column for each of `labels`."""
        return self.annotate(texts)[0]

    def predict(self, texts: Texts) -> list[str] | list[list[str]]:
        """A label for each text; from a multi-label model, a list of labels, which may be empty."""
        probabilities = self.predict_proba(texts)
        return (
            named_sets(self.chosen(probabilities), self.labels) if self.multi_label else self.best_labels(probabilities)
        )

    def chosen(self, probabilities: np.ndarray) -> np.ndarray:
        """Of a multi-label model's probabilities, which reach their label's threshold."""
        assert self.thresholds is not None
        return probabilities >= np.array([self.thresholds[label] for label in self.labels])

    def annotate(self, texts: Texts) -> tuple[np.ndarray, dict[str, list[str]]]:
        """The probabilities, and any other columns that the model has for each text, such as its language."""
        checked = checked_texts(texts)
        if not checked:
            return np.empty((0, len(self.labels))), {name: [] for name in self.extra_columns}
        return self._annotate(self.cleaned(checked))

    extra_columns: tuple[str, ...] = ()

    def _annotate(self, texts: list[str]) -> tuple[np.ndarray, dict[str, list[str]]]:
        return self.probabilities(texts), {}

    def explain(self, texts: Texts, label: str | None = None) -> list[Contributions]:
        """For each text, each word with how far the log-odds of the likeliest label (or `label`) fall without it."""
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


class Tagger(Model):
    task = "tag"

    @abstractmethod
    def probabilities(self, sentences: NumberedSentences) -> np.ndarray:
        """The family's own work: a row for every word of these non-empty sentences of cleaned words."""

    def word_probabilities(self, sentences: NumberedSentences) -> np.ndarray:
        """A row for every word, with the sentences end to end."""
        words, places, lengths = sentences
        if not words:
            return np.empty((0, len(self.labels)))
        return self.probabilities(NumberedSentences(self.cleaned(words), places, lengths[lengths > 0]))

    def in_batches(self, sentences: list[list[str]]) -> Iterator[tuple[np.ndarray, list[list[str]]]]:
        """Each batch's `word_probabilities`, and its sentences."""
        for run in batches_of(np.fromiter(map(len, sentences), np.int64, len(sentences)), _WORDS_AT_ONCE):
            yield self.word_probabilities(NumberedSentences.of(sentences[run])), sentences[run]

    @property
    def _reads_markup(self) -> bool:
        """Taggers of format 1 took HTML for words, and keep their answers."""
        return any(plain.STEP in model.steps for model in self.walk())

    def words(self, sentences: Sentences) -> list[list[str]]:
        """The words that each sentence is tagged by. A string is split, and its HTML markup is no word."""
        from dravida.text.words import split_words

        shown = plain.without_markup if self._reads_markup else str
        return checked_sentences(sentences, lambda text: split_words(shown(text)))

    def word_spans(self, text: str, words: list[str] | None = None) -> list[tuple[int, int]]:
        """Where each of its `words` stands in the text. Pass those if you have them."""
        from dravida.text.words import word_spans

        if (shown := plain.without_markup(text)) == text or not self._reads_markup:
            return word_spans(text, words)
        origins = plain.origins(text)
        return [(origins[start][0], origins[end - 1][1]) for start, end in word_spans(shown, words)]

    def predict_proba(self, sentences: Sentences) -> list[np.ndarray]:
        """For each sentence, a row for each word and a column for each of `labels`. A string is split into words."""
        return [part for rows, batch in self.in_batches(self.words(sentences)) for part in by_sentence(rows, batch)]

    def predict(self, sentences: Sentences) -> list[list[str]]:
        batches = self.in_batches(self.words(sentences))
        return [tags for rows, batch in batches for tags in by_sentence(self.best_labels(rows), batch)]

    def explain(self, sentences: Sentences) -> list[list[Contributions]]:
        """For each word of each sentence: every word with how far the log-odds of that tag fall when it is blanked."""
        explanations = []
        for words in self.words(sentences):
            runs = _runs(len(words))
            blanked = [[_BLANKED_WORD if index in run else word for index, word in enumerate(words)] for run in runs]
            odds = _log_odds(np.stack(self.predict_proba([words, *blanked])))
            tags = enumerate(odds[0].argmax(axis=1))
            explanations.append([_spread(words, runs, odds[0, at, tag] - odds[1:, at, tag]) for at, tag in tags])
        return explanations


def softmax(logits: np.ndarray) -> np.ndarray:
    exponentials = np.exp(logits - logits.max(axis=-1, keepdims=True), dtype=np.float64)
    exponentials /= exponentials.sum(axis=-1, keepdims=True)
    return exponentials


def _runs(word_count: int) -> list[range]:
    size = max(1, -(-word_count // _MAX_OCCLUSIONS))
    return [range(start, min(start + size, word_count)) for start in range(0, word_count, size)]


def _spread(words: list[str], runs: list[range], drops: np.ndarray) -> Contributions:
    return [(words[index], float(drop) / len(run)) for run, drop in zip(runs, drops) for index in run]


def _log_odds(probabilities: np.ndarray) -> np.ndarray:
    clipped = probabilities.clip(1e-9, 1 - 1e-9)
    return np.log(clipped / (1 - clipped))
