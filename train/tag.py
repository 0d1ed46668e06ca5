"""Train a word tagger: `accelerate launch train/tag.py --help`."""

import sys

from dravida.cli import main

if __name__ == "__main__":
    main(["train", "tag", *sys.argv[1:]])
