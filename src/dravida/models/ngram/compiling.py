"""Compiling the kernels with Numba, on first use and with a disk cache."""

import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from contextvars import ContextVar
from functools import cache
from types import ModuleType
from typing import TypeVar, cast

Kernel = TypeVar("Kernel", bound=Callable[..., object])

# Loading Numba takes longer than Python needs for this much text.
INTERPRETED_CHARACTERS = 1_500
_INTERPRETED_WORD_CHARACTERS = 5_000  # the same, for a tagger's distinct words
_word_characters = 0
_interpreting = ContextVar("interpreting", default=False)


@contextmanager
def interpreted(enabled: bool = True) -> Iterator[None]:
    """Run the kernels as plain Python: for a process that will score a few comments and exit."""
    reset = _interpreting.set(enabled)
    try:
        yield
    finally:
        _interpreting.reset(reset)


def interpreted_at_first(words: list[str]) -> AbstractContextManager[None]:
    """Interpret until this process has tagged so many words that it would have been as quick to load Numba."""
    global _word_characters
    _word_characters += len("".join(words)) + len(words)
    return interpreted(_word_characters < _INTERPRETED_WORD_CHARACTERS)


@cache
def _numba(kernels: ModuleType) -> ModuleType:
    """Numba, ready for the kernels of this module."""
    import numba

    for helper in getattr(kernels, "HELPERS", ()):
        # Helpers allocate nothing, and counting references to their arrays would cost more than their work.
        numba.extending.register_jitable(forceinline=True, _nrt=False)(helper)
    for stage in getattr(kernels, "STAGES", ()):
        numba.extending.register_jitable(stage)
    return numba


@cache
def _compile(kernel: Kernel) -> Kernel:
    dispatcher = _numba(sys.modules[kernel.__module__]).njit(nogil=True)(kernel)
    with suppress(RuntimeError):  # no folder is writable, so each process compiles for itself
        dispatcher.enable_caching()
    return dispatcher


def compiled(kernel: Kernel) -> Kernel:
    return kernel if _interpreting.get() else cast(Kernel, _compile(kernel))
