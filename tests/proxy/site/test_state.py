import asyncio
import threading

import pytest
from mitmproxy import http

from proxy.routes.call import Call
from proxy.routes.suggest import Suggest
from proxy.site.permissions import Permissions
from proxy.site.state import Arrival, ServedSite
from proxy.tracking.identity import DailyPseudonyms, Identity
from recommender.learner.fitting import fit
from recommender.settings import Settings
from recommender.site import Site
from recommender.store import catalog, snapshots
from tests.rigs.history import catalog_of, page, table

SNAPSHOT = fit(table([]), catalog_of(page("/", "/a /b/"), page("/a"), page("/b/", href="/b/index.html")), Settings())


@pytest.mark.parametrize(
    ("agent", "state", "expected"),
    [("Firefox", "anonymous", ["/a", "/b/"]), ("Googlebot/2.1", "anonymous", []), ("Firefox", "off", [])],
)
def test_the_crawler_hears_of_what_people_were_offered(site_store, tmp_path, agent, state, expected):
    snapshots.publish(site_store, SNAPSHOT.to_bytes())
    served, stopped = ServedSite(Site.at("http://a.test"), site_store, Settings(data=str(tmp_path))), threading.Event()
    stopped.set()
    served.follow(stopped)
    request = http.Request.make("GET", "http://a.test/_footpath/suggest?url=/", headers={"user-agent": agent})
    call = Call(
        request, Arrival(served, "http://a.test", "http://a.test", "::1"), Identity(state), Permissions([served], bool)
    )
    assert b"/b/index.html" in asyncio.run(Suggest(DailyPseudonyms(), {})(call)).content
    served.follow(stopped)
    assert sorted(catalog.take_offered(site_store)) == expected
