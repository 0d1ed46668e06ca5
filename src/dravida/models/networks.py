"""What neural families share in any runtime: numbered pieces in, length-sorted batches, probabilities out."""

from abc import abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import numpy as np
from tqdm import tqdm

from dravida.models.base import Classifier, Model, Tagger, by_sentence, softmax

# `input_ids`, and for a tagger `word_starts`: where each word's first piece is.
Item = dict[str, Any]
Arrays = dict[str, np.ndarray]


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
        """One item for each text; one or more for each sentence, which together hold each word once, in order."""

    @abstractmethod
    def logits(self, batch: Arrays) -> np.ndarray: ...

    def _map(self, work: Callable[[list[int]], np.ndarray], batches: list[list[int]]) -> Iterable[np.ndarray]:
        return map(work, batches)

    def item_logits(self, items: list[Item]) -> list[np.ndarray]:
        batches = list(length_batches(items, self.batch_pieces, self.pads))
        outputs = self._map(lambda batch: self.logits(collate([items[at] for at in batch], self.pad_id)), batches)
        results: dict[int, np.ndarray] = {}
        for batch, rows in zip(batches, tqdm(outputs, "Predicting", len(batches), False, delay=5, disable=None)):
            results.update(zip(batch, rows))
        return [results[index] for index in range(len(items))]


class NetworkClassifier(NetworkModel, Classifier):
    def probabilities(self, texts: list[str]) -> np.ndarray:
        distinct = {text: index for index, text in enumerate(dict.fromkeys(texts))}
        return softmax(np.stack(self.item_logits(self.encode(list(distinct)))))[[distinct[text] for text in texts]]


class NetworkTagger(NetworkModel, Tagger):
    def probabilities(self, sentences: list[list[str]]) -> list[np.ndarray]:
        items = self.encode(sentences)
        words = np.concatenate([rows[: len(item["word_starts"])] for item, rows in zip(items, self.item_logits(items))])
        return by_sentence(softmax(words), sentences)
