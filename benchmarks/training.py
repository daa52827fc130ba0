"""Time and memory of `footpath train` on a simulated site of 10,000 pages. Arguments: millions of views (1 10)."""

import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.importing import measured
from tests.rigs.product import FOOTPATH

PAGES = 10_000


def imported(folder, views, site="example.org"):
    """Return a data folder that holds so many simulated views."""
    table = folder / "views.csv"
    # In a child, or this process's peak memory would be charged to the commands that it starts.
    code = f"from benchmarks import simulated; simulated.views({views}, {PAGES}).write_csv({str(table)!r})"
    subprocess.run([sys.executable, "-c", code], check=True)
    measured(FOOTPATH, "import", table, "--site", site, "--data", folder / "data")
    return folder / "data"


def main():
    for millions in map(float, sys.argv[1:] or (1, 10)):
        with tempfile.TemporaryDirectory() as scratch:
            data = imported(Path(scratch), int(millions * 1e6))
            clock, processor, megabytes = measured(FOOTPATH, "train", "--data", data)
        print(
            f"{millions:4g} million views{clock:7.1f} s{processor:7.1f} s of processor{megabytes:7.0f} MB", flush=True
        )


if __name__ == "__main__":
    main()
