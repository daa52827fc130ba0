"""The parts of a page that advertise other pages: its cards, and its Previous and Next links."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import islice

from bs4 import Tag

from recommender.catalog.document import HEADINGS, Ancestry, Document, attribute, lineage, text_in
from recommender.catalog.events.cues import Cue
from recommender.catalog.main_text import Paragraph
from recommender.catalog.regions import Region

_CARD_SIZE = 700  # characters
_CARD_DEPTH = 4  # the elements between a card and what is in it
_MAX_CARDS = 100
_MAX_LINKS = 5000
_CARD_CLASS = re.compile(r"(?<![a-z])(?:card|tile)(?![a-z])", re.I)
_PAGER_CLASS = re.compile(r"(?<![a-z])(?:prev|previous|next)(?![a-z])", re.I)
_PAGER_ARROW = re.compile(r"^[←«‹] ?\w|\w ?[→»›]$")
_PAGER_WORDS = Cue("""
    prev, previous, next, older, newer, previous post, next post, older post, newer post, previous page, next page,
    previous article, next article, previous topic, next topic, zurück, weiter, précédent*, suivant*,
    article précédent, article suivant, anterior, siguiente, próxim*, precedente, successiv*, vorige,
    volgende, poprzedni*, następn*, назад, далее, 前へ, 次へ, 上一篇, 下一篇, 上一页, 下一页""")


class Teasers:
    """Finds a page's teasers. `page_of` gives the other page of the site that an href leads to, or ""."""

    def __init__(self, document: Document, paragraphs: list[Paragraph], page_of: Callable[[str], str]) -> None:
        self._document, self._paragraphs, self.page_of = document, paragraphs, page_of
        in_prose = {href for paragraph in paragraphs if paragraph.is_prose for href in paragraph.hrefs}
        self._links = [pair for pair in islice(document.named("a"), _MAX_LINKS) if pair[1].link[:1] not in "#"]
        self._lone = [pair for pair in self._links if pair[1].link not in in_prose]
        self._pictured = {context.link for _, context in document.named("img") if context.region.in_main}
        headings = (context for _, context in document.named(*HEADINGS))
        self._headed = {context.link for context in (*headings, *(one for _, one in self._links if one.heading))}

        self._own = {id(box) for tag, _ in islice(document.named("h1"), 5) for box in tag.parents}
        prominent = (tag for tag, context in self._links if self._is_prominent(context) and context.heading != 1)
        self._boxes = {
            id(box) for tag in islice(prominent, 4 * _MAX_CARDS) for box in lineage(tag, _CARD_DEPTH)
        } - self._own

    def contain(self, tag: Tag) -> bool:
        """Whether a tag is beside the picture or the heading of another page, and so describes that page."""
        return not self._boxes.isdisjoint(map(id, (tag, *tag.parents)))

    @cached_property
    def in_cards(self) -> set[int]:
        """The indices of the paragraphs in cards: small boxes side by side, each with a link outside prose."""
        rows = defaultdict[tuple[int, str, str], set[int]](set)
        for tag, context in islice((pair for pair in self._lone if pair[1].region is Region.CONTENT), _MAX_CARDS):
            if self.page_of(context.link):
                for box in islice(tag.parents, _CARD_DEPTH):
                    if (style := attribute(box, "class").partition(" ")[0]) or box.name in ("article", "li"):
                        rows[id(box.parent), box.name, style].add(id(box))
        if not (boxes := {box for row in rows.values() if len(row) > 1 for box in row} - self._own):
            return set()
        inside = defaultdict[int, list[int]](list)
        for at, paragraph in enumerate(self._paragraphs):
            for card in boxes.intersection(map(id, lineage(paragraph.tag, _CARD_DEPTH))):
                inside[card].append(at)
        sizes = [len(paragraph.text) for paragraph in self._paragraphs]
        return {at for places in inside.values() if sum(sizes[at] for at in places) <= _CARD_SIZE for at in places}

    def in_sight(self) -> tuple[str, ...]:
        """Return the pages that the page already suggests, in a pager, a grid or a related box."""
        grid = {context.link: None for tag, context in self._links if self._is_card(tag, context)}
        related = (context.link for _, context in self._lone if context.region is Region.RELATED)
        in_grid = dict.fromkeys(filter(None, map(self.page_of, islice(grid, _MAX_CARDS))))
        offered = map(self.page_of, islice((*self._pager(), *related), _MAX_CARDS))
        return tuple(dict.fromkeys(filter(None, (*offered, *(in_grid if len(in_grid) > 1 else ())))))

    def _is_prominent(self, context: Ancestry) -> bool:
        is_shown = context.link in self._pictured or context.link in self._headed
        return is_shown and context.region.in_main and bool(self.page_of(context.link))

    def _is_card(self, tag: Tag, context: Ancestry) -> bool:
        if not self._is_prominent(context):
            return False
        return context.link in self._pictured or any(
            _CARD_CLASS.search(_classes(box)) for box in lineage(tag, _CARD_DEPTH)
        )

    def _pager(self) -> Iterator[str]:
        """Previous and Next count in the content or in a bar of their own. A sidebar is far from the panel."""
        # A browser does not show a <link>, so it counts only where the page has that link too.
        stated = {attribute(tag, "href") for tag, _ in self._document.named("link") if _has_pager_rel(tag)}
        steps = [context for tag, context in self._links if context.link in stated or _has_pager_rel(tag)]
        steps += [context for tag, context in self._lone if not context.code and _looks_like_pager(tag)]
        hrefs = {context.link for context in steps}
        others = Counter(context.zone for _, context in self._links if context.link not in hrefs)
        for context in steps:
            if context.region is not Region.FURNITURE or others[context.zone] <= 1:
                yield context.link


def _classes(tag: Tag | None) -> str:
    return attribute(tag, "class")[:300] if tag else ""


def _has_pager_rel(tag: Tag) -> bool:
    relations = attribute(tag, "rel").lower().split()
    return not {"prev", "previous", "next", "up"}.isdisjoint(relations) or tag.get("accesskey") in ("p", "n", "u")


def _looks_like_pager(tag: Tag) -> bool:
    box = tag.parent
    # A box with many links, such as "next-steps" or a menu of version "next", is no pager.
    is_alone = box is not None and sum(isinstance(node, Tag) for node in box.contents[:20]) <= 3
    if _PAGER_CLASS.search(f"{_classes(tag)} {_classes(box) if is_alone else ''}"):
        return True
    if not is_alone or (box is not None and box.name == "li" and box.parent and len(box.parent.contents) > 9):
        return False
    text = text_in(tag)
    label = re.split("[:：]", text.strip("←«‹→»› "))[0]
    is_read_more = label.casefold().startswith(("read", "learn", "more", "continue", "view", "see"))
    return _PAGER_WORDS.is_all_of(label) or (bool(_PAGER_ARROW.search(text)) and not is_read_more)
