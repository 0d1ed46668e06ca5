"""`dravida.train_reform`."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from dravida.api.arguments import checked_output, public_command
from dravida.api.datasets import Rows, tables_in
from dravida.data.columns import asked_column
from dravida.data.corpora import CORPORA
from dravida.data.examples import IN_MEMORY, LOCAL_FILE, Source
from dravida.data.files.layout import ReadOptions, cell_text
from dravida.data.loading import columns_of
from dravida.errors import DravidaError, naming_extras
from dravida.models.provenance import Provenance
from dravida.models.reform.splitter import Splitter
from dravida.processes import warn
from dravida.text.transliteration import TAMIL_WORD
from dravida.training.splitter import Poem, train_splitter, word_f1


def kuruntokai_splits() -> dict[str, list[Poem]]:
    """The corpus's training poems; every fifth poem to test on; and the other held-out ones to tune on."""
    splits: dict[str, list[Poem]] = {"train": [], "validation": [], "test": []}
    for split, table in CORPORA["kuruntokai"].tables().items():
        for number, verse, words in zip(table["id"], table["verse"], table["words"]):
            splits["test" if int(number) % 5 == 0 else split].append((verse, words))
    return splits


def _own_poems(rows: Rows) -> list[Poem]:
    poems: list[Poem] = []
    for source in tables_in(rows):
        columns = columns_of(source, ReadOptions(text_column="verse"))
        verses, words = (map(cell_text, columns[asked_column(columns, name)]) for name in ("verse", "words"))
        poems += zip(verses, words)
    if not poems or not all(TAMIL_WORD.search(text) for poem in poems for text in poem):
        raise DravidaError("Every row needs its `verse` and its `words`, in Tamil script.")
    return poems


def _scores(model: Splitter, poems: list[Poem]) -> dict[str, float]:
    baselines: dict[str, Callable[[str], str]] = {"paper_rule": partial(model.reform, method="paper"), "unchanged": str}
    return word_f1(model.reform, poems) | {name: word_f1(rule, poems)["word_f1"] for name, rule in baselines.items()}


@naming_extras()
def train_reform(
    data: Rows | None = None, test: Rows | None = None, output_dir: str | Path | None = None, *, overwrite: bool = False
) -> Splitter:
    """Train the splitter of classical Tamil verse, on tables with `verse` and `words` or by default on Kuruntokai.

    Its `metrics` hold each held-out split's word F1, beside that of the paper's rule and of the feet left alone.
    """
    folder = checked_output(output_dir, overwrite, data, test)
    splits = kuruntokai_splits() if data is None else {"train": _own_poems(data)}
    if test is not None:
        splits["test"] = _own_poems(test)
    train = splits.pop("train")
    learnt = {tuple(verse.split()) for verse, _ in train}
    unseen = {
        split: [poem for poem in poems if tuple(poem[0].split()) not in learnt] for split, poems in splits.items()
    }
    for split in (split for split in splits if unseen[split] != splits[split]):
        warn(f"{split}: {len(splits[split]) - len(unseen[split])} poems are training poems too, and are not scored.")

    model = train_splitter(train)
    model.metrics = {split: _scores(model, poems) for split, poems in unseen.items() if poems}
    files = {
        flag: [one if isinstance(one, Path) else "POEMS" for one in tables_in(rows)]
        for flag, rows in (("train_file", data), ("test_file", test))
        if rows is not None
    }
    own = Source(IN_MEMORY if "POEMS" in files.get("train_file", ()) else LOCAL_FILE)
    model.provenance = Provenance(
        recipe="reform",
        description="Splits classical Tamil verse from metrical feet (cīr) into words, undoing sandhi.",
        source=replace(CORPORA["kuruntokai"].source, caveat="") if data is None else own,
        training_examples=len(train),
        command=public_command("dravida train reform", files),
    )
    if folder:
        model.save_pretrained(folder, overwrite=overwrite)
    return model
