"""Build tagged-comments as Parquet with a card. `--push_to_hub USER/NAME` also uploads it."""

import sys

from dravida.cli import main

if __name__ == "__main__":
    main(["data", "build", "tagged-comments", *sys.argv[1:]])
