"""`python -m gadesk` is the `gadesk` command."""

import sys

from gadesk.cli import main

if __name__ == "__main__":
    sys.exit(main())
