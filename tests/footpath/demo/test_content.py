from datetime import datetime

import httpx

from footpath.demo.content import pages
from footpath.demo.server import serving
from recommender.catalog import reader
from recommender.catalog.events.event import Event
from recommender.catalog.targets import Resolver
from recommender.site import Site
from recommender.urls import UrlRules


def test_every_planted_event_is_found_and_no_other_date():
    today = datetime.now().astimezone().date()
    planted = {
        path: Event(page.title, f"{day}T{page.event.start}", f"{day}T{page.event.end}", page.event.place)
        for path, page in pages().items()
        if (day := page.event and page.event.day(today))
    }
    with serving() as url, httpx.Client(base_url=url, trust_env=False) as client:
        resolver = Resolver(Site.at(url), UrlRules())
        found = {
            path: reader.read(client.get(path).content, url.rstrip("/") + path, resolver).events for path in pages()
        }
    assert len(planted) == 8
    assert {path: found[path] for path in planted} == {path: [event] for path, event in planted.items()}
    listed = {(event.url, event.name, event.start) for path in found.keys() - planted.keys() for event in found[path]}
    assert listed == {(path, event.name, event.start[:10]) for path, event in planted.items()}
