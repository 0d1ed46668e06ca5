import copy
import subprocess
import sys

import numpy as np
import pytest
import torch
import transformers
from safetensors.torch import load_file, save_file
from support import FAST, TEXTS, build_encoder, dravida_command, read_json, refusal, sample, tiny_config, write_sample

import dravida
from dravida.data.examples import inputs_of, labels_of
from dravida.errors import DravidaError
from dravida.models.layers import PoolingHead
from dravida.models.networks import collate
from dravida.models.onnx.conversion import to_onnx
from dravida.training.neural.dropout import dropout
from dravida.training.neural.losses import Objective
from dravida.training.neural.packing import LAYER_STACKS, _attend, packed
from dravida.training.neural.trimming import trimmed


@pytest.mark.parametrize("model_type", [*LAYER_STACKS, "electra"])
@pytest.mark.parametrize("kind", ["AutoModelForSequenceClassification", "AutoModelForTokenClassification"])
def test_packed_and_trimmed_training_matches_the_plain_path(model_type, kind):
    torch.manual_seed(0)
    plain = getattr(transformers, kind).from_config(tiny_config(model_type, initializer_range=0.2)).eval()
    quick = copy.deepcopy(plain)
    items = [{"input_ids": torch.randint(5, 60, (length,)).tolist()} for length in (3, 40, 9, 2, 17, 40)]
    batch = {name: torch.from_numpy(array) for name, array in collate(items, 1).items()}
    labels = (
        torch.arange(6) % 2 if "Sequence" in kind else (batch["input_ids"] % 2).where(batch["attention_mask"] > 0, -100)
    )

    def step(model):
        loss = model(**batch, labels=labels).loss
        loss.backward()
        torch.optim.SGD(model.parameters(), lr=1).step()  # so that equal weights mean equal gradients
        return loss

    with trimmed(quick, range(60)), packed(quick):
        assert len(quick.get_input_embeddings().weight) == 60
        loss = step(quick)
    torch.testing.assert_close(loss, step(plain))
    torch.testing.assert_close(quick.state_dict(), plain.state_dict(), atol=2e-5, rtol=1e-4)


def test_attention_with_dropout_is_attention():
    queries, keys, values = torch.randn(3, 2, 2, 5, 4)
    mask = (torch.arange(5) < torch.tensor([[5], [3]]))[:, None, None]
    torch.testing.assert_close(
        _attend(queries, keys, values, mask, 1e-9, 0.5), _attend(queries, keys, values, mask, 0, 0.5)
    )


def test_quick_dropout_drops_its_share_and_keeps_the_mean():
    torch.manual_seed(0)
    dropped = dropout(torch.ones(999, 201), 0.1)
    assert (dropped == 0).float().mean() == pytest.approx(0.1, abs=0.003)
    assert dropped.mean() == pytest.approx(1, abs=0.005)


def test_losses():
    class Fixed(torch.nn.Module):
        def forward(self):
            return torch.tensor([[0.5, 0.25, 0.25]]).log()

    def loss(weights=(1, 1, 1), gamma=0, **extra):
        return Objective(Fixed(), torch.tensor(weights), gamma, 0)({}, torch.tensor([0]), **extra)["loss"].item()

    assert loss() == pytest.approx(np.log(2))
    assert loss(weights=(3, 1, 1)) == pytest.approx(3 * np.log(2))
    assert loss(gamma=2) == pytest.approx(np.log(2) / 4)
    assert loss(allowed=torch.tensor([[True, True, False]])) == pytest.approx(np.log(1.5))


def test_fine_tuning_learns_and_keeps_the_whole_vocabulary(tmp_path):
    # From the usual small weights, so narrow a network often merges two classes for good.
    base = build_encoder(tmp_path / "base", initializer_range=0.2)
    flags = ["--eval_strategy", "no", "--num_train_epochs", 30, *FAST]
    dravida_command("train", "classify", "--model", base, *flags, "--output_dir", "out")
    model, train = dravida.load("out"), sample().train
    assert np.mean(np.array(model.predict(inputs_of(train))) == labels_of(train)) > 0.8
    assert len(model.network.transformer.get_input_embeddings().weight) == read_json(base / "config.json")["vocab_size"]


@pytest.mark.parametrize("model_type", ["bert", "xlm-roberta", "distilbert", "electra"])
def test_fewer_layers_are_the_bottom_ones(model_type, tmp_path, capsys):
    base = build_encoder(tmp_path / "base", model_type)
    command = ["train", "classify", "--model", base, "--max_steps", 1, "--learning_rate", 0, "--layers"]
    dravida_command(*command, 1, "--output_dir", "out")
    short, whole = (transformers.AutoModel.from_pretrained(folder) for folder in ("out", base))
    ids = torch.tensor([[5, 6, 7]])
    torch.testing.assert_close(short(ids).last_hidden_state, whole(ids, output_hidden_states=True).hidden_states[1])
    dravida_command(*command, 99, "--output_dir", "all")
    assert transformers.AutoConfig.from_pretrained("all").num_hidden_layers == whole.config.num_hidden_layers


def test_lora_changes_the_layers_and_not_the_embeddings(zoo):
    before, after = (load_file(zoo[name] / "model.safetensors") for name in ("base", "lora"))
    table, query = "bert.embeddings.word_embeddings.weight", "bert.encoder.layer.0.attention.self.query.weight"
    assert torch.equal(before[table], after[table]) and not torch.equal(before[query], after[query])


@pytest.mark.parametrize("model_type", ["bert", "xlm-roberta", "distilbert"])
def test_plain_transformers_gives_the_same_answers(model_type, tmp_path):
    base = build_encoder(tmp_path / "base", model_type)
    dravida_command("train", "classify", "--model", base, "--num_train_epochs", 1, *FAST, "--output_dir", "out")
    model, plain = dravida.load("out"), transformers.pipeline("text-classification", "out", top_k=None)
    texts = [*TEXTS[:5], "അവന്\u200d semma😍"]
    theirs = [
        [next(row["score"] for row in rows if row["label"] == label) for label in model.labels] for rows in plain(texts)
    ]
    np.testing.assert_allclose(theirs, model.predict_proba(texts), atol=1e-5)
    assert len({tuple(plain.tokenizer(word).input_ids) for word in ("பல்", "பல", "கால்", "கல்")}) == 4
    assert plain.tokenizer.tokenize("semma😍")[0] == "semma"


def test_the_word_after_one_with_no_pieces_keeps_its_own_tag(zoo):
    tagger = dravida.load(zoo["tag-encoder"])
    (item,) = tagger.encode([["semma", "\u200c", "padam"]])
    assert tagger.tokenizer.convert_ids_to_tokens([item["input_ids"][at] for at in item["word_starts"]]) == [
        "semma",
        "[UNK]",
        "padam",
    ]
    assert max(len(window["input_ids"]) for window in tagger.encode([["chusanu"] * 300])) <= 32


def test_other_peoples_classifiers_load_and_headless_ones_do_not(zoo, tmp_path):
    assert dravida.load(zoo["nli"]).labels == ["contradiction", "neutral", "entailment"]
    assert dravida.load(build_encoder(tmp_path / "ner", kind="AutoModelForTokenClassification")).task == "tag"
    with pytest.raises(DravidaError, match="no trained classification head"):
        dravida.load(zoo["base"])
    dravida.load(zoo["encoder"]).save_pretrained("beheaded")
    weights = load_file("beheaded/model.safetensors")
    save_file({name: weights[name].clone() for name in weights if "classifier" not in name}, "beheaded/cut")
    (tmp_path / "beheaded/cut").replace("beheaded/model.safetensors")
    (tmp_path / "beheaded/checksums.json").unlink()
    with pytest.raises(DravidaError, match="lacks trained weights"):
        dravida.load("beheaded")


def test_int8_stays_close_and_ignores_its_batch(tmp_path):
    sizes = {"hidden_size": 128, "intermediate_size": 256, "initializer_range": 0.05}
    model = dravida.load(build_encoder(tmp_path / "wide", "xlm-roberta", "AutoModelForSequenceClassification", **sizes))
    exported, texts = to_onnx(model), inputs_of(sample().train)
    assert len(exported.graph) < (tmp_path / "wide/model.safetensors").stat().st_size / 2
    np.testing.assert_allclose(exported.predict_proba(texts), model.predict_proba(texts), atol=0.01)
    np.testing.assert_allclose(
        [exported.predict_proba(text)[0] for text in texts], exported.predict_proba(texts), atol=1e-5
    )


def test_int8_survives_a_channel_far_larger_than_the_rest(tmp_path):
    sizes = {"hidden_size": 128, "intermediate_size": 256, "initializer_range": 0.1}
    model = dravida.load(build_encoder(tmp_path / "wide", "bert", "AutoModelForSequenceClassification", **sizes))
    layer = model.network.transformer.bert.encoder.layer[-1]
    with torch.no_grad():
        layer.attention.output.LayerNorm.bias[0] = 300
        layer.intermediate.dense.weight[:, 0] = 0
        layer.output.dense.bias[0] = -300
    before = model.predict_proba(TEXTS)
    np.testing.assert_allclose(to_onnx(model).predict_proba(TEXTS), before, atol=0.02)
    np.testing.assert_allclose(model.predict_proba(TEXTS), before, atol=1e-5)


def test_auxiliary_data_brings_no_held_out_text_and_no_foreign_label(zoo, tmp_path, capsys):
    auxiliary = write_sample(tmp_path / "more.tsv", "test")
    auxiliary.write_text(auxiliary.read_text() + "pudhu vari\tPositive\n")
    command = [
        "train",
        "classify",
        "--model",
        zoo["base"],
        "--max_steps",
        1,
        "--max_length",
        8,
        "--auxiliary",
        auxiliary,
    ]
    dravida_command(*command, "--output_dir", "out")
    notes = " ".join(dravida.load("out").provenance.notes)
    assert f"1 rows; {len(sample().splits['test'])} held-out texts removed" in notes and "Truncated" in notes
    auxiliary.write_text("text\tlabel\na\tspam\n")
    assert "spam" in refusal(capsys, *command)


@pytest.mark.parametrize("model_type", ["bert", "xlm-roberta", "distilbert"])
def test_adaptation_lowers_the_loss_and_can_be_fine_tuned(model_type, tmp_path):
    base = build_encoder(tmp_path / "base", model_type)
    dravida_command(
        "train",
        "adapt",
        "--model",
        base,
        "--dataset",
        "sample",
        "--num_train_epochs",
        6,
        *FAST,
        "--output_dir",
        "adapted",
    )

    def plain_masked_loss(folder):
        tokenizer = transformers.AutoTokenizer.from_pretrained("adapted")
        batch = tokenizer(inputs_of(sample().train), padding=True, return_tensors="pt")
        labels = torch.full_like(batch.input_ids, -100)
        labels[:, 3], batch.input_ids[:, 3] = batch.input_ids[:, 3], tokenizer.mask_token_id
        return transformers.AutoModelForMaskedLM.from_pretrained(folder)(**batch, labels=labels).loss.item()

    assert plain_masked_loss("adapted") < plain_masked_loss(base) - 0.05
    assert load_file("adapted/model.safetensors").keys() == load_file(base / "model.safetensors").keys()
    dravida_command("train", "classify", "--model", "adapted", "--max_steps", 1, "--output_dir", "tuned")
    assert len(dravida.load("tuned").predict(TEXTS)) == len(TEXTS)


@pytest.mark.parametrize("model_type", ["bert", "xlm-roberta", "distilbert"])
def test_an_encoder_without_a_language_head_starts_by_guessing_the_common_pieces(model_type, tmp_path):
    base = build_encoder(tmp_path / "base", model_type, kind="AutoModel", initializer_range=1.0)
    flags = ["--dataset", "sample", "--max_steps", 1, "--learning_rate", 0]
    dravida_command("train", "adapt", "--model", base, *flags, "--output_dir", "adapted")
    tokenizer = transformers.AutoTokenizer.from_pretrained("adapted")
    batch = tokenizer(inputs_of(sample().train), padding=True, return_tensors="pt")
    labels = batch.input_ids.where(batch.attention_mask > 0, -100)
    loss = transformers.AutoModelForMaskedLM.from_pretrained("adapted")(**batch, labels=labels).loss.item()
    assert loss < np.log(len(tokenizer))


def test_an_exported_character_network_reads_as_the_original(zoo, tmp_path):
    model = dravida.load(zoo["characters"])
    model.steps = ["drop_digits"]
    to_onnx(model).save_pretrained(tmp_path / "exported")
    texts = [*TEXTS, "", "[UNK] 12 Ж", "படம் " * 200]
    exported = dravida.load(tmp_path / "exported")
    np.testing.assert_allclose(exported.predict_proba(texts), model.predict_proba(texts), atol=1e-5)


def test_the_best_recipe_predicts_without_torch_once_exported(zoo):
    flags = ["--recipe", "best", "--model", zoo["base"], "--max_steps", 2, *FAST]
    dravida_command("train", "classify", *flags, "--output_dir", "trained")
    dravida_command("export", "trained", "--output_dir", "exported")
    script = "import sys, dravida; dravida.load('exported').predict('படம்'); print('torch' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "False\n"


def test_a_wide_encoder_predicts_in_bf16_and_keeps_its_own_weights(zoo, monkeypatch):
    model = dravida.load(zoo["encoder"])
    exact, weights = model.predict_proba(TEXTS), copy.deepcopy(model.network.state_dict())
    monkeypatch.setattr("dravida.models.encoder.HALF_FROM_WIDTH", 0)
    monkeypatch.setattr("dravida.models.encoder.has_fast_bf16", lambda device: True)
    assert 0 < np.abs(model.predict_proba(TEXTS) - exact).max() < 0.03
    model.save_pretrained("again")
    torch.testing.assert_close(dravida.load("again").network.state_dict(), weights, atol=0, rtol=0)


def test_the_optimiser_clips_gradients_as_the_trainer_would(zoo, monkeypatch):
    def weights(limit):
        # A large epsilon keeps Adam from undoing the scale.
        options = {"max_steps": 3, "learning_rate": 0.1, "adam_epsilon": 1.0, "eval_strategy": "no"}
        return dravida.train(model=str(zoo["base"]), max_grad_norm=limit, **options).model.network.state_dict()

    ours, unclipped = weights(0.05), weights(0)
    monkeypatch.delattr("dravida.training.neural.trainer._Trainer._clip_grad_norm")
    torch.testing.assert_close(ours, weights(0.05))
    assert not torch.allclose(*(each["transformer.classifier.bias"] for each in (ours, unclipped)), atol=1e-4)


def test_the_bilstm_head_soon_learns_from_states_that_are_much_alike():
    torch.manual_seed(0)
    gold, mask = torch.arange(32) % 4, torch.ones(32, 4, dtype=torch.long)
    states = torch.randn(32) + 0.2 * torch.randn(4, 32)[gold, None] + 0.2 * torch.randn(32, 4, 32)
    head = PoolingHead("bilstm", 32, 4, dropout=0.5)
    optimiser = torch.optim.Adam(head.parameters(), 1e-3)
    for _ in range(15):
        optimiser.zero_grad()
        torch.nn.functional.cross_entropy(head(states, mask), gold).backward()
        optimiser.step()
    assert torch.nn.functional.cross_entropy(head.eval()(states, mask), gold) < np.log(4) / 2
