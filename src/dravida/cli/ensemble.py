"""`dravida ensemble`."""

from argparse import ArgumentParser
from pathlib import Path

from dravida.api.arguments import OutputOptions
from dravida.api.ensembling import EnsembleOptions, ensemble
from dravida.cli.declared import add_options
from dravida.cli.options import add_reading
from dravida.models.ensemble import Ensemble


def main(parser: ArgumentParser, argv: list[str]) -> None:
    parser.add_argument("models", nargs="+", metavar="MODEL", help="the first is the primary")
    parser.add_argument("--dataset", help="fit on its validation split, and score its test split too")
    parser.add_argument("--validation_file", type=Path, action="append", help="rows to fit on")
    parser.add_argument("--test_file", type=Path, action="append", help="rows to score, beside a validation file")
    parser.add_argument("--output_dir", type=Path, required=True)
    add_options(parser, OutputOptions, EnsembleOptions)
    add_reading(parser)
    given = vars(parser.parse_args(argv))
    run = ensemble(given.pop("models"), **given)
    assert isinstance(run.model, Ensemble)
    weights = ", ".join(f"{weight:.2f}" for weight in run.model.weights)
    print(*[run] * bool(run.metrics), f"Saved to {run.output_dir}, with weights {weights}.", sep="\n")
