"""The visit so far, and which pages may be shown in it."""

import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import chain

import numpy as np

from recommender.arrays import NOTHING, Flags, Ints, Vector
from recommender.content.model import PageKind
from recommender.ranking.objectives import CLICKS
from recommender.ranking.queries import Query
from recommender.sections.choices import Choice
from recommender.sections.context import Context

ANY_LANGUAGE = -1


class Visit:
    """The visit so far. `trail` ends with the current page, and `visitor` is given only for a remembered one.

    `read` has the times, in seconds since 1970, at which the server last saw pages of the trail. `missing` says that
    the current page was not found.
    """

    def __init__(
        self,
        context: Context,
        trail: Sequence[str],
        visitor: int | None = None,
        read: Mapping[str, float] = {},
        *,
        missing: bool = False,
    ) -> None:
        self.trail, self.visitor, self.read, self.missing = trail, visitor, read, missing
        self.steps = [context.numbers.get(url, url) for url in trail]  # a page with no number stays a URL
        self.seen = {page for page in self.steps if isinstance(page, int)}
        self.current = context.numbers.get(trail[-1])
        if self.current not in context.pages.languages and not missing:
            # No page is offered itself under another spelling, even before the models have met that spelling.
            self.current = self.current if (page := context.pages.respelled(trail[-1])) is None else page
            self.seen.update([] if self.current is None else [self.current])
        self.links = context.links_of(trail[-1])
        if missing and context.access:
            # A site may refuse a page as "not found". What is suggested there must not tell that it exists.
            self.steps[-1], self.current, self.links = trail[-1], None, NOTHING
        self.rules = context.rules_on(trail[-1], self.current)
        self.offered: dict[str, list[int]] = {}  # the pages in the sections before this one, by their ids
        self.seed: int | None = None  # decides which uncertain pages are tried, or None for none
        self.earlier: Sequence[str] = ()  # the ids of the list that this page showed before a reload or Back
        self.is_plain = False  # its list goes into the page, the same for everyone
        self._context, self._models, self._now = context, context.models, time.time()

    def unseen(self, pages: Iterable[int]) -> Iterator[int]:
        """Those of `pages` that are public, not banned here and not in the trail."""
        unseen = (page for page in pages if page not in self.seen and self._context.may_name(page))
        return unseen if (banned := self.rules.banned) is None else (page for page in unseen if not banned[page])

    def fresh(self, choices: Iterable[Choice], *, allow_seen: bool = False) -> Iterator[Choice]:
        """Filter choices to those that may be shown, are in the visitor's version, and add something.

        A copy of a page that was seen or is in sight adds nothing, nor does a second colour of one product.
        """
        content, taken = self._models.content, set()
        known = set() if allow_seen else self._known
        for choice in choices:
            is_new = content.twins[page := choice.page] not in known and content.variants[page] not in taken
            if is_new and self.may_show(page) and self.is_in_version(page):
                taken.add(content.variants[page])
                yield choice

    def filled(self, choices: Iterator[Choice], eligible: Flags | None = None) -> Iterator[Choice]:
        """Follow choices with other pages that the rules allow, since the signals may propose none of those."""
        allowed = self.rules.allowed
        return choices if allowed is None else self.fresh(chain(choices, self._filling(allowed, eligible)))

    def _filling(self, allowed: Flags, eligible: Flags | None) -> Iterator[Choice]:
        rules, order = self.rules, self._context.cached("filling", self._filling_order)
        if eligible is None:
            content = self.eligible()
            eligible = content if content.any() or not rules.has_only else allowed  # a part may have no content
        is_within = rules.has_only and self.current is not None and allowed[self.current]
        for page in map(int, order[eligible[order]]):
            is_recent = rules.has_max_age and page in self._models.pages.dates
            yield Choice(page, "reason_within" if is_within else "reason_latest" if is_recent else "reason_start")

    def _filling_order(self) -> Ints:
        """All pages: the most visited first, then the newest, and the menu last."""
        busiest, in_menu = self._models.busiest, self._models.content.in_menu
        ranks = np.full(len(in_menu), len(busiest))
        ranks[busiest] = np.arange(len(busiest))
        return np.lexsort((-self._context.rules.published, ranks, in_menu))

    def may_show(self, page: int, *, is_pinned: bool = False) -> bool:
        """Whether a page is public, has not expired, can be read by this visitor, and is allowed by the rules."""
        rules = self.rules
        is_restricted = rules.allowed is not None and not rules.allowed[page]
        if is_restricted and (not is_pinned or (rules.banned is not None and rules.banned[page])):
            return False
        is_live = self._context.may_name(page) and self._models.content.expires[page] > self._now
        return bool(is_live) and self.can_read(page)

    def is_in_version(self, page: int) -> bool:
        versions = self._models.content.versions
        return not (version := versions.numbers[page]) or bool(versions.suit(self.version, version))

    def can_read(self, page: int) -> bool:
        """Whether a page is in the visitor's language, or the site has nothing else in that."""
        return self.language in (ANY_LANGUAGE, self._models.content.languages[page])

    def read_in_edition_of(self, page: int) -> None:
        self.language, self.version = self._first_language([page]), int(self._models.content.versions.numbers[page])

    @cached_property
    def _known(self) -> set[int]:
        return set(self._models.content.twins[[*self.seen, *self.in_sight]].tolist())

    @cached_property
    def version(self) -> int:
        """The number of the version of the last page that is in a manual, or else 0."""
        numbers = self._models.content.versions.numbers
        pages = (page for page in (self.current, *self.steps[::-1]) if isinstance(page, int))
        return next((int(numbers[page]) for page in pages if numbers[page]), 0)

    @cached_property
    def in_sight(self) -> list[int]:
        """The pages that the current one offers by itself, in its pager, its grid or its related box."""
        return [] if self.current is None else self._models.content.in_sight.row(self.current).pages.tolist()

    @cached_property
    def language(self) -> int:
        """The number of the language of the last page whose language is known, or else of the home page."""
        return self._first_language([self.current, *self.steps[::-1], self._models.content.home])

    def _first_language(self, pages: Iterable[int | str | None]) -> int:
        content = self._models.content
        known = (page for page in pages if isinstance(page, int) and page >= 0)
        language = next((int(content.languages[page]) for page in known if content.languages[page] >= 0), -1)
        return language if language >= 0 and content.spoken[language] > 1 else ANY_LANGUAGE

    def eligible(self) -> Flags:
        """The content that may be named to this visitor, on this page."""
        key = "eligible", self._context.expired(), self.language, self.version
        found = self._context.cached(key, self._eligible, one_of_many=True)
        return found.copy() if self.rules.allowed is None else found & self.rules.allowed

    def _eligible(self) -> Flags:
        content = self._models.content
        found: Flags = self._models.pages.public & (content.kinds == PageKind.CONTENT.value)
        found &= content.expires > time.time()
        if (count := len(content.versions.names)) > 1:
            found &= content.versions.suit(self.version, np.arange(count))[content.versions.numbers]
        return found if self.language == ANY_LANGUAGE else found & (content.languages == self.language)

    @cached_property
    def scores(self) -> Vector:
        """The chance of each page to be opened next, among those that are not in the trail, public or not."""
        return self._models.ranker.rank(CLICKS, Query.of_visit(self.steps, self.visitor)).chances()
