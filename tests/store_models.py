"""Adds a tiny model of each family to `stored/`, in today's format. Run it once for each new format version.

What is already there is never rewritten: it stands for the models that users have saved.
"""

import json
import tempfile
from pathlib import Path

import conftest
import numpy as np
from support import SENTENCES, TEXTS, Zoo, read_json, serve_encoder

import dravida
from dravida.models.folder import format_of, write_model
from dravida.models.ngram.language import LanguageClassifier
from dravida.models.with_columns import WithColumns
from dravida.training.splitter import train_splitter

STORED = Path(__file__).parent / "stored"
VERSE, WORDS = "அவனு மவளும் வந்தன ரென்று", "அவனும் அவளும் வந்தனர் என்று"

if __name__ == "__main__":
    expected = read_json(STORED / "expected.json") if (STORED / "expected.json").exists() else {}
    with tempfile.TemporaryDirectory() as scratch:
        zoo = Zoo(Path(scratch))
        models = {name: dravida.load(zoo[name]) for name in Zoo.ALL + Zoo.MULTI_LABEL if name != "lora"}
        base = serve_encoder(conftest._HUB)
        for name, task in (("adapter", "classify"), ("tag-adapter", "tag")):
            models[name] = dravida.train(model=base, task=task, lora=True, lora_rank=2, adapter=True, max_steps=9).model
        models["negation"] = dravida.train(negation=True).model
        languages = {"text": TEXTS[:4] * 3, "label": ["tamil", "kannada", "malayalam", "none"] * 3}
        identifier = dravida.train(languages, validation=languages).model
        models["language"] = LanguageClassifier(identifier.labels, identifier.weights)
        models["with-columns"] = WithColumns({"sentiment": models["negation"], "language": models["language"]})
        models["splitter"] = train_splitter([(VERSE, WORDS)] * 3)
        for name, model in models.items():
            folder = STORED / f"format-{format_of(model)}" / name
            if folder.exists():
                continue
            folder.mkdir(parents=True)
            for inner in (model, *model.parts().values()):
                inner.metrics = {}
            write_model(model, folder, card=False)
            inputs = {"classify": TEXTS, "tag": SENTENCES, "reform": VERSE}[model.task]
            outputs = (
                model.reform(inputs)
                if model.task == "reform"
                else np.vstack(model.predict_proba(inputs)).round(6).tolist()
            )
            expected[folder.relative_to(STORED).as_posix()] = {
                "labels": model.labels,
                "inputs": inputs,
                "outputs": outputs,
            } | ({"answers": model.predict(inputs)} if model.multi_label else {})
    (STORED / "expected.json").write_text(json.dumps(expected, ensure_ascii=False) + "\n", encoding="utf-8")
