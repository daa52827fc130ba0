"""Naming the events found in plain text. A heading is preferred, since links near a date mostly lead elsewhere."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from recommender.catalog.events import cues
from recommender.catalog.events.clock import find_hours
from recommender.catalog.events.dates import blank, find_dates
from recommender.catalog.events.language import Language
from recommender.catalog.events.lines import SHORT_LINE, Line, Passage
from recommender.urls import is_file

_LOOSE = " ,;:|·•@-–—.«»‹›←→<>"
_WORD = re.compile(r"[^\W\d_]{2,}")
_ADDRESS = re.compile(r"\S@\S|://|www\.")
_NO_PAGE = ("#", "mailto:", "tel:", "javascript:")
_CARD_LINES = 3  # above its date


class Name(NamedTuple):
    text: str = ""  # the event's own, if it has one
    href: str = ""
    is_heading: bool = False
    section: str = ""  # the heading above


class Namer:
    def __init__(self, heading: str, language: Language, is_series: bool) -> None:
        self._heading, self._language, self._is_series = heading, language, is_series

    def name(self, passage: Passage) -> Name:
        """Name an event by its own heading, or else a link that is its title, its first line or the words beside it."""
        line, before = passage.line, passage.before
        section = next((one.text for one in reversed(passage.headings) if self.is_name(one.text)), "")
        near = [*reversed(before), line, *(passage.after if self._is_series else passage.after[:2])]
        more = next((one.link for one in near if _links_to_page(one) and cues.MORE.within(one.link_text)), "")
        more = more if self._is_series else ""
        for one in near:
            if one.heading and one.text != self._heading and self.is_name(text := _without_more(one.text)):
                return Name(text, one.link or more, True, section)
        card = _card(passage)
        for one in (line, *reversed(card), *(passage.after if self._is_series else ())):
            if _links_to_page(one) and (text := self._linked_title(one, line)):
                return Name(text, one.link, section=section)
        first = [card[0].text] if self._is_series and 0 < len(card) <= _CARD_LINES and not card[0].link else []
        beside = self._words_in(line.text) if len(line.text) < SHORT_LINE else ()
        texts = (text for text in (*beside, *first) if len(text) < SHORT_LINE and _is_specific(text))
        return Name(text := next(texts, ""), more if text else "", section=section)

    def is_name(self, text: str) -> bool:
        words = blank(text, find_dates(text[:300], self._language)).replace("¦", "").strip(_LOOSE + "()[]")
        return _is_title(words) and self._language.month(words.rstrip("0123456789 ")) is None

    def _linked_title(self, one: Line, dated: Line) -> str:
        text = one.link_text
        if len(one.text) >= 2 * SHORT_LINE or len(text) <= min(12, len(one.text) / 5):
            return ""
        if one is dated and text == one.text:  # the link is the whole row
            return next(filter(_is_specific, self._words_in(text)), "")
        return text if not cues.MORE.within(text) and self.is_name(text) and _is_specific(text) else ""

    def _words_in(self, text: str) -> Iterator[str]:
        """Yield the stretches of a line between its dates, times and cells."""
        text = blank(text, find_dates(text, self._language))
        for piece in re.split(r"[¦|()\[\]]+", blank(text, list(find_hours(text)))):
            words = _without_more(piece.strip(_LOOSE)).split()
            while words and cues.FILLER.is_all_of(words[-1]):
                words.pop()
            yield " ".join(words).strip(_LOOSE)


def without_stray_links(names: list[Name], heading: str) -> list[Name]:
    """Drop names that come from links, unless most events under their heading have a link of their own, as in a list.

    `heading` is the page's, or "" if it is no name.
    """
    sections: dict[str, list[Name]] = defaultdict(list)
    for name in names:
        sections[name.section or heading].append(name)
    links = {section: len({one.href for one in own if one.href}) for section, own in sections.items()}

    def is_stray(name: Name) -> bool:
        section = name.section or heading
        is_list = links[section] >= max(2, len(sections[section]) / 2)
        return bool(section and name.href) and not (name.is_heading or is_list)

    return [Name(section=name.section) if is_stray(name) else name for name in names]


def _card(passage: Passage) -> list[Line]:
    """Return the lines above a date in its own element. A passage may reach further, to the page's heading."""
    lines = [*passage.before, passage.line]
    first = max((at + 1 for at, line in enumerate(lines[:-1]) if line.heading), default=0)
    return lines[min(range(first, len(lines)), key=lambda at: (lines[at].depth, -at)) : -1]


def _links_to_page(line: Line) -> bool:
    return bool(line.link) and not line.link.startswith(_NO_PAGE) and not is_file(line.link)


def _without_more(text: str) -> str:
    """Cut a closing "Learn more" off a title."""
    words = text.split()
    cut = next((count for count in (4, 3, 2, 1) if cues.MORE.is_all_of(" ".join(words[-count:]).strip(_LOOSE))), 0)
    return " ".join(words[:-cut]).strip(_LOOSE) if cut else text


def _is_specific(text: str) -> bool:
    """Whether words that are no heading can name an event, unlike "Meeting cancelled", a venue or a sentence's end."""
    words = _WORD.findall(text[:200])
    is_own = any(not (cues.PAPERWORK.is_all_of(word) or cues.FILLER.is_all_of(word)) for word in words)
    # "Village Hall", but not "Yoga in the hall".
    is_venue = 0 < len(words) <= 3 and cues.VENUE.is_all_of(words[-1]) and not cues.GATHERING.within(text)
    return is_own and not (is_venue or text[:1].islower() or _ADDRESS.search(text)) and _is_title(text)


def _is_title(words: str) -> bool:
    label = words.partition(":")[0]
    is_label = any(cue.is_all_of(label) for cue in (cues.WHEN, cues.WHERE, cues.GENERIC, cues.MORE))
    is_remark = cues.CANCELLED.is_all_of(words) or (cues.INVITATION.within(words) and len(words) < 30)
    rest = [word for word in _WORD.findall(words[:200]) if not cues.FILLER.is_all_of(word)]
    # "Back to all events", but not "Back to the Future".
    is_way_back = bool(rest) and cues.BACK.within(words[:20]) and cues.GENERIC.is_all_of(rest[-1])
    return bool(rest) and not (is_label or is_remark or is_way_back)
