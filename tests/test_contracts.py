"""Every family, held to the same contract."""

import pickle
import re
import shutil

import numpy as np
import pyarrow as pa
import pytest
import transformers
from support import SENTENCES, TEXTS, Zoo, read_json

import dravida
from dravida.api.endpoint import Endpoint
from dravida.errors import DravidaError
from dravida.models.locating import model_folder
from dravida.text.limits import MAX_CHARACTERS


def flat(model, inputs=None):
    if model.task == "tag":
        return np.concatenate(model.predict_proba(inputs or SENTENCES))
    return model.predict_proba(inputs or TEXTS)


@pytest.fixture(scope="module", params=Zoo.ALL)
def folder(request, zoo):
    return zoo[request.param]


@pytest.fixture(scope="module")
def model(folder):
    return dravida.load(folder)


def test_predictions_are_the_likeliest_labels(model):
    probabilities = flat(model)
    np.testing.assert_allclose(probabilities.sum(axis=1), 1, atol=1e-6)
    assert probabilities.min() >= 0 and probabilities.shape[1] == len(model.labels)
    labels = [tag for tags in model.predict(SENTENCES) for tag in tags] if model.task == "tag" else model.predict(TEXTS)
    assert labels == [model.labels[best] for best in probabilities.argmax(axis=1)]


def test_a_prediction_does_not_depend_on_its_batch(model):
    alone = [flat(model, [item]) for item in (SENTENCES if model.task == "tag" else TEXTS)]
    np.testing.assert_allclose(np.concatenate(alone), flat(model), atol=1e-5)


def test_odd_inputs(model):
    assert len(model.predict([])) == len(model.predict_proba([])) == 0
    assert len(model.predict(["", " ", "\u200c"])) == 3
    assert len(model.predict("nenu movie chusanu")) == 1
    with pytest.raises(DravidaError, match="index 1"):
        model.predict(["fine", "a" * (MAX_CHARACTERS + 1)])
    with pytest.raises(DravidaError, match="index 0"):
        model.predict([None])


def test_old_and_new_chillu_get_one_answer(model):
    np.testing.assert_allclose(flat(model, ["അവന്\u200d semma"]), flat(model, ["അവൻ semma"]), atol=1e-6)


def test_saving_changes_nothing_and_pickles_nothing(model, folder, tmp_path):
    model.save_pretrained(tmp_path / "copy")
    copy = dravida.load(tmp_path / "copy")
    assert (copy.labels, copy.steps, copy.metrics) == (model.labels, model.steps, model.metrics)
    np.testing.assert_allclose(flat(copy), flat(model), atol=1e-7)
    assert {path.suffix for path in (tmp_path / "copy").rglob("*.*")} <= {
        ".json",
        ".md",
        ".npy",
        ".safetensors",
        ".skops",
        ".onnx",
    }
    with pytest.raises(DravidaError, match="already holds"):
        model.save_pretrained(folder)


def test_the_saved_model_gives_the_runs_own_predictions(model, folder):
    from dravida.evaluation.predictions import Predictions

    if model.family == "onnx":
        assert "gives the original's label" in (folder / "README.md").read_text()
        return
    saved = Predictions.load(folder / "predictions" / "test.jsonl")
    np.testing.assert_allclose(Predictions.of(model, saved.examples).probabilities, saved.probabilities, atol=1e-5)
    assert read_json(folder / "metrics.json")["test"]["accuracy"] == np.mean(saved.gold == saved.predicted)


def test_explanations_cover_every_word(model):
    (explanation,) = model.explain(["nenu semma movie"])
    for contributions in explanation if model.task == "tag" else [explanation]:
        assert [word for word, _ in contributions] == ["nenu", "semma", "movie"]
        assert np.isfinite([weight for _, weight in contributions]).all()
    assert model.explain([""]) == [[]]


def test_pipelines_give_the_standard_output(model):
    pipeline = dravida.pipeline(model)
    assert isinstance(pipeline, transformers.Pipeline)
    if model.task == "tag":
        words = pipeline("nenu  movie!")
        assert [(word["word"], word["start"], word["end"]) for word in words] == [
            ("nenu", 0, 4),
            ("movie", 6, 11),
            ("!", 11, 12),
        ]
        assert [word["entity"] for word in words] == model.predict(["nenu  movie!"])[0]
        assert "entity_group" in pipeline(["nenu"], aggregation_strategy="simple")[0][0]
        return
    assert [answer["label"] for answer in pipeline(TEXTS, batch_size=4)] == model.predict(TEXTS)
    assert pipeline(TEXTS[0]) == [
        {"label": model.predict(TEXTS[0])[0], "score": pytest.approx(flat(model)[0].max(), abs=1e-5)}
    ]
    assert [len(answers) for answers in pipeline(TEXTS[:2], top_k=2)] == [2, 2]
    assert {answer["label"] for answer in pipeline(TEXTS[0], top_k=None)} == set(model.labels)


def test_pushing_and_pulling(model, folder, hub, capsys):
    name = f"me/{folder.name}"
    model.push_to_hub(name)
    repository = hub.repositories["model", name]
    assert repository.private
    assert not [file for file in repository.files if re.search("predictions|report|checkpoint|fingerprint", file)]
    for secret in (str(folder.parent), "site-packages", "hf_secret"):
        assert not [file for file, data in repository.files.items() if secret.encode() in data]
    np.testing.assert_allclose(flat(dravida.load(name)), flat(model), atol=1e-7)

    endpoint, inputs = Endpoint(model_folder(name)), ["nenu semma movie", "!"]
    assert endpoint.answer({"inputs": inputs}) == dravida.pipeline(model)(inputs)
    needs = {line.partition("==")[0] for line in repository.files["requirements.txt"].decode().split()}
    assert ("torch" in needs) == any(hasattr(inner, "network") for inner in model.walk()) and "dravida" not in needs

    capsys.readouterr()
    exec(re.search(r"```python\n(.*?)```", repository.files["README.md"].decode(), re.S)[1])
    expected = model.predict(SENTENCES[:1] if model.task == "tag" else ["indha padam semma"])
    assert capsys.readouterr().out == f"{expected}\n"


def test_it_pickles_before_and_after_predicting(folder):
    model = dravida.load(folder, device="cpu")
    fresh, expected = pickle.dumps(model), flat(model)
    for pickled in (fresh, pickle.dumps(model)):
        np.testing.assert_array_equal(flat(pickle.loads(pickled)), expected)


def test_an_arrow_column_is_a_list_of_texts(model):
    inputs = SENTENCES if model.task == "tag" else TEXTS
    assert model.predict(pa.chunked_array([inputs[:1], inputs[1:]])) == model.predict(inputs)


def test_one_changed_byte_of_the_weights_is_noticed(folder, tmp_path):
    shutil.copytree(folder, tmp_path / "copy")
    (tmp_path / "copy/README.md").write_text("My own card.")
    assert dravida.load(tmp_path / "copy").labels
    weights = max(path for path in (tmp_path / "copy").rglob("*") if path.suffix in (".safetensors", ".onnx"))
    content = weights.read_bytes()
    weights.write_bytes(content[:-2] + bytes([content[-2] ^ 1]) + content[-1:])
    with pytest.raises(DravidaError, match=f"{weights.name} is damaged"):
        dravida.load(tmp_path / "copy")


def test_missing_weights_are_an_error(folder, tmp_path):
    shutil.copytree(folder, tmp_path / "broken")
    for path in (tmp_path / "broken").rglob("*"):
        if path.suffix in (".safetensors", ".onnx"):
            path.write_bytes(path.read_bytes()[:40])
    with pytest.raises(DravidaError, match=r"damaged|Cannot load"):
        dravida.load(tmp_path / "broken")


@pytest.mark.parametrize("name", Zoo.TAGGERS)
def test_every_word_gets_exactly_one_tag(zoo, name):
    tagger = dravida.load(zoo[name])
    sentences = [["semma", "\u200c", "padam"], ["nenu", "movie", "chusanu"] * 100, [], ["x" * 500, "", "two words"]]
    assert [len(tags) for tags in tagger.predict(sentences)] == [3, 300, 0, 3]
