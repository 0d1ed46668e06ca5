"""The real scripts, in real processes."""

import subprocess
import sys
from pathlib import Path

import psutil
import pytest
from support import FAST, ROOT, read_json, records, sample

import dravida
from dravida.processes import core_count

LAUNCH = [sys.executable, "-m", "accelerate.commands.launch"]
SAVING_WEIGHTS = """
import os, sys
from safetensors.torch import save_file
from dravida.cli import main, train

def saving(usual=train.train, **options):
    run = usual(**options)
    save_file(run.model.network.transformer.state_dict(), f"rank-{os.environ['RANK']}")
    return run

train.train = saving
main(sys.argv[1:])
"""


def launch(*arguments, processes=1):
    several = ["--config_file", ROOT / "accelerate_config.yaml", "--num_processes", processes] if processes > 1 else []
    finished = subprocess.run(
        list(map(str, [*LAUNCH, *several, *arguments])), capture_output=True, text=True, timeout=300
    )
    assert finished.returncode == 0, finished.stderr[-3000:]
    return finished.stdout


def test_the_script_with_no_flags_trains_on_the_sample():
    printed = launch(ROOT / "train" / "classify.py")
    assert all(part in printed for part in ("macro F1", "weighted F1", "model-written"))
    assert dravida.load("runs/sample-ngram").predict(["padam semma arumai"]) == ["positive"]


@pytest.mark.parametrize("flags", [[], ["--num_cpu_threads_per_process", 1]])
def test_a_launched_run_has_every_core_unless_told_otherwise(flags, monkeypatch):
    monkeypatch.delenv("OMP_NUM_THREADS")
    Path("threads.py").write_text(
        "from dravida.cli import main; main(['recipes']); import torch; print(torch.get_num_threads())"
    )
    cores = min(core_count(), psutil.cpu_count(logical=False))
    assert int(launch(*flags, "threads.py").split()[-1]) == (1 if flags else cores)


def test_two_processes_train_one_model(zoo):
    Path("saving.py").write_text(SAVING_WEIGHTS)
    launch(
        "saving.py",
        "train",
        "classify",
        "--model",
        zoo["base"],
        "--num_train_epochs",
        2,
        *FAST,
        "--output_dir",
        "out",
        processes=2,
    )
    assert Path("rank-0").read_bytes() == Path("rank-1").read_bytes()
    saved = records(Path("out/predictions/test.jsonl").read_text())
    assert [row["text"] for row in saved] == [row.input for row in sample().splits["test"]]
    assert read_json("out/metrics.json")["validation"]["n"] == len(sample().validation)


def test_three_processes_predict_22_rows_once_and_in_order(zoo):
    texts = [row.input for row in sample().train[:22]]
    Path("in.txt").write_text("\n".join(texts))
    launch("-m", "dravida", "predict", zoo["encoder"], "in.txt", "--output", "out.jsonl", processes=3)
    rows = records(Path("out.jsonl").read_text())
    assert [(row["text"], row["label"]) for row in rows] == list(
        zip(texts, dravida.load(zoo["encoder"]).predict(texts))
    )


def test_the_base_install_predicts_and_names_the_extra_for_the_rest(zoo):
    script = f"""
import sys
sys.modules.update(dict.fromkeys("torch transformers sklearn scipy jinja2 datasets pandas pycrfsuite lxml".split()))
import dravida
for name in ["sentiment-auto", {str(zoo["crf"])!r}, {str(zoo["onnx"])!r}]:
    print(len(dravida.load(name).predict(["padam semma"])))
print(dravida.load("reform-tamil").reform("நெஞ்சே"))
from dravida.cli import main
main(["predict", {str(zoo["encoder"])!r}])
"""
    finished = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, input="")
    assert finished.stdout.split() == ["1", "1", "1", "நெஞ்சே"]
    assert "'train' extra" in finished.stderr and "Traceback" not in finished.stderr


def test_one_comment_on_the_command_line_loads_no_heavy_library():
    script = "import sys; from dravida.cli import main; main(['predict', 'sentiment-tamil'])"
    script += "; print(*sys.modules, file=sys.stderr)"
    finished = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, input="padam semma mass")
    assert records(finished.stdout)[0]["label"] == "positive"
    assert not {"numba", "torch", "scipy", "pyarrow", "huggingface_hub"} & set(finished.stderr.split())


def test_an_answer_does_not_depend_on_what_the_process_has_seen():
    script = """
import dravida
model = dravida.load("sentiment-malayalam")
print(*(model.predict_proba(text).max() for text in ("അവന്\\u200d ക\\u0d46\\u0d3eള്ളാം", "അവൻ ക\\u0d4aള്ളാം")))
"""
    first, second = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert first == second
