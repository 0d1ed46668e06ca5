import atexit
import os
import shutil
import tempfile
from pathlib import Path

import pytest
from loopback_hub import LoopbackHub

# Before huggingface_hub is imported: every Hub request goes to the stand-in, and no real token or cache is read.
_HUB = LoopbackHub()
_HOME = tempfile.mkdtemp(prefix="dravida-tests-")
atexit.register(shutil.rmtree, _HOME, ignore_errors=True)
for _name in [name for name in os.environ if name.startswith(("HF_", "HUGGING"))]:
    del os.environ[_name]
os.environ.update(
    HF_ENDPOINT=_HUB.url,
    HF_HOME=_HOME,
    XDG_CACHE_HOME=_HOME,
    HF_HUB_DISABLE_XET="1",
    HF_HUB_DISABLE_TELEMETRY="1",
    HF_UPDATE_DOWNLOAD_COUNTS="0",
    GRADIO_ANALYTICS_ENABLED="False",
    OMP_NUM_THREADS="1",
)
if os.environ.get("DRAVIDA_CORPUS_DIR"):
    os.environ["DRAVIDA_CORPUS_DIR"] = str(Path(os.environ["DRAVIDA_CORPUS_DIR"]).resolve())


@pytest.fixture(autouse=True)
def _in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def hub(monkeypatch):
    monkeypatch.setenv("HF_TOKEN", "hf_secret_for_tests")
    _HUB.reset()
    yield _HUB
    _HUB.reset()


@pytest.fixture(scope="session")
def zoo(tmp_path_factory):
    from support import Zoo

    return Zoo(tmp_path_factory.mktemp("zoo"))
