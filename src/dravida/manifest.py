"""Which files of a folder or a Hub repository we wrote. Only those are ever replaced or deleted."""

import json
import re
from collections.abc import Callable
from pathlib import Path

MANIFEST = ".dravida.json"
CHECKSUMS = "checksums.json"
Reader = Callable[[str], bytes]  # a file's content by its relative name; empty if there is no such file

# Release 0.1 kept no manifest. This is what it wrote.
_TRANSFORMER = "model.safetensors tokenizer.json tokenizer_config.json"
_FAMILY_FILES = {
    "ngram": "ngram.safetensors",
    "classic": "vocabulary.json idf.safetensors estimator.skops",
    "recurrent": "vocabulary.json network.safetensors",
    "characters": "vocabulary.json network.safetensors",
    "encoder": f"{_TRANSFORMER} head.safetensors",
    "zero_shot": _TRANSFORMER,
    "onnx": "model.int8.onnx tokenizer.json",
    "crf": "crf.safetensors features.json",
    "splitter": "splitter.safetensors",
}
_SPLITS = ("train", "validation", "test")
_RESULTS = {
    "metrics.json",
    "report.html",
    "training_fingerprints.npy",
    *(f"predictions/{split}.jsonl" for split in (*_SPLITS, "cross_validation")),
}


def file_names(folder: Path) -> list[str]:
    return sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file())


def write_manifest(folder: Path) -> None:
    names = [name for name in file_names(folder) if name != MANIFEST]
    (folder / MANIFEST).write_text(json.dumps({"files": names}, indent=1) + "\n", encoding="utf-8")


def is_part_name(name: object) -> bool:
    return isinstance(name, str) and re.fullmatch(r"\w[\w-]*", name) is not None


def _object(content: bytes) -> dict[str, object]:
    try:
        value = json.loads(content)
    except (ValueError, RecursionError):
        return {}
    return value if isinstance(value, dict) else {}


def _model_files(read: Reader, prefix: str = "") -> set[str]:
    config = _object(read(f"{prefix}config.json"))
    parts = config.get("parts")
    if not ({"format_version", "family", "provenance"} <= config.keys() and isinstance(parts, list)):
        return set()
    weights = _object(read(prefix + CHECKSUMS)) or _FAMILY_FILES.get(str(config["family"]), "").split()
    own = {prefix + name for name in ("config.json", "metrics.json", CHECKSUMS, *weights)}
    return own.union(*(_model_files(read, f"{prefix}{part}/") for part in parts if is_part_name(part)))


def written_by_us(read: Reader) -> set[str]:
    """Relative names, of which some may be gone. None at all if the folder is not one of our outputs."""
    if isinstance(names := _object(read(MANIFEST)).get("files"), list):
        return {MANIFEST, *map(str, names)}
    if model := _model_files(read):
        return model | _RESULTS | {"README.md"}
    splits = _object(read("metrics.json")).values()
    if any(isinstance(scores, dict) and {"intervals", "per_class", "caveat"} <= scores.keys() for scores in splits):
        return set(_RESULTS)
    if _object(read("table.json")).keys() == {"command", "data"}:
        return {"table.json", "table.md"}
    if b"Built by `dravida data build" in read("README.md"):
        return {"README.md", *(f"data/{split}.parquet" for split in _SPLITS)}
    return set()
