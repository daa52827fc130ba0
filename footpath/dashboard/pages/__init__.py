"""One module to a page, each with a `PAGE`. The menu has them in this order."""

from footpath.dashboard.pages import overview

PAGES = (
    overview.PAGE,
)  # fmt: skip
