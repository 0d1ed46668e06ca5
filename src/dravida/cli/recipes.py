"""`dravida recipes`."""

from argparse import ArgumentParser

import msgspec
import yaml

from dravida.formatting import text_table
from dravida.training.recipes import load_recipe, recipe_names, recipe_sets


def main(parser: ArgumentParser, argv: list[str]) -> None:
    parser.add_argument("name", nargs="?", help="print this recipe with all its settings, as a file to start from")
    name = parser.parse_args(argv).name
    if name in recipe_sets():
        print("\n".join(recipe_sets()[name]))
    elif name:
        recipe = load_recipe(name)
        fields = msgspec.to_builtins(recipe.changed(settings=msgspec.to_builtins(recipe.family_settings())))
        print(
            yaml.safe_dump(msgspec.json.decode(msgspec.json.encode(fields)), sort_keys=False, allow_unicode=True),
            end="",
        )
    else:
        rows = [[recipe.name, recipe.task, recipe.description] for recipe in map(load_recipe, recipe_names())]
        print(text_table([["recipe", "task", "what it is"], *rows]), end="\n\n")
        print(text_table([["set", "recipes"], *([name, len(names)] for name, names in recipe_sets().items())]))
