"""Reading one page with Beautiful Soup: bytes in; title, links, main text, summary, date and events out."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import date, datetime
from functools import cache, partial
from itertools import islice
from urllib.parse import unquote, urlsplit

from bs4 import Tag
from msgspec.structs import replace

from recommender.catalog import actions, main_text, pictures, summary, words
from recommender.catalog.document import HEADINGS, Ancestry, Document, attribute, inside, meta_values, text_in, tidy
from recommender.catalog.editions import VERSION_TAGS, version_beside
from recommender.catalog.events.event import Event, day_of
from recommender.catalog.events.finder import find_events
from recommender.catalog.events.language import language_of
from recommender.catalog.language import language_of_page
from recommender.catalog.main_text import Paragraph, paragraphs_of
from recommender.catalog.page import About, Link, Role
from recommender.catalog.pictures import Resolve
from recommender.catalog.products import BuyBox, as_product
from recommender.catalog.published import byline_day, expiry, publication
from recommender.catalog.regions import Region
from recommender.catalog.roles import role_of
from recommender.catalog.soup import parsed
from recommender.catalog.targets import Resolver, Target
from recommender.catalog.teasers import Teasers
from recommender.catalog.titles import without_last_part
from recommender.markup import link_ids

# Raise this when an unchanged page may be read differently than before. Stored pages are then read again at once,
# and the difference is not taken for news.
VERSION = 4
MAX_PAGE_BYTES = 2 << 20
MAX_LINKS = 5000
MAX_TRANSLATIONS = 100
MAX_FEEDS = 5
ROBOT_NAME = "FootpathBot"

# A page with a password field and fewer characters of prose than this is a login page.
_LOGIN_PROSE = 600
_FEED_TYPES = ("application/rss+xml", "application/atom+xml")
_REFRESH = re.compile(r"""\s*(\d{1,9})[\d.]*\s*[;,\s]\s*(?:url\s*=\s*)?['"]?([^'"]+)""", re.I)


@dataclass
class Reading:
    """All that was read from one page."""

    title: str = ""
    about: About = field(default_factory=About)
    links: list[Link] = field(default_factory=list)
    leads: dict[str, str] = field(default_factory=dict)  # pages to go on to, each with its index.html spelling or ""
    actions: set[str] = field(default_factory=set)
    exits: set[str] = field(default_factory=set)
    directives: set[str] = field(default_factory=set)  # such as noindex
    canonical: Target | None = None
    feeds: list[Target] = field(default_factory=list)  # RSS and Atom
    refresh: Target | None = None  # where it sends the browser at once
    is_login: bool = False
    sentences: list[str] = field(default_factory=list)  # of the main text
    as_written: dict[str, str] = field(default_factory=dict)  # each of those, with its capitals and its noise
    published: float = 0
    events: list[Event] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)  # ambiguous or incomplete dates, each with the cause


def read(
    body: bytes,
    url: str,
    resolver: Resolver,
    charset: str | None = None,
    language: str = "",
    locale: str = "",
    *,
    whole: bool = False,
) -> Reading:
    """Read the page that came from the absolute `url`. Its headers' `language` and the site's `locale` are defaults.

    With `whole`, its bag has every word of its title and content, so that it can be found by any.
    """
    with parsed(link_ids.stamp(body[:MAX_PAGE_BYTES], resolver.origins), charset) as soup:
        return _read(Document(soup), url, resolver, language, locale, whole)


def directives(values: Iterable[str]) -> set[str]:
    """Return the robots directives that apply to us, from `X-Robots-Tag` headers or `<meta name=robots>`."""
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


def _read(document: Document, url: str, resolver: Resolver, language: str, locale: str, whole: bool) -> Reading:
    paragraphs = paragraphs_of(document)
    as_written = main_text.sentences(paragraphs)
    reading = Reading(sentences=list(as_written), as_written=as_written)
    base_href = next((attribute(tag, "href") for tag, _ in document.named("base") if tag.has_attr("href")), "")
    named = resolver.resolve(base_href, url)
    resolve = partial(resolver.resolve, base=named.url if named and named.url.startswith("http") else url)
    here = page.page if (page := resolver.resolve(url)) else ""
    heading = h1 = ""
    headings = 0
    for tag, context in document.tags:
        if tag.name == "a":
            wanted = tag.has_attr("href") and len(reading.links) < MAX_LINKS
            if wanted and (target := resolve(context.link)):
                text = text_in(tag) or tidy(attribute(tag, "aria-label") or attribute(tag, "title"))
                acts = _classify_link(reading, tag, text, target, context, here)
                link_id, address = attribute(tag, "data-fp")[:16], target.page or target.url[:1024]
                reading.links.append(Link(link_id, address, text, heading, context.region.in_main, acts))
        elif tag.name in HEADINGS and (headings := headings + 1) <= MAX_LINKS:
            heading = summary.heading_text(tag) or heading
            h1 = h1 or (heading if tag.name == "h1" else "")
        elif tag.name == "title" and not context.inert:
            reading.title = reading.title or tidy(tag.get_text())
        elif tag.name == "meta":
            _read_meta(reading, tag, context, resolve)
        elif tag.name == "link" and "canonical" in attribute(tag, "rel").lower().split():
            reading.canonical = reading.canonical or resolve(attribute(tag, "href"))
        elif tag.name == "link" and attribute(tag, "type").lower() in _FEED_TYPES and len(reading.feeds) < MAX_FEEDS:
            reading.feeds += filter(None, [resolve(attribute(tag, "href"))])
    reading.is_login = _is_login(document, actions.title_is_login(reading.title) or actions.title_is_login(h1))
    reading.title = reading.title or h1 or tidy(unquote(here or urlsplit(url).path))
    reading.about = _about(document, paragraphs, reading, language, resolve, here)
    dated, calendar = publication(document, here), language_of(reading.about.language, locale)
    reading.published = dated.timestamp if dated and dated.is_certain else 0
    day = day_of(dated.moment) if dated else None
    events, reading.doubts = find_events(document, reading.title, day, calendar)
    for event in events:
        own = resolve(event.url) if event.url else None
        reading.events.append(replace(event, url=own.page if own and not own.acts and own.page != here else ""))

    def page_of(href: str) -> str:
        target = resolve(href)
        return target.page if target and target.page not in ("/", here) and not target.is_file else ""

    if not (reading.published and dated and dated.is_of_article):
        day = byline_day(document, calendar, datetime.now().astimezone().date())
        day = None if any(event.start.startswith(str(day)) for event in events) else day
    _classify(reading, document, paragraphs, Teasers(document, paragraphs, cache(page_of)), day, here)
    if whole:
        shown = " ".join([reading.title, h1, reading.about.heading, main_text.all_text(document)])
        reading.about = replace(reading.about, words=words.completed(reading.about.words, shown))
    return reading


def _classify(
    reading: Reading, document: Document, paragraphs: list[Paragraph], teasers: Teasers, day: date | None, here: str
) -> None:
    """Add what the page is and offers: its role, its date or price, when it expires, and its version."""
    about = reading.about
    name = about.heading or without_last_part(reading.title)
    about = as_product(about, document, BuyBox(document, paragraphs, teasers), name) or about
    role = Role.PRODUCT if about.role is Role.PRODUCT else role_of(document, paragraphs, teasers, reading.title, here)
    if role in (Role.PLAIN, Role.ITEM, Role.NEWS):
        role = Role.ITEM if role is Role.PLAIN and reading.published else role
        about = replace(about, date=day.isoformat() if day else "")
    if role is not Role.LISTING and not about.expires:
        language = language_of(about.language, "")
        about = replace(about, expires=expiry(document, paragraphs, reading.events, name, language, bool(day)))
    version = next(filter(None, meta_values(document, VERSION_TAGS)), "").partition(",")[0].strip()[:40]
    # Old versions of a manual name the current one as canonical, for search engines. They are other pages all the same.
    if (canonical := reading.canonical) and canonical.page != here and (named := version_beside(here, canonical.page)):
        version, reading.canonical = version or named, None
        reading.leads.setdefault(canonical.page, canonical.spelling)
    reading.about = replace(about, role=role, version=version, in_sight=teasers.in_sight())


def _about(
    document: Document, paragraphs: list[Paragraph], reading: Reading, header: str, resolve: Resolve, here: str
) -> About:
    translated = (tag for tag, _ in document.named("link", "a") if attribute(tag, "hreflang") not in ("", "x-default"))
    # On an ordinary link, hreflang only gives the language of whatever is linked to.
    alternates = (resolve(attribute(tag, "href")) for tag in translated if "alternate" in attribute(tag, "rel"))
    heading = summary.heading_of(document, paragraphs, reading.title)
    # The month and the author would tie together pages that share nothing else.
    bag = words.bag(" ".join(reading.sentences), " ".join(one.text for one in paragraphs if one.start.byline))
    return replace(
        language_of_page(document, paragraphs, reading.title, header),
        words=bag,
        sentences=words.by_sentence(reading.sentences, bag),
        heading=heading,
        subheading=summary.subheading_of(paragraphs),
        descriptions=summary.descriptions(document, paragraphs, reading.title, heading),
        pictures=pictures.pictures(document, resolve, here),
        translations=tuple(
            {one.page: None for one in islice(alternates, MAX_TRANSLATIONS) if one and one.page not in ("", here)}
        ),
    )


def _is_login(document: Document, titled_login: bool) -> bool:
    """Whether the page is there to log in, as against having a login box in its menu."""
    passwords = [context for tag, context in document.named("input") if attribute(tag, "type").lower() == "password"]
    if passwords and titled_login:
        return True
    # Some logins ask only for a name at first.
    has_form = titled_login and any(context.region.in_main for _, context in document.named("form"))
    if not has_form and all(context.region is Region.FURNITURE for context in passwords):
        return False
    pieces = (pair for block in document.blocks for pair in block.pieces)
    prose = (text for text, context in pieces if context.region.in_main and not (context.link or context.form))
    return sum(len(text.strip()) for text in prose) < _LOGIN_PROSE


def _classify_link(reading: Reading, tag: Tag, text: str, target: Target, context: Ancestry, here: str) -> bool:
    """Add the link to the reading's leads, actions or exits, and return whether it acts."""
    # In a manual, `remove()` names a function, and a link to part of a page is for reading.
    quoted = context.code or target.fragment or any(isinstance(one, Tag) and one.name == "code" for one in inside(tag))
    labels = [] if quoted else [text, tidy(attribute(tag, "aria-label")), tidy(attribute(tag, "title"))]
    labels = list(filter(None, labels))
    exits = any(map(actions.label_exits, labels))
    acts = exits or target.acts or target.is_one_time
    acts = acts or actions.attributes_act(tag.attrs) or any(map(actions.label_acts, labels))
    if target.page in ("", here):
        return acts
    if exits and target.address in (target.page, target.spelling) and not tag.has_attr("onclick"):
        reading.exits.add(target.page)
    elif acts:
        reading.actions.add(target.page)
    elif "nofollow" not in attribute(tag, "rel").lower().split():
        reading.leads[target.page] = reading.leads.get(target.page) or target.spelling
    return acts


def _read_meta(reading: Reading, tag: Tag, context: Ancestry, resolve: Resolve) -> None:
    content = attribute(tag, "content")[:2000]
    if attribute(tag, "name").strip().lower() in ("robots", ROBOT_NAME.lower()):
        reading.directives |= directives([content])
    elif attribute(tag, "http-equiv").lower() == "refresh" and not context.inert:
        refresh = _REFRESH.match(content)
        if refresh and int(refresh[1]) <= 5:
            reading.refresh = resolve(refresh[2])
