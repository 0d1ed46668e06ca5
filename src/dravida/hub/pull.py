"""Downloading a model from the Hub."""

from functools import partial
from pathlib import Path

from dravida.files import read_json
from dravida.hub.errors import talking_to_hub
from dravida.manifest import is_part_name

# Data only: a repository's pickles and code are never even downloaded. A tokenizer saves any chat template
# as a .jinja file, which nothing here renders, but which the checksums expect.
_MODEL_FILES = ["*.json", "*.safetensors", "*.skops", "*.crfsuite", "*.txt", "*.model", "*.jinja", "*.int8.onnx"]


def _part_names(folder: Path) -> list[str]:
    config = read_json(folder / "config.json") if (folder / "config.json").is_file() else None
    parts = config.get("parts") if isinstance(config, dict) else None
    return list(filter(is_part_name, parts)) if isinstance(parts, list) else []


def download_model(
    repo_id: str, revision: str | None = None, token: str | bool | None = None, cache_dir: str | Path | None = None
) -> Path:
    """The top folder and the parts that it names. Checkpoints and the owner's other folders stay on the Hub."""
    from huggingface_hub import snapshot_download

    download = partial(snapshot_download, repo_id, token=token, cache_dir=cache_dir)
    with talking_to_hub(f"download {repo_id}" + (f" at {revision}" if revision else "")):
        folder = Path(str(download(revision=revision, allow_patterns=_MODEL_FILES, ignore_patterns=["*/*"])))
        if parts := _part_names(folder):
            # The folder is named for its commit, so both downloads are of one version.
            download(revision=folder.name, allow_patterns=[f"{part}/{kind}" for part in parts for kind in _MODEL_FILES])
    return folder


def download_file(repo_id: str, name: str) -> Path:
    from huggingface_hub import hf_hub_download

    with talking_to_hub(f"download {repo_id}"):
        return Path(str(hf_hub_download(repo_id, name)))
