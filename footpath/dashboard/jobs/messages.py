"""The messages between the dashboard and a job's process, each a line of JSON."""

from msgspec import Struct

from recommender.analysis.report import Report
from recommender.catalog.page import Page
from recommender.settings import Settings


class JobRequest(Struct, frozen=True):
    task: str
    settings: Settings
    catalog: dict[str, Page]
    size: int  # of the views, which follow in Arrow's format


class JobMessage(Struct, frozen=True, omit_defaults=True):
    stage: str = ""
    failure: str = ""
    report: Report | None = None
