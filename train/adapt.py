"""Continue an encoder's pretraining on unlabelled text: `accelerate launch train/adapt.py --help`."""

import sys

from dravida.cli import main

if __name__ == "__main__":
    main(["train", "adapt", *sys.argv[1:]])
