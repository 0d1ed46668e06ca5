"""`dravida.load`."""

from pathlib import Path
from typing import cast

from dravida.models.base import Classifier, Device, Model, Tagger
from dravida.models.reform.splitter import Splitter

AnyModel = Classifier | Tagger | Splitter


def load(
    name: str | Path,
    revision: str | None = None,
    *,
    token: str | bool | None = None,
    cache_dir: str | Path | None = None,
    device: Device | None = None,
) -> AnyModel:
    """Open a bundled model, a model folder or a Hub repository. Nothing is unpickled, and none of its code runs.

    `Classifier.from_pretrained` and `Tagger.from_pretrained` do the same, and insist on that kind of model.
    """
    return cast(AnyModel, Model.from_pretrained(name, revision, token=token, cache_dir=cache_dir, device=device))
