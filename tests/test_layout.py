"""The shape of the source. The order of its packages is held by import-linter."""

import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
TOP = ("footpath", "proxy", "recommender")
SOURCES = [path for top in TOP for path in (ROOT / top).rglob("*.py")]


@pytest.mark.parametrize("top", TOP)
def test_few_files_lie_loose(top):
    assert len([path for path in (ROOT / top).iterdir() if path.is_file()]) <= 14


def test_the_map_of_the_code_names_every_package():
    rows = (ROOT / "docs/architecture.md").read_text().splitlines()
    named = {row.split("`")[1] for row in rows if row.startswith(tuple(f"| `{top}/" for top in TOP))}
    assert named == {f"{path.parent.relative_to(ROOT)}/" for path in SOURCES if path.name == "__init__.py"}


def test_a_proxy_loads_nothing_heavy():
    heavy = "{'polars', 'scipy', 'sklearn', 'bs4', 'lxml', 'httpx', 'icalendar'}"
    code = f"import sys, proxy.worker; print({heavy} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
