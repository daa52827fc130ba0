import subprocess
import sys
import sysconfig
import venv
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PROGRAM = """
from typing import assert_type

import footpath
from footpath import *

assert_type(analyze_order(read_trails("trails.txt")).best.bic, int)
assert_type(footpath.read_site(data="data").evaluate().lead.low, float)
assert_type(footpath.topics.folder(footpath.__version__), str)
footpath.analyze_order([["/", "/tea"]])  # type: ignore[arg-type]
footpath.analyse_order  # type: ignore[attr-defined]
"""


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder], cwd=ROOT, check=True)
    return zipfile.ZipFile(next(folder.glob("*.whl")))


def test_the_wheel_carries_every_file_of_the_product(wheel):
    needed = {
        path.relative_to(ROOT).as_posix()
        for folder in ("footpath", "proxy", "recommender")
        for path in (ROOT / folder).rglob("*")
        if path.is_file() and path.suffix != ".pyc"
    }
    assert "proxy/static/tracker.js" in needed
    assert needed <= set(wheel.namelist())


def test_a_users_program_is_type_checked_against_the_installed_wheel(wheel, tmp_path):
    # An environment without the libraries: mypy then needs seconds, and cannot find the source tree.
    venv.create(tmp_path / "env", symlinks=True)
    wheel.extractall(sysconfig.get_path("purelib", "venv", {"base": tmp_path / "env"}))
    (tmp_path / "program.py").write_text(PROGRAM)
    mypy = sys.executable, "-m", "mypy", "--strict", "--python-executable", "env/bin/python", "program.py"
    checked = subprocess.run(mypy, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert checked.stdout.startswith("Success"), checked.stdout
