"""The strongest true reason for each page of the list. It comes from what was counted, whatever ranked the page."""

from recommender.arrays import Rows
from recommender.content.model import PageKind
from recommender.models.markov import SEVERAL
from recommender.ranking import fallback
from recommender.sections.base import Choice
from recommender.sections.context import Context, Visit
from recommender.sections.next.ways import Ways

OFTEN_SHARE = 0.05  # of those who left the page


class Reasons:
    def __init__(self, ways: Ways, context: Context, visit: Visit) -> None:
        self._ways, self._models, self._visit = ways, context.models, visit

    def choice(self, page: int) -> Choice:
        if reason := self._from_here(page):
            return Choice(page, reason)
        # Colleagues can share an anonymous pseudonym, so only a remembered visitor's earlier pages are named.
        earlier = [] if self._visit.visitor is None else fallback.recent(self._visit.steps)[-2::-1]
        for before in earlier:
            if before is not None and before in self._models.pages.titles and _has(self._ways.later, before, page):
                return Choice(page, "reason_after", before)
        return Choice(page, "reason_ahead")

    def _from_here(self, page: int) -> str:
        if (here := self._visit.current) is None:
            return ""
        ways, content, traversals = self._ways, self._models.content, self._models.traversals
        often = max(SEVERAL, OFTEN_SHARE * float(traversals.totals[here]))
        if traversals.rows.row(here).as_dict().get(page, 0) >= often:
            return "reason_often_next"
        if page in content.alike_to(here).pages:
            return "reason_related"
        if _has(ways.later, here, page):
            return "reason_destination"
        is_listed = _has(content.rows, here, page)
        if page in self._visit.links.pages or (is_listed and content.kinds[here] == PageKind.CONTENT):
            return "reason_linked"
        if is_listed:
            return "reason_within" if content.kinds[here] == PageKind.LISTING else "reason_start"
        return "reason_opened_next" if _has(ways.followed, here, page) else ""


def _has(rows: Rows, row: int, page: int) -> bool:
    return page in rows.row(row).pages.tolist()
