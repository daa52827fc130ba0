"""The lines of a page's main content in which events may be announced."""

import re
import unicodedata
from dataclasses import dataclass
from datetime import datetime

from bs4 import Tag
from bs4.element import NavigableString

from recommender.catalog.document import CELL_END, Ancestry, Document, attribute
from recommender.catalog.events.event import day_of
from recommender.catalog.events.stamps import read_stamp
from recommender.catalog.regions import Region

MAX_LINES = 20_000
MAX_LINE = 2000
SHORT_LINE = 100  # a row or a label is shorter than this

_SHOWS_TIME = re.compile(r"\d(?:[:h]\d| ?[ap]\.?m| ?uhr)|noon", re.I)


@dataclass(slots=True, eq=False)
class Line:
    text: str
    depth: int  # of the innermost element that holds both this line and the one before
    heading: int = 0  # its level
    link: str = ""  # the first href
    link_text: str = ""
    byline: bool = False  # its markup says that it dates the page
    struck: bool = False


def lines_of(document: Document) -> list[Line]:
    """Return a line for each block of content. Widgets count, since sites list their events as teasers."""
    lines: list[Line] = []
    depth, time, stamp = 0, None, ""
    for block in document.blocks:
        depth, pieces = min(depth, block.depth), []
        for text, context in block.pieces:
            if context.code or context.quoted or context.region > Region.WIDGET:
                continue
            if context.time is not time:
                time = context.time
                if stamp := _stamp_of(time) if time else "":
                    pieces.append((f" {stamp} ", context))
            if not stamp:
                pieces.append((" | " if text == CELL_END else text or " ", context))
        if line := _line(pieces, depth):
            lines.append(line)
            depth = MAX_LINES
            if len(lines) == MAX_LINES:
                break
    return lines


def normal(text: str) -> str:
    """Return the start of a text with compatibility forms, such as full-width digits, made plain."""
    return " ".join(unicodedata.normalize("NFKC", text[:MAX_LINE]).replace("\u200b", "").split())


def _line(pieces: list[tuple[str, Ancestry]], depth: int) -> Line | None:
    if not (text := normal(" ".join("".join([piece for piece, _ in pieces]).split())).strip("| ")):
        return None
    worded = [(piece, context) for piece, context in pieces if piece.strip()]
    line = Line(text, depth, worded[0][1].heading)
    line.link = next((context.link for _, context in worded if context.link), "")
    if line.link:
        line.link_text = normal("".join(piece for piece, context in pieces if context.link == line.link))
    dated = [context for piece, context in worded if (context.byline or context.struck) and re.search(r"\d", piece)]
    line.byline, line.struck = any(one.byline for one in dated), any(one.struck for one in dated)
    return line


def _stamp_of(tag: Tag) -> str:
    """Return the text that replaces a <time> in its line: its `datetime`, and any time that only its words give."""
    if (stamp := read_stamp(attribute(tag, "datetime")[:100])) is None:
        return ""
    text = " ".join(child.string or "" for child in tag.contents[:10] if isinstance(child, Tag | NavigableString))[:200]
    shown = _SHOWS_TIME.search(text)
    if isinstance(stamp, datetime):
        # Systems that store only a day write it as midnight, or as noon in UTC.
        is_filler = stamp.isoformat()[11:] == "12:00:00+00:00" or stamp.isoformat()[11:19] == "00:00:00"
        if shown or not is_filler:
            return stamp.isoformat()
    hours = re.search(r"\d\d?(?:[:h]\d| ?[ap]\.?m| ?uhr).*", text, re.I) if shown else None
    return f"{day_of(stamp)} {hours[0] if hours else ''}"
