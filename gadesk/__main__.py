"""`python -m gadesk` is the `gadesk` command."""

import sys

if __name__ == "__main__":
    if not sys.flags.safe_path:  # Python puts the current folder first, where a stray random.py may lie.
        del sys.path[0]

    from gadesk.cli import main

    sys.exit(main())
