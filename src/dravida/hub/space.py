"""The Space: the `demo/` folder of a checkout, with the package's wheel beside it."""

import shutil
import subprocess
import sys
from pathlib import Path

import yaml
from huggingface_hub import HfApi

from dravida.errors import DravidaError
from dravida.hub.errors import talking_to_hub

_FILES = ("app.py", "README.md")


def check_checkout(checkout: Path) -> None:
    if not all(
        path.is_file() for path in (checkout / "pyproject.toml", *(checkout / "demo" / name for name in _FILES))
    ):
        raise DravidaError(f"{checkout} is not a checkout of dravida, which the Space is built from. Pass `checkout=`.")


def check_plan(repo_id: str, token: str | None) -> None:
    """The Hub lets only a paid plan create a Gradio Space. Its free ZeroGPU Spaces run other Python versions."""
    api, owner = HfApi(token=token), repo_id.partition("/")[0]
    with talking_to_hub(f"find the plan of {owner}"):
        if api.repo_exists(repo_id, repo_type="space"):
            return
        user = api.whoami()
    if owner.lower() == user["name"].lower():
        is_free = user.get("isPro") is False
    else:
        # What a narrow token does not reveal is left for the Hub to refuse, and the Space is uploaded first.
        organisation: dict[str, object] = next(
            (one for one in user.get("orgs", []) if one["name"].lower() == owner.lower()), {}
        )
        is_free = organisation.get("isEnterprise") is False and not organisation.get("plan")
    if is_free:
        raise DravidaError(
            f"Creating a Gradio Space takes a paid plan (PRO, Team or Enterprise), and {owner} has none. Nothing was "
            "published. Pass `space=False` to publish the corpora and models without it."
        )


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
