"""Outputs that appear whole or not at all, and never in place of something that the user wants."""

import json
import os
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any

from dravida import scratch
from dravida.errors import DravidaError
from dravida.manifest import MANIFEST, file_names, write_manifest, written_by_us


def _content(folder: Path, name: str) -> bytes:
    return (folder / name).read_bytes() if (folder / name).is_file() else b""


def our_files(folder: Path) -> set[str]:
    """The files in a folder that we wrote there, by their relative names."""
    paths = {name: folder / name for name in written_by_us(partial(_content, folder))}
    inside = folder.resolve()
    return {name for name, path in paths.items() if path.is_file() and path.parent.resolve().is_relative_to(inside)}


def check_output_folder(folder: Path, overwrite: bool) -> None:
    folder = folder.expanduser()
    if not folder.exists():
        return
    if not folder.is_dir():
        raise DravidaError(f"{folder} is a file. Name a folder for the output.")
    if all(path.name.startswith(scratch.PREFIX) for path in folder.iterdir()):
        return
    if not our_files(folder):
        raise DravidaError(f"{folder} holds other files. Name a new or empty folder for the output.")
    if not overwrite:
        raise DravidaError(f"{folder} already holds a model or results. Name another folder, or pass `overwrite=True`.")


@contextmanager
def _staged(target: Path) -> Iterator[Path]:
    """A path on the target's own file system, so that the final step is a rename."""
    target.parent.mkdir(parents=True, exist_ok=True)
    if target.is_dir():
        scratch.clear_abandoned(target.parent)
    with scratch.scratch_folder(target if target.is_dir() else target.parent) as folder:
        yield folder / target.name


@contextmanager
def whole_file(target: Path) -> Iterator[Path]:
    """Yield a path to write; it becomes `target` when the block ends without an error."""
    target = target.resolve()
    with _staged(target) as staged:
        yield staged
        if target.exists():
            shutil.copymode(target, staged)
        staged.replace(target)


def _move(source: Path, destination: Path) -> None:
    destination.parent.mkdir(parents=True, exist_ok=True)
    source.rename(destination)


def _replace_our_files(target: Path, staged: Path) -> None:
    old, new, aside = our_files(target), file_names(staged), staged.with_name(f"{staged.name}.earlier")
    if taken := [name for name in new if name not in old and os.path.lexists(target / name)]:
        raise DravidaError(f"{target / taken[0]} is not a file that dravida wrote. Move it, or name another folder.")
    moves = [(target / name, aside / name) for name in old] + [(staged / name, target / name) for name in new]
    with ExitStack() as undo:
        for source, destination in moves:
            _move(source, destination)
            undo.callback(_move, destination, source)
        undo.pop_all()
    for emptied in sorted({parent for name in old for parent in Path(name).parents[:-1]}, reverse=True):
        with suppress(OSError):
            (target / emptied).rmdir()


@contextmanager
def whole_folder(target: Path, overwrite: bool = False) -> Iterator[Path]:
    """Yield a folder to fill. When the block ends without an error, its files replace our earlier ones in `target`."""
    check_output_folder(target, overwrite)
    target = target.expanduser().resolve()
    with _staged(target) as staged:
        staged.mkdir()
        yield staged
        write_manifest(staged)
        for name in file_names(staged):
            shutil.copymode(staged / MANIFEST, staged / name)  # safetensors lets only the owner read what it writes
        check_output_folder(target, overwrite)
        if target.exists():
            _replace_our_files(target, staged)
        else:
            staged.rename(target)


def cache_folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "dravida"


def read_json(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes())
    except ValueError as error:
        raise DravidaError(f"{path} is not valid JSON: {error}.") from error


def write_json(path: Path, value: object) -> None:
    path.write_text(json.dumps(value, ensure_ascii=False, indent=1) + "\n", encoding="utf-8")
