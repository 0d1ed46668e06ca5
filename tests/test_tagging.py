import itertools
import json
from pathlib import Path

import numpy as np
import pycrfsuite
import pytest
import torch
from support import SENTENCES, dravida_command, read_json, sample

import dravida
from dravida.data.examples import inputs_of
from dravida.models.chain import Chain
from dravida.models.crf import word_languages
from dravida.models.crf_features import sentence_features
from dravida.training.families.crf import _strength
from dravida.training.families.hashed import Lesson, fit_tagger
from dravida.training.neural.vectors import embedding_rows, read_vectors
from dravida.training.recipes import load_recipe
from dravida.training.settings import HashedSettings


def test_the_crf_layer_against_brute_force():
    torch.manual_seed(0)
    chain, emissions, tags = Chain(3), torch.randn(3, 4, 3), torch.randint(3, (3, 4))
    for weights in chain.parameters():
        torch.nn.init.normal_(weights)
    mask = torch.arange(4) < torch.tensor([[4], [1], [3]])
    losses, marginals = chain.word_losses(emissions, tags, mask).sum(1), chain.log_marginals(emissions, mask).exp()
    for row, length in enumerate(mask.sum(1).tolist()):
        paths = torch.tensor(list(itertools.product(range(3), repeat=length)))
        scores = emissions[row, range(length), paths].sum(1) + chain.transitions[paths[:, :-1], paths[:, 1:]].sum(1)
        chances = (scores + chain.start[paths[:, 0]] + chain.end[paths[:, -1]]).softmax(0)
        torch.testing.assert_close(losses[row], -chances[(paths == tags[row, :length]).all(1)][0].log())
        torch.testing.assert_close(marginals[row, :length], torch.einsum("p,pwt->wt", chances, torch.eye(3)[paths]))


def test_our_marginals_are_crfsuites(zoo):
    dravida_command("train", "tag", "--identifier", zoo["crf"] / "identifier", "--output_dir", "crf")
    model, train = dravida.load("crf"), sample("tag").train

    def features(words):
        languages = word_languages(model.identifier, [words])[0]
        return [
            {str(feature): word.count(feature) * _strength(*feature, focus=True) for feature in word}
            for word in next(sentence_features([words], [languages], model.kinds, model.gazetteer))
        ]

    settings = load_recipe("crf").family_settings()
    trainer = pycrfsuite.Trainer(
        params={
            "c1": settings.c1,
            "c2": settings.c2,
            "max_iterations": settings.max_iterations,
            "feature.possible_transitions": True,
        },
        verbose=False,
    )
    for row in train:
        trainer.append(features(row.input), row.label)
    trainer.train("model.crfsuite")
    tagger = pycrfsuite.Tagger()
    tagger.open("model.crfsuite")
    sentences = SENTENCES + inputs_of(train[:3])
    for words, ours in zip(sentences, model.predict_proba(sentences)):
        tagger.set(features(words))
        np.testing.assert_allclose(
            ours, [[tagger.marginal(tag, at) for tag in model.labels] for at in range(len(words))], atol=2e-3
        )


def test_a_crf_carries_its_identifier_and_does_without_one_when_there_are_no_languages(zoo):
    assert dravida.load(zoo["crf"]).identifier.predict(["nenu movie"]) == [["te", "en"]]
    rows = ("".join(f"{word}\t{tag}\n" for word, tag in zip(row.input, row.label)) for row in sample("tag").train)
    Path("a.conll").write_text("\n".join(rows))
    Path("names.txt").write_text("Hyderabad\nVizag\n")
    dravida_command("train", "tag", "--train_file", "a.conll", "--gazetteer", "names.txt", "--output_dir", "out")
    model = dravida.load("out")
    assert model.identifier is None and set(model.gazetteer) == {"hyderabad", "vizag"}
    assert model.predict(["nenu movie chusanu"]) == [["PRON", "NOUN", "VERB"]]


def test_an_identifier_is_not_applied_to_a_script_that_it_has_not_seen(zoo):
    model = dravida.load(zoo["crf"])
    tamil, latin = [["நான்", "படம்", "பார்த்தேன்"]], [["nenu", "movie", "chusanu"]]
    assert "Tamil" not in model.identifier.provenance.scripts
    carried = model.predict_proba(tamil + latin)
    model.identifier = None
    alone = model.predict_proba(tamil + latin)
    np.testing.assert_allclose(carried[0], alone[0], atol=1e-6)
    assert np.abs(carried[1] - alone[1]).max() > 1e-3


@pytest.mark.parametrize("name", ["crf", "hashed", "tag-ensemble"])
def test_markup_is_no_word(zoo, name):
    model, text = dravida.load(zoo[name]), '<b>nenu</b><br>I&#39;m <a href="http://a.b/?c=1&amp;d">2:30</a> &amp; <3'
    words = ["nenu", "I'm", "2:30", "&", "<", "3"]
    assert model.words(text) == dravida.label(model, {"text": [text]})["words"] == [words]
    assert model.predict(text) == model.predict([words])
    assert [word["word"] for word in dravida.pipeline(model)(text)] == ["nenu", "I&#39;m", "2:30", "&amp;", "<", "3"]
    assert model.predict("<br>") == [[]]


def test_a_hashed_tagger_learns_from_hints():
    """Neither lesson says what `semma` is, and together they do."""
    lessons = [
        Lesson(["semma", "movie"], [["tamil", "name"], ["english"]]),
        Lesson(["semma", "movie"], [["tamil", "english"], []]),
    ]
    model = fit_tagger(lessons, [["english", "name", "tamil"]], HashedSettings(embedding_size=8, hidden_size=16), 0)
    assert model.predict("semma movie") == [["tamil", "english"]]


def test_the_grid_is_decided_on_validation():
    Path("grid.yaml").write_text("extends: crf\ngrid: {c1: [1000, 0.1]}\n")
    dravida_command("train", "tag", "--recipe", "grid.yaml", "--output_dir", "out")
    assert read_json("out/config.json")["provenance"]["chosen_on_validation"] == {"c1": 0.1}


def test_vectors_come_from_a_fasttext_file():
    Path("words.vec").write_text("2 3\nnenu 1 2 3\nmovie 4 5 6\n")
    rows = embedding_rows(
        read_vectors(Path("words.vec")), ["movie", *(f"unknown{number}" for number in range(2000))], 0
    )
    assert rows[0].tolist() == [4, 5, 6] and rows[1:].std() == pytest.approx(0.6, abs=0.02)


def test_a_file_is_tagged_in_order_across_batches(monkeypatch):
    monkeypatch.setattr("dravida.api.word_tables._TAGGED_ROWS", 2)
    texts = ["padam semma", "", "nenu movie chusanu", "<br>", "ok"]
    Path("in.jsonl").write_text("".join(json.dumps({"id": at, "text": text}) + "\n" for at, text in enumerate(texts)))
    dravida.label_files("pos", "in.jsonl", "out.jsonl", probabilities=True)
    rows = list(map(json.loads, Path("out.jsonl").read_text().splitlines()))
    assert [row["id"] for row in rows] == list(range(5))
    assert [row["label"] or [] for row in rows] == dravida.load("pos").predict(texts)
    assert rows[2]["score"] == [rows[2][f"prob_{tag}"][at] for at, tag in enumerate(rows[2]["label"])]
