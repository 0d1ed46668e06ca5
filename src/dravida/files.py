"""Outputs that appear whole or not at all, and never in place of something that the user wants."""

import json
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from dravida.errors import DravidaError

# Only a folder that holds one of these is ours to replace.
_MARKERS = ("config.json", "metrics.json", "table.json", "data/train.parquet")


def check_output_folder(folder: Path, overwrite: bool) -> None:
    if not folder.exists():
        return
    if not folder.is_dir():
        raise DravidaError(f"{folder} is a file. Name a folder for the output.")
    if not any(folder.iterdir()):
        return
    if not any((folder / marker).exists() for marker in _MARKERS) or Path.cwd().is_relative_to(folder.resolve()):
        raise DravidaError(f"{folder} holds other files. Name a new or empty folder for the output.")
    if not overwrite:
        raise DravidaError(f"{folder} already holds a model or results. Name another folder, or pass --overwrite.")


@contextmanager
def _staged(target: Path) -> Iterator[Path]:
    target.parent.mkdir(parents=True, exist_ok=True)
    # Beside the target, so that the final rename stays on one file system.
    with tempfile.TemporaryDirectory(prefix=f".{target.name}.", dir=target.parent) as scratch:
        yield Path(scratch) / target.name


@contextmanager
def whole_file(target: Path) -> Iterator[Path]:
    """Yield a path to write; it becomes `target` when the block ends without an error."""
    target = target.resolve()
    with _staged(target) as staged:
        yield staged
        if target.exists():
            shutil.copymode(target, staged)
        staged.replace(target)


@contextmanager
def whole_folder(target: Path, overwrite: bool = False) -> Iterator[Path]:
    """Yield a folder to fill; it becomes `target` when the block ends without an error."""
    check_output_folder(target, overwrite)
    target = target.resolve()
    with _staged(target) as staged:
        staged.mkdir()
        yield staged
        check_output_folder(target, overwrite)
        earlier = staged.with_name(f"{staged.name}.earlier")
        try:
            if target.exists():
                target.rename(earlier)
            staged.rename(target)
        finally:
            if earlier.exists() and not target.exists():
                earlier.rename(target)


def cache_folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "dravida"


def read_json(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes())
    except ValueError as error:
        raise DravidaError(f"{path} is not valid JSON: {error}.") from error


def write_json(path: Path, value: Any) -> None:
    path.write_text(json.dumps(value, ensure_ascii=False, indent=1) + "\n", encoding="utf-8")
