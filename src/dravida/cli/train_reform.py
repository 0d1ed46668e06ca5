"""`dravida train reform`."""

from argparse import ArgumentParser
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from dravida.cli.flags import public_command
from dravida.cli.options import add_output_dir, check_spares_inputs, unused_folder
from dravida.data.columns import asked_column
from dravida.data.corpora import CORPORA
from dravida.data.examples import LOCAL_FILE, Source
from dravida.data.files.layout import ReadOptions, cell_text
from dravida.data.files.tables import naming_file, read_table
from dravida.errors import DravidaError
from dravida.files import check_output_folder
from dravida.formatting import text_table
from dravida.models.provenance import Provenance
from dravida.text.transliteration import TAMIL_WORD
from dravida.training.splitter import Poem, train_splitter, word_f1


def kuruntokai_splits() -> dict[str, list[Poem]]:
    """The corpus's training poems; every fifth poem to test on; and the other held-out ones to tune on."""
    splits: dict[str, list[Poem]] = {"train": [], "validation": [], "test": []}
    for split, table in CORPORA["kuruntokai"].tables().items():
        for number, verse, words in zip(table["id"], table["verse"], table["words"]):
            splits["test" if int(number) % 5 == 0 else split].append((verse, words))
    return splits


def _own_poems(path: Path) -> list[Poem]:
    columns = read_table(path, ReadOptions(text_column="verse")).whole()
    with naming_file(path):
        poems = list(zip(*(map(cell_text, columns[asked_column(columns, name)]) for name in ("verse", "words"))))
        if not poems or not all(TAMIL_WORD.search(text) for poem in poems for text in poem):
            raise DravidaError("Every row needs its `verse` and its `words`, in Tamil script.")
    return [(verse, words) for verse, words in poems]


def main(parser: ArgumentParser, argv: list[str]) -> None:
    parser.add_argument("--train_file", type=Path, help="a table with `verse` and `words`; by default Kuruntokai")
    parser.add_argument("--test_file", type=Path)
    add_output_dir(parser)
    arguments = parser.parse_args(argv)
    output_dir = arguments.output_dir or unused_folder("reform")
    check_output_folder(output_dir, arguments.overwrite)
    check_spares_inputs(output_dir, arguments.train_file, arguments.test_file)
    splits = {"train": _own_poems(arguments.train_file)} if arguments.train_file else kuruntokai_splits()
    if arguments.test_file:
        splits["test"] = _own_poems(arguments.test_file)

    train = splits.pop("train")
    model = train_splitter(train)
    baselines: dict[str, Callable[[str], str]] = {"paper_rule": partial(model.reform, method="paper"), "unchanged": str}
    model.metrics = {
        split: word_f1(model.reform, poems)
        | {name: word_f1(reform, poems)["word_f1"] for name, reform in baselines.items()}
        for split, poems in splits.items()
    }
    source = Source(LOCAL_FILE) if arguments.train_file else CORPORA["kuruntokai"].source
    model.provenance = Provenance(
        recipe="reform",
        description="Splits classical Tamil verse from metrical feet (cīr) into words, undoing sandhi.",
        source=replace(source, caveat=""),
        training_examples=len(train),
        command=public_command(["dravida", "train", "reform"], argv),
    )
    model.save_pretrained(output_dir, overwrite=arguments.overwrite)
    rows = [
        [split, row["n"], *(f"{row[name]:.3f}" for name in ("word_f1", *baselines))]
        for split, row in model.metrics.items()
    ]
    print(
        text_table([["split", "poems", "word F1", "the paper's rule", "feet left alone"], *rows]),
        f"Saved to {output_dir}.",
        sep="\n",
    )
