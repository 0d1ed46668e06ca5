"""The models that the demo offers. Visitors choose among these by name, and can name nothing else."""

import threading
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import yaml

from dravida.errors import DravidaError, first_line
from dravida.files import read_json
from dravida.models.loading import load
from dravida.models.locating import bundled_names, is_hub_id, model_folder
from dravida.processes import say

LANGUAGES = {"Tamil": "ta", "Malayalam": "ml", "Kannada": "kn", "Tulu": "tcy", "Telugu": "te"}
ZERO_SHOT = "zero-shot"


@dataclass
class Entry:
    name: str
    opener: Callable[[], Any]
    role: str = "sentiment"  # or pos, language, poem, reform
    source: dict[str, Any] = field(default_factory=dict)
    model: Any = None
    lock: threading.Lock = field(default_factory=threading.Lock)

    @property
    def caption(self) -> str:
        return f"{ZERO_SHOT} (downloads XLM-R large, 2.2 GB)" if self.name == ZERO_SHOT else self.name


def names_in_config(path: Path) -> list[str]:
    try:
        names = yaml.safe_load(path.read_bytes())["models"] or []
        return [str(path.parent / name) if (path.parent / name).is_dir() else name for name in names]
    except (yaml.YAMLError, TypeError, KeyError) as error:
        raise DravidaError(f"{path} should have a list of folders and Hub ids under `models`.") from error


def _config(location: str) -> dict[str, Any]:
    """Only the config: the weights wait until the model is first used."""
    if is_hub_id(location):
        from huggingface_hub import hf_hub_download

        return read_json(Path(hf_hub_download(location, "config.json")))
    return read_json(model_folder(location) / "config.json")


def _role(config: dict[str, Any], source: dict[str, Any]) -> str:
    if config.get("task") == "reform":
        return "reform"
    if config.get("task") == "tag" or "ForTokenClassification" in str(config.get("architectures")):
        return "language" if {"en", "te", "ta", "ml", "kn"} & set(config.get("labels", ())) else "pos"
    return "poem" if source.get("name") == "kuruntokai" else "sentiment"


def _zero_shot() -> Any:
    from dravida.training.families.zero_shot import untrained
    from dravida.training.recipes import load_recipe
    from dravida.training.settings import ZeroShotSettings

    return untrained(str(load_recipe(ZERO_SHOT).model), load("sentiment-tamil").labels, ZeroShotSettings())


class Catalog:
    def __init__(self, locations: Iterable[str]) -> None:
        self.entries: dict[str, Entry] = {}
        self._locations: set[str] = set()
        self.add([*bundled_names(), *locations])
        if find_spec("torch") and find_spec("transformers"):
            self.entries.setdefault(ZERO_SHOT, Entry(ZERO_SHOT, _zero_shot))

    def add(self, locations: Iterable[str]) -> None:
        for location in locations:
            if location in self._locations:
                continue
            self._locations.add(location)
            name = location if is_hub_id(location) else Path(location).resolve().name
            while name in self.entries:
                name += "+"
            entry = Entry(name, partial(load, location))
            try:
                config = _config(location)
                entry.source = config.get("provenance", {}).get("source", {})
                entry.role = _role(config, entry.source)
            except Exception as error:  # it stays listed, and says that it fails when someone picks it
                say(f"Cannot read {location}: {first_line(error)}")
            self.entries = self.entries | {name: entry}

    def of_role(self, role: str, language: str | None = None) -> list[Entry]:
        """A model that names no language, or many, serves them all; those made for this one come first."""
        code = LANGUAGES.get(language or "")
        entries = [entry for entry in self.entries.values() if entry.role == role]
        suited = [entry for entry in entries if not code or code in (entry.source.get("languages") or [code])]
        return sorted(suited, key=lambda entry: not 0 < len(entry.source.get("languages", ())) <= 2)

    def model(self, name: str, *roles: str) -> Any:
        entry = self.entries.get(name)
        if entry is None or (roles and entry.role not in roles):
            raise DravidaError("That model is not on offer here.")
        with entry.lock:
            if entry.model is None:
                try:
                    entry.model = entry.opener()
                except Exception as error:  # the reason may hold a path, so only the server's log gets it
                    say(f"Cannot load {name}: {first_line(error)}")
                    raise DravidaError(f"{name} could not be loaded; the server's log says why.") from error
        return entry.model
