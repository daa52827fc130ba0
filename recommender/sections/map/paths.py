"""A page's parent folder and its title, going by its path alone."""

import re
from collections.abc import Sequence
from urllib.parse import unquote

from recommender.arrays import Flags, Floats
from recommender.catalog.titles import EXTENSION, MAX_LENGTH, path_name

_FURTHER = re.compile(r"(?<=/)(?:page|seite|pagina)[/-]?\d+(?:/|\.html?)?$|[?&](?:paged?|start|offset)=\d+$")
_DEEPEST = 12


def segments(url: str) -> list[str]:
    return [segment for segment in url.partition("?")[0].split("/") if segment]


def first_page(url: str) -> str:
    """The address of a list, given that of any of its pages."""
    return _FURTHER.sub("", url)


def folder_pages(urls: Sequence[str], home: int, crawled: Flags, traffic: Floats) -> list[int]:
    """For each page, the page of the nearest folder above it that has one, or else the home page.

    The page of the folder /a/b/ may also be /a/b, /a/b.html or /a/b/about-b.html.
    """
    places = [tuple(segments(EXTENSION.sub("", url.partition("?")[0].rstrip("/")))[:_DEEPEST]) for url in urls]
    claims = []
    for page, place in enumerate(places):
        plain = "?" not in urls[page]
        claims.append((plain, bool(crawled[page]), traffic[page], -page, place))
        if len(place) > 1 and place[-1].endswith(place[-2]) and not crawled[page]:
            claims.append((plain, False, traffic[page], -page, place[:-1]))
    heads = {place: -page for plain, _, _, page, place in sorted(claims) if plain} | {(): home}

    def above(page: int) -> int:
        way = [heads.get(places[page][:depth]) for depth in range(len(places[page]) + 1)]
        higher = way[: way.index(page)] if page in way else way
        return next((head for head in reversed(higher) if head is not None), home)

    return [above(page) for page in range(len(urls))]


def folder_titles(url: str) -> list[str]:
    parts = segments(url)[:_DEEPEST]
    return [title("/" + "/".join(parts[:depth])) for depth in range(1, len(parts) + 1)]


def title(url: str) -> str:
    """A title for a page of which only the address is known."""
    if not url.startswith("/"):  # a name in a trails file
        return url[:MAX_LENGTH]
    path, _, query = url.partition("?")
    text = path_name(path) or "/"
    return (f"{text} ({unquote(query)})" if query else text)[:MAX_LENGTH]
