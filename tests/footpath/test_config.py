import os

import pytest

from footpath.config import load_settings
from recommender.errors import FootpathError


@pytest.fixture(autouse=True)
def _own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in [name for name in os.environ if name.startswith("FOOTPATH_")]:
        monkeypatch.delenv(name)


def test_flags_then_variables_then_the_file(tmp_path, monkeypatch):
    text = 'workers = 2\r\nsuggestions = 2\r\npanel = "off"\r\n[labels]\r\nnext = "Ďalej"\r\n'
    (tmp_path / "footpath.toml").write_text(text, encoding="utf-8-sig")
    monkeypatch.setenv("FOOTPATH_WORKERS", "3")
    monkeypatch.setenv("FOOTPATH_SUGGESTIONS", "3")
    monkeypatch.setenv("FOOTPATH_EXCLUDE", "/admin, /cart")
    settings = load_settings(workers=4, listen=None)
    assert (settings.workers, settings.suggestions, settings.panel) == (4, 3, "off")
    assert (settings.exclude, settings.labels) == (("/admin", "/cart"), {"next": "Ďalej"})


@pytest.mark.parametrize(
    ("variable", "value", "says"),
    [
        ("FOOTPATH_IDENTIFI", "ask", "Did you mean identify"),
        ("FOOTPATH_IDENTIFY", "never", "use always or ask"),
        ("FOOTPATH_REFRESH_SECONDS", "soon", "float"),
        ("FOOTPATH_REFRESH_SECONDS", "nan", "float"),
        ("FOOTPATH_LISTEN", "8080", "HOST:PORT"),
        ("FOOTPATH_EXCLUDE", "admin", "must begin with /"),
        ("FOOTPATH_TRUSTED_PROXIES", "nginx", "network"),
        ("FOOTPATH_LABELS", '{"nxet": "x"}', "Did you mean next"),
        ("FOOTPATH_SLOTS", '{"for_you": "#x"}', "Did you mean for-you"),
        ("FOOTPATH_LABELS", "next=x", "JSON"),
        ("FOOTPATH_ORIGIN_CA", "missing.pem", "PEM"),
    ],
)
def test_a_bad_setting_is_refused_by_name(monkeypatch, variable, value, says):
    monkeypatch.setenv(variable, value)
    with pytest.raises(FootpathError, match=f"^{variable} .*{says}"):
        load_settings()


@pytest.mark.parametrize(
    ("content", "says"),
    [(b"pannel = 1", "pannel in footpath.toml"), (b"panel = off", "line 1"), (b"\xff\xfe", "UTF-8")],
)
def test_a_bad_file(tmp_path, content, says):
    (tmp_path / "footpath.toml").write_bytes(content)
    with pytest.raises(FootpathError, match=says):
        load_settings()
