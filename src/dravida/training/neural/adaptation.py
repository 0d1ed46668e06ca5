"""Continued masked-language pretraining, with the packing and the trimmed vocabulary of fine-tuning."""

from collections.abc import Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any

import torch
import transformers
from torch import Tensor, nn
from torch.nn import functional
from transformers import PreTrainedModel, PreTrainedTokenizerFast

from dravida.errors import DravidaError
from dravida.models.networks import Item, collate
from dravida.models.pieces import Pieces
from dravida.models.pretrained import start_from
from dravida.training.neural.arguments import training_arguments
from dravida.training.neural.devices import encoder_defaults
from dravida.training.neural.packing import packed
from dravida.training.neural.trainer import run_trainer
from dravida.training.neural.trimming import trimmed

_MASKED_SHARE = 0.3
_DEFAULTS = {"learning_rate": 1e-4, "per_device_train_batch_size": 32, "num_train_epochs": 3}


class _MaskedLanguage(nn.Module):
    """Scores only the masked positions, and only against the pieces that the text uses."""

    used: Tensor
    bias: Tensor

    def __init__(self, transformer: PreTrainedModel, used: Tensor, bias: Tensor) -> None:
        super().__init__()
        self.transformer = transformer
        self.register_buffer("used", used, persistent=False)
        self.register_buffer("bias", bias, persistent=False)

    def forward(self, input_ids: Tensor, attention_mask: Tensor, labels: Tensor) -> dict[str, Tensor]:
        masked = labels >= 0
        states = self.transformer(input_ids=input_ids, attention_mask=attention_mask).logits[masked]
        logits = functional.linear(states, self.transformer.get_input_embeddings()(self.used), self.bias)
        losses = functional.cross_entropy(
            logits.float(), torch.searchsorted(self.used, labels[masked]), reduction="sum"
        )
        return {"loss": losses / masked.sum().clamp(min=1)}


def _masked_batch(items: Sequence[Item], tokenizer: PreTrainedTokenizerFast, used: Tensor) -> dict[str, Tensor]:
    batch = {name: torch.from_numpy(array) for name, array in collate(items, tokenizer.pad_token_id).items()}
    ids = batch["input_ids"]
    # Validation rows carry a seed, so that every evaluation hides the same pieces.
    generator = torch.Generator().manual_seed(items[0]["seed"]) if "seed" in items[0] else None
    chosen, fate = torch.rand(2, *ids.shape, generator=generator)
    chosen = (chosen < _MASKED_SHARE) & ~torch.isin(ids, torch.tensor(tokenizer.all_special_ids))
    others = used[torch.randint(len(used), ids.shape, generator=generator)]
    hidden = torch.where(fate < 0.8, tokenizer.mask_token_id, torch.where(fate < 0.9, others, ids))
    return batch | {"input_ids": torch.where(chosen, hidden, ids), "labels": torch.where(chosen, ids, -100)}


@torch.no_grad()
def _start_new_head_gently(transformer: PreTrainedModel, items: list[Item]) -> None:
    """Its first guesses become the pieces' frequencies. Random ones would send huge errors into a good encoder."""
    decoder = transformer.get_output_embeddings()
    pieces = torch.tensor([piece for item in items for piece in item["input_ids"]])
    decoder.bias.copy_(pieces.bincount(minlength=len(decoder.bias)).log1p())
    spread = decoder.weight[pieces.unique()].norm(dim=1).mean()
    for module in set(transformer.modules()) - set(transformer.base_model.modules()):
        if isinstance(module, nn.LayerNorm):
            module.weight.div_(spread.clamp(min=1))


def adapt(
    name: str,
    train: list[str],
    validation: list[str],
    folder: Path,
    seed: int,
    max_length: int,
    layers: int | None,
    options: dict[str, Any],
) -> tuple[PreTrainedModel, PreTrainedTokenizerFast]:
    """The adapted transformer, with its whole vocabulary, and its tokenizer."""
    transformers.set_seed(seed)
    transformer, tokenizer = start_from(name, transformers.AutoModelForMaskedLM, None, layers)
    decoder = transformer.get_output_embeddings()
    if tokenizer.mask_token_id is None or decoder.weight is not transformer.get_input_embeddings().weight:
        raise DravidaError(f"{name} is not a masked language model with tied embeddings.")
    pieces = Pieces(tokenizer.backend_tokenizer, min(max_length, tokenizer.model_max_length), tokenizer.unk_token_id)
    items = pieces.of_texts(train)
    held_out = [item | {"seed": index} for index, item in enumerate(pieces.of_texts(validation))]
    used = torch.tensor(
        sorted({piece for item in items + held_out for piece in item["input_ids"]} | set(tokenizer.all_special_ids))
    )
    if decoder.bias is not None and not decoder.bias.any():  # never trained, as a sentence encoder's is not
        _start_new_head_gently(transformer, items)
    defaults = _DEFAULTS | encoder_defaults(transformer, options) | {"prediction_loss_only": True}
    arguments = training_arguments(folder, seed, "loss", defaults | options)

    with ExitStack() as stack:
        # With the decoder out of the way, the model's "logits" are the states that would have entered it.
        path = next(path for path, module in transformer.named_modules() if module is decoder)
        transformer.set_submodule(path, nn.Identity())
        stack.callback(transformer.set_submodule, path, decoder)
        stack.enter_context(trimmed(transformer, used.tolist()))
        stack.enter_context(packed(transformer))
        bias = torch.zeros(len(used)) if decoder.bias is None else decoder.bias.requires_grad_(False)[used]
        collator = partial(_masked_batch, tokenizer=tokenizer, used=used)
        run_trainer(_MaskedLanguage(transformer, used, bias), arguments, items, held_out, data_collator=collator)
    return transformer, tokenizer
