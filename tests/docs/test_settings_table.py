import re
from pathlib import Path

from docs.settings_table import with_table
from footpath.config import load_settings

DOCS = Path(__file__).parents[2] / "docs"


def test_the_reference_is_current():
    document = (DOCS / "settings.md").read_text()
    assert with_table(document) == document, "run ./run build"


def test_every_example_of_settings_loads(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    defaults = load_settings()
    examples = [text for page in DOCS.glob("*.md") for text in re.findall(r"```toml\n(.*?)```", page.read_text(), re.S)]
    assert examples
    for example in examples:
        Path("footpath.toml").write_text(example)
        assert load_settings() != defaults
