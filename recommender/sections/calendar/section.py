"""Which of the coming events go in one visitor's calendar, and why."""

import time
from collections.abc import Iterator, Mapping
from typing import ClassVar, Self

import numpy as np

from recommender.models.interest import POSITIVE
from recommender.models.readers import Readers
from recommender.sections.base import Choice, Evidence, Item, Section
from recommender.sections.calendar.program import ProgramEntry, fit_program
from recommender.sections.context import Context, Visit

MAX_PERSONAL = 200
MAX_OVERALL = 50


class Listing(Item, frozen=True, kw_only=True):
    id: str
    start: str
    end: str | None
    place: str | None


class EventChoice(Choice, frozen=True, kw_only=True):
    entry: ProgramEntry

    def item(self, context: Context, title: str = "") -> Listing:
        """An event goes by its own name, and not by its page's title."""
        entry, url, reason = self.entry, context.address(self.page), context.labels[self.reason]
        return Listing(
            url, entry.name, reason, id=entry.id, start=entry.start, end=entry.end or None, place=entry.place or None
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
        "reason_coming_up": "Coming up on this site",
    }

    program: list[ProgramEntry]  # the coming events, soonest first

    @classmethod
    def fit(cls, evidence: Evidence, earlier: Self | None) -> Self:
        return cls(fit_program(evidence.catalog, evidence.models.pages, evidence.ratings))

    def choose(self, context: Context, visit: Visit) -> Iterator[EventChoice]:
        return self._coming(context, visit.visitor)

    def without(self, gone: Mapping[int, str]) -> Self:
        return type(self)([entry for entry in self.program if entry.page not in gone and entry.source not in gone])

    def listings(self, context: Context, visitor: int | None) -> list[Listing]:
        """Return a visitor's whole calendar, soonest first. `visitor` is given only for a remembered one."""
        return [choice.item(context) for choice in self._coming(context, visitor)]

    def find(self, context: Context, event: str) -> Listing | None:
        found = (EventChoice(one.page, "reason_coming_up", entry=one) for one in self.program if one.id == event)
        return next((choice.item(context) for choice in found), None)

    def _coming(self, context: Context, visitor: int | None) -> Iterator[EventChoice]:
        readers, now = context.models.readers, time.time()
        row = readers.row_of(visitor) if self.program else None
        # A quiet site keeps one snapshot for long, so the choice is made anew each hour.
        hour = int(now // 3600) * 3600
        chosen = context.cached((self.ID, row, hour), lambda: self._chosen(readers, row, hour))
        return (choice for choice in chosen if choice.entry.over > now)

    def _chosen(self, readers: Readers, row: int | None, now: int) -> list[EventChoice]:
        """The events on pages that the visitor likes. If there are none, those of most interest to everyone."""
        coming = [entry for entry in self.program if entry.over > now]
        reasons, disliked = ({}, set()) if row is None else _tastes(readers, row)
        if personal := [EventChoice(one.page, reasons[one.page], entry=one) for one in coming if one.page in reasons]:
            return personal[:MAX_PERSONAL]
        others = [entry for entry in coming if entry.page not in disliked]
        best = {entry.id for entry in sorted(others, key=lambda entry: -entry.interest)[:MAX_OVERALL]}
        return [
            EventChoice(one.page, "reason_interesting" if one.is_liked else "reason_coming_up", entry=one)
            for one in others
            if one.id in best
        ]


def _tastes(readers: Readers, row: int) -> tuple[dict[int, str], set[int]]:
    """The reason for each page of positive interest, and the pages that the visitor read without any."""
    seen = readers.seen.row(row)
    pages, interest, enjoyed = readers.predict(row)
    # What was measured overrules what is predicted.
    good = (interest > POSITIVE) & ~np.isin(pages, seen.pages[~np.isnan(seen.values)])
    reasons = {
        page: "reason_enjoyed" if liked else "reason_predicted"
        for page, liked in zip(pages[good].tolist(), enjoyed[good].tolist(), strict=True)
    }
    reasons |= dict.fromkeys(seen.pages[seen.values > POSITIVE].tolist(), "reason_liked")
    return reasons, set(seen.pages[seen.values < POSITIVE].tolist())
