"""A dashboard in the test's own process."""

import json

import polars as pl

from footpath.dashboard.data.directory import Directory
from footpath.dashboard.data.history import History
from footpath.dashboard.data.partition import COLUMNS, build
from footpath.dashboard.data.selection import Selection
from footpath.dashboard.web.access import Access, DashboardConfig
from footpath.dashboard.web.frame import Frame
from recommender.settings import Settings
from recommender.site import Site
from recommender.store.views.table import EARLIEST, LATEST
from tests.rigs.history import table


def selection_of(views, start=EARLIEST, end=LATEST):
    """Views as the dashboard holds them, with no store."""
    partition = build(
        EARLIEST, LATEST, table(views).select(COLUMNS), [], lambda urls: urls.cast(pl.Categorical), {}, 0, 0.2
    )
    return Selection(History([partition], Directory({}, 0), None, None, 0, 0), start, end)


class Dashboard:
    def __init__(self, store, site_store, **settings):
        sites = (Site(site_store.name, "http://127.0.0.1:1"),)
        self.frame = Frame(DashboardConfig(sites, Settings(**settings), store.url, access=Access("", "", 0)))

    def data(self, name, posted=None, status=200, /, **parameters):
        answer = self.frame.answer(name, parameters, posted, True)
        assert answer.status_code == status, answer.body
        return json.loads(answer.body)

    def error(self, name, posted=None, /, **parameters):
        return self.data(name, posted, 400, **parameters)["error"]

    def text(self, name, /, **parameters):
        answer = self.frame.answer(name, parameters, None, False)
        assert answer.status_code == 200, answer.body
        return answer.body.decode()
