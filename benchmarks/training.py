"""`dravida train classify` on many rows and on many labels, whole process, beside fastText.

An argument is the `src` folder of another version, to run as well: `git archive COMMIT src | tar -x -C FOLDER`.
"""

import sys

import fasttext
import fasttext_peer
import pandas
from common import comments, process, scratch_folder, show

FOLDER = scratch_folder()


def ours(table: pandas.DataFrame, *environment: str) -> tuple[float, float, pandas.DataFrame]:
    """Seconds, peak megabytes, and the predictions on the rows that the command sets aside."""
    source, output = FOLDER / "train.csv", FOLDER / "trained"
    table.to_csv(source, index=False, lineterminator="\r\n")
    command = "env", *environment, sys.executable, "-m", "dravida", "train", "classify", "--overwrite"
    taken, peak, _ = process(*command, "--train_file", source, "--output_dir", output)
    return taken, peak, pandas.read_json(output / "predictions" / "validation.jsonl", lines=True, dtype=False)


def peer(table: pandas.DataFrame, held_out: pandas.DataFrame) -> tuple[float, float, pandas.DataFrame]:
    source, output = FOLDER / "train.csv", FOLDER / "trained.bin"
    table[~table.text.isin(held_out.text)].to_csv(source, index=False, lineterminator="\r\n")
    taken, peak, _ = process(sys.executable, fasttext_peer.__file__, source, output)
    guesses = fasttext_peer.predict(fasttext.load_model(str(output)), held_out.text)
    return taken, peak, held_out.assign(predicted_label=guesses)


def case(table: pandas.DataFrame, versions: dict[str, list[str]]) -> None:
    results = {}
    for name, environment in versions.items():
        ours(table[table.label.isin(table.label.unique()[:20])].head(300), *environment)  # compiles the kernels
        results[name] = ours(table, *environment)
    results["fastText, subwords"] = peer(table, results["ngram"][2])
    rows = [
        [name, f"{taken:.1f}", f"{peak:,.0f}", f"{(scored.label == scored.predicted_label).mean():.3f}"]
        for name, (taken, peak, scored) in results.items()
    ]
    title = f"Training on {len(table):,} comments with {table.label.nunique()} labels"
    show(title, [["", "seconds", "peak MB", "validation accuracy"], *rows])


if __name__ == "__main__":
    versions = {"ngram": []} | {source: [f"PYTHONPATH={source}"] for source in sys.argv[1:]}
    table = comments(200_000)
    table["text"] = table.text.str.strip()
    case(table[["text", "label"]], versions)
    table = table[table.video_id.isin(table.video_id.value_counts().index[:300])].head(5_000)
    case(table.assign(label=table.video_id)[["text", "label"]], versions)
