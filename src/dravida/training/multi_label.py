"""What cannot learn multi-label rows, or learn from a multi-label model. It is refused before any work."""

from dravida.data.examples import Dataset
from dravida.errors import DravidaError
from dravida.models.locating import config_of, is_multi_label
from dravida.models.rules import check_multi_label_rule
from dravida.training.recipes import Recipe, load_recipe, names_a_recipe
from dravida.training.settings import NEURAL_FAMILIES

_FAMILIES = ("ngram", "transfer", *NEURAL_FAMILIES, "ensemble")


def _single_label_options(recipe: Recipe) -> list[str]:
    names = ["auxiliary", *["class_weights"] * (recipe.family == "ngram")]
    given = {name: [recipe.settings.get(name), *recipe.grid.get(name, [])] for name in names}
    given["sampling"] = [recipe.sampling, *recipe.grid.get("sampling", [])]
    return [name for name, values in given.items() if any(value and value != "none" for value in values)]


def _check_can_learn_sets(recipe: Recipe) -> None:
    if recipe.family not in _FAMILIES:
        raise DravidaError(
            f"The rows are multi-label, and {recipe.name} gives a text one label, as all of the {recipe.family} family "
            'do. Use `recipe="ngram"`, an encoder or another neural network, or an ensemble of those.'
        )
    for name in _single_label_options(recipe):
        raise DravidaError(
            f"`{name}=` is for rows with one label, and these are multi-label. Train {recipe.name} without it: each "
            "label gets a threshold of its own, which gives rare ones their say."
        )
    if recipe.family == "ensemble":
        for strategy in recipe.grid.get("strategy") or [recipe.settings.get("strategy", "soft")]:
            check_multi_label_rule(str(strategy))


def check_label_kinds(recipe: Recipe, data: Dataset) -> None:
    for inner in recipe.walk():
        if inner.corrects and inner.model and is_multi_label(config_of(inner.model)):
            raise DravidaError(
                f"{inner.model} is multi-label, and cannot take corrections. Train again without `model=`, with the "
                "corrected rows as a further `train_file=`."
            )
        if data.multi_label:
            _check_can_learn_sets(inner)
        for teacher in map(str, filter(None, inner.grid.get("teacher") or [inner.settings.get("teacher")])):
            if names_a_recipe(teacher):
                check_label_kinds(load_recipe(teacher), data)
            elif (config := config_of(teacher)) and is_multi_label(config) != data.multi_label:
                raise DravidaError(f"The teacher {teacher} and the rows must both be multi-label, or neither.")
