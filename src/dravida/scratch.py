"""Temporary folders that a later run clears away when the process that made them was killed."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

PREFIX = ".dravida-scratch-"
# On Windows a private folder's access list would stay with the files that are moved out of it.
_MODE = 0o777 if os.name == "nt" else 0o700


def _lock_file(folder: Path) -> Path:
    return folder.with_name(f"{folder.name}.lock")


def clear_abandoned(parent: Path) -> None:
    """A folder's maker holds its lock, which the system lets go however the process ends."""
    from filelock import FileLock

    for folder in parent.glob(PREFIX + "[0-9a-f]" * 16):
        # One that is in use, or is someone else's, stays.
        with suppress(OSError):
            with FileLock(_lock_file(folder), blocking=False):
                shutil.rmtree(folder)
            _lock_file(folder).unlink()


@contextmanager
def scratch_folder(parent: Path | None = None) -> Iterator[Path]:
    """An empty private folder for the length of the block, by default among the system's temporary files."""
    from filelock import FileLock

    parent = parent or Path(tempfile.gettempdir())
    clear_abandoned(parent)
    folder = parent / f"{PREFIX}{os.urandom(8).hex()}"
    try:
        with FileLock(_lock_file(folder)):
            try:
                folder.mkdir(_MODE)
                yield folder
            finally:
                shutil.rmtree(folder, ignore_errors=True)
    finally:
        _lock_file(folder).unlink(missing_ok=True)
