"""Word embeddings under a recurrent or convolutional network."""

from typing import Any, Literal

import msgspec
import torch
from torch import Tensor, nn

from dravida.models.chain import Chain
from dravida.models.layers import max_pool, run_recurrent
from dravida.models.networks import Item, NetworkClassifier, NetworkTagger
from dravida.models.vocabulary import PADDING, UNKNOWN, VocabularyModel
from dravida.text.normalization import normalize
from dravida.text.words import split_words

_KERNELS = (3, 4, 5)


class Architecture(msgspec.Struct, kw_only=True, frozen=True):
    layer: Literal["rnn", "gru", "lstm", "cnn"]
    embedding_size: int
    hidden_size: int  # for each direction, or each kernel size
    bidirectional: bool
    attention: bool
    crf: bool
    dropout: float


def vocabulary_form(word: str) -> str:
    return normalize(word).lower()


class WordNetwork(nn.Module):
    def __init__(self, shape: Architecture, vocabulary_size: int, label_count: int) -> None:
        super().__init__()
        self.shape = shape
        self.embedding = nn.Embedding(vocabulary_size, shape.embedding_size, PADDING)
        self.dropout = nn.Dropout(shape.dropout)
        sizes = shape.embedding_size, shape.hidden_size
        if shape.layer == "cnn":
            self.convolutions = nn.ModuleList(nn.Conv1d(*sizes, kernel) for kernel in _KERNELS)
            width = len(_KERNELS) * shape.hidden_size
        else:
            kind: Any = {"rnn": nn.RNN, "gru": nn.GRU, "lstm": nn.LSTM}[shape.layer]
            self.recurrent = kind(*sizes, batch_first=True, bidirectional=shape.bidirectional)
            width = (1 + shape.bidirectional) * shape.hidden_size
        if shape.attention:
            self.attention = nn.Sequential(nn.Linear(width, width), nn.Tanh(), nn.Linear(width, 1, bias=False))
        self.output = nn.Linear(width, label_count)
        self.chain = Chain(label_count) if shape.crf else None

    def _states(self, input_ids: Tensor, mask: Tensor) -> Tensor:
        words = self.dropout(self.embedding(input_ids))
        if self.shape.layer != "cnn":
            return run_recurrent(self.recurrent, words, mask)
        # A window starts at every word, so that even a one-word text has one.
        channels = (words * mask[..., None]).transpose(1, 2)
        windows = [
            layer(nn.functional.pad(channels, (0, kernel - 1))) for kernel, layer in zip(_KERNELS, self.convolutions)
        ]
        return torch.cat(windows, dim=1).relu().transpose(1, 2)

    def _pooled(self, states: Tensor, mask: Tensor) -> Tensor:
        if self.shape.attention:
            return (self.attention(states).masked_fill(mask[..., None] == 0, -torch.inf).softmax(1) * states).sum(1)
        if self.shape.layer == "cnn":
            return max_pool(states, mask)
        last = states[torch.arange(len(states)), mask.sum(1) - 1, : self.shape.hidden_size]
        return torch.cat([last, states[:, 0, self.shape.hidden_size :]], dim=1)

    def emissions(self, input_ids: Tensor, attention_mask: Tensor, word_starts: Tensor | None = None) -> Tensor:
        states = self._states(input_ids, attention_mask)
        return self.output(self.dropout(self._pooled(states, attention_mask) if word_starts is None else states))

    def forward(self, input_ids: Tensor, attention_mask: Tensor, word_starts: Tensor | None = None) -> Tensor:
        emissions = self.emissions(input_ids, attention_mask, word_starts)
        return emissions if self.chain is None else self.chain.log_marginals(emissions, attention_mask.bool())


class RecurrentModel(VocabularyModel):
    family = "recurrent"
    shape_class, network_class = Architecture, WordNetwork
    network: WordNetwork

    def _ids(self, words: list[str]) -> list[int]:
        return self.ids(map(vocabulary_form, words))


class RecurrentClassifier(RecurrentModel, NetworkClassifier):
    def encode(self, inputs: list[str]) -> list[Item]:
        return [{"input_ids": self._ids(split_words(normalize(text))) or [UNKNOWN]} for text in inputs]


class RecurrentTagger(RecurrentModel, NetworkTagger):
    def encode(self, inputs: list[list[str]]) -> list[Item]:
        return [{"input_ids": self._ids(words), "word_starts": list(range(len(words)))} for words in inputs]
