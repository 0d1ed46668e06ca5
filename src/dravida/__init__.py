"""Text classification and word tagging for Dravidian languages as people really write them."""

from typing import TYPE_CHECKING

from dravida.errors import DravidaError
from dravida.models.base import Classifier, Tagger
from dravida.models.loading import load

if TYPE_CHECKING:
    from dravida.api.pipelines import pipeline

__version__ = "0.1.0"
__all__ = ["Classifier", "DravidaError", "Tagger", "load", "pipeline"]


def __getattr__(name: str) -> object:
    if name != "pipeline":
        raise AttributeError(f"module 'dravida' has no attribute {name!r}")
    from dravida.api.pipelines import pipeline

    return pipeline
