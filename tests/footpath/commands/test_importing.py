import json

import pytest

from recommender.snapshot import Snapshot
from recommender.store import snapshots
from recommender.store.redis.connection import Store
from recommender.store.redis.local_server import PrivateRedis
from tests.rigs.logs import line
from tests.rigs.product import footpath, until

LINES = [line(n, f"/page-{n}") for n in range(5)]


@pytest.mark.slow
def test_import_list_and_undo(tmp_path):
    data = ("--data", tmp_path / "data")
    (tmp_path / "access.log").write_text("".join(LINES[:3]))
    first = footpath("import", tmp_path / "access.log", "--site", "https://example.org", *data)
    assert "3 kept" in first.stdout
    second = json.loads(footpath("import", "-", "--json", *data, stdin="".join(LINES)).stdout)
    assert (second["import"], second["kept"], second["dropped"]) == (2, 2, {"known": 3})
    assert not [path for path in data[1].rglob("*") if path.is_file() and b"192.0.2.1" in path.read_bytes()]
    assert "Import 2 also had 3 of them" in footpath("imports", "--undo", 1, *data).stdout
    assert [(row["import"], row["views"]) for row in json.loads(footpath("imports", "--json", *data).stdout)] == [
        (2, 2)
    ]
    assert not [path for path in data[1].rglob("*") if path.is_file() and b"access.log" in path.read_bytes()]


@pytest.mark.slow
def test_a_missing_file(tmp_path):
    result = footpath("import", tmp_path / "absent.log", "--data", tmp_path / "data")
    assert result.returncode == 1
    assert "absent.log is not a file" in result.stderr


def test_serve_finds_unnamed_imports_and_the_learner_finds_new_ones(tmp_path, start, origin):
    data = tmp_path / "data"
    footpath("import", "-", "--data", data, stdin=LINES[0])
    running = start("serve", origin({"/": "<title>Home</title>"}).url)
    assert "now belong to" in running.output
    footpath("import", "-", "--data", data, stdin=LINES[4])
    with PrivateRedis(data).attached() as url:
        store = Store(url)
        (site,) = map(store.site, store.site_names())
        until(lambda: snapshots.load(site))
        assert until(lambda: {"/page-0", "/page-4"} <= set(Snapshot.from_bytes(snapshots.load(site)).pages.urls))


@pytest.mark.slow
def test_a_listed_site_may_be_named_by_its_origin_and_has_its_own_rules(tmp_path):
    table = 'origin = "http://127.0.0.1:3000"\npublic_url = "https://example.org"\nexclude = ["/page-0"]'
    (tmp_path / "footpath.toml").write_text(f'data = "data"\n[[sites]]\n{table}')
    done = footpath("import", "-", "--site", "http://127.0.0.1:3000", "--dry-run", stdin="".join(LINES), cwd=tmp_path)
    assert "4 kept: page views of example.org" in done.stdout
