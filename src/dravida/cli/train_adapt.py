"""`dravida train adapt`."""

import random
from argparse import ArgumentParser
from pathlib import Path

from dravida.cli.flags import parse_open_flags
from dravida.cli.options import add_output_dir, add_reading, check_spares_inputs, read_options, unused_folder
from dravida.data.corpora import CORPORA
from dravida.data.corpora.sentiment import BY_LANGUAGE
from dravida.data.files.layout import ReadOptions
from dravida.data.loading import from_name
from dravida.errors import DravidaError
from dravida.files import check_output_folder, whole_folder
from dravida.models.encoder import save_transformer
from dravida.processes import is_main_process, say, wait_for_everyone
from dravida.training.auxiliary import unlabelled_texts
from dravida.training.fit_cache import FitCache, digest
from dravida.training.neural.adaptation import adapt
from dravida.training.run import work_folder

_MOST_VALIDATION_TEXTS = 500


def main(parser: ArgumentParser, argv: list[str]) -> None:
    parser.epilog = "Any other flag is a field of transformers.TrainingArguments. The same command resumes."
    parser.add_argument("--model", default="FacebookAI/xlm-roberta-base")
    parser.add_argument(
        "--dataset", nargs="+", default=[], help="their training splits; by default every sentiment corpus"
    )
    parser.add_argument("--train_file", nargs="+", default=[], help="tables, or a text a line")
    parser.add_argument("--exclude", nargs="+", default=[], help="files of validation or test text to keep out")
    parser.add_argument("--max_length", type=int, default=128)
    parser.add_argument("--layers", type=int, help="keep only this many, from the bottom")
    parser.add_argument("--seed", type=int, default=42)
    add_output_dir(parser)
    add_reading(parser, labels=False)
    arguments, rest = parser.parse_known_args(argv)
    output_dir = arguments.output_dir or unused_folder("adapted")
    check_output_folder(output_dir, arguments.overwrite)
    check_spares_inputs(output_dir, *arguments.train_file, *arguments.exclude)
    for name in arguments.train_file + arguments.exclude:
        if not Path(name).is_file():
            raise DravidaError(f"There is no file {name}.")

    names = arguments.dataset + arguments.train_file or list(BY_LANGUAGE.values())
    corpora = [from_name(CORPORA[name].task, name, ReadOptions()) for name in names if name in CORPORA]
    options = read_options(arguments)
    distinct = {row.fingerprint(): row.text for name in names for row in unlabelled_texts(name, corpora, options)}
    for row in (row for name in arguments.exclude for row in unlabelled_texts(name, [], options)):
        distinct.pop(row.fingerprint(), None)
    texts = list(distinct.values())
    if len(texts) < 2:
        raise DravidaError("There is too little text to adapt on.")
    random.Random(arguments.seed).shuffle(texts)
    held = max(1, min(_MOST_VALIDATION_TEXTS, len(texts) // 20))
    say(f"Adapting {arguments.model} on {len(texts) - held:,} distinct texts.")

    fits, training = FitCache(work_folder(output_dir)), parse_open_flags(rest)
    folder = fits.folder / digest(texts, arguments.model, arguments.max_length, arguments.layers, training)
    transformer, tokenizer = adapt(
        arguments.model,
        texts[held:],
        texts[:held],
        folder,
        arguments.seed,
        arguments.max_length,
        arguments.layers,
        training,
    )
    if is_main_process():
        with whole_folder(output_dir, arguments.overwrite) as staged:
            save_transformer(transformer, tokenizer, staged)
        print(f"Saved to {output_dir}. Fine-tune it with --model {output_dir}.")
    wait_for_everyone()
    fits.close()
