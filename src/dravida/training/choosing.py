"""From the caller's `recipe`, `model` and further options to checked recipes, before any work."""

from collections.abc import Mapping
from difflib import get_close_matches
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

from dravida.errors import DravidaError, unknown
from dravida.models.locating import config_of, ready_names
from dravida.options import declared, plain, unknown_option
from dravida.training.recipes import Recipe, TextOptions, load_recipe, names_a_recipe, recipe_sets
from dravida.training.settings import NEURAL_FAMILIES, SETTINGS, idle_setting

_QUICK = {"classify": "ngram", "tag": "crf"}
_ENCODER = {"classify": "encoder", "tag": "tag-encoder"}


def _is_trained_classifier(model: str) -> bool:
    """One of ours, other than an encoder, which is fine-tuned further instead."""
    config = config_of(model)
    return config.get("task") == "classify" and config.get("family") not in (None, "encoder")


def _recipe_for_model(model: str, task: str) -> Recipe:
    """What `model` means when no recipe is named."""
    if names_a_recipe(model):
        return load_recipe(model)
    if task == "classify" and _is_trained_classifier(model):
        return load_recipe("corrections").with_encoder(model)
    if model in ready_names() and not Path(model).exists():
        raise DravidaError(f"{model} is a ready model, and only a classifier can be continued, as a classifier.")
    if not Path(model).exists() and "/" not in model and get_close_matches(model, ready_names(), cutoff=0.8):
        raise unknown("ready model", model, ready_names())
    return load_recipe(_ENCODER[task]).with_encoder(model)


def _with_model(recipes: list[Recipe], model: str) -> list[Recipe]:
    if names_a_recipe(model):
        inputs = ("dataset", "text_column", "label_column", "steps")
        return [load_recipe(model).changed(**{name: getattr(recipe, name) for name in inputs}) for recipe in recipes]
    if not any(inner.model for recipe in recipes for inner in recipe.walk()):
        raise DravidaError(f'{recipes[0].name} has no pretrained model for `model="{model}"` to replace.')
    return [recipe.with_encoder(model) for recipe in recipes]


def chosen_recipes(recipe: str | Path | Recipe | None, model: str | None, task: str | None) -> list[Recipe]:
    """One recipe, or all those of a set. With no `task`, it is theirs."""
    if not isinstance(recipe, str | Path | Recipe | None):
        raise DravidaError(
            f"`recipe=`, the second argument, takes a name and not a {type(recipe).__name__}. Texts and labels go in "
            'one table, as in {"text": texts, "label": labels}, and held-out rows in `validation=`.'
        )
    if recipe is None:
        recipes = [_recipe_for_model(model or _QUICK[task or "classify"], task or "classify")]
    else:
        names = [] if isinstance(recipe, Recipe) else recipe_sets().get(str(recipe), [str(recipe)])
        recipes = [recipe] if isinstance(recipe, Recipe) else list(map(load_recipe, names))
        recipes = _with_model(recipes, model) if model else recipes
    for each in recipes:
        if task and each.task != task:
            raise DravidaError(
                f"{each.name} is a recipe for the task '{each.task}' (`dravida train {each.task}`), not '{task}'."
            )
    return recipes


def _why_idle(name: str, value: object, recipe: Recipe) -> str | None:
    """Why an option that the caller gave would change nothing in a recipe, leaving its members aside."""
    family = f"the {recipe.family} family"
    if name == "sampling" and value:
        if recipe.family in ("zero_shot", "ensemble"):
            return f"{family} draws no examples"
        if "boost_rare" in recipe.sampling and recipe.family in ("ngram", "classic"):
            return f"boost_rare is for a CRF or a neural network, not {family}"
    if name in TextOptions.__struct_fields__:
        return None
    if name in SETTINGS[recipe.family].__struct_fields__:
        return idle_setting(name, recipe.family_settings())
    if owners := [family for family, settings in SETTINGS.items() if name in settings.__struct_fields__]:
        return f"it is a setting of {', '.join(owners)}"
    return None if recipe.family in NEURAL_FAMILIES else f"it is for neural networks, not {family}"


def _check_known(name: str, known: list[str]) -> None:
    known = [*known, *TextOptions.__struct_fields__, *(name for its in SETTINGS.values() for name in declared(its))]
    if name not in known and find_spec("transformers") and find_spec("torch"):
        known += import_module("dravida.training.neural.arguments").ARGUMENT_NAMES
    if name not in known:
        raise unknown_option(name, known)


def with_options(recipes: list[Recipe], options: Mapping[str, object], also_known: list[str]) -> list[Recipe]:
    """Each option goes to every recipe and member that can use it, and is refused if none can."""
    for name, value in options.items():
        _check_known(name, also_known)
        recipes = [recipe.with_option(name, plain(value)) for recipe in recipes]
    recipes = [recipe.checked() for recipe in recipes]
    inners = [inner for recipe in recipes for inner in recipe.walk()]
    for name, value in options.items():
        reasons = [_why_idle(name, plain(value), inner) for inner in inners]
        if all(reasons):
            reason = next((reason for reason in reasons if str(reason).startswith("it needs")), reasons[-1])
            raise DravidaError(f"`{name}=` would change nothing in {recipes[0].name}: {reason}.")
    return recipes
