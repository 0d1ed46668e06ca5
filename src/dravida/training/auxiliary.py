"""Other corpora to learn from, whose labels are some of the target's."""

from pathlib import Path

import regex

from dravida.data.examples import Dataset, Example, labels_of
from dravida.data.layout import ReadOptions
from dravida.data.loading import from_files, from_name
from dravida.errors import DravidaError
from dravida.models.cleaning import cleaner
from dravida.training.workshop import Job


def _load(name: str) -> Dataset:
    if Path(name).is_file():
        return from_files("classify", {"train": Path(name)}, ReadOptions())
    return from_name("classify", name, ReadOptions())


def auxiliary_examples(job: Job, name: str, scripts: list[str]) -> list[Example]:
    """A corpus's training split, cleaned as the target is, and without any text that the target holds out."""
    examples = _load(name).with_unified_labels(job.data.labels).train
    if foreign := set(labels_of(examples)) - set(job.data.labels):
        raise DravidaError(
            f"The auxiliary corpus {name} has labels that the target lacks: {', '.join(sorted(foreign))}. "
            f"The target has: {', '.join(job.data.labels)}."
        )
    if scripts:
        wanted = regex.compile("|".join(rf"\p{{{script}}}" for script in scripts))
        examples = [example for example in examples if wanted.search(example.input)]
    clean = cleaner(job.recipe.steps)
    held_out = {row.fingerprint() for split, rows in job.data.splits.items() if split != "train" for row in rows}
    cleaned = [example.changed(input=clean(example.input)) for example in examples]
    kept = [example for example in cleaned if example.fingerprint() not in held_out]
    if not kept:
        raise DravidaError(f"The auxiliary corpus {name} has no usable rows.")
    job.note(f"Auxiliary corpus {Path(name).name}: {len(kept):,} rows; {len(cleaned) - len(kept)} held-out texts removed.")
    return kept
