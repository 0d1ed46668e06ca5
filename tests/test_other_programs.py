"""Models inside other people's programs: their columns, their worker processes and their devices."""

import os
import subprocess
import sys

import datasets
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import torch
from support import ROOT, TEXTS

import dravida
from dravida.api.endpoint import Endpoint
from dravida.errors import DravidaError
from dravida.training.neural import devices
from dravida.training.neural.arguments import training_arguments

FORMAT_1 = ROOT / "tests/stored/format-1"
TABLES = [pd.DataFrame, pl.DataFrame, pa.table, datasets.Dataset.from_dict]


@pytest.fixture(scope="module")
def model():
    return dravida.load("sentiment-tamil")


@pytest.mark.parametrize("make", TABLES)
def test_a_column_works_and_a_table_is_an_error(model, make):
    table, tagger, classify = make({"text": TEXTS}), dravida.load(FORMAT_1 / "crf"), dravida.pipeline(model)
    assert model.predict(table["text"]) == model.predict(TEXTS) == [one["label"] for one in classify(table["text"])]
    assert tagger.predict(table["text"]) == tagger.predict(TEXTS)
    for use in (model.predict, model.explain, tagger.predict, classify):
        with pytest.raises(DravidaError, match="one of its columns"):
            use(table)


@pytest.mark.parametrize("texts", [{"text": TEXTS}, None, b"semma", np.array([TEXTS]), pd.Series(["semma", None])])
def test_what_is_no_list_of_texts_is_an_error(model, texts):
    with pytest.raises(DravidaError):
        model.predict(texts)


def test_a_pair_of_texts_is_an_error(model):
    classify, pair = dravida.pipeline(model), {"text": "semma", "text_pair": "mokka"}
    assert classify({"text": "semma"}) == classify("semma")
    for call in (lambda: classify(pair), lambda: classify([pair]), lambda: classify("semma", text_pair="mokka")):
        with pytest.raises(DravidaError, match="text_pair"):
            call()


def test_from_pretrained_insists_on_the_kind(model):
    assert dravida.Classifier.from_pretrained("sentiment-tamil").labels == model.labels
    with pytest.raises(DravidaError, match=r"classifier .* not a Tagger"):
        dravida.Tagger.from_pretrained("sentiment-tamil")


@pytest.mark.parametrize(("device", "message"), [("gpu", "Unknown device"), (99, "cannot use the device cuda:99")])
def test_a_device_reaches_every_member(device, message):
    with pytest.raises(DravidaError, match=message):
        dravida.load(FORMAT_1 / "tag-ensemble", device=device)


_WORKERS = """
import multiprocessing, sys
import datasets, torch, dravida

if __name__ == "__main__":
    models = list(map(dravida.load, sys.argv[1:]))
    texts = [f"indha padam semma {number} " * 9 for number in range(64)]
    expected = [model.predict(texts) for model in models]  # which starts this process's threads
    torch.ones(2**20).exp()
    with multiprocessing.Pool(2) as pool:
        assert [pool.apply_async(model.predict, [texts]).get(60) for model in models] == expected
    labelled = datasets.Dataset.from_dict({"text": texts}).map(
        lambda rows: {str(at): model.predict(rows["text"]) for at, model in enumerate(models)}, batched=True, num_proc=2
    )
    assert [list(labelled[str(at)]) for at in range(len(models))] == expected
"""


def test_models_run_in_worker_processes(tmp_path):
    (tmp_path / "workers.py").write_text(_WORKERS)
    names = ["sentiment-auto", *(FORMAT_1 / name for name in ("encoder", "onnx", "characters", "classic"))]
    environment = os.environ | {"OMP_NUM_THREADS": "2"}
    subprocess.run([sys.executable, "workers.py", *names], check=True, env=environment, timeout=300)


def test_an_endpoint_answers_as_a_pipeline_does():
    endpoint, classify = Endpoint(FORMAT_1 / "ngram"), dravida.pipeline(FORMAT_1 / "ngram")
    assert endpoint.answer({"inputs": "semma"}) == classify("semma")
    assert endpoint.answer({"inputs": "semma", "parameters": {"top_k": 2}}) == classify("semma", top_k=2)
    assert Endpoint(FORMAT_1 / "splitter").answer({"inputs": "தோழி"})[0]["text"].replace(" ", "") == "தோழி"
    for request in ({}, {"inputs": 3}, {"inputs": "semma", "parameters": {"top_k": "all"}}):
        with pytest.raises(DravidaError):
            endpoint.answer(request)


def test_one_process_never_spreads_over_several_gpus(tmp_path):
    from dravida.training.neural.trainer import run_trainer

    sizes = []

    class Objective(torch.nn.Linear):
        def forward(self, labels):
            sizes.append(len(labels))
            return {"loss": self.weight.sum()}

    arguments = training_arguments(tmp_path, 0, None, {"per_device_train_batch_size": 4, "num_train_epochs": 1})
    arguments._n_gpu = 2  # what TrainingArguments finds on such a machine
    run_trainer(Objective(1, 1), arguments, [{"labels": 0}] * 8, None)
    assert sizes == [4, 4]


@pytest.mark.parametrize(
    ("has_bf16", "asked", "expected"),
    [(True, {}, {"bf16": True}), (False, {}, {"fp16": True}), (False, {"bf16": False}, {}), (True, {"fp16": True}, {})],
)
def test_a_gpu_trains_in_the_half_precision_that_it_has(monkeypatch, has_bf16, asked, expected):
    monkeypatch.setattr(devices, "best_device", lambda: torch.device("cuda"))
    monkeypatch.setattr(devices, "has_fast_bf16", lambda device: has_bf16)
    assert devices.default_precision(768, asked) == expected


def test_running_out_of_gpu_memory_is_explained(monkeypatch):
    def run_out(*_, **__):
        raise torch.OutOfMemoryError

    model = dravida.load(FORMAT_1 / "encoder")
    monkeypatch.setattr(model.network, "forward", run_out)
    with pytest.raises(DravidaError, match="GPU ran out of memory"):
        model.predict("semma")
