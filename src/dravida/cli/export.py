"""`dravida export`."""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

import numpy as np

from dravida.cli.options import add_model, add_output_dir, add_reading, check_spares_inputs, read_options
from dravida.data.examples import Example
from dravida.data.files.layout import ReadOptions
from dravida.data.loading import for_model, from_name
from dravida.errors import DravidaError
from dravida.evaluation.metrics import headline
from dravida.evaluation.predictions import Predictions
from dravida.files import check_output_folder
from dravida.models.loading import load
from dravida.models.locating import model_folder
from dravida.models.onnx.conversion import to_onnx

_MOST_EXAMPLES = 1_000


def _check_examples(model: Any, folder: Path, arguments: Namespace) -> tuple[list[Example], str]:
    """What to compare the two models on, and what to call it."""
    if arguments.validation_file:
        return for_model(
            model, arguments.validation_file, read_options(arguments), file_split="validation"
        ).validation, "validation"
    if (saved := folder / "predictions" / "validation.jsonl").is_file():
        return Predictions.load(saved).examples, "validation"
    return from_name(model.task, "sample-tags" if model.task == "tag" else "sample", ReadOptions()).train, "sample"


def main(parser: ArgumentParser, argv: list[str]) -> None:
    add_model(parser)
    add_output_dir(parser, required=True)
    parser.add_argument("--validation_file", help="to compare on; by default the run's own validation rows")
    parser.add_argument("--min_agreement", type=float, default=0.9, help="refuse an export that changes more labels")
    add_reading(parser)
    arguments = parser.parse_args(argv)
    check_output_folder(arguments.output_dir, arguments.overwrite)
    check_spares_inputs(arguments.output_dir, arguments.validation_file)
    folder = model_folder(arguments.model, arguments.revision)
    model = load(folder)
    exported = to_onnx(model)

    examples, kind = _check_examples(model, folder, arguments)
    before, after = (Predictions.of(each, examples[:_MOST_EXAMPLES]) for each in (model, exported))
    # Where the original was all but torn between two labels, either will do.
    chosen = np.take_along_axis(before.probabilities, after.predicted[:, None], axis=1)[:, 0]
    is_acceptable = np.mean(before.probabilities.max(axis=1) - chosen < 0.02) >= arguments.min_agreement
    finding = (
        f"Exported to int8. On {len(before.gold):,} {kind} rows it gives the original's label on "
        f"{np.mean(before.predicted == after.predicted):.1%}, and probabilities move by at most "
        f"{np.abs(before.probabilities - after.probabilities).max():.3f}."
    )
    if kind == "validation":
        finding += (
            f" Weighted F1 goes from {headline(before)['weighted_f1']:.3f} to {headline(after)['weighted_f1']:.3f}."
        )
    if not is_acceptable:
        raise DravidaError(f"{finding} That is below --min_agreement, so nothing was saved.")
    exported.provenance.notes = [*model.provenance.notes, finding]
    exported.save_pretrained(arguments.output_dir, overwrite=arguments.overwrite)
    print(f"{finding}\nSaved to {arguments.output_dir}.")
