"""Finding events in plain text. Most dates are not events, so each is scored by the words around it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, datetime

from recommender.catalog.events import cues
from recommender.catalog.events.clock import UNTIL, Hours, find_hours
from recommender.catalog.events.dates import Written, blank, find_dates
from recommender.catalog.events.event import Event, Moment, day_of, ending_at
from recommender.catalog.events.language import fold
from recommender.catalog.events.lines import Line
from recommender.catalog.events.passages import Passage
from recommender.catalog.events.placing import Placer, UnsettledError
from recommender.urls import is_file

ENOUGH = 4  # points of evidence
_SHORT_LINE = 100
_SHORT_PAGE = 2500
_COMPARED = 20  # earlier events of the same day
_LABELLED = re.compile(r"(?:^|[.|;] )([^:|.;]{1,24}?) ?[:|] ?(?=([^|]{2,160}))")
_STOP = re.compile(r"(?<=[^\W\d_]{4}|\d{4})[.!?] (?=[^\W\d_])|。")
_AT_PLACE = re.compile(
    r",? (?:at|in) (?:the )?((?:[A-Z][\w'’&-]*)(?: (?:of |the )?[A-Z][\w'’&-]*){0,6}(?: \d{1,4}\b)?)"
)
_BYLINE = re.compile(r"(?i:by|von|par|por|di|door|av) [A-Z]")
_THEN = re.compile(rf" ?{UNTIL}? ?", re.I)
_LOOSE = " ,;:|·•@-–—()[]."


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


class Prose:
    def __init__(self, title: str, lines: list[Line], placer: Placer) -> None:
        self._lines, self._placer = lines, placer
        self._heading = _main_heading(lines, title)
        self._is_short = sum(len(line.text) for line in lines) < _SHORT_PAGE
        self._announces = _announces(title)
        self._is_series = self._is_timetable = False

    def events(self, passages: list[Passage]) -> list[Event]:
        """Return the events in these passages. Each `url` is still an href as the page wrote it."""
        rows = [one.line for one in passages if len(one.line.text) < _SHORT_LINE and not one.line.byline]
        first = [one for one in passages[:50] if one.line in rows[:20]]
        cards = sum(any(line.heading > 1 and line.text != self._heading for line in one.before) for one in first)
        self._is_series = cards >= 2 or len({(one.dates[0].day, one.dates[0].month) for one in first}) >= 3
        minutes = [hours.start.minute for line in rows[:50] for hours in find_hours(line.text)]
        self._is_timetable = len(minutes) >= 3 and not any(minute % 5 for minute in minutes)
        found = _merge([one for passage in passages for one in self._candidates(passage)])
        if len(found) == 1 and self._is_name(self._heading) and not cues.NEWS.is_all_of(self._heading):
            lone = found[0]
            if not (lone.href and lone.is_headed):
                lone.name, lone.href = self._heading, ""
                lone.place = lone.place or _labelled_place(self._lines[:200])
                lone.cancelled |= any(map(_says_cancelled, self._lines[:10]))
        return [
            Event.of(one.name or one.section or self._heading, one.start, one.end, one.place, one.cancelled, one.href)
            for one in found
        ]

    def _candidates(self, passage: Passage) -> Iterator[Candidate]:
        line, dates = passage.line, passage.dates
        if line.byline:
            return
        text = blank(line.text, dates)
        hours = list(find_hours(text))
        place = _labelled_place([line, *passage.after]) or _labelled_place(passage.before[-4:])
        closes = -1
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
            points += (written.weekday is not None) + bool(written.until)
            if points < ENOUGH - 2 or (day := self._day(written, passage, report=True)) is None:
                continue
            is_told = is_invited or cues.WHEN.is_all_of(label) or cues.GATHERING.within(lead + tail)
            is_bare = not (is_told or written.until or self._is_series)
            if points + self._age_points(written, day, place, when, is_bare) < ENOUGH:
                continue
            start, end = self._span(written, day, when)
            # "3 March, 18:00 to 4 March, 02:00"
            if at + 1 < len(dates) and end is None and when and _THEN.fullmatch(text, when.right, right):
                closes, until = at + 1, dates[at + 1]
                if last := self._day(until, passage, report=False):
                    end = self._span(until, last, next((one for one in hours if one.left >= until.right), None))[0]
            found = Candidate(start, end, place or (nearby[1] if nearby else ""))
            found.cancelled = line.struck or any(map(_says_cancelled, [*passage.before[-3:], line, *passage.after[:3]]))
            found.is_row = self._is_series and len(text) < _SHORT_LINE
            found.is_end = cues.END.is_all_of(label)
            self._name(found, passage, text, hours)
            yield found

    def _time_points(self, written: Written, when: Hours | None) -> int:
        """Score the time of day: events tend to begin on the quarter hour, while articles appear at any minute."""
        if when is None or (when.start.hour < 6 and written.stamp is None):
            return 0
        if when.start.second or when.start.minute % 5:
            return -2
        return 2 + (when.start.minute % 15 == 0) + (when.end is not None) + (self._is_short or self._is_timetable)

    def _topic_points(self, passage: Passage, sentence: str) -> int:
        """Score words that name a gathering, beside the date or in a heading above a date that stands alone."""
        headings = [line.text for line in passage.headings]
        if len(passage.line.text) >= _SHORT_LINE:
            return cues.GATHERING.within(sentence) + (self._announces or any(map(_announces, headings[-1:]))) - 1
        if any(len(text) < 30 and cues.NEWS.within(text) and not _announces(text) for text in headings):
            return -1
        own = [*passage.before, passage.line]
        if self._announces or any(_announces(line.text) for line in passage.headings if line not in own):
            return 3 + self._is_series
        return 3 if any(map(_announces, headings)) else cues.GATHERING.within(sentence)

    def _age_points(self, written: Written, day: date, place: str, when: Hours | None, is_bare: bool) -> int:
        """Score the date against the page's own: a later one is likely an announcement, an earlier one a report."""
        published = self._placer.published
        if day > (published or self._placer.today):
            return 1 + (when is not None and day > self._placer.today)
        if place or (when and when.end):
            return 0
        if published is None:
            # A lone <time> of the past most often dates an article.
            return 0 if not is_bare else -3 if written.stamp else -(when is None)
        # Some sites date a page by their latest edit, which can follow its event.
        return -1 if when and day != published else -3

    def _day(self, written: Written, passage: Passage, *, report: bool) -> date | None:
        try:
            return self._placer.day(written, passage.year)
        except UnsettledError as error:
            if report:
                self._placer.doubts.append(f"“{passage.line.text[written.left : written.right]}” {error}")
            return None

    def _span(self, written: Written, day: date, when: Hours | None) -> tuple[Moment, Moment | None]:
        start = written.stamp or (datetime.combine(day, when.start) if when else day)
        last = (written.until and written.until.stamp) or self._placer.last_day(written, day)
        if when is None or when.end is None or isinstance(last, datetime):
            return start, last
        return start, datetime.combine(last, when.end) if last else ending_at(start, when.end)

    def _name(self, found: Candidate, passage: Passage, text: str, hours: list[Hours]) -> None:
        """Name the event by the passage's heading, or else its link, or else the words beside the date."""
        found.section = next((one.text for one in reversed(passage.headings) if self._is_name(one.text)), "")
        near = [*reversed(passage.before), passage.line, *passage.after]
        for one in near[: len(passage.before) + 3]:
            if one.heading and one.text != self._heading and self._is_name(one.text):
                found.name, found.href, found.is_headed = one.text, one.link, True
                return
        for one in (passage.line, *near) if self._is_series else (passage.line, *reversed(passage.before)):
            is_page = not is_file(one.link) and len(one.link_text) > min(12, len(one.text) / 5)
            if is_page and len(one.text) < 2 * _SHORT_LINE and self._is_name(one.link_text):
                found.name, found.href = one.link_text, one.link
                return
        if len(text) < _SHORT_LINE:
            pieces = (piece.strip(_LOOSE) for piece in re.split(r"[¦|]+", blank(text, hours)))
            found.name = next((piece for piece in pieces if not piece[:1].islower() and _is_title(piece)), "")

    def _is_name(self, text: str) -> bool:
        words = blank(text, find_dates(text[:300], self._placer.language)).replace("¦", "").strip(_LOOSE)
        return _is_title(words) and self._placer.language.month(words.rstrip("0123456789 ")) is None


def _merge(candidates: list[Candidate]) -> list[Candidate]:
    """Merge mentions of one event: a page may give its date in a heading, on a badge and in a sentence."""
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


def _is_title(words: str) -> bool:
    label = words.partition(":")[0]
    is_label = any(cue.is_all_of(label) for cue in (cues.WHEN, cues.WHERE, cues.GENERIC))
    is_remark = cues.CANCELLED.is_all_of(words) or (cues.INVITATION.within(words) and len(words) < 30)
    rest = [word for word in re.findall(r"[^\W\d_]{2,}", words[:200]) if not cues.FILLER.is_all_of(word)]
    return bool(rest) and not is_label and not is_remark


def _is_no_event(label: str, tail: str, before: str) -> bool:
    """Whether the words before a date, or in Chinese and Japanese after it, show that it is not an event's."""
    sentence = _STOP.split(before)[-1].strip() or label
    is_sideline = cues.SIDELINE.within(sentence) and not cues.INVITATION.within(label)
    if _BYLINE.match(label.lstrip()) or cues.RECOUNTED.within(label):
        return True
    return is_sideline or cues.NO_EVENT.within(label[-30:]) or cues.NO_EVENT.is_all_of(tail[-2:])


def _announces(heading: str) -> bool:
    return len(heading) < 200 and (cues.GATHERING.within(heading) or cues.INVITATION.within(heading))


def _main_heading(lines: list[Line], title: str) -> str:
    headings = [line for line in lines if line.heading][:30]
    titled = [line for line in headings if line.text in title and len(line.text) > 3]
    first = [line for line in (*titled, *headings) if line.heading == 1] or titled
    return first[0].text if first else title


def _hours_of(written: Written, passage: Passage, hours: list[Hours], left: int, right: int) -> Hours | None:
    """Return the time in the date's own sentence, or else on a short line close by."""
    after = [one for one in hours if written.right <= one.left < right]
    if isinstance(stamp := written.stamp, datetime):
        joined = after and re.fullmatch(rf" ?{UNTIL} ?", passage.line.text[written.right : after[0].left])
        return Hours(written.left, written.right, stamp.timetz(), after[0].start if joined else None)
    if own := after or [one for one in reversed(hours) if left <= one.left < written.left]:
        return own[0]
    if len(passage.line.text) < _SHORT_LINE or len(passage.dates) == 1:
        for line in (*passage.after[:5], *passage.before[-1:]):
            if len(line.text) < _SHORT_LINE and not line.byline and (found := next(find_hours(line.text), None)):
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
