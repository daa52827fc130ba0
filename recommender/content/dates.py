"""When a site's articles were published, and how far they look like news."""

import re
import time

import numpy as np

from recommender.arrays import Floats
from recommender.catalog.events.cues import NEWS
from recommender.catalog.page import Role
from recommender.content.corpus import Corpus
from recommender.view import DAY_SECONDS

MIN_DAYS = 4  # with fewer dates, they are probably those on which the site was built
DAILY, WEEKLY = 1.5, 7  # days between the latest articles: on a site of news, and on one that may be anything
_LATEST = 30
_DAY_IN_ADDRESS = re.compile(r"/\d{4}[/-]\d\d[/-]\d\d[/-]")
_RELEASE = re.compile(r"\b(?:v?\d+\.\d+(?:\.\d+)?\b(?! ?(?:%|[a-z]{1,3}\b))|release[ds]?\b|announc|changelog)", re.I)


def published(corpus: Corpus) -> Floats:
    """For each page of content, its day in seconds since 1970, or NaN."""
    found = np.full(corpus.size, np.nan)
    dates = corpus.pages.dates
    found[list(dates)] = np.array(list(dates.values()), "datetime64[D]").astype(np.int64) * DAY_SECONDS
    found[~corpus.is_content | (found > time.time() + DAY_SECONDS)] = np.nan
    return found if len(np.unique(found[~np.isnan(found)])) >= MIN_DAYS else np.full(corpus.size, np.nan)


def news_share(corpus: Corpus, published: Floats) -> float:
    """Score from 0 to 1 how much the articles look like news: by markup, addresses and titles, or by their pace."""
    if not len(dated := np.flatnonzero(~np.isnan(published))):
        return 0.0
    days = np.unique(published[dated])[-_LATEST:] / DAY_SECONDS
    by_pace = np.interp(np.median(np.diff(days)), (DAILY, WEEKLY), (1, 0))
    sample = dated[:: len(dated) // 500 + 1].tolist()
    # One post in two is enough: a project's blog has essays between its releases.
    return float(max(by_pace, min(1, 2 * np.mean([_is_news(corpus, page) for page in sample]))))


def _is_news(corpus: Corpus, page: int) -> bool:
    url = corpus.pages.urls[page]
    folders = url.rstrip("/").rpartition("/")[0].replace("blog", "")
    is_filed = NEWS.within(folders) or _DAY_IN_ADDRESS.search(url)
    return bool(
        corpus.roles[page] == Role.NEWS or is_filed or _RELEASE.search(f"{corpus.pages.titles[page]} {folders}")
    )
