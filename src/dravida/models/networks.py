"""What neural families share in any runtime: numbered pieces in, length-sorted batches, probabilities out."""

from abc import abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import accumulate, chain
from typing import Any, TypeVar

import numpy as np
from tqdm import tqdm

from dravida.models.base import Classifier, Model, Tagger, softmax
from dravida.models.sentences import NumberedSentences
from dravida.processes import warn

# `input_ids`, and for a tagger `word_starts`: where each word's first piece is.
Item = dict[str, Any]
Arrays = dict[str, np.ndarray]
Units = TypeVar("Units", str, list[int])


def padded(rows: Sequence[Sequence[int]], filler: int) -> np.ndarray:
    array = np.full((len(rows), max(map(len, rows))), filler, np.int64)
    for index, row in enumerate(rows):
        array[index, : len(row)] = row
    return array


def collate(items: Sequence[Item], pad_id: int) -> Arrays:
    ids = [item["input_ids"] for item in items]
    batch = {"input_ids": padded(ids, pad_id), "attention_mask": padded([[1] * len(row) for row in ids], 0)}
    for name in ("token_type_ids", "word_starts"):
        if name in items[0]:
            batch[name] = padded([item[name] for item in items], 0)
    return batch


def even_windows(units: Units, room: int) -> list[Units]:
    """The fewest windows that hold all the units. They are of like length, so that none is a stub."""
    count = max(1, -(-len(units) // room))
    return [units[len(units) * at // count : len(units) * (at + 1) // count] for at in range(count)]


def length_batches(items: Sequence[Item], pieces: int, pads: bool) -> Iterator[list[int]]:
    """Positions of items of like length, about `pieces` to a batch once padded; of equal length if not `pads`."""
    lengths = [len(item["input_ids"]) for item in items]
    batch: list[int] = []
    for index in sorted(range(len(items)), key=lengths.__getitem__):
        if batch and ((len(batch) + 1) * lengths[index] > pieces or not (pads or lengths[index] == lengths[batch[0]])):
            yield batch
            batch = []
        batch.append(index)
    yield batch


class NetworkModel(Model):
    pad_id = 0
    batch_pieces = 1024
    pads = True

    @abstractmethod
    def encode(self, inputs: list[Any]) -> list[Item]:
        """One item for a text, cut if need be; for a sentence, items that together hold each word once, in order."""

    @abstractmethod
    def logits(self, batch: Arrays) -> np.ndarray: ...

    def _map(self, work: Callable[[list[int]], np.ndarray], batches: list[list[int]]) -> Iterable[np.ndarray]:
        return map(work, batches)

    def item_logits(self, items: list[Item]) -> list[np.ndarray]:
        batches = list(length_batches(items, self.batch_pieces, self.pads))
        outputs = self._map(lambda batch: self.logits(collate([items[at] for at in batch], self.pad_id)), batches)
        results: dict[int, np.ndarray] = {}
        quiet = len(batches) == 1 or None  # making a bar takes a third as long as a small network's one answer
        for batch, rows in zip(batches, tqdm(outputs, "Predicting", len(batches), False, delay=5, disable=quiet)):
            results.update(zip(batch, rows))
        return [results[index] for index in range(len(items))]

    def pooled_logits(self, texts: list[list[Item]]) -> np.ndarray:
        """A row for each text: the mean of its windows' logits, weighted by their lengths."""
        if self.cuts_long_texts and (cut := sum(len(windows) > 1 for windows in texts)):
            warn(f"A model of format 1 reads only the start of a long text ({cut:,} here). Train it again.")
            texts = [windows[:1] for windows in texts]
        items = list(chain.from_iterable(texts))
        lengths = np.array([[len(item["input_ids"])] for item in items])
        starts = [0, *accumulate(map(len, texts))][:-1]
        return np.add.reduceat(np.stack(self.item_logits(items)) * lengths, starts) / np.add.reduceat(lengths, starts)


class NetworkClassifier(NetworkModel, Classifier):
    def windows(self, texts: list[str]) -> list[list[Item]]:
        """For each text, items that together hold all of it. Only a network with a length limit needs several."""
        return [[item] for item in self.encode(texts)]

    def probabilities(self, texts: list[str]) -> np.ndarray:
        distinct = {text: index for index, text in enumerate(dict.fromkeys(texts))}
        windows = self.windows(list(distinct))
        if self.cuts_long_texts:  # its first window was a full one
            windows = [[first, *rest[1:]] for first, rest in zip(self.encode(list(distinct)), windows)]
        return self.to_probabilities(self.pooled_logits(windows))[[distinct[text] for text in texts]]


class NetworkTagger(NetworkModel, Tagger):
    def probabilities(self, sentences: NumberedSentences) -> np.ndarray:
        items = self.encode(sentences.lists())
        words = np.concatenate([rows[: len(item["word_starts"])] for item, rows in zip(items, self.item_logits(items))])
        return softmax(words)
