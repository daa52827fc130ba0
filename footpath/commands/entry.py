"""The `footpath` command's entry point. It prints an error that a user can fix as one line."""

import atexit
import gc
import sys

from recommender.errors import FootpathError


def main() -> None:
    atexit.register(gc.freeze)  # or Python spends 0.2 s at exit on collecting the libraries' objects
    try:
        # Inside the `try`, so that Ctrl-C while it loads is quiet too.
        from footpath.commands.app import app

        app()
    except FootpathError as error:
        sys.exit(f"footpath: {error}")
    except OSError as error:
        where = f" ({error.filename})" if error.filename else ""
        sys.exit(f"footpath: {error.strerror or error}{where}. Put that right, then try again.")
    except KeyboardInterrupt:
        sys.exit(130)
