"""The calendar. Everyone has all the coming events, and interest decides which are highlighted and come first."""

import time
from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from itertools import chain
from typing import ClassVar, Self

from msgspec.structs import replace

from recommender.content.model import Change
from recommender.models.interest import POSITIVE
from recommender.models.pearson import Readers
from recommender.sections.base import Evidence, Section
from recommender.sections.calendar.program import ProgramEntry, best_rated, fit_program
from recommender.sections.choices import Choice, Item
from recommender.sections.context import Context
from recommender.sections.visit import Visit

_MAX_HIGHLIGHTS = 200
_PLAIN = "reason_coming_up"
_REASONS = ("reason_liked", "reason_enjoyed", "reason_predicted", "reason_opened", "reason_interesting")  # best first


class Listing(Item, frozen=True, kw_only=True):
    id: str
    start: str
    end: str | None
    place: str | None
    highlighted: bool = False


class EventChoice(Choice, frozen=True, kw_only=True):
    entry: ProgramEntry

    def is_admitted(self, context: Context) -> bool:
        entry = self.entry
        return context.admits(self.page) and context.admits(entry.source, entry.name, entry.place)

    def item(self, context: Context, title: str = "") -> Listing:
        """An event goes by its own name, and not by its page's title."""
        entry, url, reason = self.entry, context.address(self.page), context.labels[self.reason]
        end, place, highlighted = entry.end or None, entry.place or None, self.reason != _PLAIN
        return Listing(
            url, entry.name, reason, id=entry.id, start=entry.start, end=end, place=place, highlighted=highlighted
        )


class Calendar(Section, frozen=True):
    ID: ClassVar = "calendar"
    LABELS: ClassVar = {
        "calendar": "Calendar",
        "calendar_previous": "Previous month",
        "calendar_next": "Next month",
        "calendar_count": "events: {count}",
        "calendar_none": "No events: {date}",
        "calendar_download": "Add to your calendar: {title}",
        "calendar_subscribe": "Subscribe to this calendar",
        "calendar_advice": "Paste this address into your calendar app. Anyone who has it can see these events.",
        "calendar_address": "Your calendar’s address",
        "calendar_open": "Open in app",
        # It shares the reasons of `for-you` too.
        "reason_liked": "On a page that you read with interest",
        "reason_opened": "On a page that you opened",
        "reason_coming_up": "Coming up on this site",
    }

    program: list[ProgramEntry]  # the coming events, soonest first
    sources: list[int]  # the pages from which it is made

    @classmethod
    def fit(cls, evidence: Evidence, earlier: Self | None) -> Self:
        pages = evidence.models.pages
        return cls(
            *fit_program(evidence.catalog.values(), pages, partial(best_rated, evidence.ratings, len(pages.urls)))
        )

    def updated(self, change: Change) -> Self:
        if change.changed.keys().isdisjoint(self.sources) and not any(page.events for page in change.changed.values()):
            return self
        others = change.find([change.pages.urls[page] for page in self.sources if page not in change.changed])
        favourites = {entry.page for entry in self.program if entry.is_favourite}
        return type(self)(*fit_program([*others, *change.changed.values()], change.pages, lambda _: favourites))

    def choose(self, context: Context, visit: Visit) -> Iterator[EventChoice]:
        reasons = self._reasons(context, visit.visitor)
        rest = (at for at in range(len(self.program)) if at not in reasons)
        return self._coming(chain(reasons, rest), reasons)

    def without(self, gone: Mapping[int, str]) -> Self:
        return replace(self, program=[one for one in self.program if one.page not in gone and one.source not in gone])

    def listings(self, context: Context, visitor: int | None) -> list[Listing]:
        """Return a visitor's whole calendar, soonest first. `visitor` is given only for a remembered one."""
        coming = self._coming(range(len(self.program)), self._reasons(context, visitor))
        return [choice.item(context) for choice in coming if choice.is_admitted(context)]

    def find(self, context: Context, event: str) -> Listing | None:
        found = (EventChoice(one.page, _PLAIN, entry=one) for one in self.program if one.id == event)
        return next((choice.item(context) for choice in found if choice.is_admitted(context)), None)

    def _coming(self, places: Iterable[int], reasons: Mapping[int, str]) -> Iterator[EventChoice]:
        now = time.time()
        for at in places:
            if (entry := self.program[at]).over > now:
                yield EventChoice(entry.page, reasons.get(at, _PLAIN), entry=entry)

    def _reasons(self, context: Context, visitor: int | None) -> dict[int, str]:
        """Return the places in the program that are highlighted for a visitor, best first, each with its reason."""
        readers = context.models.readers
        row = readers.row_of(visitor) if self.program else None
        return context.cached(
            (self.ID, row), lambda: self._highlights({} if row is None else _tastes(readers, row)), one_of_many=True
        )

    def _highlights(self, tastes: Mapping[int, str]) -> dict[int, str]:
        reasons = (
            (at, tastes.get(entry.page, "reason_interesting"))
            for at, entry in enumerate(self.program)
            if entry.page in tastes or entry.is_favourite
        )
        return dict(sorted(reasons, key=lambda pair: _REASONS.index(pair[1]))[:_MAX_HIGHLIGHTS])


def _tastes(readers: Readers, row: int) -> dict[int, str]:
    """Return the reason for each page that the visitor opened, or is predicted to like."""
    pages, interest, enjoyed = readers.predict(row)
    good = interest > POSITIVE
    reasons = {
        page: "reason_enjoyed" if liked else "reason_predicted"
        for page, liked in zip(pages[good].tolist(), enjoyed[good].tolist(), strict=True)
    }
    # A date and a place are read in seconds, so a short view is no dislike.
    seen = readers.seen.row(row)
    reasons |= dict.fromkeys(seen.pages.tolist(), "reason_opened")
    return reasons | dict.fromkeys(seen.pages[seen.values > POSITIVE].tolist(), "reason_liked")
