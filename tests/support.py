"""Tiny models built in memory, and short ways to run the command line."""

import hashlib
import json
import os
import random
from pathlib import Path

import pytest

from dravida.cli import main
from dravida.data.examples import inputs_of
from dravida.data.files.layout import ReadOptions
from dravida.data.loading import from_name
from dravida.models.locating import bundled_names

ROOT = Path(__file__).parent.parent
TEXTS = ["indha padam semma 😍", "ಸಿನಿಮಾ ಬೋರ್, time waste", "റിലീസ് എപ്പോൾ?", "nan", "!", "అస్సలు బాగాలేదు " * 30]
SENTENCES = [["nenu", "movie", "chusanu"], ["semma", "\u200c", "padam"], ["."], ["nan", "null", "😍", "పాట"]]
TOPICS = {"acting": ["നടൻ", "അഭിനയം"], "music": ["పాట", "సంగీతం"], "story": ["கதை", "ಕಥೆ"]}
_FILLERS = ["indha", "padam", "semma", "romba", "nalla", "irukku", "bro", "vera", "level", "mokka", "enna", "da"]
FAST = ["--learning_rate", "5e-3", "--per_device_train_batch_size", "16", "--disable_tqdm"]

needs_corpora = pytest.mark.skipif(not os.environ.get("DRAVIDA_CORPUS_DIR"), reason="DRAVIDA_CORPUS_DIR is not set")
needs_more_corpora = pytest.mark.skipif(
    not Path(os.environ.get("DRAVIDA_CORPUS_DIR", ""), "youtube-tamil").is_dir(),
    reason="DRAVIDA_CORPUS_DIR lacks the larger sets",
)
# `sentiment-large` stands on an encoder from the real Hub, which the tests do not reach.
OFFLINE_MODELS = [name for name in bundled_names() if name != "sentiment-large"]


def dravida_command(*arguments):
    main([str(argument) for argument in arguments])


def refusal(capsys, *arguments):
    """The message of a command that must fail in a line or two."""
    capsys.readouterr()
    with pytest.raises(SystemExit) as stopped:
        dravida_command(*arguments)
    assert stopped.value.code == 1
    message = capsys.readouterr().err.rpartition("dravida: ")[2]
    assert len(message.splitlines()) <= 2
    return message


def read_json(path):
    return json.loads(Path(path).read_text(encoding="utf-8"))


def records(text):
    return [json.loads(line) for line in text.split("\n") if line]


def sample(task="classify"):
    return from_name(task, "sample" if task == "classify" else "sample-tags", ReadOptions())


def write_sample(path, split="train"):
    rows = sample().splits[split]
    path.write_text("text\tlabel\n" + "".join(f"{row.input}\t{row.label}\n" for row in rows), encoding="utf-8")
    return path


def topic_rows(count, seed=0):
    """Made-up comments, each on any number of three topics."""
    draw, rows = random.Random(seed), []
    for _ in range(count):
        topics = [topic for topic in TOPICS if draw.random() < 0.4]
        words = [draw.choice(TOPICS[topic]) for topic in topics] + draw.sample(_FILLERS, 3)
        rows.append({"text": " ".join(draw.sample(words, len(words))), "labels": topics})
    return rows


def tiny_config(model_type, vocabulary_size=400, **options):
    import transformers

    sizes = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2, "max_position_embeddings": 130}
    sizes["hidden_dim" if model_type == "distilbert" else "intermediate_size"] = 64
    return transformers.AutoConfig.for_model(model_type, vocab_size=vocabulary_size, pad_token_id=1, **sizes | options)


def build_encoder(folder, model_type="bert", kind="AutoModelForMaskedLM", **options):
    """An untrained encoder whose tokenizer lower-cases and strips marks, as uncased BERT's does."""
    import transformers
    from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors

    texts = " ".join(
        inputs_of(sample().train) + [row.text for row in sample("tag").train] + ["பல் கால் അവൻ semma semma"]
    ).lower()
    letters = sorted(set(texts) - {" "})
    words = [word for word in sorted(set(texts.split())) if texts.split().count(word) > 1]
    pieces = dict.fromkeys(
        [
            "[CLS]",
            "[PAD]",
            "[SEP]",
            "[UNK]",
            "[MASK]",
            *letters,
            *(f"##{x}" for x in letters if x.isalpha() or (x > "\u0b00" and x < "\u0e00")),
            *words,
        ]
    )
    backend = Tokenizer(models.WordPiece({piece: number for number, piece in enumerate(pieces)}, unk_token="[UNK]"))
    backend.normalizer = normalizers.BertNormalizer(lowercase=True)
    backend.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    backend.post_processor = processors.BertProcessing(("[SEP]", 2), ("[CLS]", 0))
    specials = {f"{name}_token": f"[{name.upper()}]" for name in ("cls", "pad", "sep", "unk", "mask")}
    transformers.PreTrainedTokenizerFast(tokenizer_object=backend, **specials).save_pretrained(folder)
    transformers.set_seed(0)
    getattr(transformers, kind).from_config(tiny_config(model_type, len(pieces), **options)).save_pretrained(folder)
    return folder


def build_nli(folder):
    labels = dict(enumerate(["contradiction", "neutral", "entailment"]))
    return build_encoder(folder, kind="AutoModelForSequenceClassification", id2label=labels, initializer_range=0.3)


class Zoo:
    """One small trained model of each kind, made when first asked for."""

    CLASSIFIERS = (
        "ngram",
        "classic",
        "recurrent",
        "characters",
        "encoder",
        "lora",
        "pooled",
        "onnx",
        "zero-shot",
        "ensemble",
        "transfer",
    )
    TAGGERS = ("crf", "hashed", "tag-recurrent", "tag-encoder", "tag-onnx", "tag-ensemble")
    ALL = CLASSIFIERS + TAGGERS
    MULTI_LABEL = ("multi-ngram", "multi-characters", "multi-encoder", "multi-onnx", "multi-ensemble")

    def __init__(self, folder):
        self.folder = folder

    def _topics(self, *splits):
        flags = []
        for split in splits:
            rows = topic_rows(200 if split == "train" else 50, seed=len(split))
            flags += [f"--{split}_file", self.folder / f"{split}.jsonl"]
            flags[-1].write_text("".join(f"{json.dumps(row)}\n" for row in rows))
        return flags

    def _multi_label_command(self, name):
        train = ["train", "classify", *self._topics("train", "validation", "test")]
        network = [*train, *FAST, "--eval_strategy", "no", "--num_train_epochs", 15]
        stacked = ["--strategy", "stacked", *self._topics("validation", "test")]
        return {
            "multi-ngram": lambda: train,
            "multi-characters": lambda: [*network, "--recipe", "character-cnn", "--hidden_size", 16, "--respell", 0],
            "multi-encoder": lambda: [*network, "--model", self["base"]],
            "multi-onnx": lambda: ["export", self["multi-encoder"]],
            "multi-ensemble": lambda: ["ensemble", self["multi-ngram"], self["multi-characters"], *stacked],
        }[name]()

    def _command(self, name):
        if name in self.MULTI_LABEL:
            return self._multi_label_command(name)
        classify, tag = ["train", "classify", "--dataset", "sample"], ["train", "tag", "--dataset", "sample-tags"]
        small = ["--embedding_size", 8, "--hidden_size", 8, "--num_train_epochs", 3, *FAST]
        return {
            "ngram": lambda: classify,
            "classic": lambda: [*classify, "--recipe", "tulu-svm"],
            "recurrent": lambda: [*classify, "--recipe", "tulu-bilstm-attention", *small],
            "characters": lambda: [*classify, "--recipe", "character-cnn", *small],
            "encoder": lambda: [
                *classify,
                "--model",
                self["base"],
                "--eval_strategy",
                "no",
                "--num_train_epochs",
                60,
                *FAST,
                "--learning_rate",
                "2e-3",
            ],
            "lora": lambda: [*classify, "--model", self["base"], "--lora", "--num_train_epochs", 2, *FAST],
            "pooled": lambda: [*classify, "--recipe", "frozen-xlmr", "--model", self["base"], "--head", "mean", *FAST],
            "onnx": lambda: ["export", self["encoder"]],
            "zero-shot": lambda: [*classify, "--recipe", "zero-shot", "--model", self["nli"]],
            "ensemble": lambda: [
                "ensemble",
                self["ngram"],
                self["classic"],
                "--strategy",
                "fitted",
                "--dataset",
                "sample",
            ],
            "transfer": lambda: [*classify, "--recipe", "transfer", "--sources", self["ngram"], self["classic"]],
            "crf": lambda: tag,
            "hashed": lambda: [*tag, "--recipe", "hashed", "--embedding_size", 8, "--hidden_size", 16],
            "tag-recurrent": lambda: [*tag, "--recipe", "pos-bilstm-crf", *small],
            "tag-encoder": lambda: [*tag, "--model", self["base"], "--max_length", 32, *FAST],
            "tag-onnx": lambda: ["export", self["tag-encoder"]],
            "tag-ensemble": lambda: ["ensemble", self["crf"], self["tag-recurrent"], "--dataset", "sample-tags"],
        }[name]()

    def __getitem__(self, name):
        path = self.folder / name
        if not path.exists():
            if name in ("base", "nli"):
                (build_encoder if name == "base" else build_nli)(path)
            else:
                dravida_command(*self._command(name), "--output_dir", path)
        return path


def serve_encoder(hub, folder=ROOT / "tests/stored/format-1/encoder"):
    """Put an encoder on the loopback Hub, for adapters to stand on, and give its id."""
    from loopback_hub import Repository

    files = {path.name: path.read_bytes() for path in folder.iterdir()}
    commit = hashlib.sha1(files["model.safetensors"]).hexdigest()
    hub.repositories["model", "some/encoder"] = Repository(False, commits={commit: files})
    return "some/encoder"
