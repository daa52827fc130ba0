from pathlib import Path

from tests.rigs import acl
from tests.rigs.origin import page
from tests.rigs.product import ALL_ROLES, suggested, until, walk

SITE = {"/": page("Home", "/a"), "/a": page("A", "/")}


def test_the_manual_has_the_rules():
    assert "\n".join(acl.rules()) in (Path(__file__).parents[4] / "docs/scaling.md").read_text()


def test_the_whole_job_needs_no_other_command(managed, start, origin, command, tmp_path):
    server = managed("--appendonly", "yes")
    url = server.url_for(*acl.rules()) + "/1"
    running = start("serve", origin(SITE).url, roles=ALL_ROLES, redis=url, identify="always")
    visitor = running.client()
    walk(visitor, "/", "/a")
    until(lambda: suggested(running.client(2), "/"))
    assert "redis_up 1" in running.admin().get("/metrics").text
    for name in ("overview", "health", "suggestions"):
        running.admin().get(f"/api/{name}").raise_for_status()
    (table := tmp_path / "table.csv").write_text("visitor,time,url\nann,2020-01-01T00:00:00Z,/old\n")
    command("import", table, redis=url)
    command("backup", tmp_path / "backup", redis=url)
    command("erase", running.views(redis=url)[0]["visitor"], redis=url)
    command("imports", "--undo", 1, redis=url)
    command("expire", redis=url)
    assert visitor.post("/_footpath/erase").json() == {"erased": 2}
    assert running.stop() == 0
    server.admin.flushall()
    command("restore", tmp_path / "backup", redis=url)
    assert len(running.views(redis=url)) == 3
    assert server.admin.execute_command("ACL", "LOG") == []
