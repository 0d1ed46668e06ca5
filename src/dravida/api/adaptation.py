"""`dravida.adapt`."""

import random
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

from dravida.api.arguments import OutputOptions, checked_output, flattened, option_names
from dravida.api.datasets import dataset_name, tables_in
from dravida.data.corpora import CORPORA
from dravida.data.corpora.sentiment import BY_LANGUAGE
from dravida.data.examples import Example
from dravida.data.files.layout import ReadOptions
from dravida.data.frames import Frame, is_frame
from dravida.data.loading import from_name
from dravida.errors import DravidaError, naming_extras, writing
from dravida.files import whole_folder
from dravida.models.learnt import read_learnt, write_learnt
from dravida.options import Count, Options, Seed, about, plain, refuse_unknown, take
from dravida.processes import is_main_process, say, wait_for_everyone
from dravida.training.auxiliary import unlabelled_texts, without_held_out
from dravida.training.fit_cache import content_digest, digest, fit_cache
from dravida.training.settings import Layers

Texts = str | Path | Frame | Sequence[str | Path | Frame]

_MOST_VALIDATION_TEXTS = 500


class AdaptOptions(Options, kw_only=True, frozen=True):
    model: Annotated[str, about("an encoder's Hub id or folder")] = "FacebookAI/xlm-roberta-base"
    max_length: Annotated[Count, about("in word pieces")] = 128
    layers: Layers = None
    seed: Seed = 42


def _sources(*given: object) -> list[str | Path | Frame]:
    several = flattened([one] if is_frame(one) else one for one in given if one is not None)
    return [dataset_name(one) or tables_in(one)[0] for one in several]


def _distinct_texts(
    sources: list[str | Path | Frame], excluded: list[str | Path | Frame], reading: ReadOptions
) -> list[str]:
    def rows(listed: list[str | Path | Frame]) -> list[Example]:
        return [row for source in listed for row in unlabelled_texts(source, [], reading)]

    names = [name for name in sources if isinstance(name, str) and name in CORPORA]
    corpora = [from_name(CORPORA[name].task, name, ReadOptions()) for name in names]
    distinct = {row.fingerprint(): row.text for row in without_held_out(rows(sources), corpora)}
    for row in rows(excluded):
        distinct.pop(row.fingerprint(), None)
    return list(distinct.values())


@naming_extras()
def adapt(
    data: Texts | None = None, *, output_dir: str | Path, exclude: Texts | None = None, **options: object
) -> Path:
    """Continue an encoder's pretraining on unlabelled text, and give the folder to pass to `train` as `model`.

    `data` is corpora, files or tables: by default the sentiment corpora's training texts. No text of `exclude` is
    learnt. `options` are the flags of `dravida train adapt --help`, and the fields of `TrainingArguments`.
    """
    from dravida.models.encoder import save_transformer
    from dravida.training.neural import adaptation, arguments

    sources = _sources(data, options.pop("dataset", None), options.pop("train_file", None)) or [*BY_LANGUAGE.values()]
    asked, reading, output = take(AdaptOptions, options), take(ReadOptions, options), take(OutputOptions, options)
    refuse_unknown(options, [*option_names([AdaptOptions, ReadOptions, OutputOptions]), *arguments.ARGUMENT_NAMES])
    training = arguments.checked({name: plain(value) for name, value in options.items()})
    folder = Path(output_dir).expanduser()
    checked_output(folder, output.overwrite, sources, _sources(exclude))

    texts = _distinct_texts(sources, _sources(exclude), reading)
    if len(texts) < 2:
        raise DravidaError("There is too little text to adapt on.")
    random.Random(asked.seed).shuffle(texts)
    held = max(1, min(_MOST_VALIDATION_TEXTS, len(texts) // 20))
    say(f"Adapting {asked.model} on {len(texts) - held:,} distinct texts.")
    with fit_cache(folder) as fits:
        checkpoints = fits.folder_of(digest(texts, asked, content_digest(asked.model), training))
        transformer, tokenizer = adaptation.adapt(
            asked.model, texts[held:], texts[:held], checkpoints, asked.seed, asked.max_length, asked.layers, training
        )
        if is_main_process():
            with writing(folder), whole_folder(folder, output.overwrite) as staged:
                save_transformer(transformer, tokenizer, staged)
                write_learnt(read_learnt(Path(asked.model)), staged)
        wait_for_everyone()
    return folder
