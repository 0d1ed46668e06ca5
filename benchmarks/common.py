"""What the benchmarks share: data, timing in turns, and measuring a whole process."""

import os
import subprocess
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median
from typing import Any

import pandas

import dravida
from dravida.data.corpora import CORPORA
from dravida.data.corpora.corpus import corpus_file, files_of
from dravida.data.examples import Dataset
from dravida.data.files.layout import ReadOptions
from dravida.data.loading import from_name
from dravida.formatting import markdown_table

DUEL = ["", "ours, ms", "peer, ms", "our lead"]


def corpus(name: str) -> Dataset:
    return from_name(CORPORA[name].task, name, ReadOptions())


def comments(count: int) -> pandas.DataFrame:
    """Distinct real comments, drawn at random, each with its `video_id` and the ready model's sentiment as `label`."""
    path = scratch_folder() / "comments.parquet"
    if not path.exists():
        files = list(map(corpus_file, files_of("youtube-tamil")))
        table = pandas.read_parquet(files, columns=["text", "video_id"]).drop_duplicates("text")
        table = table[table.text.str.strip().str.len().between(1, 2_000)].sample(200_000, random_state=0)
        table.assign(label=dravida.load("sentiment").predict(table.text)).to_parquet(path, index=False)
    return pandas.read_parquet(path).head(count)


def seconds(work: Callable[[], Any]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def in_turns(contenders: dict[str, Callable[[], Any]], rounds: int) -> dict[str, float]:
    """Median seconds. Taking turns spreads a noisy machine's slow spells over everyone."""
    times = [{name: seconds(work) for name, work in contenders.items()} for _ in range(rounds)]
    return {name: median(turn[name] for turn in times) for name in contenders}


def duel(name: str, ours: Callable[[], Any], peer: Callable[[], Any], rounds: int = 3) -> list[str]:
    """A row under `DUEL`."""
    mine, theirs = in_turns({"ours": ours, "peer": peer}, rounds).values()
    return [name, f"{1000 * mine:,.2f}", f"{1000 * theirs:,.2f}", f"{theirs / mine:.2f}×"]


def process(*command: Any, stdin: bytes = b"") -> tuple[float, float, str]:
    """A command's seconds, peak resident megabytes and output."""
    started = time.perf_counter()
    # GNU time, because a child's own count starts from the peak of the process that forked it.
    finished = subprocess.run(["time", "-f", " %M", *map(str, command)], input=stdin, capture_output=True)
    if finished.returncode:
        raise SystemExit(finished.stderr.decode())
    return time.perf_counter() - started, int(finished.stderr.split()[-1]) / 1024, finished.stdout.decode()


def show(title: str, rows: list[list[Any]]) -> None:
    print(f"\n{title} ({os.cpu_count()} cores)\n\n{markdown_table(rows)}", flush=True)


def scratch_folder() -> Path:
    folder = Path("runs", "benchmarks")
    folder.mkdir(parents=True, exist_ok=True)
    return folder
