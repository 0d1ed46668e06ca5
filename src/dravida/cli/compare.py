"""`dravida compare`."""

from argparse import ArgumentParser
from pathlib import Path

from dravida.cli.options import METRICS
from dravida.evaluation.statistics import compare
from dravida.files import read_json
from dravida.formatting import text_table


def main(parser: ArgumentParser, argv: list[str]) -> None:
    parser.add_argument("folders", nargs="+", type=Path, metavar="DIR", help="output folders of training or evaluate")
    parser.add_argument("--metric", choices=METRICS, help="by default the first run's")
    parser.add_argument("--split", help="by default the first that all have of cross_validation, test and validation")
    parser.add_argument(
        "--test", choices=["bootstrap", "mcnemar"], default="bootstrap", help="McNemar's is on accuracy"
    )
    arguments = parser.parse_args(argv)
    comparisons = compare(arguments.folders, arguments.metric, arguments.split, arguments.test)
    first = comparisons[0]
    scores = {name: score for result in comparisons for name, score in zip(result.names, result.scores)}
    ranked = [[name, f"{scores[name]:.3f}"] for name in sorted(scores, key=lambda name: -scores[name])]
    print(text_table([[f"{first.split}, n = {first.n:,}", first.metric], *ranked]), end="\n\n")
    print("\n".join(result.verdict() for result in comparisons))
    if len(comparisons) > 1:
        print(f"The p-values are Holm-corrected for {len(comparisons)} comparisons.")
    if caveat := read_json(arguments.folders[0] / "metrics.json")[first.split].get("caveat"):
        print(caveat)
