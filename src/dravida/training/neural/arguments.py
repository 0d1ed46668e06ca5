"""A recipe's `training` section as `transformers.TrainingArguments`."""

import dataclasses
from pathlib import Path
from typing import Any

import msgspec
import torch
from transformers import TrainingArguments

from dravida.errors import DravidaError, first_line
from dravida.options import unknown_option

_DEFAULTS = {field.name: field.default for field in dataclasses.fields(TrainingArguments)}
ARGUMENT_NAMES = list(_DEFAULTS)
# The Trainer holds checkpoints and not the model, so it never talks to the Hub. The rest are ours to set.
_REFUSED = ("push_to_hub", "hub_", "trackio_", "output_dir", "resume_from_checkpoint", "remove_unused_", "label_names")


def checked(options: dict[str, Any]) -> dict[str, Any]:
    """The options with their proper types. YAML reads `2e-5` as a string."""
    typed = {}
    for name, value in options.items():
        if name not in _DEFAULTS:
            raise unknown_option(name, _DEFAULTS)
        if name.startswith(_REFUSED) or name == "seed":
            raise DravidaError(
                f"The Trainer's {name} cannot be set. Use the run's own `output_dir=`, `seed=`, `push_to_hub=True`, "
                "`hub_model_id=` and `public=True`."
            )
        kind: Any = {bool: bool, int: int | float, float: float}.get(type(_DEFAULTS[name]))
        try:
            typed[name] = msgspec.convert(value, kind, strict=False) if kind else value
        except msgspec.ValidationError as error:
            raise DravidaError(f"Bad value {value!r} for `{name}=`: {error}.") from error
    return typed


def training_arguments(folder: Path, seed: int, metric: str | None, options: dict[str, Any]) -> TrainingArguments:
    """`metric` picks the best checkpoint; with none, there is no validation and the last one stands."""
    options = checked(options)
    on_cpu = options.get("use_cpu", not torch.cuda.is_available())
    strategy = options.get("eval_strategy", "steps" if "eval_steps" in options else "epoch")
    selecting = metric is not None and strategy != "no"
    ours = {
        # Without use_cpu, several CPU processes train apart and nothing says so.
        "use_cpu": on_cpu,
        "dataloader_pin_memory": not on_cpu,
        "save_strategy": strategy if selecting else "epoch",
        "save_steps": options.get("eval_steps", 500),
        "save_total_limit": 2,
        "logging_strategy": "steps" if "logging_steps" in options else "no",
        "per_device_eval_batch_size": 64,
        "metric_for_best_model": metric if selecting else None,
        "load_best_model_at_end": selecting,
        "restore_callback_states_from_checkpoint": True,
        "ddp_broadcast_buffers": False,
    }
    fixed = {"output_dir": str(folder), "seed": seed, "remove_unused_columns": False, "label_names": ["labels"]}
    # A flag for an ensemble reaches every member, even one that is not validated.
    fixed |= {"eval_strategy": strategy} if selecting else {"eval_strategy": "no", "load_best_model_at_end": False}
    try:
        return TrainingArguments(**ours | options | fixed)
    except (ValueError, TypeError) as error:
        raise DravidaError(f"Bad training arguments: {first_line(error)}") from error
