"""Where this process stands among those that `accelerate launch` started, and how it talks to the user."""

import logging
import os
import re
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from accelerate import PartialState

Item = TypeVar("Item")
Result = TypeVar("Result")

logger = logging.getLogger("dravida")


def core_count() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def claim_cores() -> None:
    """Undo the single thread that `accelerate launch` gives a process when nobody asked for a number."""
    if os.environ.get("OMP_NUM_THREADS") != "1" or "ACCELERATE_MIXED_PRECISION" not in os.environ:
        return
    import psutil

    try:
        launcher = psutil.Process(os.getppid())
        if "OMP_NUM_THREADS" in launcher.environ() or re.search("num.cpu.threads", " ".join(launcher.cmdline())):
            return
    except psutil.Error:
        return
    cores = min(core_count(), psutil.cpu_count(logical=False) or core_count())
    os.environ["OMP_NUM_THREADS"] = str(max(1, cores // int(os.environ.get("LOCAL_WORLD_SIZE", "1"))))


def process_count() -> int:
    return int(os.environ.get("WORLD_SIZE", "1"))


def is_main_process() -> bool:
    return os.environ.get("RANK", "0") == "0"


def say(message: str) -> None:
    """Log progress, once however many processes there are. The command line shows it; a program has to ask."""
    if is_main_process():
        logger.info(message)


def warn(message: str) -> None:
    """Log what the user should know even without asking, such as rows that were left out."""
    if is_main_process():
        logger.warning(message)


def progress(items: Iterable[Item], name: str, count: int) -> Iterable[Item]:
    """The items, with a bar once they have taken a few seconds."""
    from tqdm import tqdm

    return tqdm(items, name, count, leave=False, delay=3, disable=not is_main_process())


def _state() -> "PartialState":
    import torch
    from accelerate import PartialState

    return PartialState(cpu=not torch.cuda.is_available())


def wait_for_everyone() -> None:
    if process_count() > 1:
        _state().wait_for_everyone()


def across_processes(work: Callable[[Sequence[Item]], Sequence[Result]], items: Sequence[Item]) -> Sequence[Result]:
    """`work(items)`, with each process doing a share. All of them get every result, once and in order."""
    if process_count() == 1:
        return work(items)
    from accelerate.utils import gather_object

    with _state().split_between_processes(list(items)) as share:
        return gather_object(list(work(share)) if share else [])
