"""One module to a page, each with a `PAGE`. The menu has them in this order."""

from footpath.dashboard.pages import analyses, fixes, health, journeys, log, overview, site_map, site_pages, suggestions

PAGES = (
    overview.PAGE,
    log.PAGE,
    site_pages.PAGE,
    journeys.PAGE,
    site_map.PAGE,
    fixes.PAGE,
    suggestions.PAGE,
    analyses.PAGE,
    health.PAGE,
)  # fmt: skip
