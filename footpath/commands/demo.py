from datetime import datetime
from pathlib import Path

from msgspec.structs import replace

from footpath.commands import options
from footpath.config import load_settings
from footpath.demo import SITE_NAME
from recommender.site import Site


def demo(
    listen: options.Listen = None, admin: options.Admin = None, data: options.Data = None, redis: options.Redis = None
) -> None:
    """Serve a sample site with a simulated history."""
    from footpath.demo.history import simulate
    from footpath.demo.server import serving
    from footpath.serve.startup import note, run
    from footpath.storage import open_store
    from recommender.crawler.runner import Crawler
    from recommender.learner.refit import Learner
    from recommender.store.views import log

    given = load_settings(listen=listen, admin=admin, data=data)
    settings = replace(
        given,
        data=given.data if data else str(Path(given.data, "demo")),
        redis=redis or "",
        public_url="",
        identify="always",
        mark_links=True,
        crawl_per_second=1000,
        recrawl_hours=min(given.recrawl_hours, 0.05),  # the ship's log changes every ten minutes
    )
    with serving() as origin, open_store(settings) as store:
        site, site_store = Site(SITE_NAME, origin), store.add_site(SITE_NAME)
        note("The demo is a fictional site, and its visitors' history is simulated.")
        if log.is_empty(site_store):
            log.append(site_store, simulate(datetime.now().astimezone()))
        Crawler(site, site_store, settings).crawl_once()
        Learner(site_store, settings).refit()
        run((site,), settings)
