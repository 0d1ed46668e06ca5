import hashlib
import re
from collections import Counter
from pathlib import Path

import pytest
from loopback_hub import Repository
from support import dravida_command, needs_corpora, needs_more_corpora, read_json

import dravida
from dravida.data.corpora import CORPORA, corpus
from dravida.data.corpora.comments import own_rows, with_texts
from dravida.data.corpora.held_out import may_be_learnt
from dravida.data.corpora.kuruntokai import POEMS, poem
from dravida.data.files.layout import ReadOptions
from dravida.data.loading import from_name
from dravida.errors import DravidaError
from dravida.evaluation.tagging import is_bio
from dravida.text.scripts import script_style, word_script
from dravida.text.transliteration import TAMIL_WORD


def test_a_download_is_verified_and_made_once(hub, monkeypatch, tmp_path):
    files = {"a.csv": b"text\nhal"}
    hub.repositories["model", "some/files"] = Repository(False, commits={"1" * 40: files})
    entry = {"url": f"{hub.url}/some/files/resolve/main/a.csv", "sha256": hashlib.sha256(b"text\nhalf\n").hexdigest()}
    monkeypatch.setattr(corpus, "_manifest", lambda: {"mine/a.csv": entry})
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setenv("DRAVIDA_CORPUS_DIR", "here")
    with pytest.raises(DravidaError, match=r"checksum\).\nSave that file as here/mine/a.csv"):
        corpus.corpus_file("mine/a.csv")
    assert not list(tmp_path.rglob("a.csv"))
    files["a.csv"] = b"text\nhalf\n"
    assert (
        corpus.corpus_file("mine/a.csv").read_bytes() == corpus.corpus_file("mine/a.csv").read_bytes() == files["a.csv"]
    )
    assert len(hub.requests) == 2


@needs_corpora
@pytest.mark.parametrize(
    ("name", "sizes"),
    {
        "fire2021-tamil": [35656, 3962, 4402],
        "fire2021-malayalam": [15888, 1766, 1962],
        "fire2021-kannada": [6212, 691, 768],
        "tulu2025": [11971, 1330, 1642],
        "icon2016-telugu": [1152, 164, 330],
        "cmtet-lid": [21266, 2363, 10432],
        "ud-tamil-ttb": [400, 80, 120],
        "ud-malayalam-ufal": [153, 22, 43],
    }.items(),
)
def test_split_sizes(name, sizes):
    data = from_name(CORPORA[name].task, name, ReadOptions())
    assert list(map(len, data.splits.values())) == sizes
    assert data.task == "tag" or data.labels == ["mixed", "negative", "neutral", "other_language", "positive"]


@needs_corpora
@pytest.mark.parametrize(
    ("name", "metric", "floor"),
    [
        ("fire2021-kannada", "weighted_f1", 0.62),
        ("fire2021-malayalam", "weighted_f1", 0.745),
        ("fire2021-tamil", "weighted_f1", 0.635),
        ("tulu2025", "macro_f1", 0.605),
    ],
)
def test_the_default_model_keeps_its_scores(name, metric, floor):
    dravida_command("train", "classify", "--dataset", name, "--model", "ngram", "--output_dir", "out")
    assert read_json("out/metrics.json")["test"][metric] >= floor


@needs_corpora
def test_the_organisers_own_file_scores_as_the_corpus_does():
    run = dravida.train("fire2021-kannada")
    scores = dravida.evaluate(run.model, corpus.corpus_file("fire2021/kannada_sentiment_full_test_withlabels.tsv"))
    assert scores.metrics["weighted_f1"] == run.metrics["test"]["weighted_f1"]


@needs_more_corpora
@pytest.mark.parametrize(
    ("name", "sizes", "label_count"),
    [
        ("offensive2021-tamil", [34616, 4388, 4392], 6),
        ("offensive2021-malayalam", [16010, 1999, 2001], 5),
        ("offensive2021-kannada", [6217, 777, 778], 6),
        ("hold2024", [3600, 400, 500], 2),
        ("cmtet-sentiment", [15894, 1987, 1987], 3),
    ],
)
def test_the_further_shared_tasks(name, sizes, label_count):
    data = dravida.load_dataset(name)
    assert (list(map(len, data.splits.values())), len(data.labels)) == (sizes, label_count)


def test_our_labels_hold_no_comment_and_none_that_is_reserved():
    rows = own_rows("comments.tsv")
    reserved = Path(corpus.__file__).with_name("own").joinpath("reserved.txt").read_text().split()
    fingerprints = {row["fingerprint"] for row in rows}
    assert len(fingerprints) == len(rows) > 60_000 and fingerprints.isdisjoint(reserved)
    assert len({cell for row in rows for name, cell in row.items() if name != "fingerprint"}) < 50


@needs_corpora
def test_labels_are_joined_to_their_source():
    rows = with_texts([row for row in own_rows("comments.tsv") if row["source"] == "fire2021-kannada"])
    in_script = [row["language"] for row in rows if script_style(row["text"]) == "native"]
    assert len(rows) > 5_000 and in_script.count("kannada") > 0.9 * len(in_script)


@needs_more_corpora
def test_the_ready_models_learn_no_held_out_text():
    data = dravida.load_dataset("labelled-comments")
    held_out = [*data.splits["test"], *data.validation, *dravida.load_dataset("fire2021-tamil").splits["test"]]
    assert not any(may_be_learnt(row.text.upper() if row.text.isascii() else row.text) for row in held_out)
    assert all(may_be_learnt(row.text) for row in data.train if len(row.text) > 100)


def test_our_word_tags_hold_no_comment_and_keep_the_comments_splits():
    rows, splits = (
        own_rows("tagged-comments.tsv"),
        {row["fingerprint"]: row["split"] for row in own_rows("comments.tsv")},
    )
    reserved = Path(corpus.__file__).with_name("own").joinpath("reserved.txt").read_text().split()
    fingerprints = {row["fingerprint"] for row in rows}
    assert len(fingerprints) == len(rows) > 12_000 and fingerprints.isdisjoint(reserved)
    assert all(splits.get(row["fingerprint"], "train") == row["split"] for row in rows)
    assert all(re.fullmatch(r"[A-Z]{1,5}\.[tmkgexnos]", pair) for row in rows for pair in row["tags"].split())


@pytest.mark.parametrize(
    "language",
    [
        pytest.param("kannada", marks=needs_corpora),
        *(pytest.param(language, marks=needs_more_corpora) for language in ("tamil", "malayalam", "telugu")),
    ],
)
def test_word_tags_are_joined_to_their_words(language):
    data = dravida.load_dataset(f"tagged-comments-{language}")
    rows = [row for rows in data.splits.values() for row in rows]
    words = [word for row in rows for word in zip(row.input, row.label, row.languages, strict=True)]
    assert len(rows) > 2_500 and "model-labelled" in data.source.caveat
    assert (
        Counter(its for word, _, its in words if word_script(word) == language.title()).most_common(1)[0][0] == language
    )
    stops = [tag for word, tag, _ in words if word == "."]
    assert stops.count("PUNCT") > 0.99 * len(stops)


def test_the_tagged_sentences_are_in_native_script():
    data = dravida.load_dataset("tagged-sentences")
    assert len(data.train) > 2_000 and {script_style(row.text) for row in data.train} <= {"native", "mixed"}


@needs_more_corpora
def test_the_named_entities_are_bio_tags():
    data = dravida.load_dataset("dravidian-ner")
    assert is_bio(data.labels) and sum(map(len, data.splits.values())) > 10_000
    assert data.held_out_fingerprints().isdisjoint(row.fingerprint() for row in data.train)


@needs_corpora
def test_kuruntokai_is_in_tamil_script_with_one_split_for_every_view():
    assert not {
        word
        for number in POEMS
        for view in ("verse", "words")
        for word in poem(number)[view].split()
        if not TAMIL_WORD.fullmatch(word)
    }
    assert 70 < sum(poem(number)["speaker"] is None for number in POEMS) < 95
    verse, tinai = (
        from_name("classify", "kuruntokai", ReadOptions(*columns)) for columns in (("verse",), ("urai", "tinai"))
    )
    assert list(map(len, verse.splits.values())) == [281, 60, 60]
    assert all(
        {row.id for row in rows} <= {row.id for row in verse.splits[split]} for split, rows in tinai.splits.items()
    )
    assert "model-labelled" in verse.source.caveat and not tinai.source.caveat


@needs_corpora
def test_a_scholars_labels_replace_ours():
    rows = "".join(f"{number},joy,{'grief,grief' if number % 2 else 'grief,Joy'}\n" for number in range(1, 101))
    Path("labels.csv").write_text("Poem,first,second,third\n" + rows)
    data = from_name("classify", "kuruntokai", ReadOptions(), Path("labels.csv"))
    labels = {int(row.id): row.label for rows in data.splits.values() for row in rows}
    assert labels == {number: "grief" if number % 2 else "joy" for number in range(1, 101)} and not data.source.caveat
