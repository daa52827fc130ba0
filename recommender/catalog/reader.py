"""Reading one page with Beautiful Soup: bytes in, title and links out."""

import re
import warnings
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple
from urllib.parse import unquote, urlsplit

from bs4 import BeautifulSoup, ParserRejectedMarkup, Tag, UnusualUsageWarning
from bs4.element import NavigableString

from recommender.catalog import actions, main_text
from recommender.catalog.events.event import Event
from recommender.catalog.events.finder import Locales, find_events
from recommender.catalog.page import Link
from recommender.catalog.published import published
from recommender.catalog.targets import Resolver, Target
from recommender.errors import FootpathError
from recommender.markup import link_ids

MAX_PAGE_BYTES = 2 << 20
MAX_LINKS = 5000
MAX_TAGS = 100_000
MAX_NESTING = 256
MAX_TEXT = 200
ROBOT_NAME = "FootpathBot"

# A page with a password field and less prose than this is there for the field's sake.
_LOGIN_PROSE = 600
_UNSEEN = frozenset({"script", "style", "template"})
_HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})
_BREAKS = _HEADINGS | {"br", "p", "div", "li", "td", "th", "dt", "dd", "time", "small"}
_MENU_TAGS = frozenset({"nav", "aside", "dialog"})
_MENU_ROLES = frozenset({"navigation", "banner", "contentinfo", "complementary", "search", "menu", "menubar", "dialog"})
_MENU_NAME = re.compile(
    r"(?:(?:site|main|top|global|primary)[-_]?)?(?:nav|navbar|navigation|menu|sidebar|breadcrumbs?|masthead)", re.I
)
_EDGE_NAME = re.compile(r"(?:(?:site|page|global)[-_]?)?(?:header|footer)", re.I)
# Controls and direction overrides could garble a terminal, or the text around a title.
_CONTROLS = re.compile("[\x00-\x08\x0e-\x1f\x7f-\x9f\u200b\u202a-\u202e\u2066-\u2069\ufeff]")
_REFRESH = re.compile(r"""\s*(\d{1,9})[\d.]*\s*[;,\s]\s*(?:url\s*=\s*)?['"]?([^'"]+)""", re.I)

# Sites serve all sorts of things as HTML, and the operator can do nothing about Beautiful Soup's advice.
warnings.filterwarnings("ignore", category=UnusualUsageWarning)


@dataclass
class Reading:
    title: str = ""
    links: list[Link] = field(default_factory=list)
    leads: dict[str, str] = field(default_factory=dict)  # pages to go on to, each with its index.html spelling or ""
    actions: set[str] = field(default_factory=set)
    exits: set[str] = field(default_factory=set)
    directives: set[str] = field(default_factory=set)  # such as noindex
    canonical: Target | None = None
    refresh: Target | None = None  # where it sends the browser at once
    is_login: bool = False
    sentences: list[str] = field(default_factory=list)  # of the main text
    published: float = 0
    base: str = ""  # what its relative links start from
    events: list[Event] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)  # dates that could not be settled, each with the cause


class _Place(NamedTuple):
    """What surrounds a node."""

    main: bool = False
    article: bool = False
    menu: bool = False
    control: bool = False  # a form or a link, whose words are not prose
    code: bool = False
    aside: bool = False  # <svg> or <noscript>, whose title or refresh is not the page's


class _BoundedSoup(BeautifulSoup):
    """Building a tree takes time in proportion to its tags times their depth, so both have a limit."""

    _tags = 0

    def handle_starttag(self, *arguments: Any, **options: Any) -> Tag | None:
        self._tags += 1
        if self._tags > MAX_TAGS:
            return None
        if len(self.tagStack) > MAX_NESTING:
            self.endData()
            self.popTag()  # a sibling instead of a child, as in a browser
        return super().handle_starttag(*arguments, **options)


def read(
    body: bytes, url: str, addresses: Resolver, charset: str | None = None, locales: Locales | None = None
) -> Reading:
    """Read the page that came from the absolute `url`."""
    stamped = link_ids.stamp(body[:MAX_PAGE_BYTES], addresses.origins)
    try:
        soup = _BoundedSoup(stamped, "lxml", from_encoding=charset, multi_valued_attributes=None)
    except (ValueError, ParserRejectedMarkup):
        raise FootpathError("The page cannot be read as HTML. Check the charset that it declares.") from None
    try:
        nodes = list(_walk(soup))
        reading = _read(nodes, url, addresses)
        reading.published = published((node for node, _ in nodes if isinstance(node, Tag)), stamped)
        page_of = partial(_other_page, addresses, reading.base, url)
        reading.events, reading.doubts = find_events(soup, reading.title, locales or Locales(), tidy, page_of)
        return reading
    finally:
        soup.clear(decompose=True)  # the tree is all cycles, and would wait for the collector


def directives(values: Iterable[str]) -> set[str]:
    """The robots directives meant for us, from `X-Robots-Tag` headers or `<meta name=robots>`."""
    found = set()
    for value in values:
        ours = True
        for part in value.lower().split(","):
            name, colon, rest = (piece.strip() for piece in part.partition(":"))
            if colon and re.fullmatch(r"[\w*-]+", name) and not name.startswith(("max-", "unavailable")):
                ours, part = name in (ROBOT_NAME.lower(), "*", "robots"), rest
            if ours and not re.search(r"max-[\w-]+\s*:", part):
                found.update(re.findall(r"[\w-]+", part))
    return found | {"noindex", "nofollow"} if "none" in found else found


def tidy(text: str) -> str:
    text = " ".join(_CONTROLS.sub("", text[: 20 * MAX_TEXT]).split())
    return text if len(text) <= MAX_TEXT else text[: MAX_TEXT - 1].rstrip() + "…"


def _read(nodes: list[tuple[Tag | str, _Place]], url: str, addresses: Resolver) -> Reading:
    reading = Reading()
    has_main = any(place.main for _, place in nodes)
    tags = (node for node, _ in nodes if isinstance(node, Tag))
    base_href = next((_get(tag, "href") for tag in tags if tag.name == "base" and tag.has_attr("href")), "")
    named = addresses.resolve(base_href, url)
    base = reading.base = named.url if named and named.url.startswith("http") else url
    here = addresses.resolve(url)
    heading = h1 = ""
    prose = headings = 0
    password = own_password = form = False
    for node, place in nodes:
        in_main = _in_main(place, has_main)
        if isinstance(node, str):
            prose += len(node.strip()) if in_main and not place.control else 0
        elif node.name == "a":
            wanted = node.has_attr("href") and len(reading.links) < MAX_LINKS
            if wanted and (target := addresses.resolve(_get(node, "href"), base)):
                text = _text(node) or tidy(_get(node, "aria-label") or _get(node, "title"))
                acts = _sort_link(reading, node, text, target, place, here)
                link_id = _get(node, "data-fp")[:16]
                reading.links.append(Link(link_id, target.page or target.url[:1024], text, heading, in_main, acts))
        elif node.name in _HEADINGS and (headings := headings + 1) <= MAX_LINKS:
            heading = _text(node).rstrip("¶§🔗 ").removesuffix(" #") or heading
            h1 = h1 or (heading if node.name == "h1" else "")
        elif node.name == "title" and not place.aside:
            reading.title = reading.title or tidy(node.get_text())
        elif node.name == "meta":
            _read_meta(reading, node, place, base, addresses)
        elif node.name == "link" and "canonical" in _get(node, "rel").lower().split():
            reading.canonical = reading.canonical or addresses.resolve(_get(node, "href"), base)
        elif node.name == "form":
            form = form or in_main
        elif node.name == "input" and _get(node, "type").lower() == "password":
            password, own_password = True, own_password or not place.menu

    reading.sentences = main_text.sentences((node, _in_main(place, has_main)) for node, place in nodes)
    says_login = actions.title_is_login(reading.title) or actions.title_is_login(h1)
    reading.is_login = (password and says_login) or (prose < _LOGIN_PROSE and (own_password or (form and says_login)))
    reading.title = reading.title or h1 or tidy(unquote(here.page if here and here.page else urlsplit(url).path))
    return reading


def _other_page(addresses: Resolver, base: str, url: str, href: str) -> str:
    target, here = addresses.resolve(href, base), addresses.resolve(url)
    return target.page if target and not target.acts and not (here and here.page == target.page) else ""


def _in_main(place: _Place, has_main: bool) -> bool:
    return not place.menu and (place.main or not has_main)


def _sort_link(reading: Reading, tag: Tag, text: str, target: Target, place: _Place, here: Target | None) -> bool:
    """File the link under leads, actions or exits, and say whether it acts."""
    # In a manual, `remove()` names a function, and a link to part of a page is for reading.
    quoted = place.code or target.fragment or any(node.name == "code" for node in _inside(tag) if isinstance(node, Tag))
    labels = [] if quoted else [text, tidy(_get(tag, "aria-label")), tidy(_get(tag, "title"))]
    exits = any(map(actions.label_exits, labels))
    acts = exits or target.acts or actions.attributes_act(tag.attrs) or any(map(actions.label_acts, labels))
    if not target.page or (here and target.page == here.page):
        return acts
    if exits and target.address in (target.page, target.spelling) and not tag.has_attr("onclick"):
        reading.exits.add(target.page)
    elif acts:
        reading.actions.add(target.page)
    elif "nofollow" not in _get(tag, "rel").lower().split():
        reading.leads[target.page] = reading.leads.get(target.page) or target.spelling
    return acts


def _read_meta(reading: Reading, tag: Tag, place: _Place, base: str, addresses: Resolver) -> None:
    content = _get(tag, "content")[:2000]
    if _get(tag, "name").strip().lower() in ("robots", ROBOT_NAME.lower()):
        reading.directives |= directives([content])
    elif _get(tag, "http-equiv").lower() == "refresh" and not place.aside:
        refresh = _REFRESH.match(content)
        if refresh and int(refresh[1]) <= 5:
            reading.refresh = addresses.resolve(refresh[2], base)


def _walk(soup: BeautifulSoup) -> Iterator[tuple[Tag | str, _Place]]:
    """Tags and text in order, less our own insertions. No recursion, as pages can nest without end."""
    stack = [(iter(soup.contents), _Place())]
    while stack:
        children, place = stack[-1]
        for node in children:
            if type(node) is NavigableString:
                yield node, place
            elif isinstance(node, Tag) and node.name not in _UNSEEN and not _is_ours(node):
                inner = _enter(node, place)
                yield node, inner
                stack.append((iter(node.contents), inner))
                break
        else:
            stack.pop()


def _is_ours(tag: Tag) -> bool:
    return tag.name == "noscript" and tag.has_attr("data-footpath")


def _enter(tag: Tag, place: _Place) -> _Place:
    name, role = tag.name, _get(tag, "role").lower()
    names = [_get(tag, "id"), *_get(tag, "class").split()] if name in ("div", "ul", "table", "td", "section") else []
    if name == "main" or role == "main":
        return place._replace(main=True, menu=False)
    if name in _MENU_TAGS or role in _MENU_ROLES or any(map(_MENU_NAME.fullmatch, names)):
        return place._replace(menu=True)
    if name in ("header", "footer") or any(map(_EDGE_NAME.fullmatch, names)):
        return place if place.main or place.article else place._replace(menu=True)
    if name == "article":
        return place._replace(article=True)
    if name in ("a", "form", "title"):
        return place._replace(control=True)
    if name in ("code", "pre"):
        return place._replace(code=True)
    return place._replace(aside=True) if name in ("svg", "noscript") else place


def _inside(tag: Tag) -> Iterator[object]:
    """The first nodes in a tag: one that is never closed holds the rest of the page."""
    stack = [iter(tag.contents)]
    for _ in range(MAX_TEXT):
        while stack and (node := next(stack[-1], None)) is None:
            stack.pop()
        if not stack:
            return
        yield node
        if isinstance(node, Tag) and node.name not in _UNSEEN and not _is_ours(node):
            stack.append(iter(node.contents))


def _text(tag: Tag) -> str:
    """The words in a tag, or else what its pictures are said to show."""
    words, pictures = [], []
    for node in _inside(tag):
        if type(node) is NavigableString:
            words.append(node[: 20 * MAX_TEXT])
        elif isinstance(node, Tag) and node.name in _BREAKS:
            words.append(" ")
        elif isinstance(node, Tag) and node.name == "img":
            pictures.append(_get(node, "alt"))
    return tidy("".join(words)) or tidy(" ".join(pictures))


def _get(tag: Tag, name: str) -> str:
    return str(tag.attrs.get(name, ""))
