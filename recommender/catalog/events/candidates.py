"""Merging mentions of one event: a page may give its date in a heading, on a badge and in a sentence."""

from dataclasses import dataclass
from datetime import date, datetime

from recommender.catalog.events.event import Moment, day_of
from recommender.catalog.events.language import fold

_COMPARED = 20  # earlier events of the same day


@dataclass
class Candidate:
    start: Moment
    end: Moment | None
    place: str
    cancelled: bool = False
    name: str = ""  # its own, if it has one
    href: str = ""
    is_headed: bool = False  # its name is a heading
    is_row: bool = False  # of a list of dates
    is_end: bool = False  # it is labelled as the end of something
    section: str = ""  # the heading above


def merge(candidates: list[Candidate]) -> list[Candidate]:
    by_day: dict[date, list[Candidate]] = {}
    previous = None
    for one in candidates:
        if one.is_end and previous:
            previous.end = one.start
            continue
        known = by_day.setdefault(day_of(one.start), [])
        if (same := next((other for other in known[-_COMPARED:] if _are_one(one, other)), None)) is None:
            known.append(one)
            previous = one
            continue
        previous = same
        if not isinstance(same.start, datetime):
            same.start = one.start
        same.end, same.place = same.end or one.end, same.place or one.place
        if not same.name:
            same.name, same.href, same.is_headed = one.name, one.href, one.is_headed
        same.cancelled |= one.cancelled
    return [one for known in by_day.values() for one in known]


def _are_one(one: Candidate, other: Candidate) -> bool:
    both_timed = isinstance(one.start, datetime) and isinstance(other.start, datetime)
    if not (one.name and other.name):
        return not (both_timed and one.is_row and other.is_row) or one.start == other.start
    if fold(one.name) == fold(other.name):
        return not both_timed or one.start == other.start
    return not (both_timed or (one.is_headed and other.is_headed) or (one.href and other.href))
