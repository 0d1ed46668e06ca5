"""The models that the demo offers. Visitors choose among these by name, and can name nothing else."""

import threading
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Literal, TypeVar

import msgspec
import yaml

import dravida
from dravida.errors import DravidaError, first_line
from dravida.files import read_json
from dravida.models.base import Model
from dravida.models.locating import ALIASES, bundled_names, config_of, file_of, is_hub_id, is_multi_label
from dravida.models.provenance import Provenance
from dravida.models.storable import Config, Metrics
from dravida.processes import say

Role = Literal["sentiment", "language", "offence", "multi_label", "tagger", "poem", "reform"]
Kind = TypeVar("Kind", bound=Model)

DEFAULT = "sentiment"
_READY_ROLES: dict[str, Role] = {"language": "language", "offensive": "offence"}
_DOWNLOADS = {"sentiment-large": "1.9 GB"}
_NEEDED_FOR_DOWNLOADS = ("torch", "transformers", "peft")


@dataclass
class Entry:
    """What is known of a model without loading it."""

    name: str
    opener: Callable[[], Model]
    role: Role = "sentiment"
    about: Provenance = field(default_factory=Provenance)
    location: str | None = None  # what `dravida.load` takes
    is_own: bool = False
    download: str = ""  # the size of what its first use fetches
    hint: str = ""
    weight: float = 1.0
    model: Model | None = None
    lock: threading.Lock = field(default_factory=threading.Lock)

    @property
    def caption(self) -> str:
        hint = f"slow, on PyTorch; ticking downloads {self.download}" if self.download else self.hint
        return f"{self.name} ({hint})" if hint else self.name

    def file(self, name: str) -> Path | None:
        with suppress(DravidaError):  # a model need not have a card or scores
            return file_of(self.location, name) if self.location else None
        return None

    def metrics(self) -> Metrics:
        if self.model is not None:
            return self.model.metrics
        path = self.file("metrics.json")
        return read_json(path) if path else {}


def names_in_config(path: Path) -> list[str]:
    try:
        names = yaml.safe_load(path.read_bytes())["models"] or []
        return [str(path.parent / name) if (path.parent / name).is_dir() else name for name in names]
    except (yaml.YAMLError, TypeError, KeyError) as error:
        raise DravidaError(f"{path} should have a list of folders and Hub ids under `models`.") from error


def _role(config: Config, about: Provenance) -> Role:
    if config.get("task") == "reform":
        return "reform"
    if config.get("task") == "tag" or "ForTokenClassification" in str(config.get("architectures")):
        return "tagger"
    if is_multi_label(config):
        return "multi_label"
    return "poem" if about.source and about.source.name == "kuruntokai" else "sentiment"


def _saved(name: str, location: str, is_own: bool) -> Entry:
    entry = Entry(name, partial(Model.from_pretrained, location), location=location, is_own=is_own)
    try:
        config = config_of(location)
        entry.about = msgspec.convert(config.get("provenance", {}), Provenance)
        entry.role = _role(config, entry.about)
    except (ValueError, OSError) as error:  # it stays listed, and says that it fails when it is used
        say(f"Cannot read {location}: {first_line(error)}")
    if not is_own:
        entry.role, entry.download = _READY_ROLES.get(name, entry.role), _DOWNLOADS.get(name, "")
    return entry


def _whole_words() -> Entry:
    about = Provenance(
        description="A second opinion on sentiment, from whole words alone. It is much weaker than sentiment, above "
        "all on real comments, so it starts with a small weight.",
        training="It learns from written-sentences, which are model-written. The demo trains it when it is first "
        "ticked, with the word-tfidf recipe.",
    )

    def trained() -> Model:
        return dravida.train("written-sentences", "word-tfidf").model

    return Entry("whole-words", trained, about=about, hint="weaker; the first tick takes some seconds", weight=0.25)


def _zero_shot() -> Entry:
    about = Provenance(
        description="Asks XLM-R large whether a comment implies each label.",
        training="It learnt to tell whether one sentence implies another, and has seen no labelled comments.",
    )

    def opened() -> Model:
        from dravida.training.families.zero_shot import untrained
        from dravida.training.recipes import load_recipe
        from dravida.training.settings import ZeroShotSettings

        return untrained(str(load_recipe("zero-shot").model), config_of(DEFAULT)["labels"], ZeroShotSettings())

    return Entry("zero-shot", opened, about=about, download="2.2 GB")


class Catalog:
    """The owner's models, then the ready ones. Each loads on first use."""

    def __init__(self, locations: Iterable[str]) -> None:
        names = sorted(bundled_names(), key=lambda name: name != DEFAULT)
        ready = [*(_saved(name, name, is_own=False) for name in names), _whole_words(), _zero_shot()]
        can_download = all(map(find_spec, _NEEDED_FOR_DOWNLOADS))
        offered = [entry for entry in ready if can_download or not entry.download]
        self.entries: dict[str, Entry] = {}
        taken = {*ALIASES, *(entry.name for entry in ready)}
        for location in dict.fromkeys(locations):
            if location in taken and not Path(location).is_dir():
                continue
            name = location if is_hub_id(location) else Path(location).resolve().name
            while name in taken or name in self.entries:
                name += "+"
            self.entries[name] = _saved(name, location, is_own=True)
        self.entries |= {entry.name: entry for entry in sorted(offered, key=lambda entry: bool(entry.download))}

    def of_role(self, *roles: Role) -> list[Entry]:
        return [entry for entry in self.entries.values() if entry.role in roles]

    def model(self, name: str, kind: type[Kind]) -> Kind:
        entry = self.entries.get(ALIASES.get(name, name))
        if entry is None:
            raise DravidaError("That model is not on offer here.")
        with entry.lock:
            if entry.model is None:
                try:
                    entry.model = entry.opener()
                except Exception as error:  # the reason may hold a path, so only the server's log gets it
                    say(f"Cannot load {name}: {first_line(error)}")
                    raise DravidaError(f"{name} could not be loaded; the server's log says why.") from error
        if not isinstance(entry.model, kind):
            raise DravidaError(f"{name} is not a {kind.__name__.lower()}.")
        return entry.model
