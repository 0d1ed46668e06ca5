"""A recipe is data: a model family, its settings, text steps and a default dataset."""

from __future__ import annotations

import math
from collections.abc import Iterable
from functools import cache
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Annotated, Any, Literal

import msgspec
import yaml

from dravida.errors import DravidaError, first_line, unknown
from dravida.models.cleaning import cleaner
from dravida.options import Options, about, converted
from dravida.training.settings import INPUT_SETTINGS, NEURAL_FAMILIES, SETTINGS, Family, Sampling

_FOLDER = Path(__file__).parent.parent / "recipes"
_NOT_INHERITED = ("description", "published")
_MOST_VALUES = 100_000


class TextOptions(Options, kw_only=True, frozen=True):
    """The settings that every family has."""

    steps: Annotated[list[str], about("cleaning steps, such as drop_urls or lowercase")] = []
    sampling: Annotated[list[Sampling], about("give rare classes more say")] = []


class Recipe(TextOptions, kw_only=True, frozen=True):
    name: str
    family: Family
    description: str = ""
    task: Literal["classify", "tag"] = "classify"
    model: str | None = None
    dataset: str | None = None
    text_column: str | None = None
    label_column: str | None = None
    settings: dict[str, object] = {}
    training: dict[str, object] = {}  # for transformers.TrainingArguments
    grid: dict[str, list[object]] = {}  # options to choose among on validation
    members: list[Recipe] = []
    seed_offset: int = 0
    published: dict[str, dict[str, float]] = {}  # by dataset and metric

    def changed(self, **fields: object) -> Recipe:
        return msgspec.structs.replace(self, **fields)

    @property
    def corrects(self) -> bool:
        """It adjusts a trained classifier, whose labels and text steps stand. It learns every row, without chance."""
        return self.family == "corrections"

    def trainer(self) -> ModuleType:
        """The module with this family's `fit`."""
        return import_module(f"dravida.training.families.{self.family}")

    def family_settings(self) -> Options:
        return converted(SETTINGS[self.family], self.settings)

    def walk(self) -> list[Recipe]:
        return [self, *(inner for member in self.members for inner in member.walk())]

    def candidate_count(self) -> int:
        return math.prod(map(len, self.grid.values()))

    def inputs(self) -> list[str]:
        """The names of the files, corpora and models that fitting reads beside the dataset."""
        names = (name for recipe in self.walk() for name in (recipe.model, *recipe.named_by(INPUT_SETTINGS)))
        return [name for name in dict.fromkeys(names) if name]

    def named_by(self, settings: Iterable[str]) -> list[str]:
        """The names that these settings hold, here or in the grid, leaving the members aside."""
        names: list[object] = []
        for setting in settings:
            for value in [self.settings.get(setting), *self.grid.get(setting, [])]:
                names += value if isinstance(value, list) else [] if value == "train" else [value]
        return [str(name) for name in names if name]

    def with_option(self, name: str, value: object) -> Recipe:
        """Set a setting or a training argument, here and in any members, wherever it applies."""
        changes: dict[str, object] = {
            "members": [member.with_option(name, value) for member in self.members],
            "grid": {key: values for key, values in self.grid.items() if key != name},
        }
        if name in TextOptions.__struct_fields__:
            changes |= {} if self.members else {name: value}
        elif name in SETTINGS[self.family].__struct_fields__:
            changes["settings"] = self.settings | {name: value}
        elif self.family in NEURAL_FAMILIES and not any(name in its.__struct_fields__ for its in SETTINGS.values()):
            changes["training"] = self.training | {name: value}
        return self.changed(**changes)

    def with_encoder(self, model: str) -> Recipe:
        """Another pretrained model, wherever this recipe has one."""
        members = [member.with_encoder(model) for member in self.members]
        return self.changed(model=model if self.model else None, members=members)

    def checked(self) -> Recipe:
        """The recipe with every value in its declared type, or an error that names the first bad one."""
        if (self.family == "ensemble") != bool(self.members):
            raise DravidaError(f"Bad recipe {self.name}: an ensemble needs members, and no other family has any.")
        if self.training and self.family not in NEURAL_FAMILIES:
            raise DravidaError(f"Bad recipe {self.name}: `training` is for a neural network, not for {self.family}.")
        if self.training:
            import_module("dravida.training.neural.arguments").checked(self.training)
        for name, values in self.grid.items():
            plain = self.changed(grid={})
            if len({repr(plain.with_option(name, value).checked()) for value in values}) < max(1, len(values)):
                raise DravidaError(f"Bad recipe {self.name}: the grid's values of {name} change nothing.")
        text, settings = (
            converted(TextOptions, {"steps": self.steps, "sampling": self.sampling}),
            self.family_settings(),
        )
        cleaner(text.steps)
        return self.changed(
            steps=text.steps,
            sampling=text.sampling,
            settings={name: getattr(settings, name) for name in self.settings},
            members=[member.checked() for member in self.members],
        )


def _read_yaml(path: Path) -> dict[str, Any]:
    try:
        content = yaml.safe_load(path.read_bytes())
    except FileNotFoundError:
        raise DravidaError(f"There is no file {path}.") from None
    except yaml.YAMLError as error:
        raise DravidaError(f"{path} is not valid YAML: {' '.join(str(error).split())}") from error
    if not isinstance(content, dict):
        raise DravidaError(f"{path} should hold a recipe's fields, such as `extends: ngram`.")
    # An alias can stand for the very mapping that holds it, or double the size at every level.
    values: list[object] = [content]
    for value in values:
        values += value.values() if isinstance(value, dict) else value if isinstance(value, list | tuple) else ()
        if len(values) > _MOST_VALUES:
            raise DravidaError(f"The recipe {path} contains itself, or more than {_MOST_VALUES:,} values.")
    return content


@cache
def _bundled() -> dict[str, dict[str, Any]]:
    files = [_read_yaml(path) for path in sorted(_FOLDER.glob("*.yaml"))]
    return {
        section: {name: entry for file in files for name, entry in file.get(section, {}).items()}
        for section in ("recipes", "sets")
    }


def recipe_names() -> list[str]:
    return list(_bundled()["recipes"])


def recipe_sets() -> dict[str, list[str]]:
    """Named lists of recipes, each of which reruns a paper's comparison."""
    return _bundled()["sets"]


def names_a_recipe(name: str) -> bool:
    """Where a recipe or a trained model may be named, a model's folder of the same name comes first."""
    return name in recipe_names() and not Path(name, "config.json").is_file()


def _expanded(entry: str | dict[str, Any], name: str) -> dict[str, Any]:
    if isinstance(entry, str):
        if entry not in recipe_names():
            raise DravidaError(f"{unknown('recipe', entry, recipe_names())} `dravida recipes` lists them.")
        return _expanded(_bundled()["recipes"][entry], entry)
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
    except (msgspec.ValidationError, TypeError, AttributeError, RecursionError) as error:
        raise DravidaError(f"Bad recipe {name}: {first_line(error).replace('$.', '')}.") from error
