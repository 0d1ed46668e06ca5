"""The arguments that several of the public functions share: models, output folders and the command for a card."""

import json
import shlex
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Annotated, TypeVar

from dravida.data.loading import is_by_split
from dravida.errors import DravidaError
from dravida.files import check_output_folder
from dravida.models.base import Classifier, Tagger
from dravida.models.loading import load
from dravida.options import Options, about, declared, plain, refuse_unknown
from dravida.training.run import Run

ModelLike = str | Path | Classifier | Tagger | Run
Item = TypeVar("Item")


class OutputOptions(Options, kw_only=True, frozen=True):
    overwrite: Annotated[bool, about("replace an earlier result in the output folder")] = False


class RevisionOptions(Options, kw_only=True, frozen=True):
    revision: Annotated[str | None, about("a Hub model's branch, tag or commit")] = None


def option_names(declarations: Iterable[type]) -> list[str]:
    return [name for declaration in declarations for name in declared(declaration)]


def refuse_leftovers(options: Mapping[str, object], declarations: Iterable[type]) -> None:
    refuse_unknown(options, option_names(declarations))


def opened(model: ModelLike, revision: str | None = None) -> Classifier | Tagger:
    if revision and not isinstance(model, str):
        raise DravidaError("`revision=` goes with a model's Hub id.")
    found = load(model, revision) if isinstance(model, str | Path) else model.model if isinstance(model, Run) else model
    if not isinstance(found, Classifier | Tagger):
        raise DravidaError(f"This takes a classifier or a tagger, or its name or folder, not a {type(found).__name__}.")
    return found


def name_of(model: ModelLike) -> str:
    """A short name that holds no local path."""
    if isinstance(model, str | Path):
        return Path(model).resolve().name
    return opened(model).provenance.recipe or opened(model).family


def flattened(items: Iterable[Item | list[Item] | tuple[Item, ...]]) -> list[Item]:
    """So that `f(a, b)` and `f([a, b])` are one call."""
    return [one for item in items for one in (item if isinstance(item, list | tuple) else [item])]


def check_spares_inputs(output_dir: Path, *inputs: object) -> None:
    """Replacing a folder must not take the call's own data with it."""
    names = flattened(name for given in inputs for name in (given.values() if is_by_split(given) else [given]))
    for path in (Path(name) for name in names if isinstance(name, str | Path)):
        if path.is_file() and path.resolve().is_relative_to(output_dir.resolve()):
            raise DravidaError(f"{output_dir} holds {path}, which this reads. Name another `output_dir=`.")


def checked_output(output_dir: str | Path | None, overwrite: bool, *inputs: object) -> Path | None:
    if output_dir is None:
        return None
    folder = Path(output_dir).expanduser()
    check_spares_inputs(folder, *inputs)
    check_output_folder(folder, overwrite)
    return folder


def _shown(value: object) -> str:
    if isinstance(value, str):
        is_local = len(value) < 256 and Path(value).exists()
        return Path(value).name if is_local or Path(value).is_absolute() else value
    return json.dumps(value, ensure_ascii=False, default=lambda other: type(other).__name__)


def public_command(program: str, options: Mapping[str, object]) -> str:
    """The command line that repeats a run, with only the names of local files. Give it no secret or destination."""
    words = program.split()
    for name, given in options.items():
        value = plain(given)
        if isinstance(value, bool):
            words.append(f"--{name}" if value else f"--no_{name}")
        else:
            words += [f"--{name}", *map(_shown, value if isinstance(value, list) else [value])]
    return shlex.join(words)
