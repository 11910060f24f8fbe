"""`python -m gchgnn.train` is `gchgnn train`."""

import sys

from gchgnn.cli import main

if __name__ == "__main__":
    main(["train", *sys.argv[1:]])
