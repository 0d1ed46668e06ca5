"""Train a text classifier: `accelerate launch train/classify.py --help`."""

import sys

from dravida.cli import main

if __name__ == "__main__":
    main(["train", "classify", *sys.argv[1:]])
