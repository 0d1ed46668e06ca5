"""All the text steps that a model can carry: those of `dravida.text`, and word reformation, which is itself a model."""

from collections.abc import Sequence
from functools import cache
from typing import Any

from dravida.text.steps import STEPS, Step, compose


@cache
def _splitter() -> Any:
    from dravida.hub.loading import load

    return load("reform-tamil")


def cleaner(steps: Sequence[str]) -> Step:
    return compose(steps, {**STEPS, "reform": lambda text: _splitter().reform(text)})
