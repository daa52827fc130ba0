"""Finding events in plain text. Most dates are not events, so each is scored by the words around it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, datetime

from recommender.catalog.events import cues
from recommender.catalog.events.clock import UNTIL, Hours, find_hours
from recommender.catalog.events.dates import WrittenDate, blank
from recommender.catalog.events.event import Event, Moment, day_of, ending_at
from recommender.catalog.events.language import fold
from recommender.catalog.events.lines import SHORT_LINE, Line, Passage
from recommender.catalog.events.naming import Name, Namer, without_stray_links
from recommender.catalog.events.resolving import DateResolver

MIN_SCORE = 4  # points of evidence
_SHORT_PAGE = 2500
_COMPARED = 20  # earlier events of the same day
_LABELLED = re.compile(r"(?:^|[.|;] )([^:|.;]{1,24}?) ?[:|] ?(?=([^|]{2,160}))")
_STOP = re.compile(r"(?<=[^\W\d_]{4}|\d{4})[.!?] (?=[^\W\d_])|。")
_AT_PLACE = re.compile(
    r",? (?:at|in) (?:the )?((?:[A-Z][\w'’&-]*)(?: (?:of |the )?[A-Z][\w'’&-]*){0,6}(?: \d{1,4}\b)?)"
)
_BYLINE = re.compile(r"(?i:by|von|par|por|di|door|av) [A-Z]")
_THEN = re.compile(rf" ?{UNTIL}? ?", re.I)


@dataclass
class Candidate:
    start: Moment
    end: Moment | None
    place: str
    name: Name
    cancelled: bool = False
    is_row: bool = False  # of a list of dates
    is_end: bool = False  # it is labelled as the end of something


class Prose:
    """Finds the events in the text of one page."""

    def __init__(self, title: str, lines: list[Line], resolver: DateResolver) -> None:
        self._lines, self._resolver = lines, resolver
        self._heading = _main_heading(lines, title)
        self._is_short = sum(len(line.text) for line in lines) < _SHORT_PAGE
        self._announces = _announces(title)
        self._is_series = self._is_timetable = False

    def events(self, passages: list[Passage]) -> list[Event]:
        """Return the events in these passages. Each `url` is still an href as the page wrote it."""
        rows = [one.line for one in passages if len(one.line.text) < SHORT_LINE and not one.line.byline]
        first = [one for one in passages[:50] if one.line in rows[:20]]
        cards = sum(any(line.heading > 1 and line.text != self._heading for line in one.before) for one in first)
        self._is_series = cards >= 2 or len({(one.dates[0].day, one.dates[0].month) for one in first}) >= 3
        minutes = [hours.start.minute for line in rows[:50] for hours in find_hours(line.text)]
        self._is_timetable = len(minutes) >= 3 and not any(minute % 5 for minute in minutes)
        namer = Namer(self._heading, self._resolver.language, self._is_series)
        heading = self._heading if namer.is_name(self._heading) and not cues.NEWS.is_all_of(self._heading) else ""
        found = [one for passage in passages for one in self._candidates(passage, namer)]
        for one, name in zip(found, without_stray_links([one.name for one in found], heading), strict=True):
            one.name = name
        found = _merge(found)
        if len(found) == 1 and heading and not (found[0].name.href and found[0].name.is_heading):
            lone = found[0]
            lone.name = Name(heading)
            lone.place = lone.place or _labelled_place(self._lines[:200])
            lone.cancelled |= any(map(_says_cancelled, self._lines[:10]))
        names = (one.name.text or one.name.section or self._heading for one in found)
        return [
            Event.of(name, one.start, one.end, one.place, one.cancelled, one.name.href)
            for one, name in zip(found, names, strict=True)
        ]

    def _candidates(self, passage: Passage, namer: Namer) -> Iterator[Candidate]:
        line, dates = passage.line, passage.dates
        text = blank(line.text, dates)
        hours = list(find_hours(text))
        # Themes give an event's date the class of a post's. No post appears over a span of hours.
        if line.byline and not any(one.end for one in hours):
            return
        place = _labelled_place([line, *passage.after]) or _labelled_place(passage.before[-4:])
        closes, name = -1, None
        for at, written in enumerate(dates):
            left = dates[at - 1].right if at else 0
            right = dates[at + 1].left if at + 1 < len(dates) else len(text)
            lead = _STOP.split(text[max(left, written.left - 200) : written.left])[-1]
            tail = _STOP.split(text[written.right : min(right, written.right + 200)])[0]
            above = passage.before[-1].text if passage.before and len(passage.before[-1].text) < 25 else ""
            label = lead if lead.strip() else above
            if at == closes or _is_no_event(label, tail, text[max(0, written.left - 300) : written.left]):
                continue
            when = _hours_of(written, passage, hours, written.left - len(lead), written.right + len(tail))
            is_invited = cues.INVITATION.within(f"{lead} {tail}")
            points = self._time_points(written, when) + self._topic_points(passage, lead + tail)
            nearby = _AT_PLACE.search(tail) if is_invited or when else None
            points += 4 * is_invited + (2 if place else bool(nearby))
            points += (2 + self._is_short) * cues.WHEN.is_all_of(label)
            points += 2 * (when in hours and _is_notice(passage, lead + tail, when))
            points += (written.weekday is not None) + bool(written.until)
            quote = line.text[written.left : written.right]
            if points < MIN_SCORE - 2 or (day := self._resolver.day(written, passage.year, quote)) is None:
                continue
            has_cue = is_invited or cues.WHEN.is_all_of(label) or cues.GATHERING.within(lead + tail)
            is_bare = not (has_cue or written.until or self._is_series)
            if points + self._age_points(written, day, place, when, is_bare) < MIN_SCORE:
                continue
            start, end = self._span(written, day, when)
            # "3 March, 18:00 to 4 March, 02:00"
            if at + 1 < len(dates) and end is None and when and _THEN.fullmatch(text, when.right, right):
                closes, until = at + 1, dates[at + 1]
                if last := self._resolver.day(until, passage.year):
                    end = self._span(until, last, next((one for one in hours if one.left >= until.right), None))[0]
            found = Candidate(start, end, place or (nearby[1] if nearby else ""), name := name or namer.name(passage))
            found.cancelled = line.struck or any(map(_says_cancelled, [*passage.before[-3:], line, *passage.after[:3]]))
            found.is_row = self._is_series and len(text) < SHORT_LINE
            found.is_end = cues.END.is_all_of(label)
            yield found

    def _time_points(self, written: WrittenDate, when: Hours | None) -> int:
        """Score the time of day: events tend to begin on the quarter hour, while articles appear at any minute."""
        if when is None or (when.start.hour < 6 and written.stamp is None):
            return 0
        if when.start.second or when.start.minute % 5:
            return -2
        return 2 + (when.start.minute % 15 == 0) + (when.end is not None) + (self._is_short or self._is_timetable)

    def _topic_points(self, passage: Passage, sentence: str) -> int:
        """Score words that name a gathering, beside the date or in a heading above a date that stands alone."""
        headings = [line.text for line in passage.headings]
        if len(passage.line.text) >= SHORT_LINE:
            return cues.GATHERING.within(sentence) + (self._announces or any(map(_announces, headings[-1:]))) - 1
        if any(len(text) < 30 and cues.NEWS.within(text) and not _announces(text) for text in headings):
            return -1
        own = [*passage.before, passage.line]
        if self._announces or any(_announces(line.text) for line in passage.headings if line not in own):
            return 3 + self._is_series
        return 3 if any(map(_announces, headings)) else cues.GATHERING.within(sentence)

    def _age_points(self, written: WrittenDate, day: date, place: str, when: Hours | None, is_bare: bool) -> int:
        """Score the date against the page's own: a later one is likely an announcement, an earlier one a report."""
        published = self._resolver.published
        if day > (published or self._resolver.today):
            return 1 + (when is not None and day > self._resolver.today)
        if place or (when and when.end):
            return 0
        if published is None:
            # A lone <time> of the past most often dates an article.
            return 0 if not is_bare else -3 if written.stamp else -(when is None)
        # Some sites date a page by their latest edit, which can follow its event.
        return -1 if when and day != published else -3

    def _span(self, written: WrittenDate, day: date, when: Hours | None) -> tuple[Moment, Moment | None]:
        start = written.stamp or (datetime.combine(day, when.start) if when else day)
        last = (written.until and written.until.stamp) or self._resolver.last_day(written, day)
        if when is None or when.end is None or isinstance(last, datetime):
            return start, last
        return start, datetime.combine(last, when.end) if last else ending_at(start, when.end)


def _merge(candidates: list[Candidate]) -> list[Candidate]:
    """Merge mentions of one event: a page may give its date in a heading, on a badge and in a sentence."""
    by_day: dict[date, list[Candidate]] = {}
    previous = None
    for one in candidates:
        if one.is_end and previous:
            previous.end = one.start
            continue
        known = by_day.setdefault(day_of(one.start), [])
        if (same := next((other for other in known[-_COMPARED:] if _is_same_event(one, other)), None)) is None:
            known.append(one)
            previous = one
            continue
        previous = same
        if not isinstance(same.start, datetime):
            same.start = one.start
        same.end, same.place = same.end or one.end, same.place or one.place
        if not same.name.text:
            same.name = one.name._replace(section=same.name.section)
        same.cancelled |= one.cancelled
    return [one for known in by_day.values() for one in known]


def _is_same_event(one: Candidate, other: Candidate) -> bool:
    both_timed = isinstance(one.start, datetime) and isinstance(other.start, datetime)
    ours, theirs = one.name, other.name
    if not (ours.text and theirs.text):
        return not (both_timed and one.is_row and other.is_row) or one.start == other.start
    if fold(ours.text) == fold(theirs.text):
        return not both_timed or one.start == other.start
    return not (both_timed or (ours.is_heading and theirs.is_heading) or (ours.href and theirs.href))


def _is_no_event(label: str, tail: str, before: str) -> bool:
    """Whether the words before a date, or in Chinese and Japanese after it, show that it is not an event's."""
    sentence = _STOP.split(before)[-1].strip() or label
    is_sideline = cues.SIDE_DATE.within(sentence) and not cues.INVITATION.within(label)
    if _BYLINE.match(label.lstrip()) or cues.PAST_TENSE.within(label):
        return True
    return (
        is_sideline
        or cues.NO_EVENT.within(cues.INVITATION.around(label)[-1][-30:])
        or cues.NO_EVENT.is_all_of(tail[-2:])
    )


def _is_notice(passage: Passage, sentence: str, when: Hours) -> bool:
    """Whether a sentence names a gathering at a round time, outside a list of news."""
    is_news = any(cues.NEWS.is_all_of(line.text) for line in passage.headings)
    return not (is_news or when.start.minute % 5) and cues.GATHERING.within(sentence)


def _announces(heading: str) -> bool:
    return len(heading) < 200 and (cues.GATHERING.within(heading) or cues.INVITATION.within(heading))


def _main_heading(lines: list[Line], title: str) -> str:
    headings = [line for line in lines if line.heading][:30]
    titled = [line for line in headings if line.text in title and len(line.text) > 3]
    first = [line for line in (*titled, *headings) if line.heading == 1] or titled
    return first[0].text if first else title


def _hours_of(written: WrittenDate, passage: Passage, hours: list[Hours], left: int, right: int) -> Hours | None:
    """Return the time in the date's own sentence, or else on a short line close by."""
    after = [one for one in hours if written.right <= one.left < right]
    if isinstance(stamp := written.stamp, datetime):
        joined = after and re.fullmatch(rf" ?{UNTIL} ?", passage.line.text[written.right : after[0].left])
        return Hours(written.left, written.right, stamp.timetz(), after[0].start if joined else None)
    if own := after or [one for one in reversed(hours) if left <= one.left < written.left]:
        return own[0]
    if len(passage.line.text) < SHORT_LINE or len(passage.dates) == 1:
        for line in (*passage.after[:5], *passage.before[-1:]):
            # Under a heading with the date, the notice itself gives the time.
            longest = 3 * SHORT_LINE if passage.line.heading and line in passage.after[:1] else SHORT_LINE
            if len(line.text) < longest and not line.byline and (found := next(find_hours(line.text), None)):
                return found._replace(left=0, right=0)
    return None


def _labelled_place(lines: list[Line]) -> str:
    for line, following in zip(lines, [*lines[1:], None], strict=False):
        if len(line.text) < 30 and cues.WHERE.is_all_of(line.text):
            if following and len(following.text) < 160:
                return following.text
        elif len(line.text) < 400:
            for found in _LABELLED.finditer(line.text):
                if cues.WHERE.is_all_of(found[1]):
                    return _STOP.split(found[2])[0].strip(" ,|")
    return ""


def _says_cancelled(line: Line) -> bool:
    return len(line.text) < 200 and cues.CANCELLED.within(line.text) and not cues.CONDITION.within(line.text)
