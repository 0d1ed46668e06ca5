"""`dravida bundle`, with the sample in place of a ready model's hours of training."""

from pathlib import Path

from support import TEXTS, dravida_command, refusal

import dravida


def test_only_the_named_model_is_rebuilt_with_its_card_and_without_its_fingerprints(monkeypatch, capsys):
    model = dravida.train("sample").model
    monkeypatch.setattr("dravida.training.ready.classifiers.offensive", lambda: model)
    folders = "--output_dir", "models", "--cards_dir", "cards"
    for _ in range(2):
        dravida_command("bundle", "offensive", *folders)
    assert [path.name for path in Path("models").iterdir()] == ["offensive"]
    bundled = dravida.load("models/offensive")
    assert (bundled.predict_proba(TEXTS) == model.predict_proba(TEXTS)).all() and bundled.learnt is None
    card = Path("cards/offensive.md").read_text(encoding="utf-8")
    assert 'dravida.load("offensive")' in card and card == Path("models/offensive/README.md").read_text(
        encoding="utf-8"
    )
    assert "Did you mean 'offensive'" in refusal(capsys, "bundle", "ofensive", *folders)
