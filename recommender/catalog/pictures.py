"""Choosing the pictures for a page's card, best first."""

import re
from collections.abc import Callable, Iterator
from itertools import islice
from urllib.parse import unquote

from bs4 import Tag

from recommender.catalog import structured
from recommender.catalog.document import Ancestry, Document, attribute, meta_values
from recommender.catalog.regions import Region, Zone
from recommender.catalog.targets import Target
from recommender.urls import MAX_PAGE_LENGTH

_PICTURE_NAMES = ("og:image", "og:image:url", "og:image:secure_url", "twitter:image", "twitter:image:src")
_PICTURED_TYPE = re.compile(r"\w*(?:Article|Posting)|Product(?:Group)?|Recipe|Book")
_MIN_PIXELS = 100
_WANTED_PIXELS = 300
_MAX_TRIED = 20
_ORNAMENT = re.compile(
    r"(?<![a-z])(?:(?:gr)?avatar|badge|callout|emoji|(?:fav)?icon|logo|smil(?:ey|ie)|spacer|spinner)s?(?![a-z])"
    r"|\.(?:svg|gif)\b",
    re.I,
)
_PLACEHOLDER = re.compile(
    r"placeholder|(?<![a-z])(?:no|missing|default)[-_ ]?(?:image|img|photo|picture|thumb(?:nail)?)(?![a-z])"
    r"|(?:image|img|photo)[-_ ]?(?:not[-_ ]?(?:found|available)|unavailable|missing|coming[-_ ]?soon)"
    r"|/(?:blank|default|missing|pixel|transparent|loading)\.\w+(?:\?|$)|[-_/](?:1x1|\d\dx\d\d)\.\w+$",
    re.I,
)
# The addresses at which site generators and their plug-ins draw a page's title for social networks.
_TITLE_CARD = re.compile(
    r"(?<![a-z])(?:og|ogp|ogimage|open-?graph|(?:social|twitter|share)[-_]?(?:card|image|preview)s?)(?![a-z])"
    r"|/social/|[?&](?:title|text|txt|txt64)=|l_text:",
    re.I,
)
# Lazy-loading scripts keep the real address in these, or in any attribute that ends in "src".
_LAZY = frozenset("data-original data-lazy data-lazyload data-echo data-flickity-lazyload data-splide-lazy".split())
_COPY = re.compile(r"([^\s,]\S*)(?:(?<=,)|\s+(?:(\d{1,5})w|[\d.]{1,5}x)|\s*$)")
_PIXELS = re.compile(r"(\d{1,5})(?:px)?")
_FILE_NAME = re.compile(r"([^/?]+?)(?:-scaled|[-_]\d+x\d*)?\.(?:jpe?g|png|webp|avif)(?:\?|$)", re.I)

type Resolve = Callable[[str], Target | None]


def pictures(document: Document, resolve: Resolve, here: str) -> tuple[str, ...]:
    """Return the pictures that structured data and <meta> tags name, and the first two in the content."""

    def first(sources: Iterator[str]) -> str:
        usable = (source for source in islice(sources, _MAX_TRIED) if source and _is_picture(source, named=True))
        return next(filter(None, (_address(resolve(source)) for source in usable)), "")

    marked, social = first(_marked(document)), first(meta_values(document, _PICTURE_NAMES))
    shown = list(islice(filter(None, _shown(document, resolve, here)), 2))
    cards = [one for one in (marked, social) if _TITLE_CARD.search(one) or (one == social and _is_card(document, one))]
    # The page often shows a smaller copy of the picture that it names.
    copies = {_name(one): one for one in reversed(shown)}
    named = [copies.get(_name(one), one) for one in (marked, social) if one and one not in cards]
    return tuple(dict.fromkeys(filter(None, (*named, *shown, *cards))))


def _marked(document: Document) -> Iterator[str]:
    """The image of the page's own product or article. Where there are several, the page only lists them."""
    own = (one for one in structured.things(document, _PICTURED_TYPE.fullmatch) if one.region in (None, Region.CONTENT))
    found = list(islice(own, _MAX_TRIED))
    names = {one.text("name") or one.text("headline") for one in found} - {""}
    if len(names) <= 1 or "ProductGroup" in found[0].types:
        for thing in found:
            inner = (image.address("url") or image.address("contentUrl") for image in thing.things("image"))
            yield next(inner, "") or thing.address("image")


def _is_card(document: Document, address: str) -> bool:
    """Whether a social picture is a drawing of the usual size for a title card. Photographs are seldom PNG."""
    width, height = (next(meta_values(document, (f"og:image:{side}",)), "") for side in ("width", "height"))
    return ".png" in address.lower() and width in ("1200", "1280") and height in ("600", "627", "628", "630", "640")


def _name(address: str) -> str:
    """What the copies of a picture in different sizes share."""
    name = _FILE_NAME.fullmatch(address.partition("?")[0].rpartition("/")[2])
    return name[1] if name else address


def _is_picture(source: str, *, named: bool = False) -> bool:
    """Whether an address is neither an ornament's nor a placeholder's. One that is `named` may be any drawing."""
    source = unquote(source[:MAX_PAGE_LENGTH])
    ornament = _ORNAMENT.search(source.rpartition("/")[2].rpartition(".")[0] if named else source)
    return not (source.startswith("data:") or ornament or _PLACEHOLDER.search(source))


def _shown(document: Document, resolve: Resolve, here: str) -> Iterator[str]:
    def links_to_page(context: Ancestry) -> bool:
        linked = resolve(context.link) if context.link[:1] not in "#" else None
        return bool(linked and linked.page not in ("", here) and not linked.is_file)

    in_slides = (context for _, context in document.named("a") if context.region is Region.WIDGET)
    of_others = {_frame(context.zone) for context in islice(in_slides, 10 * _MAX_TRIED) if links_to_page(context)}
    images = ((tag, context, _frame(context.zone)) for tag, context in document.named("img", "amp-img"))
    for tag, context, frame in islice((image for image in images if image[2]), _MAX_TRIED):
        if context.byline or (context.region is not Region.CONTENT and frame in of_others) or links_to_page(context):
            continue
        sizes = [int(size[1]) for side in ("width", "height") if (size := _PIXELS.fullmatch(attribute(tag, side)))]
        if min(sizes, default=_MIN_PIXELS) < _MIN_PIXELS or _ORNAMENT.search(attribute(tag, "class")[:200]):
            continue
        source = next(filter(_is_picture, _sources(tag)), "")
        if not source or not (target := resolve(source)):
            continue
        # With no size, a picture from another host or in <noscript> may as well be a counter or an advertisement.
        is_sure = target.address and not context.inert
        is_described = context.inert or source != attribute(tag, "src") or attribute(tag, "alt")
        if sizes or is_sure or (is_described and _name(source) != source):
            yield _address(target)


def _frame(zone: Zone) -> Zone | None:
    """The outermost gallery around a zone, or the zone itself if it is content. None if it is neither."""
    outermost = zone
    while zone.region is not Region.CONTENT:
        if not (zone.may_hold_picture and zone.parent):
            return None
        outermost, zone = zone, zone.parent
    return outermost


def _sources(tag: Tag) -> Iterator[str]:
    """The addresses of an image, the best for a card first."""
    # The parser does not know that <source> is empty, and may nest what follows in it.
    picture = next((one for one in islice(tag.parents, _MAX_TRIED) if one.name != "source"), None)
    around = islice(picture.descendants, _MAX_TRIED) if picture and picture.name == "picture" else ()
    others = [one for one in around if isinstance(one, Tag) and one.name == "source"]
    # Scripts put a placeholder in the plain attribute, so the longer name goes first.
    lists = [
        _COPY.findall(attribute(one, name)[:4000])
        for one in (tag, *(one for one in others if "dark" not in attribute(one, "media")))
        for name in sorted((name for name in one.attrs if name.endswith("srcset")), key=len, reverse=True)
    ]
    for copies in lists:
        if sized := sorted((int(width), source) for source, width in copies if width):
            yield next((source for width, source in sized if width >= _WANTED_PIXELS), sized[-1][1])
    for name in tag.attrs:
        if name in _LAZY or (name.endswith("-src") and not re.search("fallback|hover|zoom|dark", name)):
            yield from filter(None, [attribute(tag, name).replace("{width}", str(2 * _WANTED_PIXELS))])
    yield from filter(None, [attribute(tag, "src")])
    yield from (copies[0][0].rstrip(",") for copies in lists if copies)


def _address(target: Target | None) -> str:
    """Return a path where the picture is on the site, so that it is fetched through the proxy."""
    if target is None or target.acts or not target.url.startswith("http") or len(target.url) > MAX_PAGE_LENGTH:
        return ""
    return "" if target.address.startswith("//") else target.address or target.url
