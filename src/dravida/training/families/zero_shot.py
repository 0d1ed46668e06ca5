"""A zero-shot model learns nothing; a dataset gives it only its labels."""

import torch
import transformers

from dravida.errors import DravidaError
from dravida.models.pretrained import base_model_name, start_from
from dravida.models.zero_shot import ZeroShotClassifier
from dravida.training.fit_cache import FitRequest, Fitted
from dravida.training.settings import ZeroShotSettings

_HYPOTHESES = {"other_language": "This is in another language."}


def untrained(name: str, labels: list[str], settings: ZeroShotSettings) -> ZeroShotClassifier:
    transformer, tokenizer = start_from(
        name,
        transformers.AutoModelForSequenceClassification,
        settings.max_length,
        dtype=torch.bfloat16 if settings.half_precision else torch.float32,
    )
    wordings = _HYPOTHESES | settings.hypotheses
    hypotheses = [wordings.get(label, settings.template.replace("{}", label.replace("_", " "))) for label in labels]
    model = ZeroShotClassifier(labels, hypotheses, transformer, tokenizer)
    model.provenance.base_model = base_model_name(name)
    return model


def fit(request: FitRequest[ZeroShotSettings]) -> Fitted:
    if not request.recipe.model:
        raise DravidaError("A zero-shot recipe needs an NLI model: pass `model=`.")
    return Fitted(untrained(request.recipe.model, request.data.labels, request.settings), request.recipe)
