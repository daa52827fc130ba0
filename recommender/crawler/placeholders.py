"""Recognising a soft 404 in any words: unrelated addresses that all give one short page. No I/O of its own."""

import re
from collections import defaultdict
from collections.abc import Callable, Container, Iterator, Mapping
from urllib.parse import unquote

from recommender.catalog.page import Note, Page
from recommender.crawler.changes import sentence_count

MIN_ADDRESSES = 3
_SENTENCES = range(2, 9)  # with the heading

_WORD = re.compile(r"[^\W\d_]{3,}")


def is_short(note: Note) -> bool:
    return sentence_count(note) in _SENTENCES and not (note.refusal or note.same_as)


def placeholders(notes: Mapping[str, Note], homes: Container[str], load: Callable[[list[str]], list[Page]]) -> set[str]:
    """Return the addresses of such pages. `load` gives the stored ones, and is asked for few."""
    same_text = defaultdict[object, list[str]](list)
    for url, note in notes.items():
        if is_short(note):
            same_text[note.text, note.leads[: len(note.leads) - note.in_menus]].append(url)
    # An app that scripts draw gives its home page at every address.
    suspects = (urls for urls in same_text.values() if _are_unrelated(urls) and not any(url in homes for url in urls))
    return {url for urls in suspects for url in _identical(load(urls))}


def _identical(pages: list[Page]) -> Iterator[str]:
    alike = defaultdict[object, list[Page]](list)
    for page in pages:
        alike[page.title, page.about.pictures, page.about.price].append(page)
    for group in alike.values():
        urls, named = [page.url for page in group], _WORD.findall(group[0].about.heading.casefold())
        # An address that repeats the heading is a real page's, and the others are its aliases.
        if _are_unrelated(urls) and not any(set(named).intersection(_WORD.findall(_name(url))) for url in urls):
            yield from urls


def _are_unrelated(urls: list[str]) -> bool:
    """Whether these are more than one page with several queries, or in several versions or languages."""
    return len(urls) >= MIN_ADDRESSES and len(set(map(_name, urls))) >= MIN_ADDRESSES


def _name(url: str) -> str:
    return unquote(url.partition("?")[0].rstrip("/").rpartition("/")[2]).casefold()
