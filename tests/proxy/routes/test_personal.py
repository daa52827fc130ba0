"""Seeing, erasing, backing up and restoring, through the real commands."""

import json

from recommender.store.redis.connection import Store
from recommender.store.redis.local_server import PrivateRedis
from recommender.store.views import upkeep
from tests.rigs.history import published
from tests.rigs.origin import page
from tests.rigs.product import footpath, invoke, report, suggested, until, walk

SITE = {"/": page("Home", "/a"), "/a": page("A", "/")}


def on_disk(data, *secrets):
    try:
        disk = b"".join(path.read_bytes() for path in data.rglob("*") if path.is_file())
    except FileNotFoundError:  # Redis is replacing its files
        return secrets
    return [secret for secret in secrets if secret in disk]


def test_a_visitor_and_an_operator_can_erase(start, origin):
    running = start("serve", origin(SITE).url)
    assert "views are kept for 13 months" in running.output
    site = Store(PrivateRedis(running.data).url).site("127.0.0.1")
    ann, bob, first = running.client(1), running.client(2), report("/only-ann")
    walk(bob, "/", "/only-bob")
    walk(running.client(3), "/")
    ann.post("/_footpath/events", json=[first])
    assert ann.get("/_footpath/me").status_code == 403
    ann.post("/_footpath/consent", json={"choice": "remember"})
    ann.post("/_footpath/events", json=[first])
    walk(ann, "/a")
    until(lambda: (snapshot := published(site)) and {"/only-ann", "/only-bob"} <= set(snapshot.pages.urls))

    mine = ann.get("/_footpath/me").json()
    assert (mine["count"], [view["url"] for view in mine["latest"]]) == (2, ["/a", "/only-ann"])
    assert [json.loads(line)["url"] for line in ann.get("/_footpath/me.jsonl").iter_lines()] == ["/only-ann", "/a"]
    assert ann.post("/_footpath/erase", headers={"Origin": "https://other.test"}).status_code == 403
    assert ann.post("/_footpath/erase").json() == {"erased": 2}
    walk(ann, "/a")
    left = running.views()
    assert [view["url"] for view in left] == ["/", "/only-bob", "/"]
    until(lambda: not on_disk(running.data, b"/only-ann", bytes.fromhex(first["view"])))

    running.stop()
    assert on_disk(running.data, b"/only-bob")
    assert footpath("erase", left[0]["visitor"], "--data", running.data).stdout == "Erased 2 views.\n"
    assert not on_disk(running.data, b"/only-bob", left[0]["visitor"].encode())
    assert running.views() == left[2:]


def test_backup_and_restore(start, origin, tmp_path):
    running = start("serve", origin(SITE).url)
    site = Store(PrivateRedis(running.data).url).site("127.0.0.1")
    until(lambda: suggested(running.client(), "/"))
    walk(running.client(), "/", "/a", active_ms=5)
    upkeep.seal(site, entries=1)
    walk(running.client(), "/b")
    table = "visitor,time,url\nann,2020-01-01T00:00:00Z,/old\n"
    invoke("import", "-", "--data", running.data, stdin=table)
    backup, copy = tmp_path / "backup", tmp_path / "copy"
    invoke("backup", backup, "--data", running.data)
    assert not backup.stat().st_mode & 0o077

    (tmp_path / "cut").write_bytes(backup.read_bytes()[:-9])
    assert "not a whole backup" in footpath("restore", tmp_path / "cut", "--data", copy).stderr
    invoke("restore", backup, "--data", copy)
    assert "already holds" in footpath("restore", backup, "--data", copy).stderr
    with PrivateRedis(copy).attached() as url:
        assert not Store(url).redis.keys("*salt:*")
        assert Store(url).redis.get("footpath:import-key") == site.redis.get("footpath:import-key")
    before = running.views()
    running.data = copy
    assert running.views() == before
    assert len(before) == 4
    ranked = footpath("recommend", "--batch", "-", "--data", copy, stdin='{"trail": ["/"]}\n').stdout
    assert [item["url"] for item in json.loads(ranked)["items"] if item["public"]] == ["/a"]
