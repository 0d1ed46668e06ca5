"""`dravida.train_jointly`."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated

from dravida.api.arguments import OutputOptions, checked_output, option_names, public_command
from dravida.api.datasets import Data, dataset_name, dataset_of
from dravida.data.corpora.sentiment import BY_LANGUAGE
from dravida.data.files.layout import ReadOptions
from dravida.data.splitting import with_validation
from dravida.errors import DravidaError, naming_extras
from dravida.options import Metric, Options, Seed, about, take
from dravida.training.choosing import chosen_recipes, with_options
from dravida.training.fit_cache import fit_cache
from dravida.training.recipes import Recipe
from dravida.training.run import Run, run_of


class JointOptions(Options, kw_only=True, frozen=True):
    model: Annotated[str | None, about("an encoder's Hub id or folder")] = None
    metric: Annotated[Metric, about("on the pooled validation rows")] = "macro_f1"
    seed: Seed = 42


def _by_folder_name(data: Sequence[str | Path] | Mapping[str, Data]) -> dict[str, Data]:
    named: list[tuple[str, Data]] = list(data.items()) if isinstance(data, Mapping) else []
    if isinstance(data, list | tuple) and all(isinstance(one, str | Path) for one in data):
        named = [(Path(one).stem if Path(one).is_file() else Path(one).name, one) for one in data]
    sources = {re.sub(r"[^\w-]", "-", name): source for name, source in named}
    if len(sources) < max(2, len(named)):
        raise DravidaError("Give two or more corpora or files with different names, or a mapping from names to tables.")
    return sources


@naming_extras()
def train_jointly(
    data: Sequence[str | Path] | Mapping[str, Data] | None = None,
    recipe: str | Path | Recipe = "encoder",
    output_dir: str | Path | None = None,
    **options: object,
) -> dict[str, Run]:
    """Fine-tune one encoder on several datasets with a head for each, and give an ordinary run for each by its name.

    `data` is by default the sentiment corpora. Each run is saved in `output_dir/NAME`. `options` are as for `train`.
    """
    from dravida.training.neural.joint import fit_jointly

    sources = _by_folder_name(list(BY_LANGUAGE.values()) if data is None else data)
    output, shown = take(OutputOptions, options), dict(options)
    asked, reading = take(JointOptions, options), take(ReadOptions, options)
    known = option_names([JointOptions, ReadOptions, OutputOptions])
    chosen, *others = with_options(chosen_recipes(recipe, asked.model, "classify"), options, known)
    if others or chosen.family != "encoder" or chosen.settings.get("auxiliary"):
        raise DravidaError(
            "Joint training takes a recipe for one encoder that classifies, with no `auxiliary=` corpus."
        )
    root = None if output_dir is None else Path(output_dir).expanduser()
    folders = [checked_output(root and root / name, output.overwrite, *sources.values()) for name in sources]
    names = [source if isinstance(source, str | Path) else name for name, source in sources.items()]
    flags = {"dataset": names, "recipe": recipe} | shown
    command = "" if isinstance(recipe, Recipe) else public_command("dravida train joint", flags)

    # Beside files, a corpus has no use for the options that say how to read those.
    has_files = any(isinstance(source, str | Path) and not dataset_name(source) for source in sources.values())
    columns = ReadOptions(reading.text_column, reading.label_column) if has_files else reading
    datasets = [
        with_validation(dataset_of("classify", source, columns if dataset_name(source) else reading))
        for source in sources.values()
    ]
    for name in (name for name, dataset in zip(sources, datasets) if dataset.multi_label):
        raise DravidaError(f"{name} is multi-label, and joint training takes one label a row. Train on it by itself.")
    runs = {}
    with fit_cache(root) as fits:
        models = fit_jointly(chosen, [replace(each, metric=asked.metric) for each in datasets], asked.seed, fits)
        for name, model, dataset, folder in zip(sources, models, datasets, folders):
            note = f"Its encoder learnt from {', '.join(sources)} together."
            model.provenance.notes = [*model.provenance.notes, note]
            runs[name] = run_of(model, chosen, dataset, fits.predict_held_out(model, dataset), False, command)
            if folder:
                runs[name].save(folder, overwrite=output.overwrite)
    return runs
