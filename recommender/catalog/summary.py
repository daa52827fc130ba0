"""A page's heading, and candidate descriptions for its card.

`page_index` chooses among them, since boilerplate shows only when pages are compared.
"""

import html
import re
from collections.abc import Iterable
from itertools import chain, islice, takewhile

from bs4 import Tag

from recommender.catalog.document import Document, attribute, lineage, meta_values, text_in, tidy
from recommender.catalog.main_text import Paragraph, is_stable
from recommender.catalog.products import MONEY
from recommender.catalog.regions import Region
from recommender.catalog.titles import without_permalink
from recommender.catalog.words import words

_DESCRIPTION_NAMES = ("description", "og:description", "twitter:description")
_MIN_OPENING = 60  # in bytes, so that fewer characters do in a script that says more with each
_OPENINGS, _MAX_TRIED = 3, 10
_NEW_SHARE = 0.25  # of a description's words, which are not in the title
_MIN_PROSE = 10  # words beside a price
_PARAGRAPH_TAG = re.compile(r"</?p>|<br ?/?>")
_AFTER_HEADING = re.compile(r"(?:[.:]| [-–—|]) (.+)")
_LOGO = re.compile(r"logo|brand|(?:site|blog)[-_]?(?:title|name)", re.I)
_HOME = re.compile(r"(?:https?://[^/]+)?/?(?:\.\.?/)*(?:index\.html)?")
_NOTICE_NAME = re.compile(
    r"(?<![a-z])(?:price|stock|availability|alert|admonition|version[-_]?(?:banner|warning|notice)|outdated)(?![a-z])",
    re.I,
)
_NOTICE = re.compile(
    r"(?:this is (?:\w+ ){0,3}doc|you(?: are|.re) (?:\w+ )?(?:read|view|brows|look)ing"
    r"|this (?:document|page)\w* (?:is for|refers))"
    r".{0,80}(?:no longer|unreleased|(?:old|older|outdated|previous|development|unsupported) (?:version|release))"
    r"|for (?:the )?(?:up-to-date|latest) documentation"
    r"|this (?:post|article|story|content|page) is (?:only )?(?:available )?(?:only )?(?:for|to) "
    r".{0,20}(?:subscriber|member)"
    r"|(?:subscribe|sign up|sign in|log in|upgrade).{0,30} to (?:read|keep reading|continue reading|unlock)",
    re.I,
)
_OFFER = re.compile(rf"{MONEY.pattern}|\b(?:in|out of) stock\b|\bsold out\b", re.I)


def heading_of(document: Document, paragraphs: list[Paragraph], title: str) -> str:
    """The page's own main heading, and not the site's name, which is often an <h1> too."""
    found = [
        (heading_text(tag), context) for tag, context in islice(document.named("h1"), _MAX_TRIED) if not _is_logo(tag)
    ]
    # The site's name ends the title, and so counts only for want of another.
    found.sort(key=lambda pair: title.endswith(pair[0]))
    if own := next((text for text, context in found if text and context.region is Region.CONTENT), ""):
        return own
    banner = next((text for text, _ in found if text), "")
    return (subheading_of(paragraphs) or banner) if title.endswith(banner) else banner


def subheading_of(paragraphs: list[Paragraph]) -> str:
    """The first lower heading, if it comes before the text."""
    before_prose = takewhile(lambda one: not _could_be_opening(one), paragraphs[:_MAX_TRIED])
    lower = (one.tag for one in before_prose if one.start.heading in (2, 3) and not one.start.byline)
    return next(map(heading_text, lower), "")


def descriptions(document: Document, paragraphs: list[Paragraph], title: str, heading: str) -> tuple[str, ...]:
    """Return what the page's <meta> tags say of it, and its opening paragraphs."""
    titled = set(words(f"{title} {heading}"))
    subheadings = {without_permalink(tidy(one.text)) for one in paragraphs[:_MAX_TRIED] if one.start.heading}

    def adds_information(text: str) -> bool:
        found = words(text)
        new = [word for word in found if word not in titled]
        is_offer = len(new) < _MIN_PROSE * len(_OFFER.findall(text))
        return len(new) > _NEW_SHARE * len(found) and not (is_offer or text in subheadings or _NOTICE.search(text))

    def useful(texts: Iterable[str], most: int) -> list[str]:
        return list(islice(filter(adds_information, (_after(heading, tidy(text)) for text in texts)), most))

    prose = (one.text for one in islice(filter(_could_be_opening, paragraphs), _MAX_TRIED) if not _is_notice(one.tag))
    openings = useful(filter(is_stable, map(tidy, prose)), _OPENINGS)
    # Some generators escape it twice or leave tags in, and some give only the first line of the first paragraph.
    metas = islice(meta_values(document, _DESCRIPTION_NAMES), _MAX_TRIED)
    stated = useful((html.unescape(_PARAGRAPH_TAG.sub(" ", text[:2000])) for text in metas), 1)
    if stated and openings and stated[0][-1].isalnum() and openings[0].startswith(stated[0]):
        stated = []
    return tuple(dict.fromkeys([*stated, *openings]))


def _after(heading: str, text: str) -> str:
    """A text without the heading, if it begins by quoting that."""
    rest = _AFTER_HEADING.match(text, len(heading)) if heading and text.startswith(heading) else None
    return rest[1][:1].upper() + rest[1][1:] if rest else text


def heading_text(tag: Tag) -> str:
    return without_permalink(text_in(tag))


def _is_logo(heading: Tag) -> bool:
    inner = (node for node in islice(heading.descendants, _MAX_TRIED) if isinstance(node, Tag))
    return any(
        _LOGO.search(f"{attribute(tag, 'id')} {attribute(tag, 'class')}"[:300])
        or (tag.name == "a" and (href := attribute(tag, "href")[:300]) and _HOME.fullmatch(href))
        for tag in chain(lineage(heading, 1), inner)
        if tag.name not in ("body", "article")
    )


def _could_be_opening(paragraph: Paragraph) -> bool:
    start = paragraph.start
    is_aside = start.heading or start.byline or start.quoted or start.form or paragraph.tag.name in ("pre", "tr", "dt")
    return not is_aside and paragraph.is_prose and len(paragraph.text[:_MIN_OPENING].encode()) >= _MIN_OPENING


def _is_notice(paragraph: Tag) -> bool:
    """Whether it stands in a banner or a price box. The classes of a whole product may say "in-stock" too."""
    return any(
        _NOTICE_NAME.search(f"{attribute(tag, 'role')} {attribute(tag, 'class')}"[:300])
        for tag in lineage(paragraph, 2)
        if tag.name not in ("body", "main", "article") and len(attribute(tag, "class").split()) <= 6
    )
