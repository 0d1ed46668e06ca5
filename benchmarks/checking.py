"""`data check` and `compare` on 200,000 real comments, whole process. Name another checkout to time it as well."""

import csv
import sys
from pathlib import Path
from statistics import median

from common import comments, process, scratch_folder, show

import dravida

ROWS = 200_000


def inputs(folder: Path) -> tuple[Path, list[Path]]:
    """The labelled file, and two small models' evaluations on it."""
    table, path = comments(ROWS)[["text", "label"]], folder / "labelled.csv"
    table.to_csv(path, index=False, quoting=csv.QUOTE_ALL)
    evaluations = {size: folder / f"evaluation-{size}" for size in (2_000, 3_000)}
    for size, evaluation in evaluations.items():
        if not evaluation.exists():
            dravida.evaluate(dravida.train(table.head(size)).model, path, evaluation)
    return path, list(evaluations.values())


def timed(source: Path, arguments: list[object], rounds: int) -> tuple[float, float, str]:
    runs = [process("env", f"PYTHONPATH={source}", sys.executable, "-m", "dravida", *arguments) for _ in range(rounds)]
    return median(run[0] for run in runs), *runs[0][1:]


if __name__ == "__main__":
    others = [Path(name, "src").resolve() for name in sys.argv[1:]]
    if missing := [source for source in others if not (source / "dravida").is_dir()]:
        raise SystemExit(f"There is no {missing[0] / 'dravida'}.")
    path, evaluations = inputs(scratch_folder())
    rows = []
    for name, arguments in {
        "data check": ["data", "check", path, "--json"],
        "compare": ["compare", *evaluations],
    }.items():
        taken, peak, output = timed(Path(dravida.__file__).parents[1], arguments, 3)
        rows.append([name, "this checkout", f"{taken:.1f}", "", f"{peak:.0f}"])
        for source in others:
            theirs, their_peak, their_output = timed(source, arguments, 1)
            rows.append([name, source.parent.name, f"{theirs:.1f}", f"{theirs / taken:.1f}×", f"{their_peak:.0f}"])
            if name == "data check":
                print(f"{source.parent.name} has {'the same' if their_output == output else 'other'} findings.")
    show(f"{ROWS:,} rows, whole process", [["", "", "seconds", "our lead", "peak MB"], *rows])
