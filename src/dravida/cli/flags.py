"""The open-ended flags of training: a family's settings and any `TrainingArguments` field."""

import json
import shlex
from pathlib import Path
from typing import Any

from dravida.errors import DravidaError
from dravida.training.recipes import Recipe

_LISTS = ("steps", "sampling", "auxiliary", "auxiliary_scripts", "vector_text", "unlabelled", "weights")
_PRIVATE_FLAGS = ("--hub_token", "--output_dir", "--hub_model_id", "--push_to_hub", "--overwrite", "--public")


def _value(text: str) -> Any:
    try:
        return json.loads(text.lower() if text in ("True", "False") else text)
    except ValueError:
        return text


def _grouped(tokens: list[str]) -> list[tuple[str, list[str]]]:
    groups: list[tuple[str, list[str]]] = []
    for token in tokens:
        if token.startswith("--"):
            flag, has_value, value = token.partition("=")
            groups.append((flag, [value] if has_value else []))
        elif not groups:
            raise DravidaError(f"Unexpected argument {token!r}. Files go after --train_file, --test_file and so on.")
        else:
            groups[-1][1].append(token)
    return groups


def parse_open_flags(tokens: list[str]) -> dict[str, Any]:
    """`--name value`, `--name a b` for a list, `--name` for true and `--no_name` for false."""
    options: dict[str, Any] = {}
    for flag, texts in _grouped(tokens):
        name, values = flag[2:].replace("-", "_"), list(map(_value, texts))
        if name in _LISTS or len(values) > 1:
            options[name] = values
        else:
            options[name if values else name.removeprefix("no_")] = values[0] if values else not name.startswith("no_")
    return options


def with_flags(recipes: list[Recipe], options: dict[str, Any]) -> list[Recipe]:
    """Each option goes to the recipes that have such a setting; if none has, it must be a training argument."""
    for name, value in options.items():
        owners = [name in recipe.setting_names() for recipe in recipes]
        if not any(owners) and name not in ("steps", "sampling"):
            from dravida.training.neural.arguments import checked

            checked({name: value}, also_known={name for recipe in recipes for name in recipe.setting_names()})
        recipes = [
            recipe.with_option(name, value) if owns or not any(owners) else recipe
            for recipe, owns in zip(recipes, owners)
        ]
    return recipes


def public_command(words: list[str], flags: list[str]) -> str:
    """The command for a card: without tokens or destinations, and with only the names of local files."""

    def shown(text: str) -> str:
        is_local = len(text) < 4096 and (Path(text).is_absolute() or Path(text).exists())
        return Path(text).name if is_local else text

    kept = [[flag, *map(shown, values)] for flag, values in _grouped(flags) if not flag.startswith(_PRIVATE_FLAGS)]
    return shlex.join([*words, *(token for group in kept for token in group)])
