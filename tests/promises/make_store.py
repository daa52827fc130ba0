"""Writes a release's sample store: `python -m tests.promises.make_store ARCHIVE`, in that release's checkout.

It uses only the command and HTTP, as an operator and visitors would. The archive gets the data folder and a backup,
with what that release answered from them.
"""

import json
import sys
import tarfile
import tempfile
from pathlib import Path

from tests.rigs.logs import line
from tests.rigs.origin import Origin, page
from tests.rigs.product import ALL_ROLES, Running, footpath, invoke, report, suggested, until, walk
from tests.rigs.shop import PAGES, shop_trails

COOKIE = {"Cookie": f"footpath={'5a' * 16}"}
TRAILS = '{"trail": ["/door/3", "/hub"]}\n{"visitor": "7", "trail": ["/door/5", "/hub"]}\n'
_EVENT = {"@context": "https://schema.org", "@type": "Event", "name": "Tea tasting", "startDate": "2099-05-04T18:00"}
LISTED, POPULAR = "/item/214821026", "/video/dQw4w9WgXcQ5x7Lm"  # open by the crawl, and by an import
SITE = {
    "/": page("Shop", *PAGES, "/tasting", "/pinned", "/banned", LISTED),
    "/tasting": page("Tasting", "/", head=f'<script type="application/ld+json">{json.dumps(_EVENT)}</script>'),
    **{url: page(f"Page {url}", "/", "/banned") for url in (*PAGES, "/pinned", "/banned", LISTED)},
}


def answers(data):
    """What the commands say of a store."""
    return {name: invoke(*name.split(), "--data", data) for name in ("export", "imports")}


def import_files(folder):
    rows = [f"{one},{1_700_000_000 + one * 100 + step},{url}" for one, trail in enumerate(shop_trails(400))
            for step, url in enumerate(trail)]  # fmt: skip
    (folder / "table.csv").write_text("\n".join(["visitor,time,url", *rows]))
    steps = [("/hub", None), ("/goal/1", "http://127.0.0.1/hub"), ("/goal/2", "http://127.0.0.1/hub")]
    (folder / "access.log").write_text("".join(line(20 * at, *step) for at, step in enumerate(steps)))
    for name in ("table.csv", "access.log"):
        invoke("import", name, "--site", "http://127.0.0.1", "--data", "data", cwd=folder)


def goals(running):
    """The visits that reached each goal, and each step of the funnel."""
    tables = running.admin().get("/api/goals", params={"range": "all"}).raise_for_status().json()["tables"]
    return {name: [row["visits"] for row in tables[name]] for name in ("goals", "funnel_buy")}


def _import_and_erase(folder):
    """Import a log with a popular page and a private one, and erase its last visitor."""
    hits = [line(900 + at, POPULAR, address=f"203.0.113.{at}") for at in range(12)]
    hits += [line(950, "/orders/918273645?utm_campaign=spring"), line(990, "/erased", address="203.0.113.99")]
    (folder / "later.log").write_text("".join(hits))
    invoke("import", "later.log", "--site", "http://127.0.0.1", "--data", "data", cwd=folder)
    views = map(json.loads, invoke("export", "--data", folder / "data").splitlines())
    invoke("erase", next(view["visitor"] for view in views if view["url"] == "/erased"), "--data", folder / "data")


def _browse(running):
    until(lambda: suggested(running.client(), "/", "calendar"))
    for number in range(40):
        walk(running.client(number), "/", "/hub", active_ms=1000 + number)
    full = {"from": "/hub", "link": "0123abcd-0", "suggested": "next", "cached": True, "back": True, "status": 203}
    full |= {"active_ms": 9000, "scrolls": 3, "depth": 80, "copies": 1, "shown": ["next"], "clicks": ["0123abcd-1"]}
    remembered = running.client(headers=COOKIE)
    reports = [report("/tasting", **full), report("/", **{"from": "https://search.example/"})]
    remembered.post("/_footpath/events", json=reports).raise_for_status()
    buyer = running.client(77, headers={"Accept-Language": "nb", "CF-IPCountry": "NO"})
    walk(buyer, "/?utm_campaign=spring&utm_source=news&utm_medium=email", "/?s=green+tea", LISTED, "/reset/a1B2c3D4e5")
    walk(buyer, "/goal/1", events=["Bought"], targets=["https://pay.example/now", "/files/terms.pdf"])
    operator = running.operator()
    for form in (
        {"action": "add", "name": "Bought", "kind": "event", "pattern": "Bought"},
        {"action": "add", "name": "Terms", "kind": "link", "pattern": "*.pdf"},
        {"action": "add_funnel", "name": "Buy", "steps": "/item > Bought"},
    ):
        assert not operator.post("goals", data=form).is_error
    for kind, pattern in (("pin", "/pinned"), ("ban", "/banned")):
        assert not operator.post("suggestions", data={"action": "add", "kind": kind, "pattern": pattern}).is_error
    until(lambda: suggested(running.client(), "/door/1")[:1] == ["/pinned"])
    return until(lambda: remembered.get("/_footpath/calendar").json()["subscription"])


def main(out):
    with tempfile.TemporaryDirectory() as name:
        folder, origin = Path(name), Origin(SITE, None)
        data = folder / "data"
        settings = {"holdout": 0.01, "search_terms": True, "country_header": "CF-IPCountry"}
        running = Running(folder, "serve", origin.url, roles=ALL_ROLES, **settings).wait()
        subscription = _browse(running)
        until(lambda: goals(running)["goals"] == [1, 1])
        reached = goals(running)
        running.stop()
        # An erasure seals its shard's stream into a block, so the store has reports in both forms.
        for visitor in sorted({view["visitor"] for view in running.views() if view["url"] == "/hub"})[:6]:
            invoke("erase", visitor, "--data", data)
        import_files(folder)
        _import_and_erase(folder)
        invoke("train", "--data", data)
        invoke("backup", folder / "footpath.backup", "--data", data)
        expected = answers(data) | {"subscription": subscription, "goals": reached}
        expected["recommend"] = footpath("recommend", "--batch", "-", "--top", 1, "--data", data, stdin=TRAILS).stdout
        running = Running(folder, "serve", origin.url, roles="proxy").wait()
        until(lambda: (data / "snapshots" / "127.0.0.1").exists())
        running.stop()
        running = Running(folder, "serve", origin.url, roles="proxy", redis=f"unix://{folder}/absent.sock").wait()
        walk(running.client(headers=COOKIE), "/spooled")
        running.stop()
        origin.close()
        (folder / "expected.json").write_text(json.dumps(expected))
        (data / "redis" / "redis.log").unlink()
        with tarfile.open(out, "w:xz") as archive:
            for kept in ("data", "footpath.backup", "expected.json", "later.log"):
                archive.add(folder / kept, kept)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
