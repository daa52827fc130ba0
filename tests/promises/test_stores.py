"""What a release stored opens whole in every later one. `make_store.py` wrote each archive, in its release."""

import json
import shutil
import tarfile
from pathlib import Path

import pytest

from tests.promises.make_store import COOKIE, LISTED, POPULAR, SITE, TRAILS, answers, goals, import_files
from tests.rigs.product import ALL_ROLES, invoke, suggested, until, walk

STORES = sorted(Path(__file__).parent.glob("format-*/store-*.tar.xz"))
FOR_EVER = 1200  # months, or the samples would expire


@pytest.fixture(params=STORES, ids=lambda archive: archive.name.removesuffix(".tar.xz"))
def expected(request, tmp_path):
    """What the release answered from the data folder that is now in `tmp_path`."""
    with tarfile.open(request.param) as archive:
        archive.extractall(tmp_path, filter="data")
    return json.loads((tmp_path / "expected.json").read_text())


@pytest.fixture(params=["data folder", "backup"])
def data(request, expected, tmp_path):
    if request.param == "backup":
        shutil.rmtree(tmp_path / "data")
        invoke("restore", tmp_path / "footpath.backup", "--data", tmp_path / "data")
    return tmp_path / "data"


def _lines(text):
    return [json.loads(line) for line in text.splitlines()]


def _best(recommended):
    return [(line["items"][0]["url"], line["items"][0]["public"]) for line in _lines(recommended)]


def test_it_opens_whole(data, expected, start, origin):
    found, views = answers(data), _lines(expected["export"])
    assert found["imports"] == expected["imports"]
    # A later release may add fields.
    assert [{name: view[name] for name in views[0]} for view in _lines(found["export"])] == views
    added = (
        "campaign utm_source utm_medium browser os language country search events targets impressions values".split()
    )
    assert {view[name] for view in _lines(found["export"]) for name in added if name not in views[0]} <= {None}

    (trails := data.with_name("trails.jsonl")).write_text(TRAILS)
    recommended = invoke("recommend", "--batch", trails, "--top", 1, "--data", data)
    assert _best(recommended) == _best(expected["recommend"])

    # With no learner there is no crawl, so all that is shown comes from the store.
    visitor = start("serve", origin().url, roles="proxy").client(headers=COOKIE)
    offered = until(lambda: suggested(visitor, "/door/1"))
    assert offered[0] == "/pinned"
    assert "/hub" in offered
    assert "/banned" not in offered
    assert "SUMMARY:Tea tasting" in visitor.get(expected["subscription"]).text
    assert {"/tasting", "/"} <= {view["url"] for view in visitor.get("/_footpath/me").json()["latest"]}


def test_serving_it_takes_no_step_by_the_operator(expected, tmp_path, start, origin):
    token = (tmp_path / "data" / "admin-token").read_text().strip()
    running = start("serve", origin(SITE).url, roles=ALL_ROLES, retention_months=FOR_EVER)
    visitor = running.client(headers=COOKIE)
    until(lambda: "/hub" in suggested(visitor, "/door/1"))
    until(lambda: visitor.get("/_footpath/me").json().get("count") == 3, pause=1)  # one waited in the spool
    assert running.admin().get("/api/overview", headers={"Authorization": f"Bearer {token}"}).is_success
    assert len(running.views()) == len(_lines(expected["export"])) + 1
    if "goals" in expected:  # 0.1.0 had neither goals nor open pages
        assert goals(running) == expected["goals"]
        walk(visitor, LISTED, POPULAR)
        assert [view["url"] for view in running.views()[-2:]] == [LISTED, POPULAR]


@pytest.mark.slow
def test_importing_its_files_again_doubles_nothing(expected, tmp_path):
    import_files(tmp_path)
    for log in tmp_path.glob("later.log"):  # it also holds a visitor who was erased
        invoke("import", log, "--site", "http://127.0.0.1", "--data", tmp_path / "data")
    assert len(_lines(invoke("export", "--data", tmp_path / "data"))) == len(_lines(expected["export"]))
