"""The language identifier: an n-gram classifier that can only name a language which a text's script allows."""

from functools import cached_property

import numpy as np

from dravida.models.base import softmax
from dravida.models.ngram import kernels
from dravida.models.ngram.classifier import NgramClassifier

_WRITTEN_IN = {
    kernels.TAMIL: {"tamil"},
    kernels.TELUGU: {"telugu"},
    kernels.KANNADA: {"kannada", "tulu"},
    kernels.MALAYALAM: {"malayalam"},
}


class LanguageClassifier(NgramClassifier):
    family = "language"

    def _allowed(self, scripts: int) -> set[str]:
        if dravidian := {name for flag, names in _WRITTEN_IN.items() if scripts & flag for name in names}:
            return dravidian
        if scripts & kernels.LATIN:
            return set(self.labels)
        return {"hindi", "other"} if scripts & kernels.DEVANAGARI else {"other"} if scripts else {"none"}

    @cached_property
    def _penalties(self) -> np.ndarray:
        """A row for each combination of scripts."""
        allowed = map(self._allowed, range(2 * kernels.OTHER_SCRIPT))
        return np.array([[0 if label in names else -100 for label in self.labels] for names in allowed], np.float32)

    def from_logits(self, logits: np.ndarray, scripts: np.ndarray) -> np.ndarray:
        return softmax(logits + self._penalties[scripts])
