"""Output folders: only our own files are replaced, and nothing of a killed run stays."""

import os
import shutil
import signal
import stat
import subprocess
import sys
from pathlib import Path

import pytest
from support import ROOT, dravida_command

import dravida
from dravida.errors import DravidaError
from dravida.files import our_files, whole_file, whole_folder
from dravida.manifest import file_names

FORMAT_1 = ROOT / "tests/stored/format-1"
posix_only = pytest.mark.skipif(os.name != "posix", reason="signals and modes")


def put(name, text="mine"):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(text)


@pytest.fixture(scope="module")
def model():
    return dravida.load(FORMAT_1 / "ngram")


@pytest.mark.parametrize("marker", ["config.json", "metrics.json", "table.json", "data/train.parquet", "README.md"])
def test_someone_elses_folder_is_never_overwritten(model, marker):
    put(f"project/{marker}", '{"name": "mine"}')
    with pytest.raises(DravidaError, match="other files"):
        model.save_pretrained("project", overwrite=True)
    assert file_names(Path("project")) == [marker]


@pytest.mark.parametrize("is_released", [True, False])
def test_overwriting_keeps_what_the_user_added(model, is_released):
    if is_released:
        shutil.copytree(FORMAT_1 / "tag-ensemble", "out")
    else:
        dravida_command("train", "tag", "--dataset", "sample-tags", "--output_dir", "out")
    added = [".git/HEAD", "member-1/notes.txt", "predictions/mine.jsonl", "v1/model.safetensors"]
    for name in added:
        put(f"out/{name}")
    model.save_pretrained("out", overwrite=True)
    model.save_pretrained("fresh")
    assert file_names(Path("out")) == sorted(added + file_names(Path("fresh")))
    assert dravida.load("out").family == "ngram" and not Path("out/member-2").exists()


def test_every_file_of_a_released_model_is_known_as_ours():
    for folder in FORMAT_1.iterdir():
        assert our_files(folder) == set(file_names(folder))


def test_a_users_file_is_not_replaced_by_one_of_the_same_name(model):
    shutil.copytree(FORMAT_1 / "crf", "out")
    put("out/ngram.safetensors")
    with pytest.raises(DravidaError, match="not a file that dravida wrote"):
        model.save_pretrained("out", overwrite=True)
    assert Path("out/ngram.safetensors").read_text() == "mine" and dravida.load("out").family == "crf"


def test_a_manifest_cannot_claim_files_outside_its_folder(model):
    put("precious.txt")
    put("out/.dravida.json", '{"files": ["../precious.txt"]}')
    model.save_pretrained("out", overwrite=True)
    assert Path("precious.txt").exists()


def test_a_failure_while_replacing_restores_the_old_files(model):
    model.save_pretrained("out")
    put("out/notes")
    before = file_names(Path("out"))
    with pytest.raises(OSError), whole_folder(Path("out"), overwrite=True) as staged:
        put(staged / "config.json")
        put(staged / "notes/inside")
    assert file_names(Path("out")) == before and dravida.load("out").labels == model.labels


@posix_only
def test_weights_are_as_readable_as_any_new_file(model):
    model.save_pretrained("out")
    put("plain/file")
    assert {stat.S_IMODE(path.stat().st_mode) for path in [Path("out"), *Path("out").iterdir()]} == {
        stat.S_IMODE(Path(name).stat().st_mode) for name in ("plain", "plain/file")
    }


_WRITER = """
import sys
from pathlib import Path
from dravida import cli, files

def write(*_):
    with files.whole_file(Path("labelled.csv")) as staged:
        staged.write_text("private text")
        print(flush=True)
        sys.stdin.read()

cli._dispatch = write
cli.main([])
"""


@posix_only
@pytest.mark.parametrize("ending", ["SIGHUP", "SIGKILL"])
def test_a_stopped_run_leaves_no_text_behind(ending):
    def write_something():
        with whole_file(Path("other.txt")) as staged:
            staged.touch()

    with subprocess.Popen(
        [sys.executable, "-c", _WRITER],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL),
    ) as writer:
        writer.stdout.readline()
        write_something()
        assert list(Path().glob(".*/labelled.csv")), "a running process's folder must stay"
        writer.send_signal(getattr(signal, ending))
        writer.wait()
    if ending == "SIGKILL":
        write_something()
    assert list(Path().iterdir()) == [Path("other.txt")]


def test_scoring_needs_no_writable_cache():
    script = "import dravida; print(len(dravida.load('sentiment-tamil').predict(['padam semma'] * 500)))"
    # Numba's only place for a cache is then one that applies to notebooks alone.
    environment = os.environ | {"NUMBA_CACHE_LOCATOR_CLASSES": "IPythonCacheLocator"}
    assert subprocess.check_output([sys.executable, "-c", script], env=environment) == b"500\n"
