"""`dravida train joint`."""

import re
from argparse import ArgumentParser
from dataclasses import replace
from pathlib import Path

from dravida.cli.flags import parse_open_flags, public_command, with_flags
from dravida.cli.options import METRICS, add_output_dir, add_reading, check_spares_inputs, read_options
from dravida.data.corpora.sentiment import BY_LANGUAGE
from dravida.data.loading import from_file_or_name
from dravida.data.splitting import with_validation
from dravida.errors import DravidaError
from dravida.files import check_output_folder
from dravida.processes import is_main_process, say
from dravida.training.fit_cache import FitCache
from dravida.training.neural.joint import fit_jointly
from dravida.training.recipes import load_recipe
from dravida.training.run import Plan, results_of, save_run, work_folder


def main(parser: ArgumentParser, argv: list[str]) -> None:
    parser.epilog = "Any other flag is as for `train classify`. Each corpus's model is saved in OUTPUT_DIR/NAME."
    parser.add_argument(
        "--dataset",
        nargs="+",
        default=list(BY_LANGUAGE.values()),
        help="corpora or files; by default the sentiment ones",
    )
    parser.add_argument("--recipe", default="encoder")
    parser.add_argument("--model", help="an encoder's Hub id or folder")
    parser.add_argument("--metric", choices=METRICS, default="macro_f1", help="on the pooled validation rows")
    parser.add_argument("--seed", type=int, default=42)
    add_output_dir(parser, required=True)
    add_reading(parser)
    arguments, rest = parser.parse_known_args(argv)

    (recipe,) = with_flags([load_recipe(arguments.recipe)], parse_open_flags(rest))
    recipe = recipe.with_encoder(arguments.model) if arguments.model else recipe
    if (recipe.family, recipe.task) != ("encoder", "classify") or recipe.family_settings().auxiliary:
        raise DravidaError("Joint training takes a recipe for one encoder that classifies, with no --auxiliary corpus.")
    names = [Path(name).stem if Path(name).is_file() else Path(name).name for name in arguments.dataset]
    folders = [arguments.output_dir / re.sub(r"[^\w-]", "-", name) for name in names]
    if len(set(folders)) < max(2, len(folders)):
        raise DravidaError("Give --dataset two or more corpora or files, with different names.")
    for folder in folders:
        check_output_folder(folder, arguments.overwrite)
        check_spares_inputs(folder, *arguments.dataset)

    datasets = [with_validation(from_file_or_name(name, read_options(arguments))) for name in arguments.dataset]
    for name, data in zip(names, datasets):
        for note in data.notes:
            say(f"{name}, {note}")
    plan = Plan(overwrite=arguments.overwrite, command=public_command(["dravida", "train", "joint"], argv))
    fits = FitCache(work_folder(arguments.output_dir))
    models = fit_jointly(recipe, [replace(data, metric=arguments.metric) for data in datasets], arguments.seed, fits)
    for model, data, folder in zip(models, datasets, folders):
        model.provenance.notes = [
            *model.provenance.notes,
            f"Its encoder learnt from {', '.join(names)} together.",
        ]
        results = results_of(recipe, data, fits.predict_held_out(model, data))
        save_run(model, recipe, results, folder, plan)
        if is_main_process():
            print(f"{results.summary()}\nSaved to {folder}.")
    fits.close()
