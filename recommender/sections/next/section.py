"""Making the list. It is content alone on a page with no history, and moves to behaviour as that page's visits grow."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from typing import ClassVar, Self

import numpy as np

from recommender.arrays import NOTHING, Ints, Vector
from recommender.content.model import PageKind
from recommender.models import popularity
from recommender.sections.base import Choice, Evidence, Section
from recommender.sections.context import Context, Visit
from recommender.sections.next.addresses import meant, way_home
from recommender.sections.next.pins import Pins
from recommender.sections.next.reasons import Reasons
from recommender.sections.next.ways import Ways

# Every candidate is valued as the share of visitors whom it would serve. For the best related page that is a guess,
# which fades as a page's own visitors come in. It keeps a floor, since nobody could open what was never linked.
RELATED_AT_FIRST, RELATED_AT_LAST = 0.15, 0.03
HALF_VISITORS = 20  # at which the guess has faded halfway
FURTHER_LINK = 0.25  # a factor for each further step that is a link on the page, where it can be seen anyway
UNTOLD = 0.05  # a factor for a way that visitors take as much from anywhere, where the content offers better
_RANKED = 24  # of the ranker's pages


class Next(Section, frozen=True):
    ID: ClassVar = "next"
    LABELS: ClassVar = {
        "next": "Suggested",
        "reason_often_next": "Often opened next",
        "reason_destination": "Where people go from here",
        "reason_linked": "Linked from this page",
        "reason_opened_next": "Has been opened from here",
        "reason_after": "People go there after {title}",
        "reason_ahead": "May be where you are heading",
        "reason_popular": "Popular on this site",
        "reason_home": "Linked from the home page",
        "reason_related": "On a related subject",
        "reason_within": "In this part of the site",
        "reason_start": "A good place to start",
        "reason_meant": "Has a similar address",
        "reason_pinned": "Recommended by this site",
    }

    ways: Ways
    popular: Ints

    @classmethod
    def fit(cls, evidence: Evidence, earlier: Self | None) -> Self:
        return cls(Ways.fit(evidence), popularity.most_visited(evidence.trails.audience, evidence.models.pages.public))

    def choose(self, context: Context, visit: Visit) -> list[Choice]:
        limit = context.settings.suggestions
        choices = meant(context, visit) if visit.missing else []
        choices = choices or list(islice(visit.fresh(self._candidates(context, visit)), limit))
        choices = choices or list(islice(visit.fresh(self._last_resort(context, visit)), limit))
        pins = context.cached(Pins, lambda: Pins(context.models, context.settings.pin))
        return pins.lead(choices or way_home(context, visit), visit, limit)

    def _candidates(self, context: Context, visit: Visit) -> Iterator[Choice]:
        """The pages that are worth showing, best first, and then what may fill the list."""
        content, reasons = context.models.content, Reasons(self.ways, context, visit)
        if visit.current is not None:
            values = self._values(context, visit, visit.current)
            yield from map(reasons.choice, sorted(values, key=values.__getitem__, reverse=True))
        # A caller may not know the status. The list in <noscript> is the same for all unknown pages.
        if visit.current not in context.pages.languages and not (visit.missing or visit.hurried):
            yield from meant(context, visit)
        ranked = _ranked(context, visit).pages
        yield from map(reasons.choice, content.ordinary(ranked))
        if visit.current is not None and content.is_bare[visit.current]:
            # A page that is nothing but links is there to lead on, be it to listings.
            yield from map(reasons.choice, ranked[content.kinds[ranked] != PageKind.FURNITURE].tolist())
        yield from (Choice(page, "reason_popular") for page in content.ordinary(self.popular))
        if content.home >= 0:
            linked = context.models.links.row(content.home).pages
            for page in content.ordinary(content.rows.row(content.home).pages):
                yield Choice(page, "reason_home" if page in linked else "reason_start")
        yield from map(reasons.choice, ranked[content.kinds[ranked] == PageKind.CONTENT].tolist())

    def _last_resort(self, context: Context, visit: Visit) -> Iterator[Choice]:
        """Where no content is left to offer, listings are the real answer."""
        content, links = context.models.content, context.models.links
        ranked, linked = (
            _ranked(context, visit).pages,
            (links.row(content.home) if content.home >= 0 else NOTHING).pages,
        )
        listings = ranked[content.kinds[ranked] != PageKind.FURNITURE].tolist()
        yield from map(Reasons(self.ways, context, visit).choice, listings)
        yield from (
            Choice(page, "reason_home") for page in linked[content.kinds[linked] != PageKind.FURNITURE].tolist()
        )

    def _values(self, context: Context, visit: Visit, here: int) -> dict[int, float]:
        content, visitors = context.models.content, float(context.models.traversals.totals[here])
        pages, scores = content.rows.row(here)
        if is_hub := content.kinds[here] != PageKind.CONTENT and len(pages) > 0:
            scores = scores * np.sqrt(1 + self.ways.readers[pages])  # below a hub, what people read is best
            scores /= scores.max()
        guess = RELATED_AT_LAST + (RELATED_AT_FIRST - RELATED_AT_LAST) * HALF_VISITORS / (HALF_VISITORS + visitors)
        values = defaultdict(float, Vector(pages, scores * guess).as_dict())
        untold = UNTOLD if is_hub or len(content.alike_to(here).pages) else 1.0
        for page, worth in self.ways.destinations(visit, untold).items():
            values[page] += worth
        if telling := self.ways.steps.row(here).as_dict():
            ranked = _ranked(context, visit)
            telling = dict.fromkeys(content.ordinary(ranked.pages), 0.0) | telling
            steps = {
                page: chance * max(telling[page], untold)
                for page, chance in ranked.as_dict().items()
                if page in telling
            }
            linked, factor = set(visit.links.pages.tolist()), 1.0
            for page in sorted(steps, key=steps.__getitem__, reverse=True):
                values[page] += steps[page] * (factor if page in linked else 1)
                factor *= FURTHER_LINK if page in linked else 1
        return values


def _ranked(context: Context, visit: Visit) -> Vector:
    """The public pages that are likeliest to be opened next, with their chances."""
    pages, scores = visit.scores
    public = context.pages.public[pages]
    return Vector(pages[public], scores[public] / max(float(scores.sum()), 1)).best(_RANKED)
