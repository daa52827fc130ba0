"""Filling a store with the sample site's history, catalog and models."""

from datetime import datetime

from footpath.demo import SITE_NAME
from footpath.demo.history import simulate
from recommender.crawler.runner import Crawler
from recommender.learner.refit import Learner
from recommender.settings import Settings
from recommender.site import Site
from recommender.store.redis.connection import Store
from recommender.store.views import log


def seed(store: Store, origin: str, settings: Settings, now: datetime) -> Site:
    """Make the demo ready to serve. The history and the training of an earlier start are kept."""
    site, site_store = Site(SITE_NAME, origin), store.add_site(SITE_NAME)
    if log.is_empty(site_store):
        log.append(site_store, simulate(now))
    Crawler(site, site_store, settings).crawl_once()
    learner = Learner(site_store, settings)
    learner.resume()
    learner.refit()
    return site
