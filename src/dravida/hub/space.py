"""The Space: the `demo/` folder of a checkout, with the package's wheel beside it."""

import shutil
import subprocess
import sys
from pathlib import Path

import yaml

from dravida.errors import DravidaError

_FILES = ("app.py", "README.md")


def check_checkout(checkout: Path) -> None:
    if not all(
        path.is_file() for path in (checkout / "pyproject.toml", *(checkout / "demo" / name for name in _FILES))
    ):
        raise DravidaError(f"{checkout} is not a checkout of dravida, which the Space is built from. Pass --checkout.")


def build_space(checkout: Path, folder: Path, models: list[str]) -> None:
    """`models` are the Hub ids that the Space offers beside the bundled ones."""
    for name in _FILES:
        shutil.copy(checkout / "demo" / name, folder)
    built = subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "--target", "wheel", "--directory", str(folder.resolve())],
        cwd=checkout,
        capture_output=True,
        text=True,
    )
    if built.returncode:
        raise DravidaError(f"Could not build the wheel: {built.stderr.strip().splitlines()[-1]}")
    # A Space installs its requirements before its files are there, so app.py installs the wheel itself.
    shutil.copy(checkout / "demo" / "requirements.txt", folder)
    (folder / "models.yaml").write_text(yaml.safe_dump({"models": models}), encoding="utf-8")
