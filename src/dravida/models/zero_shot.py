"""Zero-shot classification: a natural language inference model judges one hypothesis for each label."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self

import numpy as np
import torch
import transformers
from tokenizers import Tokenizer

from dravida.errors import DravidaError
from dravida.models.base import Classifier, Config, softmax
from dravida.models.encoder import EncoderNetwork, length_limit, load_tokenizer, load_trained, save_transformer
from dravida.models.networks import Item
from dravida.models.torch_model import TorchModel, best_device


class ZeroShotClassifier(TorchModel, Classifier):
    family = "zero_shot"
    network: EncoderNetwork

    def __init__(self, labels: Sequence[str], hypotheses: Sequence[str], transformer: Any, tokenizer: Any) -> None:
        super().__init__(labels)
        entailing = [
            number for number, name in transformer.config.id2label.items() if name.lower().startswith("entail")
        ]
        if not entailing:
            raise DravidaError("Zero-shot classification needs an NLI model: one with an `entailment` label.")
        self.hypotheses, self.tokenizer, self._entailment = list(hypotheses), tokenizer, entailing[0]
        self.network = EncoderNetwork(transformer).to(best_device())
        self.pad_id = tokenizer.pad_token_id or 0
        self._pairs = Tokenizer.from_str(tokenizer.backend_tokenizer.to_str())
        self._pairs.no_padding()
        self._pairs.enable_truncation(length_limit(transformer, tokenizer))

    def encode(self, inputs: list[str]) -> list[Item]:
        pairs = self._pairs.encode_batch_fast([(text, hypothesis) for text in inputs for hypothesis in self.hypotheses])
        has_segments = getattr(self.network.transformer.config, "type_vocab_size", 1) > 1
        return [{"input_ids": pair.ids} | ({"token_type_ids": pair.type_ids} if has_segments else {}) for pair in pairs]

    def probabilities(self, texts: list[str]) -> np.ndarray:
        return softmax(np.stack(self.item_logits(self.encode(texts)))[:, self._entailment].reshape(len(texts), -1))

    def write(self, folder: Path) -> Config:
        return save_transformer(self.network.transformer, self.tokenizer, folder) | {"hypotheses": self.hypotheses}

    @classmethod
    def read(cls, folder: Path, config: Config) -> Self:
        dtype = torch.bfloat16 if config["dtype"] == "bfloat16" else torch.float32
        transformer = load_trained(transformers.AutoModelForSequenceClassification, folder, dtype=dtype)
        return cls(config["labels"], config["hypotheses"], transformer, load_tokenizer(folder))
