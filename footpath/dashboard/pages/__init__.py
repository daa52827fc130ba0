"""One module to a page, each with a `PAGE`. The menu has them in this order."""

from footpath.dashboard.pages import log, overview, site_pages

PAGES = (
    overview.PAGE,
    log.PAGE,
    site_pages.PAGE,
)  # fmt: skip
