"""A network that is trained from nothing, over a plain list of words or characters."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import ClassVar, Self

import msgspec
from safetensors.torch import load_file, save_file
from torch import nn

from dravida.files import read_json, write_json
from dravida.models.base import Config
from dravida.models.torch_model import TorchModel

PADDING, UNKNOWN, FIRST_ENTRY = range(3)


class VocabularyModel(TorchModel):
    shape_class: ClassVar[type[msgspec.Struct]]
    network_class: ClassVar[type[nn.Module]]
    batch_pieces = 8192

    def __init__(self, labels: Sequence[str], vocabulary: Sequence[str], shape: msgspec.Struct) -> None:
        super().__init__(labels)
        self.shape = shape
        self.numbers = {entry: number for number, entry in enumerate(vocabulary, FIRST_ENTRY)}
        self.network = self.network_class(shape, FIRST_ENTRY + len(vocabulary), len(labels))

    def ids(self, entries: Iterable[str]) -> list[int]:
        return [self.numbers.get(entry, UNKNOWN) for entry in entries]

    def write(self, folder: Path) -> Config:
        write_json(folder / "vocabulary.json", list(self.numbers))
        weights = {name: tensor.cpu().clone() for name, tensor in self.network.state_dict().items()}
        save_file(weights, folder / "network.safetensors")
        return {"architecture": msgspec.to_builtins(self.shape)}

    @classmethod
    def read(cls, folder: Path, config: Config) -> Self:
        shape = msgspec.convert(config["architecture"], cls.shape_class)
        model = cls(config["labels"], read_json(folder / "vocabulary.json"), shape)
        model.network.load_state_dict(load_file(folder / "network.safetensors"))
        return model
