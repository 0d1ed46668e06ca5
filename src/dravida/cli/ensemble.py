"""`dravida ensemble`."""

from argparse import ArgumentParser
from dataclasses import replace

from dravida.cli.options import METRICS, add_output_dir, add_reading, check_spares_inputs, read_options
from dravida.data.loading import for_model
from dravida.errors import DravidaError
from dravida.evaluation.results import Results
from dravida.files import check_output_folder, whole_folder
from dravida.models.ensemble import ensemble_of
from dravida.models.folder import write_model
from dravida.models.loading import load
from dravida.models.provenance import Provenance
from dravida.models.rules import RULES
from dravida.training.families.ensemble import FITTED_STRATEGIES, build, needs_validation
from dravida.training.fit_cache import FitCache
from dravida.training.run import work_folder
from dravida.training.settings import EnsembleSettings as Settings


def main(parser: ArgumentParser, argv: list[str]) -> None:
    parser.add_argument("models", nargs="+", metavar="MODEL", help="the first is the primary")
    parser.add_argument("--strategy", choices=[*RULES, *FITTED_STRATEGIES], default="soft")
    parser.add_argument("--weights", type=float, nargs="+")
    parser.add_argument("--threshold", type=float, help="0.8 for `threshold`; chosen on validation for `cascade`")
    parser.add_argument("--tune_offsets", action="store_true", help="shift the classes to suit --metric, on validation")
    parser.add_argument("--metric", choices=METRICS)
    data_flags = parser.add_mutually_exclusive_group()
    data_flags.add_argument("--dataset", help="fit on its validation split, and score its test split too")
    data_flags.add_argument("--validation_file")
    add_output_dir(parser, required=True)
    add_reading(parser)
    arguments = parser.parse_args(argv)
    check_output_folder(arguments.output_dir, arguments.overwrite)
    check_spares_inputs(arguments.output_dir, arguments.validation_file)
    settings = Settings(
        **{name: getattr(arguments, name) for name in ("strategy", "weights", "threshold", "tune_offsets")}
    )
    members = [load(name) for name in arguments.models]
    plain = ensemble_of(members)

    source = arguments.dataset or arguments.validation_file
    data = for_model(plain, source, read_options(arguments), file_split="validation") if source else None
    if needs_validation(settings) and not (data and data.validation):
        raise DravidaError(
            "This ensemble is fitted on validation data. Pass --validation_file, or a --dataset with one."
        )
    if needs_validation(settings) and arguments.dataset and any(member.provenance.refitted for member in members):
        raise DravidaError(
            "A member was refitted on the validation split. Pass a --validation_file that it has not seen."
        )
    fits = FitCache(work_folder(arguments.output_dir))
    validation = [fits.predict(member, data.validation) for member in members if data and needs_validation(settings)]
    metric = arguments.metric or (data.metric if data else METRICS[0])
    model = build(members, settings, validation, metric)
    families = ", ".join(member.family for member in members)
    model.provenance = Provenance(
        recipe="ensemble",
        description=f"{len(members)} models ({families}) under `{arguments.strategy}`.",
    )

    results = None
    if data:
        model.provenance.source = data.source
        results = Results(f"{arguments.strategy} ensemble on {data.source.name}", replace(data, metric=metric), None)
        for split in [name for name in data.splits if name != "train"]:
            results.add(split, fits.predict(model, data.splits[split]))
        model.metrics = results.metrics
    else:
        model.provenance.source = members[0].provenance.source
    with whole_folder(arguments.output_dir, arguments.overwrite) as staged:
        write_model(model, staged)
        if results:
            results.write(staged, [])
            print(results.summary())
    print(f"Saved to {arguments.output_dir}, with weights {', '.join(f'{weight:.2f}' for weight in model.weights)}.")
