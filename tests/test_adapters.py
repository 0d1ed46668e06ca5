"""Encoders saved as peft adapters."""

import pickle
from pathlib import Path

import numpy as np
import peft
import pytest
import torch
import transformers
from support import FAST, SENTENCES, TEXTS, dravida_command, refusal, serve_encoder

import dravida


def train(base, *flags, task="classify", output="out"):
    dravida_command(
        "train", task, "--model", base, "--lora", "--num_train_epochs", 3, *FAST, *flags, "--output_dir", output
    )
    return dravida.load(output)


@pytest.mark.parametrize(
    ("task", "flags"), [("classify", []), ("classify", ["--head", "mean", "--layers", 1]), ("tag", [])]
)
def test_an_adapter_answers_as_the_merged_model_does(hub, zoo, task, flags):
    base, inputs = serve_encoder(hub, zoo["base"]), SENTENCES if task == "tag" else TEXTS
    merged, adapter = train(base, *flags, task=task, output="merged"), train(base, "--adapter", *flags, task=task)
    assert adapter.family == "adapter" and not {"model.safetensors", "tokenizer.json"} & {
        path.name for path in Path("out").iterdir()
    }
    adapter.save_pretrained("again")
    for copy in (adapter, dravida.load("again"), pickle.loads(pickle.dumps(adapter))):
        np.testing.assert_allclose(
            np.vstack(copy.predict_proba(inputs)), np.vstack(merged.predict_proba(inputs)), atol=1e-5
        )


def test_peft_opens_it_and_it_exports(hub, zoo):
    base = serve_encoder(hub, zoo["base"])
    model = train(base, "--adapter")
    theirs = transformers.AutoModelForSequenceClassification.from_pretrained(base, num_labels=3)
    ids = torch.tensor([model.encode(["semma padam"])[0]["input_ids"]])
    logits = peft.PeftModel.from_pretrained(theirs, "out")(input_ids=ids).logits
    np.testing.assert_allclose(logits.softmax(-1).detach(), model.predict_proba("semma padam"), atol=1e-5)
    dravida_command("export", "out", "--output_dir", "small")
    np.testing.assert_allclose(dravida.load("small").predict_proba(TEXTS), model.predict_proba(TEXTS), atol=0.03)


def test_a_base_that_has_changed_is_refused(hub, zoo):
    train(serve_encoder(hub, zoo["base"]), "--adapter")
    serve_encoder(hub)
    with pytest.raises(dravida.DravidaError, match="has changed on the Hub"):
        dravida.load("out")


def test_a_folder_named_as_the_base_is_never_read(hub, zoo):
    base = serve_encoder(hub, zoo["base"])
    Path(base).parent.mkdir()
    expected = train(base, "--adapter").predict_proba(TEXTS)
    Path(base).mkdir()
    Path(base, "config.json").write_text("not a model")
    np.testing.assert_allclose(dravida.load("out").predict_proba(TEXTS), expected)
    tuned = dravida.train(recipe="labse", model="out", frozen=True, max_steps=1).model
    assert tuned.provenance.base_model == base


def test_a_local_base_is_refused_before_training(zoo, capsys):
    assert "Hub id" in refusal(capsys, "train", "classify", "--model", zoo["base"], "--lora", "--adapter")


@pytest.mark.parametrize("within_ensemble", [False, True])
def test_fine_tuning_starts_from_an_adapter_s_weights(hub, zoo, capsys, within_ensemble):
    adapter = train(serve_encoder(hub, zoo["base"]), "--adapter", "--learning_rate", 0.01)
    if within_ensemble:
        dravida.ensemble(["out", zoo["ngram"]], output_dir="both")
    start = "both" if within_ensemble else "out"
    model = dravida.train(recipe="labse", model=start, layers=1, frozen=True, max_steps=1).model
    ours, theirs = (each.network.transformer.base_model.encoder.layer for each in (model, adapter))
    assert len(ours) == 1 and torch.equal(ours[0].output.dense.weight, theirs[0].output.dense.weight)
    assert model.provenance.base_model == "some/encoder" and "Outside data" in model.provenance.notes[0]
    assert "Hub id" in refusal(capsys, "train", "classify", "--recipe", "labse-adapter", "--model", start)


@pytest.mark.parametrize(
    ("command", "start", "family"),
    [(["adapt"], "sentiment-large", "ensemble"), (["classify", "--recipe", "labse"], "sentiment", "ngram")],
)
def test_a_ready_model_that_is_no_encoder_is_not_sought_on_the_hub(capsys, command, start, family):
    message = refusal(capsys, "train", *command, "--model", start, "--dataset", "sample", "--output_dir", "out")
    assert f"{start}: its family is {family}" in message
