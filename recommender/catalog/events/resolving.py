"""Resolving a written date to a day, from the locale, its weekday and the page's other dates. It never guesses."""

from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from datetime import date

from recommender.catalog.events.dates import WrittenDate
from recommender.catalog.events.language import Language

_LOOKING_BACK = 90  # days before its publication that a page may mean by a date with no year


class _AmbiguousDateError(Exception):
    """A date is ambiguous or has no year. The message completes a sentence that begins with the date."""


class DateResolver:
    def __init__(
        self, language: Language, dates: Iterable[WrittenDate], published: date | None, year: int | None, today: date
    ) -> None:
        """`dates` are all those on the page, and `year` is one that it names elsewhere, as in its copyright."""
        self.language, self.published, self.today = language, published, today
        self.doubts: list[str] = []  # dates that made no event, each with the cause
        readings = [(one, _readings(one, one.year)) for one in dates if one.year]
        certain = [(one, days[0]) for one, days in readings if len(days) == 1]
        self._certain = {(day.month, day.day): day for _, day in certain}
        orders = {day.day == one.day for one, day in certain if one.unordered and day.day != day.month}
        self._contradicted = language.day_first is not None and (not language.day_first) in orders
        years = Counter(one.year for one, _ in readings)
        self._only_year = next(iter(years)) if len(years) == 1 else None
        commonest = years.most_common(1)[0][0] if years else None
        self._near = (published.year if published else commonest) or year or today.year

    def day(self, written: WrittenDate, heading_year: int | None = None, quote: str = "") -> date | None:
        """Return the day, or None if it is ambiguous or does not exist. An ambiguous one's `quote` goes into `doubts`.

        `heading_year` is the year under which the date is listed.
        """
        try:
            if written.year:
                days = _readings(written, written.year)
                days = [day for day in days if day.weekday() == written.weekday] or days
            else:
                days = self._without_year(written, heading_year)
            return self._choose(written, days) if days else None
        except _AmbiguousDateError as error:
            if quote:
                self.doubts.append(f"“{quote}” {error}")
            return None

    def last_day(self, written: WrittenDate, first: date) -> date | None:
        if (until := written.until) is None:
            return None
        years = [until.year] if until.year else [first.year, first.year + 1]
        swapped = written.unordered and first.day != written.day
        days = [day for year in years for day in _readings(until, year) if day >= first]
        same_order = [day for day in days if not written.unordered or (day.day != until.day) == swapped]
        return min(same_order or days, default=None)

    def _without_year(self, written: WrittenDate, heading_year: int | None) -> list[date]:
        if not _readings(written, 2000):
            return []
        same = self._certain.get((written.month, written.day))
        if written.weekday is not None:
            near = heading_year or (same.year if same else self._near)
            years = (near, near + 1, near - 1)
            days = [day for year in years for day in _readings(written, year) if day.weekday() == written.weekday]
            if days:
                return days
            raise _AmbiguousDateError(f"has no year, and falls on that weekday in none near {near}. Add the year.")
        if year := heading_year or (same and same.year):
            return _readings(written, year)
        if published := self.published:
            days = [day for shift in (-1, 0, 1) for day in _readings(written, published.year + shift)]
            return [day for day in days if (published - day).days <= _LOOKING_BACK][:1]
        if self._only_year:
            return _readings(written, self._only_year)
        raise _AmbiguousDateError(
            "has no year, and neither a weekday nor the page's other dates give one. Add the year."
        )

    def _choose(self, written: WrittenDate, days: list[date]) -> date:
        if len(days) == 1:
            return days[0]
        spelled_out = [day for day in days if self._certain.get((day.month, day.day)) == day]
        day_first, tag = self.language.day_first, self.language.tag
        if day_first is not None and not self._contradicted:
            return next((day for day in days if (day.day == written.day) == day_first), days[0])
        if len(spelled_out) == 1:
            return spelled_out[0]
        if self._contradicted:
            cause = f"other dates on the page go against its locale, {tag}. Correct the page's lang."
        else:
            cause = f"the locale {tag} does not settle it." if tag else "the page declares no locale."
            cause += " Give the page a lang such as en-GB or en-US, or set FOOTPATH_LOCALE."
        raise _AmbiguousDateError(f"is ambiguous: it could be {days[0]} or {days[1]}, and {cause}")


def unambiguous_day(written: WrittenDate, language: Language) -> date | None:
    """The day of a date that has its year and can be read in only one way, whatever else the page says."""
    return DateResolver(language, [], None, None, date.min).day(written) if written.year else None


def _readings(written: WrittenDate, year: int) -> list[date]:
    pairs = {(written.month, written.day), (written.day, written.month) if written.unordered else (0, 0)}
    days = []
    for month, day in sorted(pairs):
        with suppress(ValueError):
            days.append(date(year, month, day))
    return days
