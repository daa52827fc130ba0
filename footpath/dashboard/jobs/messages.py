"""What the two processes tell each other, as a line of JSON each."""

from msgspec import Struct

from recommender.analysis.report import Report
from recommender.catalog.page import Page
from recommender.settings import Settings


class Order(Struct, frozen=True):
    task: str
    settings: Settings
    catalog: dict[str, Page]
    size: int  # of the views, which follow in Arrow's format


class Word(Struct, frozen=True, omit_defaults=True):
    stage: str = ""
    failure: str = ""
    report: Report | None = None
