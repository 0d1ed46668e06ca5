"""Encoders saved as a peft adapter: a few megabytes, on a base model that comes from the Hub."""

import hashlib
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import msgspec
import peft
import torch
from safetensors.torch import load_file, save_file
from torch import Tensor, nn
from transformers import PreTrainedModel

from dravida.errors import DravidaError
from dravida.models.base import Config
from dravida.models.encoder import (
    STANDARD_HEAD,
    EncoderClassifier,
    EncoderModel,
    EncoderTagger,
    check_self_contained,
)
from dravida.models.locating import stored_base
from dravida.models.pretrained import untrained


def with_lora(transformer: PreTrainedModel, rank: int) -> peft.PeftModel:
    """Adapters on the encoder's linear layers, in place. What lies above the encoder is trained in full."""
    base = transformer.base_model
    whole = [name for name, module in transformer.named_children() if base is not transformer and module is not base]
    whole += ["pooler"] * (getattr(base, "pooler", None) is not None)
    inside = set(base.modules())
    linear = [
        name
        for name, module in transformer.named_modules()
        if module in inside and isinstance(module, nn.Linear) and "pooler" not in name
    ]
    whole = [name for name in whole if any(name in key.split(".") for key, _ in transformer.named_parameters())]
    config = peft.LoraConfig(r=rank, lora_alpha=2 * rank, target_modules=linear, modules_to_save=whole or None)
    return peft.get_peft_model(transformer, config)


def weights_digest(transformer: PreTrainedModel) -> str:
    """Of one matrix, which is enough to tell that a repository now holds another model."""
    layer = next(module for module in transformer.base_model.modules() if isinstance(module, nn.Linear))
    return hashlib.sha256(layer.weight.detach().cpu().numpy().tobytes()).hexdigest()[:16]


class Base(msgspec.Struct, frozen=True):
    """What is needed to build the encoder again as it was before training."""

    model: str
    digest: str
    rank: int
    layers: int | None
    max_length: int | None


@dataclass
class Adapter:
    base: Base
    config: peft.LoraConfig
    tensors: dict[str, Tensor]

    @classmethod
    def merged_from(cls, adapted: peft.PeftModel, base: Base, tensors: dict[str, Tensor] | None = None) -> Self:
        """Merge `tensors`, by default the adapter's own, at their stored precision so that saving changes nothing."""
        own = peft.get_peft_model_state_dict(adapted, save_embedding_layers=False)
        tensors = tensors or {name: tensor.to("cpu", torch.float16) for name, tensor in own.items()}
        if tensors.keys() != own.keys():
            raise DravidaError(f"The adapter's weights do not fit {base.model}.")
        peft.set_peft_model_state_dict(adapted, dict(tensors))
        config = adapted.peft_config["default"]
        config.base_model_name_or_path, config.inference_mode = base.model, True
        adapted.merge_and_unload()
        return cls(base, config, tensors)


class AdapterModel(EncoderModel):
    family = "adapter"
    libraries = (*EncoderModel.libraries, "peft")
    adapter: Adapter

    @classmethod
    def of(cls, model: EncoderModel, adapter: Adapter) -> Self:
        adapted = cls(model.labels, model.network, model.tokenizer)
        adapted.adapter, adapted.provenance, adapted.library_name = adapter, model.provenance, "dravida"
        return adapted

    def write(self, folder: Path) -> Config:
        head, config = self.network.head, self.adapter.config
        if head is not None:
            save_file(head.state_dict(), folder / "head.safetensors")
        save_file(self.adapter.tensors, folder / "adapter_model.safetensors")
        config.target_modules = sorted(config.target_modules)
        config.save_pretrained(folder)
        return {"head": STANDARD_HEAD if head is None else head.kind, "base": msgspec.to_builtins(self.adapter.base)}

    @classmethod
    def read(cls, folder: Path, config: Config) -> Self:
        base = msgspec.convert(config["base"], Base)
        source = config["download"](stored_base(base.model, folder))
        check_self_contained(source)
        shape = config["labels"], config["head"], 0.0, base.max_length, base.layers
        model = untrained(cls.task, str(source), *shape)
        if weights_digest(model.network.transformer) != base.digest:
            raise DravidaError(f"{base.model} has changed on the Hub since {folder} was trained on it.")
        if model.network.head is not None:
            model.network.head.load_state_dict(load_file(folder / "head.safetensors"))
        tensors = load_file(folder / "adapter_model.safetensors")
        return cls.of(model, Adapter.merged_from(with_lora(model.network.transformer, base.rank), base, tensors))


class AdapterClassifier(AdapterModel, EncoderClassifier):
    pass


class AdapterTagger(AdapterModel, EncoderTagger):
    pass
