import datasets
import pandas
import polars
import pyarrow
import pytest

from dravida.data.frames import from_frame, is_frame, with_columns
from dravida.errors import DravidaError

COLUMNS = {"text": ["semma", None, "nan"], "likes": [1, 2, 3]}
FRAMES = {
    "pandas": lambda: pandas.DataFrame(COLUMNS, index=[7, 7, 2]),
    "polars": lambda: polars.DataFrame(COLUMNS),
    "arrow": lambda: pyarrow.table(COLUMNS),
    "batch": lambda: pyarrow.record_batch(COLUMNS),
    "datasets": lambda: datasets.Dataset.from_dict({k: v[::-1] for k, v in COLUMNS.items()}).select([2, 1, 0]),
    "columns": lambda: dict(COLUMNS),
    "records": lambda: [dict(zip(COLUMNS, row)) for row in zip(*COLUMNS.values())],
}


@pytest.mark.parametrize("kind", FRAMES)
def test_a_table_goes_in_and_comes_back_as_its_own_type(kind):
    frame = FRAMES[kind]()
    wider = with_columns(frame, {"label": ["a", None, "b"]})
    assert type(wider) is type(frame)
    assert from_frame(wider).whole() == COLUMNS | {"label": ["a", None, "b"]}
    assert from_frame(frame).whole() == COLUMNS


def test_a_pandas_column_of_mixed_types_and_an_unnamed_one():
    assert from_frame(pandas.DataFrame({0: ["a", 5, float("nan")]})).whole() == {"0": ["a", 5, None]}


def test_what_is_not_one_table():
    assert not is_frame("a.csv") and not is_frame({"train": FRAMES["pandas"]()})
    with pytest.raises(DravidaError, match="differ in length"):
        from_frame({"text": ["a"], "label": []})
    with pytest.raises(DravidaError, match="A column is a list"):
        from_frame({"text": "semma"})
