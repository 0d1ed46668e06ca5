"""What makes a model's repository deployable as an Inference Endpoint: a handler, its code and its requirements."""

import zipfile
from collections.abc import Iterable
from importlib import metadata
from pathlib import Path

_PACKAGE = Path(__file__).parent.parent
_CODE = "dravida.zip"
ENDPOINT_FILES = ("handler.py", "requirements.txt", _CODE)
_HANDLER = f'''"""Serves this model as a Hugging Face Inference Endpoint, with the code that pushed it."""

import shutil
import sys
import tempfile
from pathlib import Path


class EndpointHandler:
    def __init__(self, path=""):
        self.code = tempfile.TemporaryDirectory()
        shutil.unpack_archive(Path(path, "{_CODE}"), self.code.name)
        sys.path.insert(0, self.code.name)
        from dravida.api.endpoint import Endpoint

        self.endpoint = Endpoint(Path(path))

    def __call__(self, data):
        return self.endpoint.answer(data)
'''


def _requirements(libraries: Iterable[str]) -> list[str]:
    """The base install, and each other library in the version that wrote the weights."""
    base = [line for line in metadata.requires("dravida") or [] if "extra ==" not in line]
    return base + [f"{name}=={metadata.version(name).partition('+')[0]}" for name in sorted(set(libraries))]


def write_endpoint_files(folder: Path, libraries: Iterable[str]) -> None:
    """The code travels with the model because no package index has it, and whoever took the name there is not us."""
    (folder / "handler.py").write_text(_HANDLER, encoding="utf-8")
    (folder / "requirements.txt").write_text("\n".join(_requirements(libraries)) + "\n", encoding="utf-8")
    with zipfile.ZipFile(folder / _CODE, "w") as archive:
        for path in sorted(_PACKAGE.rglob("*.py")):
            # With no date, so that the same code makes the same file.
            entry = zipfile.ZipInfo(path.relative_to(_PACKAGE.parent).as_posix())
            archive.writestr(entry, path.read_bytes(), zipfile.ZIP_DEFLATED)
