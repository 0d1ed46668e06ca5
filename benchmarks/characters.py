"""The character CNN's prediction, beside a plain PyTorch loop over the same network. Its weights do not matter."""

from functools import partial

import torch
from common import DUEL, comments, duel, show
from torch.nn.utils.rnn import pad_sequence

from dravida.models.characters import Architecture, CharacterClassifier
from dravida.text.respelling import romanize
from dravida.training.settings import CharacterSettings

texts = comments(5_000).text.tolist()
shape = Architecture(**{name: getattr(CharacterSettings(), name) for name in Architecture.__struct_fields__})
model = CharacterClassifier(["negative", "neutral", "positive"], sorted(set(romanize(" ".join(texts)))), shape)


@torch.inference_mode()
def loop(texts: list[str], by_length: bool) -> None:
    rows = [torch.tensor(item["input_ids"]) for item in model.encode(texts)]
    rows = sorted(rows, key=len) if by_length else rows
    for first in range(0, len(rows), 32):
        batch = pad_sequence(rows[first : first + 32], batch_first=True)
        model.network(batch, batch > 0).softmax(1)


if __name__ == "__main__":
    model.to("cpu").predict(texts[:100])
    cases = {
        "One comment": (texts[:1], False, 51),
        "5,000 comments, in batches of 32": (texts, False, 3),
        "5,000 comments, sorted by length": (texts, True, 3),
    }
    rows = [
        duel(name, partial(model.predict_proba, some), partial(loop, some, by_length), rounds)
        for name, (some, by_length, rounds) in cases.items()
    ]
    show("The character CNN", [DUEL, *rows])
