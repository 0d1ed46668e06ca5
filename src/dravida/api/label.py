"""`dravida.label`: a table in memory, with the columns that `dravida predict` adds."""

from dravida.api.predicting import Models, Predictor
from dravida.api.word_tables import labelling_of
from dravida.data.cells import python_cells
from dravida.data.frames import SameFrame, from_frame, with_columns
from dravida.processes import say, warn


def label(
    model: Models, table: SameFrame, *, text_column: str | int | None = None, probabilities: bool = False
) -> SameFrame:
    """A copy of the table, of the type given, with a `label` and a `score` for each row.

    `model` is a model, a ready model's name, a folder or a Hub id; or several of these, as a list or by name. The
    columns of each after the first carry its name, as in `offensive_label`. `table` is a pandas, Polars or Arrow
    table, a `datasets` dataset, a mapping of columns or a list of records. A row whose text is null, blank or over
    the limit gets nulls.
    """
    column = None if text_column is None else str(text_column)  # pandas numbers the columns that have no names
    labelling = labelling_of(Predictor(model, probabilities), from_frame(table), column, keep_rows=True)
    added: dict[str, list[object]] = {name: [] for name in labelling.added.values()}
    for batch in labelling:
        for name, cells in added.items():
            cells += python_cells(batch[name])
    (warn if labelling.tally.too_long else say)(f"{labelling.reading} {labelling.tally}")
    return with_columns(table, added)
