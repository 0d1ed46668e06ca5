"""From a model's name to its folder."""

import re
from pathlib import Path

from dravida.errors import DravidaError
from dravida.files import read_json
from dravida.hub.pull import download_file, download_model
from dravida.models.folder import BUNDLED
from dravida.models.storable import Config

# One set of weights serves all the languages: they share much of their slang, and teach each other.
ALIASES = {f"sentiment-{name}": "sentiment" for name in ("tamil", "malayalam", "kannada", "telugu", "tulu")}


def bundled_names() -> list[str]:
    return sorted(path.parent.name for path in BUNDLED.glob("*/config.json"))


def ready_names() -> list[str]:
    return sorted({*bundled_names(), *ALIASES})


def has_hub_form(name: str) -> bool:
    return re.fullmatch(r"\w[\w.-]*/[\w.-]+", name) is not None


def is_hub_id(name: str) -> bool:
    """Of a name that the user gave. `runs/typo` looks like one too, but not where `runs` is a folder."""
    return has_hub_form(name) and not Path(name).parent.is_dir()


def stored_base(base: str, adapter: str | Path) -> str:
    """The Hub id that an adapter names. It means the same in any working folder, so it is never a path."""
    if not has_hub_form(base):
        raise DravidaError(f"{adapter} names a base model that is not on the Hub: {base!r}.")
    return base


def model_folder(
    name: str | Path, revision: str | None = None, token: str | bool | None = None, cache_dir: str | Path | None = None
) -> Path:
    """Where a bundled name, a folder or a Hub id is on disk, downloading it if need be."""
    path = Path(name).expanduser()
    if name in ready_names() and not (path / "config.json").is_file():
        path = BUNDLED / ALIASES.get(str(name), str(name))
    if path.is_dir():
        if revision:
            raise DravidaError(f"{name} is a local model, so it has no revision {revision!r}.")
        return path
    if isinstance(name, Path) or not is_hub_id(name):
        raise DravidaError(
            f"{name} is not a model folder, a Hub id (USER/NAME) or a bundled model ({', '.join(ready_names())})."
        )
    return download_model(name, revision, token, cache_dir)


def file_of(name: str, file: str) -> Path | None:
    """One file of a model, without downloading its weights."""
    is_here = name in ready_names() or Path(name).expanduser().is_dir()
    path = model_folder(name) / file if is_here else download_file(name, file) if is_hub_id(name) else None
    return path if path and path.is_file() else None


def config_of(name: str, part: str = "") -> Config:
    """The `config.json` of a model or a part of it, without downloading its weights. Empty if it has none."""
    path = file_of(name, f"{part}/config.json".lstrip("/"))
    config = read_json(path) if path else None
    return config if isinstance(config, dict) else {}


def encoder_under(name: str) -> str:
    """The Hub encoder under an adapter, or under an ensemble that has one first. Any other name is its own answer."""
    config = config_of(name)
    config = config_of(name, "member-1") if config.get("family") == "ensemble" else config
    return stored_base(str(config["base"]["model"]), name) if config.get("family") == "adapter" else name


def encoder_source(name: str) -> str:
    """Where transformers is to read `encoder_under(name)`. Given a Hub id, it would prefer a folder of that name."""
    base = encoder_under(name)
    return name if base == name else str(download_model(base))


def is_multi_label(config: Config) -> bool:
    """Of one of our models, or of someone else's encoder."""
    return "thresholds" in config or config.get("problem_type") == "multi_label_classification"
