"""Checksums of a model's weights and vocabularies. Its card, scores and `config.json` may be edited freely."""

import hashlib
from collections.abc import Iterable
from pathlib import Path

from dravida.errors import DravidaError
from dravida.files import read_json, write_json
from dravida.manifest import CHECKSUMS


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def write_checksums(folder: Path, paths: Iterable[Path]) -> None:
    """In a file of their own: transformers would copy them from `config.json` into a model that it trained further."""
    if checksums := {path.name: _sha256(path) for path in sorted(paths) if path.is_file()}:
        write_json(folder / CHECKSUMS, checksums)


def check_checksums(folder: Path) -> None:
    """Format 1 and other people's models have none."""
    if not (folder / CHECKSUMS).is_file():
        return
    checksums, files = read_json(folder / CHECKSUMS), {path.name: path for path in folder.iterdir() if path.is_file()}
    if not isinstance(checksums, dict):
        raise DravidaError(f"{folder} is damaged: its {CHECKSUMS} lists no files.")
    for name, expected in checksums.items():
        if name not in files:
            raise DravidaError(f"{folder} is damaged or incomplete: it has no {name}. Copy or download it again.")
        if _sha256(files[name]) != expected:
            raise DravidaError(
                f"{files[name]} is damaged: it is not the file that was saved. Copy or download it again. If you "
                f"changed it on purpose, delete {CHECKSUMS}."
            )
