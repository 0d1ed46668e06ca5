"""The quick models that fill the demo's tabs."""

import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from dravida.data.corpora.sentiment import BY_LANGUAGE

FOLDER = Path("runs", "demo")

_QUICK = {
    **{
        f"words-{language}": f"classify --recipe word-tfidf --dataset {dataset}"
        for language, dataset in BY_LANGUAGE.items()
    },
    **{
        f"{task}-from-{view}": f"classify --recipe {recipe} --text_column {view}"
        for task, recipe in (("emotion", "kuruntokai-best"), ("tinai", "kuruntokai-best-tinai"))
        for view in ("verse", "urai")
    },
    "word-language": "tag --recipe language-identifier --dataset icon2016-telugu --label_column languages",
    "pos-crf": "tag --recipe crf --dataset icon2016-telugu",
    "pos-simple-crf": "tag --recipe crf --dataset icon2016-telugu --no_structure --no_subwords --no_languages",
}


def trained_folders() -> list[Path]:
    return sorted(path.parent for path in FOLDER.glob("*/config.json"))


def missing_names() -> list[str]:
    return [name for name in _QUICK if not (FOLDER / name / "config.json").is_file()]


def train_quick_models() -> Iterator[str]:
    """Train those that are missing, with a line of news before each and after any that fails."""
    names = missing_names()
    for number, name in enumerate(names, 1):
        yield f"Training {name} ({number} of {len(names)})…"
        command = [sys.executable, "-m", "dravida", "train", *_QUICK[name].split(), "--output_dir", str(FOLDER / name)]
        finished = subprocess.run(command, capture_output=True, text=True)
        if finished.returncode:
            yield f"{name} failed. {finished.stderr.rpartition('dravida: ')[2].strip()[-400:]}"
