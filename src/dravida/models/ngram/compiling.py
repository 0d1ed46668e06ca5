"""Compiling the kernels with Numba, on first use and with a disk cache."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import cache
from types import ModuleType
from typing import TypeVar, cast

from dravida.models.ngram import kernels

Kernel = TypeVar("Kernel", bound=Callable[..., object])

# Loading Numba takes longer than Python needs for this much text.
INTERPRETED_CHARACTERS = 1_500
_interpreting = ContextVar("interpreting", default=False)


@contextmanager
def interpreted(enabled: bool = True) -> Iterator[None]:
    """Run the kernels as plain Python: for a process that will score a few comments and exit."""
    reset = _interpreting.set(enabled)
    try:
        yield
    finally:
        _interpreting.reset(reset)


@cache
def _numba() -> ModuleType:
    import numba

    for helper in kernels.HELPERS:
        # Helpers allocate nothing, and counting references to their arrays would cost more than their work.
        numba.extending.register_jitable(forceinline=True, _nrt=False)(helper)
    for stage in kernels.STAGES:
        numba.extending.register_jitable(stage)
    return numba


@cache
def _compile(kernel: Kernel) -> Kernel:
    dispatcher = _numba().njit(nogil=True)(kernel)
    with suppress(RuntimeError):  # no folder is writable, so each process compiles for itself
        dispatcher.enable_caching()
    return dispatcher


def compiled(kernel: Kernel) -> Kernel:
    return kernel if _interpreting.get() else cast(Kernel, _compile(kernel))
