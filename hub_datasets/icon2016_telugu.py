"""Build icon2016-telugu as Parquet with a card. `--push_to_hub USER/NAME` also uploads it."""

import sys

from dravida.cli import main

if __name__ == "__main__":
    main(["data", "build", "icon2016-telugu", *sys.argv[1:]])
