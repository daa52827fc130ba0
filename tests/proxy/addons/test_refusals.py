import signal

import psutil

from footpath.storage import chosen_site, open_store
from recommender.settings import Settings
from recommender.store import curation, snapshots
from tests.rigs.origin import Answer, page
from tests.rigs.product import suggested, until

REFUSALS = {f"/{status}": Answer(status=status) for status in (401, 403, 404, 410)} | {
    "/302": Answer(status=302, headers={"Location": "/login"})
}


def test_a_refused_or_banned_page_leaves_without_waiting_for_the_learner(origin, start):
    urls = [*REFUSALS, "/picky", "/banned", "/kept"]
    site = origin({"/": page("Home", *urls), **{url: page(url) for url in urls}})
    running = start("serve", site.url, refresh_seconds=3600, suggestions=20)
    client = running.client()
    until(lambda: set(suggested(client, "/")) == set(urls))

    def named():
        everywhere = client.get("/_footpath/suggest?url=/kept").text + client.get("/_footpath/map?url=/").text
        everywhere += client.get("/").text.partition("<noscript data-footpath>")[2]
        return {url for url in urls if f'"{url}"' in everywhere}

    site.routes |= REFUSALS
    site.routes["/picky"] = lambda asked: Answer(page("Picky"), 200 if "Bot" in asked.headers["User-Agent"] else 403)
    site.asked.clear()
    for url in ["/picky", "/unknown", *REFUSALS] * 3:
        assert client.get(url).status_code != 200
    until(lambda: named() == {"/picky", "/banned", "/kept"}, 15)
    checked = [asked.path for asked in site.asked if "Bot" in asked.headers["User-Agent"]]
    assert "/unknown" not in checked
    assert [checked.count(url) for url in REFUSALS] == [1] * len(REFUSALS)

    # A learner that is stopped stands for one in the middle of a long fit.
    learner = psutil.Process(running.child("learner"))
    learner.send_signal(signal.SIGSTOP)
    try:
        with open_store(Settings(data=str(running.data))) as store:
            site_store = chosen_site(store, None)
            curation.add(site_store, "ban", "/banned")
            curation.add(site_store, "pin", "/kept")
            until(lambda: suggested(client, "/") == ["/kept", "/picky"], 15)
            assert named() == {"/picky", "/kept"}
            version = snapshots.version(site_store)
            learner.send_signal(signal.SIGCONT)
            until(lambda: snapshots.version(site_store) != version, 15)
    finally:
        learner.send_signal(signal.SIGCONT)
