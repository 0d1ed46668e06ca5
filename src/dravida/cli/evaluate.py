"""`dravida evaluate`."""

from argparse import ArgumentParser
from pathlib import Path

from dravida.cli.options import add_model, add_output_dir, add_reading, check_spares_inputs, read_options, unused_folder
from dravida.data.loading import for_model, held_out_split
from dravida.errors import DravidaError
from dravida.evaluation.predictions import Predictions
from dravida.evaluation.results import Results, fingerprints_in
from dravida.files import check_output_folder, whole_folder
from dravida.models.loading import load
from dravida.models.locating import model_folder
from dravida.processes import is_main_process, say


def main(parser: ArgumentParser, argv: list[str]) -> None:
    add_model(parser)
    parser.add_argument("data", help="a labelled file, a corpus or a Hub dataset")
    parser.add_argument("--split", help="of a dataset; by default test, else validation")
    parser.add_argument("--labels_file", type=Path)
    add_output_dir(parser)
    add_reading(parser)
    arguments = parser.parse_args(argv)
    output_dir = arguments.output_dir or unused_folder(f"evaluation-{Path(arguments.model).resolve().name}")
    if (output_dir / "config.json").exists():
        raise DravidaError(f"{output_dir} holds a model. Name another --output_dir for the evaluation.")
    check_output_folder(output_dir, arguments.overwrite)
    check_spares_inputs(output_dir, arguments.data, arguments.labels_file)

    folder = model_folder(arguments.model, arguments.revision)
    model = load(folder)
    data = for_model(model, arguments.data, read_options(arguments), arguments.labels_file)
    split = held_out_split(data, arguments.split)
    for note in data.notes:
        say(note)
    seen = fingerprints_in(folder)
    source = model.provenance.source
    if seen is None and "train" in data.splits and source and source.name == data.source.name:
        learnt = data.train + (data.validation if model.provenance.refitted else [])
        seen = {row.fingerprint() for row in learnt}
    results = Results(f"{Path(arguments.model).resolve().name} on {Path(arguments.data).name}", data, seen)
    results.add(split, Predictions.of(model, data.splits[split]))
    if is_main_process():
        with whole_folder(output_dir, arguments.overwrite) as staged:
            results.write(staged, [])
        print(f"{results.summary()}\nThe report is {output_dir / 'report.html'}.")
