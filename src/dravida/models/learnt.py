"""The fingerprints of the labelled texts that a model has learnt. They stay local: no push or bundle carries them."""

from pathlib import Path

import numpy as np

_FILE = "training_fingerprints.npy"


def read_learnt(folder: Path) -> np.ndarray | None:
    return np.load(folder / _FILE, allow_pickle=False) if (folder / _FILE).is_file() else None


def write_learnt(learnt: np.ndarray | None, folder: Path) -> None:
    if learnt is not None:
        np.save(folder / _FILE, learnt)
