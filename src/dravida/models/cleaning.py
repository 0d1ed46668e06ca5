"""All the text steps that a model can carry: cleaning, romanising, and word reformation, which is itself a model."""

from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from typing import cast

from dravida.models.folder import BUNDLED, read_model
from dravida.models.storable import Reformer
from dravida.text import plain

SPLITTER = "reform-tamil"


@cache
def _bundled_splitter() -> Reformer:
    return cast(Reformer, read_model(BUNDLED / SPLITTER))


def splitter_for(steps: Sequence[str], own: Reformer | None = None) -> Reformer | None:
    """A saved model keeps the splitter that it was trained with, whatever later releases bundle."""
    return (own or _bundled_splitter()) if "reform" in steps else None


@lru_cache(maxsize=4_096)
def _reformed(splitter: Reformer, text: str) -> str:
    return splitter.reform(text)


def cleaner(steps: Sequence[str], splitter: Reformer | None = None) -> Callable[[str], str]:
    if steps and steps[0] == plain.STEP:  # by itself it leaves normalising to the model, which is quicker at it
        if len(steps) == 1:
            return plain.plain_text
        rest = cleaner(steps[1:], splitter)
        return lambda text: rest(plain.plain_text(text))
    from dravida.text.respelling import romanize
    from dravida.text.steps import STEPS, compose

    rewriting = {
        plain.STEP: plain.plain_text,
        "romanize": romanize,
        "reform": lambda text: _reformed(splitter or _bundled_splitter(), text),
    }
    return compose(steps, STEPS | rewriting)
