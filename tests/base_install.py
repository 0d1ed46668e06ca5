"""What the base install promises. `.ci/base-install` runs this in an empty folder, with only the wheel installed."""

import json
import subprocess
from importlib.util import find_spec
from itertools import pairwise
from pathlib import Path

import numpy as np

import dravida
from dravida.hub.endpoint import write_endpoint_files
from dravida.models.locating import bundled_names

STORED = Path(__file__).parent / "stored"
BASE_FAMILIES = {"ngram", "language", "crf", "hashed", "onnx", "splitter"}
COMMENT = "padam semma mass"


def families(folder):
    """Those that hold the weights."""
    configs = [json.loads(path.read_bytes()) for path in folder.rglob("config.json")]
    return {config["family"] for config in configs} - {"ensemble", "router", "with_columns"}


def opened(name):
    """The model, or None if it says which extra it needs."""
    try:
        return dravida.load(name)
    except dravida.DravidaError as error:
        assert "extra" in str(error), error
        return None


def check_stored_models():
    ran = set()
    for name, expected in json.loads((STORED / "expected.json").read_bytes()).items():
        if (model := opened(STORED / name)) is None:
            assert families(STORED / name) - BASE_FAMILIES, name
        elif model.task == "reform":
            assert model.reform(expected["inputs"]) == expected["outputs"]
        else:
            rows = np.vstack(model.predict_proba(expected["inputs"]))
            np.testing.assert_allclose(rows, expected["outputs"], atol=1e-4)
        ran |= families(STORED / name) if model else set()
    assert ran >= BASE_FAMILIES, ran


def check_bundled_models():
    for name in bundled_names():
        if model := opened(name):
            assert len(model.predict([COMMENT, "யானுமோ ராடுகள மகளே"])) == 2


def check_command_line():
    Path("comments.csv").write_text(f"text\n{COMMENT}\n")
    names = ["comments.csv", "labelled.xlsx", "labelled.parquet", "labelled.jsonl"]
    for source, output in pairwise(names):
        subprocess.run(["dravida", "predict", "sentiment-auto", source, "--output", output], check=True)
    assert json.loads(Path(names[-1]).read_bytes())["label"] == "positive"


if __name__ == "__main__":
    assert "site-packages" in dravida.__file__ and not any(map(find_spec, ("torch", "transformers", "sklearn")))
    check_stored_models()
    check_bundled_models()
    check_command_line()
    dravida.load("sentiment-auto").save_pretrained("repository")
    write_endpoint_files(Path("repository"), [])
