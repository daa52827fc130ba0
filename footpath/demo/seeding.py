"""Filling a store with the sample site's history, goals, catalog and models."""

from datetime import datetime

from footpath.demo import SITE_NAME
from footpath.demo.content import APPLICATION_FORM, BOOKING, FEE_TABLE
from footpath.demo.history import simulate
from recommender.crawler.runner import Crawler
from recommender.learner.refit import Learner
from recommender.settings import Goal, Settings
from recommender.site import Site
from recommender.store import goals
from recommender.store.redis.connection import Store
from recommender.store.views import log

_ADMISSIONS = "/study/undergraduate/admissions/"
_GOALS: dict[str, Goal | tuple[str, ...]] = {
    "Applied": Goal(link=APPLICATION_FORM),
    "Booked an open day": Goal(event=BOOKING),
    "Downloaded the fees": Goal(link=FEE_TABLE),
    "Found our address": Goal(page="/about/contact/"),
    "Applying": ("/study/undergraduate/$", f"{_ADMISSIONS}$", f"{_ADMISSIONS}how-to-apply/", "Applied"),
}


def seed(store: Store, origin: str, settings: Settings, now: datetime) -> Site:
    """Make the demo ready to serve. The history and the training of an earlier start are kept."""
    site, site_store = Site(SITE_NAME, origin), store.add_site(SITE_NAME)
    if log.is_empty(site_store):
        log.append(site_store, simulate(now))
    if not goals.goals(site_store):
        for name, made in _GOALS.items():
            goals.add(site_store, name, made)
    Crawler(site, site_store, settings).crawl_once()
    learner = Learner(site_store, settings)
    learner.resume()
    learner.refit()
    return site
