"""Many small pieces of NumPy work, on several cores."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from threading import Lock
from typing import TypeVar

from dravida.processes import core_count

Piece = TypeVar("Piece")
Result = TypeVar("Result")

_MOST_THREADS = 4  # more would only wait for the interpreter
_blas_setting = Lock()  # it belongs to the whole process, so only one caller at a time may change and restore it


def in_threads(work: Callable[[Piece], Result], pieces: Sequence[Piece]) -> list[Result]:
    """BLAS is held to one thread meanwhile: on a busy machine, its own make small products several times slower."""
    if len(pieces) == 1:
        return [work(pieces[0])]
    from threadpoolctl import threadpool_limits

    with _blas_setting, threadpool_limits(1, "blas"), ThreadPoolExecutor(min(core_count(), _MOST_THREADS)) as pool:
        futures = [pool.submit(copy_context().run, work, piece) for piece in pieces]
        return [future.result() for future in futures]
