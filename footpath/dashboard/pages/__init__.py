"""The dashboard's pages, in the order of the menu. Each is one module with a `PAGE`."""

from footpath.dashboard.pages import (
    analyses,
    fixes,
    goals,
    health,
    journeys,
    lists,
    log,
    overview,
    site_map,
    site_pages,
    suggestions,
    together,
)

PAGES = (
    overview.PAGE,
    log.PAGE,
    site_pages.PAGE,
    goals.PAGE,
    journeys.PAGE,
    site_map.PAGE,
    fixes.PAGE,
    suggestions.PAGE,
    lists.PAGE,
    analyses.PAGE,
    health.PAGE,
)  # fmt: skip
SHARED_PAGES = together.PAGE, health.PAGE  # all that a shared proxy has
