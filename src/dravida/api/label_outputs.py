"""What is written of labelled tables: all their rows, a shared task's submission, or the rows worth correcting."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from dravida.api.labelling import Labelling, free_name
from dravida.api.word_tables import WordLabelling
from dravida.data.cells import python_cells
from dravida.data.examples import comparable
from dravida.data.files.text import naming_file_in
from dravida.data.names import named
from dravida.data.table import Batch
from dravida.errors import DravidaError


class Output(NamedTuple):
    columns: list[str]
    batches: Iterator[Batch]
    text: str = ""  # the columns that hold the text and the first model's score
    score: str = ""


def _batches(labelling: Labelling) -> Iterator[Batch]:
    return naming_file_in(Path(labelling.reading.name), labelling)


def joined(labellings: Sequence[Labelling], files: Sequence[str | os.PathLike[str]]) -> Output:
    """One table. Several files share one column for their texts, and a `file` column says where each row is from."""
    first = labellings[0]
    if len(labellings) == 1:
        return Output(first.columns, _batches(first), first.column, first.added["score"])
    others = list(dict.fromkeys(name for each in labellings for name in each.table.columns if name != each.column))
    is_shared = {each.column for each in labellings} == {first.column}
    text, source = (
        first.column if is_shared else free_name("text", others, "labelled"),
        free_name("file", others, "input"),
    )
    own = [source, text, *others]
    for labelling in labellings:
        labelling.name_columns(own)
    columns = list(dict.fromkeys([*own, *(name for each in labellings for name in each.added.values())]))
    names = [each.reading.name for each in labellings]
    names = names if len(set(names)) == len(names) else [os.fspath(name) for name in files]

    def batches() -> Iterator[Batch]:
        for name, labelling in zip(names, labellings):
            for batch in _batches(labelling):
                texts = batch.pop(labelling.column)
                blank = dict.fromkeys(columns, (None,) * len(texts))
                yield {**blank, **batch, source: [name] * len(texts), text: texts}

    return Output(columns, batches(), text, first.added["score"])


def submission_of(labellings: Sequence[Labelling], dataset: str | None) -> Output:
    """Ids and labels, with the header and the spellings that the organisers use."""
    from dravida.data.corpora import CORPORA

    labelling, *more = labellings
    model, *further = labelling.predictor.models.values()
    if more or further:
        raise DravidaError("A submission is of one file, by one model.")
    source = CORPORA[dataset].source if dataset in CORPORA else model.provenance.source
    spellings = source.spellings if source else {}
    id_name, label_name = (source and source.header) or ("id", "")
    own = [name for name in labelling.table.columns if name != labelling.column]
    is_words = isinstance(labelling, WordLabelling)
    kept = named("id", own)[:1]
    if is_words:
        kept = [name for name in labelling.table.columns if name in [*kept, *named("sentence", own), labelling.column]]
    given = named("tag", own) + named("language", own) if labelling.predictor.tags else named("label", own)
    # A test file's own column for the labels, if it is blank; else the name that they had in training.
    blank = [name for name in given if not any(labelling.sample[name])]
    label_name = next(filter(None, [*blank, label_name, *given, "label"]))
    names = kept if kept and not dataset else [id_name, *kept[1:]]

    def batches() -> Iterator[Batch]:
        done = 0
        for batch in _batches(labelling):
            labels = python_cells(batch[labelling.added["label"]])
            ids = [batch[name] for name in kept] or [list(range(done + 1, done + 1 + len(labels)))]
            spelled = [spellings.get(label, label) if isinstance(label, str) else label for label in labels]
            if model.multi_label:
                spelled = [",".join(spellings.get(label, label) for label in own or []) for own in labels]
            yield {**dict(zip(names, ids)), label_name: spelled}
            done += len(labels)

    return Output([*names, label_name], batches())


def least_sure(output: Output, count: int) -> Output:
    """The distinct texts with the lowest scores, lowest first, and an empty column for the right labels."""
    correction = free_name("corrected_label", output.columns, "newly")

    def batches() -> Iterator[Batch]:
        kept: dict[str, tuple[float, list[object]]] = {}
        for batch in output.batches:
            # A sentence is as sure as its least sure word.
            cells = python_cells(batch[output.score])
            scores = np.array([min(cell, default=None) if isinstance(cell, list) else cell for cell in cells], float)
            bar = max(score for score, _ in kept.values()) if len(kept) == count else np.inf
            limit = len(kept) + count
            for row in np.argsort(scores, kind="stable").tolist():
                if not scores[row] < bar or len(kept) == limit:
                    break
                text = comparable(str(python_cells(batch[output.text][row : row + 1])[0]))
                if text not in kept:
                    kept[text] = scores[row], [python_cells(batch[name][row : row + 1])[0] for name in output.columns]
            kept = dict(sorted(kept.items(), key=lambda item: item[1][0])[:count])
        if kept:
            yield {**dict(zip(output.columns, zip(*(row for _, row in kept.values())))), correction: [None] * len(kept)}

    return output._replace(columns=[*output.columns, correction], batches=batches())
