"""Other corpora to learn from. No text that the target holds out gets in through them."""

from pathlib import Path

import regex

from dravida.data.columns import text_column
from dravida.data.corpora import CORPORA
from dravida.data.examples import Dataset, Example, labels_of
from dravida.data.files.layout import ReadOptions, cell_text
from dravida.data.files.tables import read_table
from dravida.data.loading import dataset_tables, from_file_or_name
from dravida.errors import DravidaError
from dravida.models.cleaning import cleaner
from dravida.training.fit_cache import FitRequest


def held_out_fingerprints(datasets: list[Dataset]) -> set[int]:
    splits = [rows for data in datasets for split, rows in data.splits.items() if split != "train"]
    return {row.fingerprint() for rows in splits for row in rows}


def without_held_out(examples: list[Example], datasets: list[Dataset]) -> list[Example]:
    held_out = held_out_fingerprints(datasets)
    return [example for example in examples if example.fingerprint() not in held_out]


def unlabelled_texts(name: str, targets: list[Dataset], options: ReadOptions | None = None) -> list[Example]:
    """The texts of a file or of a dataset's training split, without any that the targets hold out."""
    options = options or ReadOptions()
    columns = read_table(Path(name), options).whole() if Path(name).is_file() else dataset_tables(name)["train"]
    column = text_column(columns, options.text_column or (CORPORA[name].text_column if name in CORPORA else None))
    texts = (" ".join(cell) if isinstance(cell, list) else cell_text(cell) for cell in columns[column])
    return without_held_out([Example(text, "", "") for text in texts if text.strip()], targets)


def auxiliary_examples(request: FitRequest, name: str, scripts: list[str]) -> list[Example]:
    """A corpus's training split, cleaned as the target is, and without any text that the target holds out."""
    examples = from_file_or_name(name, ReadOptions()).with_unified_labels(request.data.labels).train
    if foreign := set(labels_of(examples)) - set(request.data.labels):
        raise DravidaError(
            f"The auxiliary corpus {name} has labels that the target lacks: {', '.join(sorted(foreign))}. "
            f"The target has: {', '.join(request.data.labels)}."
        )
    if scripts:
        wanted = regex.compile("|".join(rf"\p{{{script}}}" for script in scripts))
        examples = [example for example in examples if wanted.search(example.input)]
    clean = cleaner(request.recipe.steps)
    cleaned = [example.changed(input=clean(example.input)) for example in examples]
    kept = without_held_out(cleaned, [request.data])
    if not kept:
        raise DravidaError(f"The auxiliary corpus {name} has no usable rows.")
    request.note(
        f"Auxiliary corpus {Path(name).name}: {len(kept):,} rows; {len(cleaned) - len(kept)} held-out texts removed."
    )
    return kept
