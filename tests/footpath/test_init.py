"""The Python API."""

import subprocess
import sys

import pytest

import footpath
from footpath.storage import open_store
from tests.rigs.shop import import_shop

HEAVY = {"numpy", "scipy", "polars", "sklearn", "mitmproxy", "redis", "jinja2"}


def loaded_by(code):
    script = f"import atexit, sys; atexit.register(lambda: print(*sys.modules, file=sys.stderr)); {code}"
    return set(
        subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stderr.split()
    )


@pytest.mark.slow
def test_names_are_imported_only_when_used():
    assert not (HEAVY | {"recommender", "msgspec"}) & loaded_by("import footpath; dir(footpath)")
    assert not HEAVY & loaded_by("from footpath.commands.app import app; app(['analyze', 'order', '--help'])")
    assert HEAVY & loaded_by("from footpath import analyze_order, read_trails") <= {"numpy", "scipy"}


def test_every_listed_name_is_there_and_no_other():
    assert dir(footpath) == sorted([*footpath._HOMES, "__version__"])
    assert all(getattr(footpath, name) for name in footpath.__all__)
    with pytest.raises(ImportError, match="analyse_order"):
        from footpath import analyse_order  # noqa: F401


@pytest.mark.slow
def test_a_site_is_read_from_a_folder_or_from_redis(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    import_shop(tmp_path / "data", 60)
    site = footpath.read_site(data=tmp_path / "data", topics={"/door": "In", "*": "Rest"})
    assert (site.views.height, len(site.trails()), site.trails("rules").names) == (240, 60, ["In", "Rest"])
    with pytest.raises(footpath.FootpathError, match="Too little data to evaluate"):
        site.evaluate()
    with open_store(site.settings) as store:
        url = f"unix://{store.redis.connection_pool.connection_kwargs['path']}"
        assert footpath.read_site("https://example.org", redis=url).views.equals(site.views)
        with pytest.raises(footpath.FootpathError, match="It holds: example"):
            footpath.read_site("other.example", redis=url)
