"""The summary of an import: how many lines were kept, and how many were dropped for each reason."""

from collections import Counter

from msgspec import Struct, field

# A line counts under one reason only.
REASONS = {
    "unreadable": "not a request or a complete row",
    "time": "a time in the future",
    "other_site": "for another site",
    "method": "not a GET",
    "status": "not successful",
    "event": "an event that is not a page view",
    "not_a_page": "not a page: an image, script, download or the like",
    "robot": "by a robot",
    "background": "fetched by a page's script, or ahead of a click",
    "monitor": "repeated like clockwork, as by a monitor",
    "scraper": "in a scraper's fast run",
    "url": "a URL that cannot be stored",
    "excluded": "under the exclude setting",
    "back_office": "a back office, login, preview or edit page",
    "staff": "by staff",
    "tracked": "covered by the tracker",
    "erased": "of a visitor whose views were erased",
    "earlier_import": "from an earlier import that read its files differently",
    "known": "already in the store",
}


class FileReport(Struct):
    name: str
    format: str
    lines: int = 0
    first_unreadable: int | None = None  # a line number


class ImportSummary(Struct):
    """The counts of an import. `lines` is `kept` plus `dropped`; blank lines, headers and remarks do not count."""

    site: str = ""
    dry_run: bool = False
    number: int | None = field(default=None, name="import")  # None when nothing was stored
    lines: int = 0
    kept: int = 0
    visitors: int = 0  # of the views that were kept
    dropped: Counter[str] = field(default_factory=Counter)
    files: list[FileReport] = []
    notes: list[str] = []
