"""The Python in the manual runs, and so does the Python in the released ones."""

import re
import tomllib
from pathlib import Path

import pytest

from recommender.evaluation import evaluate
from recommender.settings import Settings
from recommender.store.views.reported import merge, table_of
from tests.rigs.product import footpath
from tests.rigs.shop import import_shop, shop_trails, shop_views

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")), Path(__file__).with_name("released_manual.md")]
_FOUND = [
    (page.stem, code) for page in PAGES for code in re.findall(r"^```python\n(.*?)^```", page.read_text(), re.S | re.M)
]
EXAMPLES = {code: name for name, code in _FOUND}  # each once


@pytest.mark.slow
@pytest.mark.parametrize("code", EXAMPLES, ids=EXAMPLES.values())
def test_the_example_runs(code, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    rows = [f"{' '.join(trail)},{('phone', 'desktop')[at % 2]}" for at, trail in enumerate(shop_trails(120))]
    Path("trails.csv").write_text("\n".join(["trail,device", *rows]))
    Path("topics.tsv").write_text("/hub\tHub\n")
    if "read_site(" in code:
        import_shop(Path("data"), 200)
    exec(code, {})
    assert len(capsys.readouterr().out.splitlines()) >= code.count("print(")


def test_evaluate_takes_its_four_released_arguments():
    stages = []
    assert evaluate(merge(table_of(shop_views(200))), {}, Settings(), stages.append).questions >= 100
    assert stages


def test_the_version_is_printed_and_has_its_entry_in_the_changelog():
    version = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]
    assert footpath("--version").stdout == f"footpath {version}\n"
    assert f"\n## {version}\n" in (ROOT / "CHANGELOG.md").read_text()
