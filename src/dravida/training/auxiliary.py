"""Other corpora to learn from. No text that the target holds out gets in through them."""

from pathlib import Path

import regex

from dravida.data.columns import text_column
from dravida.data.corpora import CORPORA
from dravida.data.examples import Dataset, Example, labels_of
from dravida.data.files.layout import ReadOptions, cell_text
from dravida.data.frames import Frame
from dravida.data.loading import columns_of, dataset_tables, from_file_or_name
from dravida.errors import DravidaError
from dravida.models.cleaning import cleaner
from dravida.training.fit_cache import FitRequest


def held_out_fingerprints(datasets: list[Dataset]) -> set[int]:
    return set().union(*(data.held_out_fingerprints() for data in datasets))


def without_held_out(examples: list[Example], datasets: list[Dataset]) -> list[Example]:
    held_out = held_out_fingerprints(datasets)
    return [example for example in examples if example.fingerprint() not in held_out]


def unlabelled_texts(
    name: str | Path | Frame, targets: list[Dataset], options: ReadOptions | None = None
) -> list[Example]:
    """The texts of a file, a table or a dataset's training split, without any that the targets hold out."""
    options = options or ReadOptions()
    source = Path(name) if isinstance(name, str) and Path(name).is_file() else name
    columns = dataset_tables(source)["train"] if isinstance(source, str) else columns_of(source, options)
    usual = CORPORA[source].text_column if isinstance(source, str) and source in CORPORA else None
    column = text_column(columns, options.text_column or usual)
    texts = (" ".join(cell) if isinstance(cell, list) else cell_text(cell) for cell in columns[column])
    return without_held_out([Example(text, "", "") for text in texts if text.strip()], targets)


def cleaned_like_target(request: FitRequest, examples: list[Example]) -> list[Example]:
    """The examples after the recipe's text steps, without any that is a held-out text before or after them."""
    clean, held_out = cleaner(request.recipe.steps), request.data.held_out_fingerprints()
    new = [example for example in examples if example.fingerprint() not in held_out]
    cleaned = [example.changed(input=clean(example.input)) for example in new]
    return [example for example in cleaned if example.fingerprint() not in held_out]


def auxiliary_examples(request: FitRequest, name: str, scripts: list[str]) -> list[Example]:
    """A corpus's training split, cleaned as the target is, and without any text that the target holds out."""
    examples = from_file_or_name(name, ReadOptions()).with_unified_labels(request.data.labels).train
    if examples[0].multi_label:
        raise DravidaError(f"The auxiliary corpus {name} is multi-label, and the target has one label a row.")
    if foreign := set(labels_of(examples)) - set(request.data.labels):
        raise DravidaError(
            f"The auxiliary corpus {name} has labels that the target lacks: {', '.join(sorted(foreign))}. "
            f"The target has: {', '.join(request.data.labels)}."
        )
    if scripts:
        wanted = regex.compile("|".join(rf"\p{{{script}}}" for script in scripts))
        examples = [example for example in examples if wanted.search(example.input)]
    kept = cleaned_like_target(request, examples)
    request.also_learnt.extend(without_held_out(examples, [request.data]))
    if not kept:
        raise DravidaError(f"The auxiliary corpus {name} has no usable rows.")
    request.note(
        f"Auxiliary corpus {Path(name).name}: {len(kept):,} rows; {len(examples) - len(kept)} held-out texts removed."
    )
    return kept
