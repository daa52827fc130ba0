"""The one definition of a page's main content, and of the regions around it.

Tags, roles and names such as `sidebar` mark out zones of a page. A name can mislead: `sidebar-left` may be a
sidebar, or the wrapper of a layout that has one. So regions are assigned after the walk, when it is known how much
text each zone holds.
"""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from enum import IntEnum
from functools import lru_cache
from itertools import islice

from bs4 import Tag


class Region(IntEnum):
    """From the nearest to the page's subject to the farthest. A region inside another counts as the farther one."""

    CONTENT = 0
    WIDGET = 1  # teasers, carousels, counters and paywalls, which change while the page does not
    RELATED = 2  # comments and lists of related pages, which are not the page's own words
    OUTSIDE = 3  # anything else outside <main>, on a page that has one
    HIDDEN = 4  # not shown as text
    FURNITURE = 5  # menus, sidebars, dialogs, and the site's header and footer

    @property
    def in_main(self) -> bool:
        return self <= Region.RELATED


_BY_TAG = {
    **dict.fromkeys(("nav", "aside", "dialog"), Region.FURNITURE),
    **dict.fromkeys(("button", "iframe", "select", "svg", "textarea", "title"), Region.HIDDEN),
    **dict.fromkeys(("marquee", "output"), Region.WIDGET),
}
_BY_ROLE = {
    **dict.fromkeys("navigation banner contentinfo complementary search menu menubar dialog".split(), Region.FURNITURE),
    **dict.fromkeys(("marquee", "timer"), Region.WIDGET),
}
_CONTAINERS = frozenset("div section ul ol dl table td form p".split())
# The classes of these describe the whole page: "has-slider", "tag-weather".
_WHOLE_PAGE = frozenset({"html", "body", "article"})
_FURNITURE_NAME = re.compile(
    r"#?(?:(?:site|main|top|global|primary|secondary|left|right)[-_]?)?"
    r"(?:nav|navbar|navigation|menu|sidebar|masthead|breadcrumbs?|widget-area|colophon)"
    r"(?:[-_]?(?:\d|left|right|first|second|primary|wrapper|area))?"
    r"|#?cookies?[-_]?(?:banner|bar|consent|law|notice|popup)[\w-]*|#secondary"
)
_HEADER_OR_FOOTER_NAME = re.compile(
    r"#?(?:(?:site|page|global|main)[-_]?)?(?:header|footer)(?:[-_](?:wrapper|widgets?|area))?"
)
_RELATED_NAME = re.compile(
    r"#?(?:comments?(?:[-_]?(?:list|area|section|body|meta|wrap(?:per)?|container))?|related(?:[-_][\w-]+)?)"
)
_WIDGET_WORD = re.compile(
    r"(?<![a-z])(?:teasers?|related|recommend(?:ed|ations?)|carousel|slider|slideshow|rotat(?:or|ing)|random|ticker"
    r"|promos?|ads?|advert\w*|sponsored|trending|popular|testimonials?|clock|countdown|counter|views|timeago|weather"
    r"|cookies?|comments|qotd|of.the.day"
    r"|(?<!no.)(?<!has.)(?:pay|reg)wall|(?:upgrade|subscribe|membership).cta|restrict(?:ed|ion).message)(?![a-z])"
)
_GALLERY_WORD = re.compile(r"carousel|slider|slideshow")
_OPENS = re.compile(r"accordion|collaps|tab-?(?:pane|content)|event[-_]?(?:description|details)")
_ANCHORED = frozenset("section dt h1 h2 h3 h4 h5 h6".split())
# In characters outside links.
_MIN_WRAPPER = 500  # with no <h1> to show that it is one
_MAX_WIDGET = 3000


@dataclass(slots=True, eq=False)
class Zone:
    """An element that starts a region. What it counts leaves out the zones inside it."""

    region: Region
    parent: "Zone | None" = None
    may_wrap: bool = False  # its markup is also found on wrappers of the whole page
    may_hold_byline: bool = False  # it is furniture, but may be the article's own
    may_hold_picture: bool = False  # its text is not the page's, but its pictures may be, as in a gallery
    in_main: bool = False  # it is <main> or inside it
    characters: int = 0
    prose: int = 0  # those outside links
    headings: set[int] = field(default_factory=set)  # their levels

    def __post_init__(self) -> None:
        if self.parent:
            self.in_main |= self.parent.in_main


def zone_of(tag: Tag, around: Zone, in_article: bool) -> Zone | None:
    """Return the zone that a tag starts, if it starts one."""
    name, attributes = tag.name, tag.attrs
    role = str(attributes["role"]).lower() if "role" in attributes else ""
    if region := _BY_TAG.get(name) or _BY_ROLE.get(role):
        return Zone(region, around, may_hold_byline=in_article and name == "aside", may_hold_picture=name == "button")
    if name == "footer" and not in_article:
        return Zone(Region.FURNITURE, around)
    # In an article or in <main>, a header holds the page's own title.
    is_own = in_article or around.in_main
    if name == "header" and not is_own:
        return Zone(Region.FURNITURE, around, may_wrap=True, may_hold_byline=around.region is not Region.FURNITURE)
    may_hold_picture = name == "noscript"
    if name == "noscript" or (("hidden" in attributes or "style" in attributes) and _is_hidden(tag, role)):
        region = Region.HIDDEN
    elif name == "main" or role == "main":
        return Zone(Region.CONTENT, around, in_main=True)
    elif "class" in attributes or "id" in attributes:
        names = f"#{attributes.get('id', '')} {attributes.get('class', '')}"[:500]
        if (region := _named(name, names, is_own)) is Region.WIDGET:
            if _has_permalink(tag):
                return None
            may_hold_picture = all(map(_GALLERY_WORD.fullmatch, _WIDGET_WORD.findall(names.lower())))
    return Zone(region, around, may_wrap=True, may_hold_picture=may_hold_picture) if region else None


def assign(zones: list[Zone]) -> None:
    """Give each zone its final region. They are in the page's order, and the first is the whole page."""
    inside = defaultdict[Zone | None, list[Zone]](list)
    for zone in reversed(zones):
        # The largest goes first, so that the others are measured against the content if it is there.
        for child in sorted(inside[zone], key=lambda child: -child.prose):
            if child.region is Region.CONTENT or (child.may_wrap and _is_wrapper(child, zone)):
                child.region = Region.CONTENT
                zone.characters, zone.prose = zone.characters + child.characters, zone.prose + child.prose
                zone.headings |= child.headings
        inside[zone.parent].append(zone)
    # An empty <main> is the target of a skip link, or waits for a script to fill it.
    if any(zone.in_main and zone.region is Region.CONTENT and zone.characters for zone in zones):
        zones[0].region = Region.OUTSIDE
    for zone in zones:
        if (parent := zone.parent) and zone.in_main == parent.in_main:  # <main> is content whatever is around it
            is_others = zone.region is Region.RELATED and parent.region is Region.OUTSIDE
            zone.region = Region.FURNITURE if is_others else max(zone.region, parent.region)


def _is_wrapper(zone: Zone, parent: Zone) -> bool:
    """Whether the page's content is in this zone, and not beside it."""
    most = max(_MIN_WRAPPER, 5 * parent.characters)
    # A listing is mostly links, so they count when a widget is nearly all that the page has.
    if zone.region is Region.WIDGET and (1 in zone.headings or zone.prose > _MAX_WIDGET or zone.characters > most):
        return True
    is_most = zone.prose > most
    if 1 in zone.headings:
        return is_most if 1 in parent.headings else zone.prose > parent.characters
    if 1 in parent.headings or zone.region is Region.RELATED:
        return False
    return is_most or (bool(zone.headings) and not parent.characters)


def _is_hidden(tag: Tag, role: str) -> bool:
    """Whether the markup hides a tag, other than a tab or a fold that a visitor can open."""
    hidden = tag.attrs.get("hidden")
    if hidden is None and "display:none" not in str(tag.attrs.get("style", "")).replace(" ", "").lower():
        return False
    return not (role == "tabpanel" or hidden == "until-found" or _OPENS.search(str(tag.attrs.get("class", ""))))


def _has_permalink(tag: Tag) -> bool:
    """Whether a section or heading links to its own id. Manuals make such ids from titles: `#random-numbers`."""
    start = islice(tag.descendants, 100) if tag.name in _ANCHORED else ()
    return any(isinstance(node, Tag) and node.get("href") == f"#{tag.get('id')}" for node in start)


@lru_cache(4096)
def _named(tag_name: str, names: str, is_own: bool) -> Region | None:
    """Return the region that a tag's id, written with `#`, and its classes suggest."""
    words, is_container = (names := names.lower()).split(), tag_name in _CONTAINERS
    if is_container and any(map(_FURNITURE_NAME.fullmatch, words)):
        return Region.FURNITURE
    if is_container and not is_own and any(map(_HEADER_OR_FOOTER_NAME.fullmatch, words)):
        return Region.FURNITURE
    if (is_container or tag_name in ("li", "article")) and any(map(_RELATED_NAME.fullmatch, words)):
        return Region.RELATED
    return Region.WIDGET if tag_name not in _WHOLE_PAGE and _WIDGET_WORD.search(names) else None
