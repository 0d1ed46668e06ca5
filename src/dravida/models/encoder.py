"""Fine-tuned Hub encoders. With the standard head, the folder is also a plain transformers model."""

import copy
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar, Self, TypeAlias

import torch
import transformers
from httpx2 import TransportError
from safetensors.torch import load_file, save_file
from torch import Tensor, nn
from transformers import PreTrainedModel, PreTrainedTokenizerFast

from dravida.errors import DravidaError, first_line
from dravida.files import read_json
from dravida.hub.errors import hub_reason
from dravida.models.base import Config
from dravida.models.layers import PoolingHead
from dravida.models.networks import Item, NetworkClassifier, NetworkTagger
from dravida.models.pieces import Pieces
from dravida.models.torch_model import HALF_FROM_WIDTH, TorchModel, has_fast_bf16

AutoClass: TypeAlias = type[transformers.AutoModel]
STANDARD_HEAD = "linear"
_MULTI_LABEL = "multi_label_classification"
# Older releases left paths under these two names. transformers reads the folder's own files in their place.
_LEFTOVERS = ("tokenizer_file", "special_tokens_map_file")
_POINTER = re.compile(r"_files?$|^vocab$|^merges$|_implementation|transformers_weights")
_OUR_KEYS = (
    "format_version",
    "family",
    "task",
    "labels",
    "text_steps",
    "parts",
    "provenance",
    "head",
    "cuts_long_texts",
    "thresholds",
)


@contextmanager
def quiet_transformers() -> Iterator[None]:
    """Hide its loading reports and bars: we check for missing weights ourselves."""
    logging = transformers.utils.logging
    verbosity, had_bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
        if had_bars:
            logging.enable_progress_bar()


@contextmanager
def loading(subject: str) -> Iterator[None]:
    """Around a `from_pretrained`: quiet, and with its failure in one line."""
    try:
        with quiet_transformers():
            yield
    except (OSError, ValueError, TransportError) as error:
        raise DravidaError(f"Cannot load {subject}: {hub_reason(error) or first_line(error)}") from error


def load_transformer(auto_class: AutoClass, name: str | Path, **options: object) -> tuple[PreTrainedModel, set[str]]:
    """The model, and the names of the weights that its files did not hold."""
    with loading(f"the encoder {name}"):
        model, report = auto_class.from_pretrained(
            name, trust_remote_code=False, output_loading_info=True, **{"dtype": torch.float32, **options}
        )
    for key in _OUR_KEYS:
        vars(model.config).pop(key, None)
    return model, set(report["missing_keys"])


def load_tokenizer(name: str | Path) -> PreTrainedTokenizerFast:
    with loading(f"the tokenizer of {name}"):
        tokenizer = transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False)
    if len(tokenizer) <= len(tokenizer.all_special_ids):
        raise DravidaError(f"{name} has no tokenizer files.")
    return tokenizer


def check_self_contained(folder: Path) -> None:
    """transformers follows the file names, base models and Hub kernels that a folder's JSON files mention."""
    settings: dict[str, Any] = {}
    for name in ("config.json", "tokenizer_config.json", "special_tokens_map.json", "model.safetensors.index.json"):
        settings |= read_json(folder / name) if (folder / name).is_file() else {}
    pointers = [value for key, value in settings.items() if _POINTER.search(key) and key not in _LEFTOVERS]
    if (folder / "adapter_config.json").exists() or re.search(
        r"[/\\]", str([*pointers, *settings.get("weight_map", {}).values()])
    ):
        raise DravidaError(f"{folder} refers to weights, files or code outside itself, so it is not loaded.")


def load_trained(
    auto_class: AutoClass, folder: Path, unused: tuple[str, ...] = (), **options: object
) -> PreTrainedModel:
    check_self_contained(folder)
    transformer, missing = load_transformer(auto_class, folder, use_safetensors=True, **options)
    if missing := {name for name in missing if not name.startswith(unused)}:
        raise DravidaError(f"{folder} lacks trained weights for {', '.join(sorted(missing)[:3])}.")
    return transformer


def length_limit(transformer: PreTrainedModel, tokenizer: PreTrainedTokenizerFast) -> int:
    positions = getattr(transformer.config, "max_position_embeddings", 512)
    # RoBERTa's kin number their positions from just after the padding id.
    offset = getattr(getattr(transformer.base_model, "embeddings", None), "padding_idx", -1) + 1
    return min(tokenizer.model_max_length, positions - offset)


def save_transformer(transformer: PreTrainedModel, tokenizer: PreTrainedTokenizerFast, folder: Path) -> Config:
    with quiet_transformers():
        transformer.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return read_json(folder / "config.json")


class EncoderNetwork(nn.Module):
    def __init__(self, transformer: PreTrainedModel, head: PoolingHead | None = None) -> None:
        super().__init__()
        self.transformer, self.head = transformer, head

    def forward(self, attention_mask: Tensor, word_starts: Tensor | None = None, **inputs: Tensor) -> Tensor:
        outputs = self.transformer(attention_mask=attention_mask, **inputs)[0]
        if self.head is not None:
            return self.head(outputs, attention_mask)
        if word_starts is None:
            return outputs
        return outputs.gather(1, word_starts[..., None].expand(-1, -1, outputs.shape[-1]))


class EncoderModel(TorchModel):
    family = "encoder"
    libraries: ClassVar[tuple[str, ...]] = ("torch", "transformers")
    auto_class: AutoClass
    network: EncoderNetwork

    def __init__(self, labels: Sequence[str], network: EncoderNetwork, tokenizer: PreTrainedTokenizerFast) -> None:
        super().__init__(labels)
        self.network, self.tokenizer = network, tokenizer
        if network.head is None:
            self.library_name = "transformers"
        self.pad_id = tokenizer.pad_token_id or 0
        self.pieces = Pieces(
            tokenizer.backend_tokenizer,
            length_limit(network.transformer, tokenizer),
            tokenizer.unk_token_id or 0,
        )

    @cached_property
    def _in_bf16(self) -> EncoderNetwork:
        """The network with the encoder's matrices in bf16, which autocast would else convert for every batch."""
        base = self.network.transformer.base_model
        linear = {id(weight) for layer in base.modules() if type(layer) is nn.Linear for weight in layer.parameters()}
        weights = {
            id(weight): nn.Parameter(weight.bfloat16(), requires_grad=False) if id(weight) in linear else weight
            for weight in self.network.parameters()
        }
        return copy.deepcopy(self.network, weights)

    def free_device(self) -> None:
        vars(self).pop("_in_bf16", None)
        super().free_device()

    def _outputs(self, inputs: dict[str, Tensor]) -> Tensor:
        device, width = inputs["input_ids"].device, getattr(self.network.transformer.config, "hidden_size", 0)
        if device.type != "cpu" or width < HALF_FROM_WIDTH or not has_fast_bf16(device):
            return self.network(**inputs)
        with torch.autocast("cpu", torch.bfloat16):
            return self._in_bf16(**inputs)

    def write(self, folder: Path) -> Config:
        head = self.network.head
        if head is not None:
            save_file(head.state_dict(), folder / "head.safetensors")
        if self.multi_label:
            self.network.transformer.config.problem_type = _MULTI_LABEL
        config = save_transformer(self.network.transformer, self.tokenizer, folder)
        return config | {"head": head.kind if head is not None else STANDARD_HEAD}

    @classmethod
    def read(cls, folder: Path, config: Config) -> Self:
        kind = config.get("head", STANDARD_HEAD)
        head = None
        if kind == STANDARD_HEAD:
            transformer = load_trained(cls.auto_class, folder)
        else:
            transformer = load_trained(transformers.AutoModel, folder, unused=("pooler.",))
            head = PoolingHead(kind, transformer.config.hidden_size, transformer.config.num_labels, dropout=0)
            head.load_state_dict(load_file(folder / "head.safetensors"))
        names = transformer.config.id2label
        if len(names) < 2 or transformer.config.problem_type == "regression":
            raise DravidaError(f"{folder.name} does not choose among several labels, so it cannot be used here.")
        network = EncoderNetwork(transformer, head)
        model = cls([names[index] for index in range(len(names))], network, load_tokenizer(folder))
        if transformer.config.problem_type == _MULTI_LABEL and cls.task == "classify":
            model.thresholds = dict.fromkeys(model.labels, 0.5)  # someone else's model has none of its own
        return model


class EncoderClassifier(EncoderModel, NetworkClassifier):
    auto_class = transformers.AutoModelForSequenceClassification

    def encode(self, inputs: list[str]) -> list[Item]:
        return self.pieces.of_texts(inputs)

    def windows(self, texts: list[str]) -> list[list[Item]]:
        return self.pieces.windows(texts)


class EncoderTagger(EncoderModel, NetworkTagger):
    auto_class = transformers.AutoModelForTokenClassification

    def encode(self, inputs: list[list[str]]) -> list[Item]:
        return self.pieces.of_sentences(inputs)
