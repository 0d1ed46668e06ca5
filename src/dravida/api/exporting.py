"""`dravida.export`."""

from pathlib import Path
from typing import Annotated, cast

import numpy as np

from dravida.api.arguments import ModelLike, OutputOptions, RevisionOptions, checked_output, opened, refuse_leftovers
from dravida.api.datasets import Data, Rows, dataset_for, dataset_of, one_of
from dravida.api.training import SAMPLES
from dravida.data.examples import Example, label_set
from dravida.data.files.layout import ReadOptions
from dravida.errors import DravidaError, naming_extras
from dravida.evaluation.metrics import headline
from dravida.evaluation.predictions import Predictions
from dravida.models.base import Classifier, Tagger
from dravida.options import Share, about, take
from dravida.training.run import Run

_MOST_EXAMPLES = 1_000


class ExportOptions(RevisionOptions, kw_only=True, frozen=True):
    min_agreement: Annotated[Share, about("refuse an export that changes more labels")] = 0.9


def _own_validation(model: ModelLike) -> list[Example]:
    if isinstance(model, Run) and "validation" in model.results.predictions:
        return model.results.predictions["validation"].examples
    if isinstance(model, str | Path) and (saved := Path(model, "predictions", "validation.jsonl")).is_file():
        return Predictions.load(saved).examples
    return []


def _given_validation(model: Classifier | Tagger, rows: Data, reading: ReadOptions) -> list[Example]:
    if not (examples := dataset_for(model, rows, reading, own_split="validation").validation):
        raise DravidaError("What was given as `validation=` has no validation rows.")
    return examples


@naming_extras()
def export(
    model: ModelLike, output_dir: str | Path | None = None, validation: Rows | None = None, **options: object
) -> Classifier | Tagger:
    """Convert an encoder or a character CNN, or an ensemble with some, to ONNX with int8 weights.

    The two models are compared on `validation`, by default the run's own rows. The finding is the last of the result's
    `provenance.notes`; below `min_agreement` (0.9), it is an error. Nothing is written without `output_dir`.
    """
    from dravida.models.onnx.conversion import to_onnx

    rows = one_of("validation", validation, options, "validation_file")
    asked, reading, output = take(ExportOptions, options), take(ReadOptions, options), take(OutputOptions, options)
    refuse_leftovers(options, [ExportOptions, ReadOptions, OutputOptions])
    folder = checked_output(output_dir, output.overwrite, rows)
    original = opened(model, asked.revision)
    held_out = _own_validation(model) if rows is None else _given_validation(original, rows, reading)
    examples = held_out or dataset_of(original.task, SAMPLES[original.task], ReadOptions()).train
    if original.multi_label:
        examples = [row.changed(label=label_set(row.labels)) for row in examples]
    exported = cast(Classifier | Tagger, to_onnx(original))

    before, after = (Predictions.of(each, examples[:_MOST_EXAMPLES]) for each in (original, exported))
    labels, agreement = "labels" if original.multi_label else "label", np.mean(before.regret(after) == 0)
    finding = (
        f"Exported to int8. On {len(before.gold):,} {'validation' if held_out else 'sample'} rows it gives the "
        f"original's {labels} on {agreement:.1%}, and probabilities move by at most "
        f"{np.abs(before.probabilities - after.probabilities).max():.3f}."
    )
    if held_out:
        finding += (
            f" Weighted F1 goes from {headline(before)['weighted_f1']:.3f} to {headline(after)['weighted_f1']:.3f}."
        )
    # Where the original was all but torn between two labels, either will do.
    if np.mean(before.regret(after) < 0.02) < asked.min_agreement:
        raise DravidaError(f"{finding} That is below `min_agreement=`, so nothing was saved.")
    exported.provenance.notes, exported.learnt = [*original.provenance.notes, finding], original.learnt
    if folder:
        exported.save_pretrained(folder, overwrite=output.overwrite)
    return exported
