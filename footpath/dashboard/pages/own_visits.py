"""The button that leads to the site's page for leaving out one's own visits."""

from collections.abc import Mapping

from footpath.dashboard.data.query import Query
from footpath.dashboard.data.result import Form
from recommender.errors import FootpathError

BUTTON = Form([], "Leave out my own visits", "staff", leaves=True)


def open_choice(query: Query, _: Mapping[str, str]) -> str:
    """Return the page's address. Only the site's own host can set a cookie that its reports carry."""
    if not query.address:
        raise FootpathError("This needs the proxy. Run `footpath serve`, or set public_url to its address.")
    return query.address + "/_footpath/staff"
