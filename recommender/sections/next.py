"""The `next` section: the ranker's best pages, each with the strongest true reason for it."""

from collections.abc import Iterator, Sequence
from itertools import islice, zip_longest
from typing import ClassVar, Self

from recommender.arrays import Ints, Vector
from recommender.models import markov, popularity
from recommender.models.markov import SEVERAL
from recommender.ranking import fallback
from recommender.sections.base import Choice, Evidence, Section
from recommender.sections.context import Context, SharedModels, Visit

OFTEN_SHARE = 0.05
_PAGES_PER_PATTERN = 250  # more than a trail holds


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

    arrivals: markov.Counts  # two or more steps on; only evidence for reasons
    popular: Ints

    @classmethod
    def fit(cls, evidence: Evidence, earlier: Self | None) -> Self:
        trails, public = evidence.trails, evidence.models.pages.public
        return cls(markov.count(trails.arrivals(), public), popularity.most_visited(trails.audience, public))

    def choose(self, context: Context, visit: Visit) -> list[Choice]:
        limit = context.settings.suggestions
        pages, scores = visit.scores()
        public = context.pages.public[pages]
        best = Vector(pages[public], scores[public]).best(limit).pages.tolist()
        choices = list(self._explained(context, visit, best))
        if len(best) < limit:
            popular = (page for page in visit.unseen(self.popular.tolist()) if page not in best)
            choices += [Choice(page, "reason_popular") for page in islice(popular, limit)]
        if not choices:
            choices = [Choice(page, "reason_home") for page in visit.unseen(context.links_of("/").pages.tolist())]
        pins = context.cached(Pins, lambda: Pins(context.models, context.settings.pin))
        return pins.lead(choices, visit, limit)

    def _explained(self, context: Context, visit: Visit, pages: Sequence[int]) -> Iterator[Choice]:
        """Give reasons from what was counted, whatever ranked the pages."""
        traversals, current = context.models.traversals, visit.current
        opened, reached = _row(traversals, current), _row(self.arrivals, current)
        often = SEVERAL if current is None else max(SEVERAL, OFTEN_SHARE * float(traversals.totals[current]))
        linked = set(visit.links.pages.tolist())
        # Colleagues can share an anonymous pseudonym, so only a remembered visitor's earlier pages are named.
        earlier = [] if visit.visitor is None else fallback.recent(visit.steps)[-2::-1]
        named = [page for page in earlier if page in context.pages.titles]
        for page in pages:
            if opened.get(page, 0) >= often:
                yield Choice(page, "reason_often_next")
            elif reached.get(page, 0) >= SEVERAL:
                yield Choice(page, "reason_destination")
            elif page in linked:
                yield Choice(page, "reason_linked")
            elif page in opened:
                yield Choice(page, "reason_opened_next")
            else:
                after = next((one for one in named if _row(self.arrivals, one).get(page, 0) >= SEVERAL), None)
                yield Choice(page, "reason_ahead" if after is None else "reason_after", after)


def _row(counts: markov.Counts, page: int | None) -> dict[int, float]:
    return {} if page is None else counts.rows.row(page).as_dict()


class Pins:
    """The pages that the operator puts at the top."""

    def __init__(self, models: SharedModels, patterns: Sequence[str]) -> None:
        pages = models.pages
        ranks = {page: rank for rank, page in enumerate(models.busiest.tolist())}

        def matches(pattern: str) -> list[int]:
            """The pages that a pattern covers: the very one that it names, then the most visited."""
            found = pages.matching([pattern])
            found.sort(key=lambda page: (pages.urls[page].rstrip("/") != pattern.rstrip("/"), ranks.get(page, 1e9)))
            return found[:_PAGES_PER_PATTERN]

        self._matches = [found for pattern in patterns if (found := matches(pattern))]

    def lead(self, choices: list[Choice], visit: Visit, limit: int) -> list[Choice]:
        """Put pinned pages first: one for each pattern, and more only while pins fill at most half of the section."""
        unseen = [list(islice(visit.unseen(found), limit)) for found in self._matches]
        firsts = {pages[0] for pages in unseen if pages}
        in_turn = dict.fromkeys(page for turn in zip_longest(*unseen) for page in turn if page is not None)
        pinned = list(in_turn)[: max(len(firsts), limit // 2)]
        others = [choice for choice in choices if choice.page not in pinned]
        return [*(Choice(page, "reason_pinned") for page in pinned), *others][:limit]
