"""Every recipe trains, saves, reloads and predicts, on tiny models."""

from pathlib import Path

import numpy as np
import pytest
from support import dravida_command, read_json, refusal, sample

import dravida
from dravida.evaluation.predictions import Predictions
from dravida.training.recipes import load_recipe, recipe_names, recipe_sets
from dravida.training.settings import NEURAL_FAMILIES


def shrunk(recipe, zoo):
    settings = dict(recipe.settings)
    if settings.get("auxiliary"):
        settings["auxiliary"] = ["more.tsv"]
    if settings.get("adapter"):
        settings["adapter"] = False  # it would need its encoder on the Hub
    if recipe.family == "recurrent":
        settings |= {"hidden_size": 8, "embedding_size": 8}
    return recipe.changed(
        model=recipe.model and str(zoo[{"zero_shot": "nli", "corrections": "ngram"}.get(recipe.family, "base")]),
        settings=settings,
        training=recipe.training | {"max_steps": 2, "disable_tqdm": True} if recipe.family in NEURAL_FAMILIES else {},
        grid=dict(list(recipe.grid.items())[:1]),
        members=[shrunk(member, zoo) for member in recipe.members],
    )


@pytest.mark.parametrize("name", recipe_names())
def test_recipe(name, zoo, tmp_path):
    Path("more.tsv").write_text("text\tlabel\nಒಳ್ಳೆಯ ಚಿತ್ರ\tPositive\nबेकार है\tNegative\n", encoding="utf-8")
    recipe = shrunk(load_recipe(name), zoo)
    data = sample(recipe.task)
    run = dravida.train(data, recipe, output_dir=tmp_path / "model")
    reloaded = Predictions.of(dravida.load(tmp_path / "model"), data.splits["test"])
    assert recipe.description and reloaded.labels == data.labels == run.model.labels
    np.testing.assert_allclose(reloaded.probabilities, run.results.predictions["test"].probabilities, atol=1e-5)


def test_the_sets_name_real_recipes():
    assert {name for names in recipe_sets().values() for name in names} <= set(recipe_names())
    assert (len(recipe_sets()["pos-paper"]), len(recipe_sets()["kuruntokai-paper"])) == (14, 10)


def test_one_command_runs_a_set_and_a_second_repeats_nothing(capsys):
    command = [
        "train",
        "tag",
        "--recipe",
        "pos-crf",
        "--dataset",
        "sample-tags",
        "--c1",
        0.1,
        "--c2",
        0.1,
        "--output_dir",
        "table",
    ]
    dravida_command(*command)
    first = capsys.readouterr()
    assert all(name in first.out for name in recipe_sets()["pos-crf"]) and first.err.count("Training") == 6
    dravida_command(*command)
    assert capsys.readouterr() == (first.out, "")
    assert "--overwrite" in refusal(capsys, *command, "--seed", 1)


def test_a_printed_recipe_is_a_recipe_file_and_flags_override_it(capsys):
    dravida_command("recipes", "tulu-svm")
    Path("mine.yaml").write_text(capsys.readouterr().out)
    dravida_command(
        "train",
        "classify",
        "--recipe",
        "mine.yaml",
        "--dataset",
        "sample",
        "--analyzer",
        "char",
        "--steps",
        "lowercase",
        "--output_dir",
        "out",
    )
    config = read_json("out/config.json")
    assert (config["features"]["analyzer"], config["text_steps"]) == ("char", ["plain_text", "lowercase"])


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--recipe", "tulu-svn"], "Did you mean 'tulu-svm'"),
        (["--recipe", "crf"], "train tag"),
        (["--lerning_rate", "1"], "--learning_rate"),
        (["--cost", "high"], "cost"),
        (["--steps", "stem"], "text step"),
        (["--dataset", "fire2021-tamli"], "fire2021-tamil"),
        (["--train_file", "absent.csv"], "no file"),
        (["--model", "nobody/nothing"], "no such repository"),
    ],
)
def test_a_mistake_is_named(flags, message, capsys):
    assert message in refusal(capsys, "train", "classify", *flags)
