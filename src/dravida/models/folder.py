"""The model folder: `config.json`, weights without pickle, a card and `metrics.json`."""

from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import cast

import msgspec

from dravida.errors import DravidaError, first_line, naming_extras, unknown
from dravida.files import read_json, write_json
from dravida.hub.pull import download_model
from dravida.manifest import is_part_name
from dravida.models.checksums import check_checksums, write_checksums
from dravida.models.learnt import read_learnt
from dravida.models.provenance import Provenance
from dravida.models.storable import Config, Reformer, Storable
from dravida.options import Share, plain

FORMAT_VERSION = 3
BUNDLED = Path(__file__).parent.parent / "bundled"
PICKLE_SUFFIXES = (".bin", ".pt", ".pth", ".pkl", ".pickle", ".joblib", ".ckpt")

# Imported on demand: a family's libraries load only with one of its models.
FAMILIES = {
    ("ngram", "classify"): "ngram.classifier.NgramClassifier",
    ("language", "classify"): "ngram.language.LanguageClassifier",
    ("with_columns", "classify"): "with_columns.WithColumns",
    ("classic", "classify"): "classic.ClassicClassifier",
    ("recurrent", "classify"): "recurrent.RecurrentClassifier",
    ("recurrent", "tag"): "recurrent.RecurrentTagger",
    ("characters", "classify"): "characters.CharacterClassifier",
    ("encoder", "classify"): "encoder.EncoderClassifier",
    ("encoder", "tag"): "encoder.EncoderTagger",
    ("adapter", "classify"): "adapter.AdapterClassifier",
    ("adapter", "tag"): "adapter.AdapterTagger",
    ("onnx", "classify"): "onnx.runtime.OnnxClassifier",
    ("onnx", "tag"): "onnx.runtime.OnnxTagger",
    ("zero_shot", "classify"): "zero_shot.ZeroShotClassifier",
    ("crf", "tag"): "crf.CrfTagger",
    ("hashed", "tag"): "hashed.tagger.HashedTagger",
    ("ensemble", "classify"): "ensemble.EnsembleClassifier",
    ("ensemble", "tag"): "ensemble.EnsembleTagger",
    ("transfer", "classify"): "transfer.TransferClassifier",
    ("router", "classify"): "router.Router",
    ("splitter", "reform"): "reform.splitter.Splitter",
}


def format_of(model: Storable) -> int:
    """The oldest that holds it. Format 3 adds thresholds, which an earlier release would pass over."""
    return 3 if model.multi_label else 2


def _thresholds(config: Config) -> dict[str, float]:
    """People edit these by hand."""
    thresholds = msgspec.convert(config["thresholds"], dict[str, Share])
    return {label: thresholds[label] for label in config["labels"]}


def write_model(model: Storable, folder: Path, card: bool = True, name: str | None = None) -> None:
    """`name` is what the card's example loads the model by."""
    others = set(folder.iterdir())
    config = model.write(folder) | ({"cuts_long_texts": True} if model.cuts_long_texts else {})
    config |= {"thresholds": plain(model.thresholds)} if model.multi_label else {}
    write_checksums(folder, set(folder.iterdir()) - others - {folder / "config.json"})
    parts = {**model.parts(), **model.step_parts()}
    for part_name, part in parts.items():
        (folder / part_name).mkdir()
        write_model(part, folder / part_name, card=False)
    identity = {"format_version": format_of(model), "family": model.family, "task": model.task}
    contents = {"labels": model.labels, "text_steps": model.steps, "parts": list(parts)}
    write_json(
        folder / "config.json", config | identity | contents | {"provenance": msgspec.to_builtins(model.provenance)}
    )
    if model.metrics:
        write_json(folder / "metrics.json", model.metrics)
    if card:
        from dravida.models.cards import model_card

        (folder / "README.md").write_text(model_card(model, name), encoding="utf-8")


def _check_contained(folder: Path) -> None:
    # The Hub's cache keeps a repository's files as links into its own `blobs` folder.
    snapshots = [parent for parent in folder.resolve().parents if parent.name == "snapshots"]
    allowed = [folder.resolve(), *(parent.parent / "blobs" for parent in snapshots)]
    for path in folder.iterdir():
        if path.is_symlink() and not any(_link_target(path).is_relative_to(root) for root in allowed):
            raise DravidaError(f"{path} is a link that leads out of the model's folder. Copy the file in instead.")


def _link_target(link: Path) -> Path:
    """Where a link points, without following the target itself, which the cache may share between repositories."""
    target = link.parent / link.readlink()
    return target.parent.resolve() / target.name if target.parent.name == "blobs" else target.resolve()


def _read_config(folder: Path) -> Config:
    _check_contained(folder)
    names = [path.name for path in folder.iterdir()]
    pickles = [name for name in names if name.endswith(PICKLE_SUFFIXES) and name != "training_args.bin"]
    if pickles and not any(name.endswith((".safetensors", ".skops", ".crfsuite", ".onnx")) for name in names):
        raise DravidaError(
            f"{folder} holds its weights only as a pickle ({pickles[0]}), which can run code when it is opened. "
            "Convert them to safetensors."
        )
    if "config.json" not in names:
        raise DravidaError(f"{folder} is not a model folder: it has no config.json.")
    config = read_json(folder / "config.json")
    version = config.get("format_version", FORMAT_VERSION) if isinstance(config, dict) else None
    if not isinstance(version, int):
        raise DravidaError(f"{folder / 'config.json'} does not describe a model.")
    if version > FORMAT_VERSION:
        raise DravidaError(
            f"{folder} is in model format {version}, and this release reads up to {FORMAT_VERSION}. Upgrade dravida."
        )
    return config


def _part_folder(folder: Path, name: str, config: Config) -> Path:
    if not is_part_name(name) or (folder / name).is_symlink():
        raise DravidaError(f"{folder} names a part outside itself: {name!r}.")
    # A bundled model shares its parts with the other bundled models instead of holding copies.
    shared = config.get("bundled_parts", {}).get(name) if folder.resolve().parent == BUNDLED.resolve() else None
    return BUNDLED / shared if shared else folder / name


def _as_foreign(folder: Path, config: Config) -> Config:
    """Someone else's classifier or tagger, described as one of ours."""
    architecture = "".join(config.get("architectures") or [])
    tasks = {"ForSequenceClassification": "classify", "ForTokenClassification": "tag"}
    task = next((task for suffix, task in tasks.items() if architecture.endswith(suffix)), None)
    if task is None:
        raise DravidaError(f"{folder.name} has no trained classification head. Fine-tune it first, with `model=`.")
    return config | {"family": "encoder", "task": task, "text_steps": [], "parts": [], "provenance": {}}


def _did_cut_long_texts(config: Config) -> bool:
    families = ("encoder", "onnx", "characters", "zero_shot")
    return config.get("format_version") == 1 and config["task"] == "classify" and config["family"] in families


def read_model(folder: Path, download: Callable[[str], Path] = download_model) -> Storable:
    """`download` fetches the encoder under an adapter."""
    config = _read_config(folder)
    check_checksums(folder)
    if "family" not in config:
        config = _as_foreign(folder, config)
    try:
        if (config["family"], config["task"]) not in FAMILIES:
            raise unknown("model family", config["family"], dict(FAMILIES.keys()))
        module, _, name = FAMILIES[config["family"], config["task"]].rpartition(".")
        parts = {name: read_model(_part_folder(folder, name, config), download) for name in config["parts"]}
        splitter = parts.pop("splitter", None)
        with naming_extras():
            model: Storable = getattr(import_module(f"dravida.models.{module}"), name).read(
                folder, config | {"parts": parts, "download": download}
            )
        model.steps, model.splitter = config["text_steps"], cast(Reformer | None, splitter)
        model.cuts_long_texts = config.get("cuts_long_texts", _did_cut_long_texts(config))
        if "thresholds" in config and "format_version" in config:
            model.thresholds = _thresholds(config)
        model.provenance = msgspec.convert(config["provenance"], Provenance)
        model.learnt = read_learnt(folder)
    except (DravidaError, ImportError, MemoryError):
        raise
    except Exception as error:  # every weights library has its own type for a damaged file
        raise DravidaError(
            f"{folder} is damaged or incomplete ({type(error).__name__}: {first_line(error)})."
        ) from error
    if (folder / "metrics.json").is_file():
        model.metrics = read_json(folder / "metrics.json")
    return model
