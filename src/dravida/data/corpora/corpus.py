"""What a registered corpus is, and how its files are fetched."""

import csv
import hashlib
import os
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from dravida.data.examples import Source
from dravida.errors import DravidaError, first_line
from dravida.files import cache_folder, whole_file

Tables = dict[str, dict[str, list[Any]]]


@dataclass(frozen=True)
class Corpus:
    source: Source
    task: str
    description: str
    tables: Callable[[], Tables]  # each split's columns
    metric: str = "macro_f1"
    text_column: str = "text"
    label_column: str = "label"
    class_columns: tuple[str, ...] = ("label",)
    model_labelled: str | None = None  # the one column that the source's caveat is about
    licence_id: str | None = None  # the Hub's name for a licence that is stated and verified
    is_sample: bool = False
    folds_take_test: bool = False  # it has no official test split, and too few rows to leave ours out of the folds


@cache
def _manifest() -> dict[str, dict[str, str]]:
    with Path(__file__).with_name("manifest.tsv").open(encoding="utf-8") as file:
        return {row["file"]: row for row in csv.DictReader(file, delimiter="\t")}


def files_of(folder: str) -> list[str]:
    return [name for name in _manifest() if name.startswith(f"{folder}/")]


def _matches(path: Path, sha256: str) -> bool:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest() == sha256


def corpus_file(name: str) -> Path:
    """A verified file of the manifest: from `DRAVIDA_CORPUS_DIR`, else downloaded once."""
    entry = _manifest()[name]
    cached = cache_folder() / "corpora" / name
    own_folder = os.environ.get("DRAVIDA_CORPUS_DIR")
    places = [Path(own_folder, name), Path(own_folder, cached.name), cached] if own_folder else [cached]
    for path in places:
        if path.is_file():
            if not _matches(path, entry["sha256"]):
                raise DravidaError(f"{path} fails its checksum. Delete it, or replace it with {entry['url']}.")
            return path
    try:
        _download(entry["url"], entry["sha256"], cached)
    except OSError as error:
        raise DravidaError(
            f"Could not download {entry['url']} ({first_line(error)}).\nSave that file as {places[0]} and run again."
        ) from error
    return cached


def _download(url: str, sha256: str, target: Path) -> None:
    from http.client import HTTPException
    from shutil import copyfileobj
    from urllib.request import urlopen

    from tqdm import tqdm

    try:
        with urlopen(url, timeout=30) as response, whole_file(target) as staged:
            size = int(response.headers.get("Content-Length", 0)) or None
            with (
                staged.open("wb") as file,
                tqdm.wrapattr(response, "read", size, desc=target.name, leave=False) as body,
            ):
                copyfileobj(body, file)
            if not _matches(staged, sha256):
                raise OSError("what arrived fails its checksum")
    except HTTPException as error:
        raise OSError(error) from error
