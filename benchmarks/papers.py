"""Reproduces the papers' results, each beside the paper's own figure."""

import argparse
import importlib
from pathlib import Path

PAPERS = ("singer", "shahabi", "koopmann")


def main():
    parser = argparse.ArgumentParser(prog="./run bench papers", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"{', '.join(PAPERS)}; all of them by default")
    parser.add_argument("--data", type=Path, metavar="DIR", help="holds MSNBC and Wikispeedia: see docs/benchmarks.md")
    arguments = parser.parse_args()
    if unknown := set(arguments.names) - set(PAPERS):
        parser.error(f"there is no paper {unknown.pop()}")
    for name in arguments.names or PAPERS:
        module = importlib.import_module(f"benchmarks.{name}")
        print(f"\n{module.__doc__.splitlines()[0]}\n", flush=True)
        module.main(arguments.data) if name == "singer" else module.main()


if __name__ == "__main__":
    main()
