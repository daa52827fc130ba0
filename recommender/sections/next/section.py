"""Making the list: the ranker's pages for the visit so far, after any pins."""

from collections.abc import Iterator
from itertools import chain, islice
from typing import ClassVar, Self

import numpy as np

from recommender.arrays import NOTHING, Ints
from recommender.content.model import Change, PageKind
from recommender.impressions import page_key
from recommender.ranking.objectives import LISTS, visit_query
from recommender.ranking.queries import UNKNOWN
from recommender.ranking.signals.readings import Readings
from recommender.ranking.signals.recency import Recency
from recommender.sections.base import Evidence, Section
from recommender.sections.cards import explained
from recommender.sections.choices import Choice
from recommender.sections.context import Context
from recommender.sections.next.addresses import Addresses, meant, way_home
from recommender.sections.next.pins import Pins
from recommender.sections.next.trials import Contender, as_before, with_trials
from recommender.sections.visit import Visit

BARE_PAGE = 20  # distinct words


class Next(Section, frozen=True):
    ID: ClassVar = "next"
    LABELS: ClassVar = {
        "next": "Suggested",
        "reason_often_next": "Often opened next",
        "reason_destination": "Where people go from here",
        "reason_linked": "Linked from this page",
        "reason_opened_next": "Others have opened it next",
        "reason_after": "People go there after {title}",
        "reason_ahead": "May be where you are heading",
        "reason_popular": "Popular on this site",
        "reason_home": "Linked from the home page",
        "reason_related": "On a related subject",
        "reason_like_visit": "Based on pages you opened",
        "reason_same_readers": "Read by people who read the same pages",
        "reason_rising": "Rising this week",
        "reason_latest": "One of the latest",
        "reason_within": "In this part of the site",
        "reason_start": "A good place to start",
        "reason_meant": "Has a similar address",
        "reason_pinned": "Recommended by this site",
    }

    addresses: Addresses

    @classmethod
    def fit(cls, evidence: Evidence, earlier: Self | None) -> Self:
        # A sketch of an address that only a visitor gave would outlive that visitor's erasure.
        return cls(Addresses.of([url if url in evidence.catalog else "" for url in evidence.models.pages.urls]))

    def updated(self, change: Change) -> Self:
        self.addresses.update(change)
        return self

    def choose(self, context: Context, visit: Visit) -> list[Choice]:
        # Most visits are one page long, and those on one page get the same list.
        if visit.steps == [visit.current] and visit.current in context.pages.languages and not visit.missing:
            key = self.ID, visit.current, visit.visitor is None, context.expired(), visit.rules.key
            choices, contenders = context.cached(key, lambda: self._list(context, visit), one_of_many=True)
        else:
            choices, contenders = self._list(context, visit)
        if not contenders or visit.seed is None:
            return choices
        choices = with_trials(choices, contenders, context.models.ranker.results.attention.tolist(), visit.seed)
        return as_before(choices, contenders, visit.earlier) if visit.earlier else choices

    def _list(self, context: Context, visit: Visit) -> tuple[list[Choice], dict[int, Contender]]:
        """Return the best list by what is known, and the pages that may be tried in it."""
        limit, here, contenders = context.settings.suggestions, visit.current, dict[int, Contender]()
        choices = meant(self.addresses, context, visit) if visit.missing else []
        if not choices:
            # A caller may not know the status. The list in <noscript> is the same for all unknown pages.
            is_lost = here is None or not (here in context.pages.languages or context.models.traversals.totals[here])
            guesses = meant(self.addresses, context, visit) if is_lost and not (visit.missing or visit.is_plain) else []
            ranked = visit.fresh(chain(guesses, _ranked(context, visit, contenders)))
            choices = list(islice(visit.filled(ranked), limit))
        pins = context.cached(Pins, lambda: Pins(context.models, context.rules, context.settings.pin))
        return pins.lead(choices or way_home(context, visit), visit, limit), contenders


def _ranked(context: Context, visit: Visit, contenders: dict[int, Contender]) -> Iterator[Choice]:
    """Offer content. The menu and listings need no help, unless they are the answer here or nothing else is left.

    Where the list is seen often enough to try pages in it, those go into `contenders`.
    """
    content, ranker, here = context.models.content, context.models.ranker, visit.current
    readings = ranker.signal(Readings)
    answers, shortcuts, related = (
        NOTHING if here is None else rows.row(here) for rows in (readings.answers, readings.shortcuts, content.rows)
    )
    yield from (Choice(page, "reason_often_next") for page in answers.pages.tolist())

    steps = visit.steps if here is None else [*visit.steps[:-1], here]
    if is_judged := here is not None and ranker.results.is_judged[here] and not visit.missing:
        steps = steps[: steps.index(here) + 1]  # so that Back finds the list as it was
    eligible = visit.eligible()
    eligible[visit.in_sight] = False
    ranking = ranker.rank(LISTS, visit_query(steps, content), eligible)
    pages = ranking.best_first()
    if (in_menu := content.in_menu[pages]).any():
        in_menu &= ~np.isin(pages, related.pages)
    pages, sequels = pages[~in_menu], ranker.signal(Recency).sequels(ranking.queries)
    # Some readers of old news want more of the same, and others how it went on. A list serves both.
    reserved = np.append(sequels[np.isin(sequels, pages)][:1], shortcuts.pages) if len(sequels) else shortcuts.pages
    pages = _with_places_for(reserved, pages, context.settings.suggestions)
    beliefs = ranker.results.beliefs(UNKNOWN if here is None else here, pages, related.pages)
    pages = beliefs.reordered(pages)
    if is_judged:
        figures = {page: rest for page, *rest in zip(*(column.tolist() for column in beliefs), strict=True)}
        for one in explained(context, visit, ranking, pages[np.isin(pages, beliefs.pages)], "reason_ahead"):
            contenders[one.page] = Contender(one, page_key(context.pages.urls[one.page]), *figures[one.page])
    yield from explained(context, visit, ranking, pages, "reason_ahead")

    filling = list(visit.fresh(_filling(context, visit)))
    readable = [choice for choice in filling if content.kinds[choice.page] == PageKind.CONTENT]
    yield from sorted(readable, key=lambda choice: bool(content.in_menu[choice.page]))
    # A page that is nothing but links is there to lead on, be it to listings.
    is_bare = here in context.pages.languages and content.words[here] < BARE_PAGE
    if is_bare or not (readable or len(pages)):
        yield from (choice for choice in filling if content.kinds[choice.page] == PageKind.LISTING)


def _with_places_for(reserved: Ints, pages: Ints, limit: int) -> Ints:
    """Move the first of `reserved` up into the last places shown, or many related pages would hide them."""
    if not len(reserved):
        return pages
    is_shown = np.isin(pages, reserved[np.isin(reserved, pages)][: limit // 2])
    is_shown[np.flatnonzero(~is_shown)[: limit - is_shown.sum()]] = True
    return np.concatenate((pages[is_shown], pages[~is_shown]))


def _filling(context: Context, visit: Visit) -> Iterator[Choice]:
    """What this page and the home page lead to, for a list that the ranker leaves short."""
    yield from (Choice(page, "reason_linked") for page in visit.links.pages.tolist())
    if (home := context.models.content.home) >= 0:
        linked = context.models.links.row(home).pages.tolist()
        for page in (*context.models.content.rows.row(home).pages.tolist(), *linked):
            yield Choice(page, "reason_home" if page in linked else "reason_start")
