"""The n-gram classifier, and several of them answering from one pass over the texts."""

from collections.abc import Iterable, Sequence
from functools import cached_property, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Self, cast

import numpy as np
from safetensors.numpy import load_file, save_file

from dravida.errors import DravidaError
from dravida.models.base import Classifier, Config
from dravida.models.inputs import checked_texts
from dravida.models.ngram import kernels
from dravida.models.ngram.characters import Texts
from dravida.models.ngram.scoring import Scorer, Weights, bucket_flags
from dravida.text import plain
from dravida.text.limits import MAX_CHARACTERS

if TYPE_CHECKING:
    import pyarrow


class NgramClassifier(Classifier):
    family = "ngram"

    def __init__(self, labels: Sequence[str], weights: Weights) -> None:
        super().__init__(labels)
        buckets, idf, matrix, bias, negation = weights
        if matrix.shape != (len(buckets), len(labels)) or len(idf) != len(buckets):
            raise DravidaError("The n-gram weights do not fit the model's labels and features.")
        # Rounded to their stored precision now, so that saving changes no prediction.
        self.weights = Weights(
            buckets,
            idf.astype(np.float16),
            matrix.astype(np.float16),
            bias.astype(np.float32).reshape(len(labels)),
            negation.astype(np.float32).reshape(len(labels)),
        )

    @property
    def reads_raw_text(self) -> bool:
        """Whether the compiled pass does all of its text steps."""
        return self.steps in ([], [plain.STEP])

    @cached_property
    def _scorer(self) -> Scorer:
        return Scorer([self.weights], self.steps == [plain.STEP])

    def __getstate__(self) -> dict[str, object]:
        return {name: value for name, value in super().__getstate__().items() if name != "_scorer"}

    def from_logits(self, logits: np.ndarray, scripts: np.ndarray) -> np.ndarray:
        return self.to_probabilities(logits)

    def probabilities(self, texts: Texts) -> np.ndarray:
        (logits,), scripts = self._scorer(texts)
        return self.from_logits(logits, scripts)

    def annotate(self, texts: str | Iterable[str]) -> tuple[np.ndarray, dict[str, list[str]]]:
        return (self.probabilities(scorable(texts)), {}) if self.reads_raw_text else super().annotate(texts)

    def write(self, folder: Path) -> Config:
        buckets, idf, matrix, bias, negation = self.weights
        tensors = {"used": bucket_flags([buckets]), "idf": idf, "weights": matrix, "bias": bias, "negation": negation}
        save_file(
            {name: np.ascontiguousarray(tensor) for name, tensor in tensors.items()}, folder / "ngram.safetensors"
        )
        return {}

    @classmethod
    def read(cls, folder: Path, config: Config) -> Self:
        tensors = load_file(folder / "ngram.safetensors")
        buckets = np.flatnonzero(
            np.unpackbits(tensors["used"], count=kernels.BUCKETS, bitorder="little").view(np.bool_)
        )
        negation = tensors.get("negation", np.ones_like(tensors["bias"]))  # format 1 has none
        return cls(config["labels"], Weights(buckets, tensors["idf"], tensors["weights"], tensors["bias"], negation))


def scorable(texts: str | Iterable[str]) -> Texts:
    """The checked texts. Sound Arrow strings stay as they are, since making Python's would cost as much as scoring."""
    if type(texts).__name__ in ("StringArray", "LargeStringArray") and type(texts).__module__.startswith("pyarrow"):
        strings = cast("pyarrow.StringArray", texts)
        if len(strings) and not strings.null_count and strings.get_total_buffer_size() < 2**31:
            strings = strings if strings.type == "string" else strings.cast("string")  # as for pandas and Polars
            offsets = np.frombuffer(strings.buffers()[1], np.int32, len(strings) + 1, 4 * strings.offset)
            if np.diff(offsets).max() <= MAX_CHARACTERS:
                return strings
    return checked_texts(texts)


@lru_cache(maxsize=4)
def _joint_scorer(models: tuple[NgramClassifier, ...]) -> Scorer:
    return Scorer([model.weights for model in models], models[0].steps == [plain.STEP])


def probabilities_together(models: Sequence[Classifier], texts: Texts) -> list[np.ndarray]:
    """Each model's `predict_proba`. N-gram models that read text alike share the work of finding its features."""
    groups: dict[bool, list[NgramClassifier]] = {}
    for model in dict.fromkeys(models):
        if isinstance(model, NgramClassifier) and model.reads_raw_text:
            groups.setdefault(bool(model.steps), []).append(model)
    found: dict[Classifier, np.ndarray] = {}
    for group in (group for group in groups.values() if len(group) > 1):
        logits, scripts = _joint_scorer(tuple(group))(texts)
        found |= {model: model.from_logits(own, scripts) for model, own in zip(group, logits)}
    return [found[model] if model in found else model.predict_proba(texts) for model in models]
