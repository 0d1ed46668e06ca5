"""From a PyTorch encoder, or an ensemble that holds some, to the same model under ONNX Runtime."""

import logging
import warnings
from typing import Any

import torch

from dravida.data.examples import inputs_of
from dravida.data.layout import ReadOptions
from dravida.data.loading import from_name
from dravida.errors import DravidaError, first_line
from dravida.export.quantizing import quantize
from dravida.export.smoothing import smoothed
from dravida.models.ensemble import Ensemble, ensemble_of
from dravida.models.onnx import OnnxClassifier, OnnxTagger


class _Unpadded(torch.nn.Module):
    def __init__(self, network: Any) -> None:
        super().__init__()
        self.network = network

    def forward(self, input_ids: torch.Tensor) -> torch.Tensor:
        outputs = self.network.transformer(input_ids=input_ids)[0]
        return outputs if self.network.head is None else self.network.head(outputs, torch.ones_like(input_ids))


def _graph(model: Any) -> bytes:
    if model.network.head is not None and model.network.head.kind == "bilstm":
        raise DravidaError("The `bilstm` head cannot be exported. The `linear`, `mean` and `deep` heads can.")
    model.network.transformer.set_attn_implementation("eager")  # exports without guards against fully masked rows
    example = torch.tensor([model.pieces.of_texts(["a b c"])[0]["input_ids"]] * 2)
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    network = _Unpadded(model.network).cpu().eval()
    # The project's own sample, so that nothing of a user's text is kept in the graph.
    sample = model.pieces.of_texts(inputs_of(from_name("classify", "sample", ReadOptions()).train))
    typical = [torch.tensor([item["input_ids"]]) for item in sample]
    with warnings.catch_warnings(action="ignore"), smoothed(network, typical):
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


def _converted(model: Any) -> Any:
    if isinstance(model, Ensemble):
        exported: Any = ensemble_of(list(map(_converted, model.members)), **model.rule())
    elif model.family == "encoder":
        exported = (OnnxTagger if model.task == "tag" else OnnxClassifier)(model.labels, _graph(model), model.pieces)
    else:
        return model
    exported.steps, exported.splitter, exported.provenance = model.steps, model.splitter, dict(model.provenance)
    return exported


def _has_encoder(model: Any) -> bool:
    return model.family == "encoder" or any(map(_has_encoder, model.parts().values()))


def to_onnx(model: Any) -> Any:
    """The result has no scores: those of the original are not its own."""
    if not _has_encoder(model):
        raise DravidaError(f"Only encoders are exported, and this is a model of the {model.family} family.")
    return _converted(model)
