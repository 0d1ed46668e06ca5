"""Exported networks, run by ONNX Runtime with neither torch nor transformers."""

from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Self

import numpy as np
import onnxruntime
from tokenizers import Tokenizer

from dravida.models.base import Config
from dravida.models.networks import Arrays, Item, NetworkClassifier, NetworkModel, NetworkTagger
from dravida.models.pieces import Pieces
from dravida.processes import core_count

_GRAPH = "model.int8.onnx"


class OnnxModel(NetworkModel):
    family = "onnx"
    batch_pieces = 384
    pads = False  # so that no text's rounding depends on its neighbours in a batch

    def __init__(self, labels: Sequence[str], graph: bytes, pieces: Pieces) -> None:
        super().__init__(labels)
        self.graph, self.pieces = graph, pieces
        self._start_session()

    def _start_session(self) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # a batch for each core is quicker than all the cores on one batch
        # From bytes, a graph has no folder in which to look for external data.
        self._session = onnxruntime.InferenceSession(self.graph, options, providers=["CPUExecutionProvider"])

    def __getstate__(self) -> dict[str, object]:
        return {name: value for name, value in super().__getstate__().items() if name != "_session"}

    def __setstate__(self, state: dict[str, object]) -> None:
        vars(self).update(state)
        self._start_session()

    def _map(self, work: Callable[[list[int]], np.ndarray], batches: list[list[int]]) -> Iterable[np.ndarray]:
        with ThreadPoolExecutor(core_count()) as pool:
            yield from pool.map(work, batches)

    def logits(self, batch: Arrays) -> np.ndarray:
        outputs = self._session.run(None, {"input_ids": batch["input_ids"]})[0]
        return np.take_along_axis(outputs, batch["word_starts"][..., None], 1) if "word_starts" in batch else outputs

    def write(self, folder: Path) -> Config:
        (folder / _GRAPH).write_bytes(self.graph)
        self.pieces.tokenizer.save(str(folder / "tokenizer.json"), pretty=False)
        return {"max_length": self.pieces.max_length, "unknown_id": self.pieces.unknown_id}

    @classmethod
    def read(cls, folder: Path, config: Config) -> Self:
        pieces = Pieces(Tokenizer.from_file(str(folder / "tokenizer.json")), config["max_length"], config["unknown_id"])
        return cls(config["labels"], (folder / _GRAPH).read_bytes(), pieces)


class OnnxClassifier(OnnxModel, NetworkClassifier):
    def encode(self, inputs: list[str]) -> list[Item]:
        return self.pieces.of_texts(inputs)

    def windows(self, texts: list[str]) -> list[list[Item]]:
        return self.pieces.windows(texts)


class OnnxTagger(OnnxModel, NetworkTagger):
    def encode(self, inputs: list[list[str]]) -> list[Item]:
        return self.pieces.of_sentences(inputs)
