"""Zero-shot classification: a natural language inference model judges one hypothesis for each label."""

from collections.abc import Sequence
from pathlib import Path
from typing import Self

import numpy as np
import torch
import transformers
from tokenizers import Tokenizer
from transformers import PreTrainedModel, PreTrainedTokenizerFast

from dravida.errors import DravidaError
from dravida.models.base import Classifier, Config, softmax
from dravida.models.encoder import EncoderNetwork, length_limit, load_tokenizer, load_trained, save_transformer
from dravida.models.networks import Item, even_windows
from dravida.models.torch_model import TorchModel


class ZeroShotClassifier(TorchModel, Classifier):
    family = "zero_shot"
    libraries = ("torch", "transformers")
    network: EncoderNetwork

    def __init__(
        self,
        labels: Sequence[str],
        hypotheses: Sequence[str],
        transformer: PreTrainedModel,
        tokenizer: PreTrainedTokenizerFast,
    ) -> None:
        super().__init__(labels)
        entailing = [
            number for number, name in transformer.config.id2label.items() if name.lower().startswith("entail")
        ]
        if not entailing:
            raise DravidaError("Zero-shot classification needs an NLI model: one with an `entailment` label.")
        self.hypotheses, self.tokenizer, self._entailment = list(hypotheses), tokenizer, entailing[0]
        self.network = EncoderNetwork(transformer)
        self.pad_id = tokenizer.pad_token_id or 0
        self._pairs = Tokenizer.from_str(tokenizer.backend_tokenizer.to_str())
        self._pairs.no_padding()
        self._limit = length_limit(transformer, tokenizer)
        self._pairs.no_truncation()

    def _windows(self, text: str, hypothesis: str) -> list[Item]:
        """Each window of the text, paired with the hypothesis."""
        pair = self._pairs.encode(text, hypothesis)
        places = [at for at, sequence in enumerate(pair.sequence_ids) if sequence == 0]
        start, end = (places[0], places[-1] + 1) if places else (0, 0)
        room = self._limit - (len(pair) - len(places))
        if room < 1:
            raise DravidaError(f"The hypothesis {hypothesis!r:.60} leaves the model no room for the text.")
        columns = {"input_ids": pair.ids}
        if getattr(self.network.transformer.config, "type_vocab_size", 1) > 1:
            columns["token_type_ids"] = pair.type_ids
        windows = (
            [places[:room], places[room:]] if self.cuts_long_texts and places[room:] else even_windows(places, room)
        )
        return [
            {name: [*row[:start], *(row[at] for at in window), *row[end:]] for name, row in columns.items()}
            for window in windows
        ]

    def encode(self, inputs: list[str]) -> list[Item]:
        return [self._windows(text, hypothesis)[0] for text in inputs for hypothesis in self.hypotheses]

    def probabilities(self, texts: list[str]) -> np.ndarray:
        logits = self.pooled_logits([self._windows(text, claim) for text in texts for claim in self.hypotheses])
        return softmax(logits[:, self._entailment].reshape(len(texts), -1))

    def write(self, folder: Path) -> Config:
        return save_transformer(self.network.transformer, self.tokenizer, folder) | {"hypotheses": self.hypotheses}

    @classmethod
    def read(cls, folder: Path, config: Config) -> Self:
        dtype = torch.bfloat16 if config["dtype"] == "bfloat16" else torch.float32
        transformer = load_trained(transformers.AutoModelForSequenceClassification, folder, dtype=dtype)
        return cls(config["labels"], config["hypotheses"], transformer, load_tokenizer(folder))
