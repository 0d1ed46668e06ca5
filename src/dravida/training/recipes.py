"""A recipe is data: a model family, its settings, text steps and a default dataset."""

from __future__ import annotations

import math
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any, Literal

import msgspec
import yaml

from dravida.errors import DravidaError, first_line, unknown
from dravida.options import Options
from dravida.training.sampling import Sampling
from dravida.training.settings import SETTINGS, Family

_FOLDER = Path(__file__).parent.parent / "recipes"
_NOT_INHERITED = ("description", "published")


class Recipe(Options, kw_only=True, frozen=True):
    name: str
    family: Family
    description: str = ""
    task: Literal["classify", "tag"] = "classify"
    model: str | None = None
    dataset: str | None = None
    text_column: str | None = None
    label_column: str | None = None
    steps: list[str] = []
    sampling: list[Sampling] = []
    settings: dict[str, Any] = {}
    training: dict[str, Any] = {}  # for transformers.TrainingArguments
    grid: dict[str, list[Any]] = {}  # options to choose among on validation
    members: list[Recipe] = []
    seed_offset: int = 0
    published: dict[str, dict[str, float]] = {}  # by dataset and metric

    def changed(self, **fields: Any) -> Recipe:
        return msgspec.structs.replace(self, **fields)

    def trainer(self) -> Any:
        """The module with this family's `fit`."""
        return import_module(f"dravida.training.families.{self.family}")

    def family_settings(self) -> Any:
        try:
            return msgspec.convert(self.settings, SETTINGS[self.family], strict=False)
        except msgspec.ValidationError as error:
            raise DravidaError(f"Bad setting for {self.name}: {str(error).replace('$.', '')}.") from error

    def walk(self) -> list[Recipe]:
        return [self, *(inner for member in self.members for inner in member.walk())]

    def candidate_count(self) -> int:
        return math.prod(map(len, self.grid.values()))

    def setting_names(self) -> set[str]:
        return {name for recipe in self.walk() for name in SETTINGS[recipe.family].__struct_fields__}

    def with_option(self, name: str, value: Any) -> Recipe:
        """Set a family's setting, here and in any members; any other name is a training argument."""
        return self._with(name, value, is_setting=name in self.setting_names())

    def _with(self, name: str, value: Any, is_setting: bool) -> Recipe:
        changes: dict[str, Any] = {
            "members": [member._with(name, value, is_setting) for member in self.members],
            "grid": {key: values for key, values in self.grid.items() if key != name},
        }
        if name in ("steps", "sampling"):
            changes |= {} if self.members else {name: value}
        elif not is_setting:
            changes["training"] = self.training | {name: value}
        elif name in SETTINGS[self.family].__struct_fields__:
            changes["settings"] = self.settings | {name: value}
        return self.changed(**changes)

    def with_encoder(self, model: str) -> Recipe:
        """Another pretrained model, wherever this recipe has one."""
        members = [member.with_encoder(model) for member in self.members]
        return self.changed(model=model if self.model else None, members=members)


def _read_yaml(path: Path) -> dict[str, Any]:
    try:
        content = yaml.safe_load(path.read_bytes())
    except yaml.YAMLError as error:
        raise DravidaError(f"{path} is not valid YAML: {' '.join(str(error).split())}") from error
    if not isinstance(content, dict):
        raise DravidaError(f"{path} should hold a recipe's fields, such as `extends: ngram`.")
    return content


@cache
def _bundled(section: str) -> dict[str, Any]:
    return {name: entry for path in sorted(_FOLDER.glob("*.yaml")) for name, entry in _read_yaml(path)[section].items()}


def recipe_names() -> list[str]:
    return list(_bundled("recipes"))


def tables() -> dict[str, list[str]]:
    """Named lists of recipes, each of which reruns a table."""
    return _bundled("tables")


def _expanded(entry: str | dict[str, Any], name: str) -> dict[str, Any]:
    if isinstance(entry, str):
        if entry not in _bundled("recipes"):
            raise DravidaError(f"{unknown('recipe', entry, recipe_names())} `dravida recipes` lists them.")
        return _expanded(_bundled("recipes")[entry], entry)
    fields = {"name": name or entry.get("extends", entry.get("family", "member")), **entry}
    if "members" in fields:
        fields["members"] = [_expanded(member, "") for member in fields["members"]]
    if "extends" in fields:
        parent = {
            key: value for key, value in _expanded(fields.pop("extends"), "").items() if key not in _NOT_INHERITED
        }
        fields = parent | fields | {key: parent.get(key, {}) | fields.get(key, {}) for key in ("settings", "training")}
    return fields


def load_recipe(name: str) -> Recipe:
    """A bundled recipe by its name, or a YAML file."""
    path = Path(name)
    try:
        entry = _read_yaml(path) if path.suffix in (".yaml", ".yml") else name
        return msgspec.convert(_expanded(entry, path.stem), Recipe)
    except (msgspec.ValidationError, TypeError, AttributeError) as error:
        raise DravidaError(f"Bad recipe {name}: {first_line(error).replace('$.', '')}.") from error
