"""`dravida.load` and `dravida.pipeline`."""

import re
from pathlib import Path
from typing import Any

from dravida.errors import DravidaError, first_line, naming_extras

# Data only: a repository's pickles and code are never even downloaded.
_MODEL_FILES = ["*.json", "*.safetensors", "*.skops", "*.crfsuite", "*.txt", "*.model", "*.int8.onnx"]


def bundled_names() -> list[str]:
    from dravida.models.folder import BUNDLED

    return sorted(path.parent.name for path in BUNDLED.glob("*/config.json"))


def is_hub_id(name: str) -> bool:
    """`runs/typo` looks like one too, but not where `runs` is a folder."""
    return re.fullmatch(r"\w[\w.-]*/[\w.-]+", name) is not None and not Path(name).parent.is_dir()


def model_folder(name: str | Path, revision: str | None = None) -> Path:
    """Where a bundled name, a folder or a Hub id is on disk, downloading it if need be."""
    from dravida.models.folder import BUNDLED

    path = Path(name).expanduser()
    if name in bundled_names() and not (path / "config.json").is_file():
        path = BUNDLED / name
    if path.is_dir():
        if revision:
            raise DravidaError(f"{name} is a local model, so it has no revision {revision!r}.")
        return path
    if isinstance(name, Path) or not is_hub_id(name):
        raise DravidaError(
            f"{name} is not a model folder, a Hub id (USER/NAME) or a bundled model ({', '.join(bundled_names())})."
        )
    return download(name, revision)


def download(repo_id: str, revision: str | None = None) -> Path:
    from huggingface_hub import snapshot_download

    try:
        return Path(snapshot_download(repo_id, revision=revision, allow_patterns=_MODEL_FILES))
    except (OSError, ValueError) as error:
        raise DravidaError(
            f"{repo_id} is not a folder here, and the Hub did not give it: {first_line(error)}"
        ) from error


def load(name: str | Path, revision: str | None = None) -> Any:
    """Open a bundled model, a model folder or a Hub repository. Nothing is unpickled, and none of its code runs."""
    from dravida.models.folder import read_model

    return read_model(model_folder(name, revision))


def pipeline(model: Any, revision: str | None = None, **options: Any) -> Any:
    """A `transformers.Pipeline` for a model of any family, or for anything that `load` opens."""
    with naming_extras():
        from dravida.hub.pipelines import build_pipeline

    return build_pipeline(load(model, revision) if isinstance(model, (str, Path)) else model, **options)
