"""From a PyTorch encoder or character CNN, or a model that carries some, to the same model under ONNX Runtime."""

import logging
import warnings
from copy import copy
from typing import Any

import torch
from tokenizers import Tokenizer, models, pre_tokenizers, processors

from dravida.data.examples import inputs_of
from dravida.data.files.layout import ReadOptions
from dravida.data.loading import from_name
from dravida.errors import DravidaError, first_line
from dravida.models.base import Model
from dravida.models.characters import CharacterClassifier
from dravida.models.encoder import EncoderModel
from dravida.models.onnx.quantizing import quantize
from dravida.models.onnx.runtime import OnnxClassifier, OnnxModel, OnnxTagger
from dravida.models.onnx.smoothing import smoothed
from dravida.models.pieces import Pieces
from dravida.models.vocabulary import UNKNOWN


class _Unpadded(torch.nn.Module):
    network: Any

    def __init__(self, network: torch.nn.Module) -> None:
        super().__init__()
        self.network = network

    def forward(self, input_ids: torch.Tensor) -> torch.Tensor:
        return self.network(input_ids, torch.ones_like(input_ids))


class _UnpaddedEncoder(_Unpadded):
    def forward(self, input_ids: torch.Tensor) -> torch.Tensor:
        outputs = self.network.transformer(input_ids=input_ids)[0]
        return outputs if self.network.head is None else self.network.head(outputs, torch.ones_like(input_ids))


def _graph(network: torch.nn.Module, pieces: Pieces) -> bytes:
    example = torch.tensor([pieces.of_texts(["a b c"])[0]["input_ids"]] * 2)
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    try:
        program: Any = torch.onnx.export(
            network,
            (example,),
            input_names=["input_ids"],
            dynamic_shapes=[{0: "texts", 1: "pieces"}],
            opset_version=20,
            verbose=False,
        )
    except torch.onnx.OnnxExporterError as error:
        raise DravidaError(f"PyTorch cannot export this architecture: {first_line(error)}") from error
    graph = program.model_proto
    quantize(graph)
    return graph.SerializeToString()


def _from_encoder(model: EncoderModel) -> OnnxModel:
    if model.network.head is not None and model.network.head.kind == "bilstm":
        raise DravidaError("The `bilstm` head cannot be exported. The `linear`, `mean` and `deep` heads can.")
    model.network.transformer.set_attn_implementation("eager")  # exports without guards against fully masked rows
    network = _UnpaddedEncoder(model.network).cpu().eval()
    # The project's own sample, so that nothing of a user's text is kept in the graph.
    sample = model.pieces.of_texts(inputs_of(from_name("classify", "sample", ReadOptions()).train))
    with smoothed(network, [torch.tensor([item["input_ids"]]) for item in sample]):
        graph = _graph(network, model.pieces)
    return (OnnxTagger if model.task == "tag" else OnnxClassifier)(model.labels, graph, model.pieces)


def _from_characters(model: CharacterClassifier) -> OnnxModel:
    """Its vocabulary becomes a tokenizer with a piece for each character, and its romanising a text step."""
    tokenizer = Tokenizer(models.WordLevel(model.numbers | {"[UNK]": UNKNOWN}, "[UNK]"))
    tokenizer.pre_tokenizer = pre_tokenizers.FixedLength(1)
    tokenizer.post_processor = processors.BertProcessing(("[UNK]", UNKNOWN), ("[UNK]", UNKNOWN))
    pieces = Pieces(tokenizer, model.shape.max_characters + 2, UNKNOWN)
    exported = OnnxClassifier(model.labels, _graph(_Unpadded(model.network).cpu().eval(), pieces), pieces)
    exported.steps = ["romanize"]
    return exported


def _is_convertible(model: Model) -> bool:
    return any(isinstance(inner, (EncoderModel, CharacterClassifier)) for inner in model.walk())


def _converted(model: Model) -> Model:
    if not _is_convertible(model):
        return model
    if not isinstance(model, (EncoderModel, CharacterClassifier)):
        return model.with_parts({name: _converted(part) for name, part in model.parts().items()})
    exported = _from_encoder(model) if isinstance(model, EncoderModel) else _from_characters(model)
    exported.steps, exported.splitter = model.steps + exported.steps, model.splitter
    exported.provenance, exported.learnt = model.provenance.changed(), model.learnt
    exported.cuts_long_texts, exported.thresholds = model.cuts_long_texts, copy(model.thresholds)
    return exported


def to_onnx(model: Model) -> Model:
    """The result has no scores: those of the original are not its own."""
    if not _is_convertible(model):
        raise DravidaError(f"Only encoders and character CNNs are exported, and this model's family is {model.family}.")
    with warnings.catch_warnings(action="ignore"):
        return _converted(model)
