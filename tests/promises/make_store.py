"""Writes the sample store of one format: `python -m tests.promises.make_store FOLDER`, in the release's checkout.

It uses only the command and HTTP, as an operator and visitors would. The folder gets the data folder and a backup
in `store.tar.xz`, with what that release answered from them.
"""

import json
import sys
import tarfile
import tempfile
from pathlib import Path

from tests.rigs.logs import line
from tests.rigs.origin import Origin, page
from tests.rigs.product import ALL_ROLES, Running, footpath, report, suggested, until, walk
from tests.rigs.shop import PAGES, shop_trails

COOKIE = {"Cookie": f"footpath={'5a' * 16}"}
TRAILS = '{"trail": ["/door/3", "/hub"]}\n{"visitor": "7", "trail": ["/door/5", "/hub"]}\n'
_EVENT = {"@context": "https://schema.org", "@type": "Event", "name": "Tea tasting", "startDate": "2099-05-04T18:00"}
SITE = {
    "/": page("Shop", *PAGES, "/tasting", "/pinned", "/banned"),
    "/tasting": page("Tasting", "/", head=f'<script type="application/ld+json">{json.dumps(_EVENT)}</script>'),
    **{url: page(f"Page {url}", "/", "/banned") for url in (*PAGES, "/pinned", "/banned")},
}


def answers(data):
    """What the commands say of a store."""
    return {name: run(*name.split(), "--data", data) for name in ("export", "imports")}


def run(*arguments, **options):
    done = footpath(*arguments, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


def import_files(folder):
    rows = [f"{one},{1_700_000_000 + one * 100 + step},{url}" for one, trail in enumerate(shop_trails(400))
            for step, url in enumerate(trail)]  # fmt: skip
    (folder / "table.csv").write_text("\n".join(["visitor,time,url", *rows]))
    steps = [("/hub", None), ("/goal/1", "http://127.0.0.1/hub"), ("/goal/2", "http://127.0.0.1/hub")]
    (folder / "access.log").write_text("".join(line(20 * at, *step) for at, step in enumerate(steps)))
    for name in ("table.csv", "access.log"):
        run("import", name, "--site", "http://127.0.0.1", "--data", "data", cwd=folder)


def _browse(running):
    until(lambda: suggested(running.client(), "/", "calendar"))
    for number in range(40):
        walk(running.client(number), "/", "/hub", active_ms=1000 + number)
    full = {"from": "/hub", "link": "0123abcd-0", "suggested": "next", "cached": True, "back": True, "status": 203}
    full |= {"active_ms": 9000, "scrolls": 3, "depth": 80, "copies": 1, "shown": ["next"], "clicks": ["0123abcd-1"]}
    remembered = running.client(headers=COOKIE)
    reports = [report("/tasting", **full), report("/", **{"from": "https://search.example/"})]
    remembered.post("/_footpath/events", json=reports).raise_for_status()
    operator = running.operator()
    for kind, pattern in (("pin", "/pinned"), ("ban", "/banned")):
        assert not operator.post("suggestions", data={"action": "add", "kind": kind, "pattern": pattern}).is_error
    until(lambda: suggested(running.client(), "/door/1")[:1] == ["/pinned"])
    return until(lambda: remembered.get("/_footpath/calendar").json()["subscription"])


def main(out):
    with tempfile.TemporaryDirectory() as name:
        folder, origin = Path(name), Origin(SITE, None)
        data = folder / "data"
        running = Running(folder, "serve", origin.url, roles=ALL_ROLES, holdout=0.01).wait()
        subscription = _browse(running)
        running.stop()
        # An erasure seals its shard's stream into a block, so the store has reports in both forms.
        for visitor in sorted({view["visitor"] for view in running.views() if not view["remembered"]})[:6]:
            run("erase", visitor, "--data", data)
        import_files(folder)
        run("train", "--data", data)
        run("backup", folder / "footpath.backup", "--data", data)
        expected = answers(data) | {"subscription": subscription}
        expected["recommend"] = run("recommend", "--batch", "-", "--top", 1, "--data", data, stdin=TRAILS)
        running = Running(folder, "serve", origin.url, roles="proxy").wait()
        until(lambda: (data / "snapshots" / "127.0.0.1").exists())
        running.stop()
        running = Running(folder, "serve", origin.url, roles="proxy", redis=f"unix://{folder}/absent.sock").wait()
        walk(running.client(headers=COOKIE), "/spooled")
        running.stop()
        origin.close()
        (folder / "expected.json").write_text(json.dumps(expected))
        (data / "redis" / "redis.log").unlink()
        with tarfile.open(out / "store.tar.xz", "w:xz") as archive:
            for kept in ("data", "footpath.backup", "expected.json"):
                archive.add(folder / kept, kept)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
