"""Text classification and word tagging for Dravidian languages as people really write them."""

from dravida.errors import DravidaError
from dravida.models.loading import load, pipeline

__version__ = "0.1.0"
__all__ = ["DravidaError", "load", "pipeline"]
