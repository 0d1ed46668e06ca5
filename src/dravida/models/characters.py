"""A convolutional network over romanised characters. Its errors differ from the n-gram model's and an encoder's."""

import msgspec
import torch
from torch import Tensor, nn

from dravida.models.networks import Item, NetworkClassifier, even_windows
from dravida.models.vocabulary import PADDING, UNKNOWN, VocabularyModel
from dravida.text.respelling import romanize

_HIDDEN_CHARACTERS = 0.05  # in training, so that no one spelling is relied on


class Architecture(msgspec.Struct, kw_only=True, frozen=True):
    embedding_size: int
    hidden_size: int
    dropout: float
    max_characters: int


class CharacterNetwork(nn.Module):
    """Windows of five characters and, on top of those, of nine. Both are pooled by their maximum and their mean."""

    def __init__(self, shape: Architecture, vocabulary_size: int, label_count: int) -> None:
        super().__init__()
        self.embedding = nn.Embedding(vocabulary_size, shape.embedding_size, PADDING)
        self.narrow = nn.Conv1d(shape.embedding_size, shape.hidden_size, 5, padding=2)
        self.wide = nn.Conv1d(shape.hidden_size, shape.hidden_size, 3, padding=2, dilation=2)
        self.dropout = nn.Dropout(shape.dropout)
        self.output = nn.Linear(4 * shape.hidden_size, label_count)

    def forward(self, input_ids: Tensor, attention_mask: Tensor) -> Tensor:
        if self.training:
            hidden = torch.rand(input_ids.shape, device=input_ids.device) < _HIDDEN_CHARACTERS
            input_ids = input_ids.masked_fill(hidden, PADDING)
        # Nothing is negative after the ReLU, so padding that is zeroed changes neither pool.
        mask = attention_mask[:, None].float()
        narrow = self.narrow(self.embedding(input_ids).transpose(1, 2)).relu() * mask
        layers = narrow, self.wide(narrow).relu() * mask
        pools = [pool for layer in layers for pool in (layer.max(2).values, layer.sum(2) / mask.sum(2))]
        return self.output(self.dropout(torch.cat(pools, dim=1)))


class CharacterClassifier(VocabularyModel, NetworkClassifier):
    family = "characters"
    shape_class, network_class = Architecture, CharacterNetwork
    shape: Architecture

    def _item(self, characters: str) -> Item:
        return {"input_ids": [UNKNOWN, *self.ids(characters), UNKNOWN]}  # the unknown character also marks both ends

    def encode(self, inputs: list[str]) -> list[Item]:
        return [self._item(romanize(text)[: self.shape.max_characters]) for text in inputs]

    def windows(self, texts: list[str]) -> list[list[Item]]:
        return [list(map(self._item, even_windows(romanize(text), self.shape.max_characters))) for text in texts]
