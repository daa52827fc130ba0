"""What can stand beside a page's title in a suggestion: a description and a picture.

A page gives several of each, best first. Which of them is the site's default, and so says nothing of this page, shows
only beside the other pages.
"""

import re
from collections.abc import Callable, Iterator
from itertools import islice

from bs4 import Tag

from recommender.catalog.document import Document, attribute, meta_name, tidy
from recommender.catalog.main_text import is_steady
from recommender.catalog.paragraphs import Paragraph
from recommender.catalog.regions import Region
from recommender.catalog.targets import Target
from recommender.urls import MAX_PAGE_LENGTH

_DESCRIPTION_NAMES = ("description", "og:description", "twitter:description")
_PICTURE_NAMES = ("og:image", "og:image:url", "twitter:image")
_LEAST_OPENING = 60  # in bytes, so that fewer characters do in a script that says more with each
_LEAST_PIXELS = 100
_WANTED_PIXELS = 300
_NO_PICTURE = re.compile(r"avatar|badge|emoji|icon|logo|smil(?:ey|ie)|spacer|spinner|placeholder|\.(?:svg|gif)\b", re.I)
_SOURCE = re.compile(r"([^\s,]\S*)\s+(\d{1,5})w")
_PIXELS = re.compile(r"(\d{1,5})(?:px)?")

type Resolve = Callable[[str], Target | None]


def descriptions(document: Document, paragraphs: list[Paragraph]) -> tuple[str, ...]:
    """Return what the page's <meta> tags say of it, and its opening paragraph."""
    stated = next(filter(None, map(tidy, _stated(document, _DESCRIPTION_NAMES))), "")
    openings = (tidy(paragraph.text) for paragraph in paragraphs if _could_open(paragraph))
    return tuple(dict.fromkeys(filter(None, (stated, next(filter(is_steady, islice(openings, 5)), "")))))


def pictures(document: Document, resolve: Resolve, here: str) -> tuple[str, ...]:
    """Return the picture that the page's <meta> tags name, and the first in its content."""
    stated = (_address(resolve(source)) for source in _stated(document, _PICTURE_NAMES) if source)
    shown = _shown(document, resolve, here)
    return tuple(dict.fromkeys(filter(None, (next(filter(None, found), "") for found in (stated, shown)))))


def _stated(document: Document, names: tuple[str, ...]) -> Iterator[str]:
    return (attribute(tag, "content") for tag, _ in document.named("meta") if meta_name(tag) in names)


def _could_open(paragraph: Paragraph) -> bool:
    start = paragraph.start
    is_aside = start.heading or start.byline or start.quoted or start.form or paragraph.tag.name in ("pre", "tr", "dt")
    return not is_aside and paragraph.is_prose and len(paragraph.text[:_LEAST_OPENING].encode()) >= _LEAST_OPENING


def _shown(document: Document, resolve: Resolve, here: str) -> Iterator[str]:
    for tag, context in islice((pair for pair in document.named("img") if pair[1].region is Region.CONTENT), 20):
        sizes = [int(size[1]) for side in ("width", "height") if (size := _PIXELS.fullmatch(attribute(tag, side)))]
        source = _source(tag)
        if not source or min(sizes, default=_LEAST_PIXELS) < _LEAST_PIXELS:
            continue
        if context.byline or _NO_PICTURE.search(f"{source[:MAX_PAGE_LENGTH]} {attribute(tag, 'class')[:200]}"):
            continue
        if context.link and (linked := resolve(context.link)) and linked.page not in ("", here) and not linked.is_file:
            continue  # it is a picture of that other page
        # With no size, a picture from another host may as well be a counter or an advertisement.
        if (target := resolve(source)) and (target.address or sizes):
            yield _address(target)


def _source(tag: Tag) -> str:
    """Return the smallest copy that is large enough. Lazy-loading scripts keep theirs in `data-` attributes."""
    listed = (attribute(tag, "data-srcset") or attribute(tag, "srcset"))[:4000]
    copies = [(int(width), source) for source, width in _SOURCE.findall(listed) if int(width) >= _WANTED_PIXELS]
    return min(copies)[1] if copies else attribute(tag, "data-src") or attribute(tag, "src")


def _address(target: Target | None) -> str:
    """Return a path where the picture is on the site, so that it is fetched through the proxy."""
    if target is None or target.acts or not target.url.startswith("http") or len(target.url) > MAX_PAGE_LENGTH:
        return ""
    return "" if target.address.startswith("//") else target.address or target.url
