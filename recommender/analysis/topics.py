"""Turns trails of pages into trails of topics. A `TopicOf` function gives a page's topic, or None."""

import re
from collections.abc import Callable, Mapping
from dataclasses import replace

import numpy as np

from recommender.analysis.source import TrailSet
from recommender.errors import FootpathError
from recommender.urls import PathPatterns

type TopicOf = Callable[[str], str | None]

OTHER = "(other)"
_FOLDER = re.compile(r"(?:(?:https?:)?//[^/]*)?/?([^/?#]+/)?")


def of_pages(trails: TrailSet, topic_of: TopicOf, *, drop_unmapped: bool = False) -> TrailSet:
    """Replace each page by its topic, so that two pages of one topic are a repeat.

    A page with no topic counts as OTHER. With `drop_unmapped`, the trails that hold one are left out.
    """
    topics = [topic_of(name) for name in trails.names]
    if topics and not any(topics):
        raise FootpathError(f"No page has a topic. Name the pages as the trails do, like {trails.names[0]!r}.")
    mapped = replace(trails.renamed([topic or OTHER for topic in topics]), links=None, unit="topic")
    if not drop_unmapped:
        return mapped
    unmapped = np.array([not topic for topic in topics], bool)[trails.states]
    return mapped.take(np.bincount(trails.owners[unmapped], minlength=len(trails)) == 0)


def folder(page: str) -> str:
    """Return the first folder of a page's path, or `/` for a page in none."""
    found = _FOLDER.match(page)
    return "/" + ((found and found[1]) or "")


def by_folder(pages: list[str]) -> TopicOf:
    """Give each page the first folder below those that all share. `/docs` joins `/docs/` where that is a folder."""
    shared, rests = "", pages
    while len(folders := set(map(folder, rests))) == 1 and folders != {"/"}:
        [top] = folders
        shared += top[:-1]
        rests = [_FOLDER.sub("/", rest, count=1) for rest in rests]
    own_folders = (folder(rest.partition("?")[0] + "/") for rest in rests)
    return {
        page: shared + (own if own in folders else folder(rest))
        for page, rest, own in zip(pages, rests, own_folders, strict=True)
    }.get


def entries(pages: list[str]) -> list[str]:
    """Name each page as the start of a trail: by its folder, as in `/study/*`, or as itself if it is in none."""
    folders = [str(topic) for topic in map(by_folder(pages), pages)]
    top = min(folders, key=len, default="")
    top = top if all(folder.startswith(top) for folder in folders) else ""
    pairs = zip(pages, folders, strict=True)
    return [f"{folder}*" if folder != top and folder in page else page for page, folder in pairs]


def by_rules(rules: Mapping[str, str]) -> TopicOf:
    """Give each page the topic of the first path pattern that covers it. `rules` maps patterns to topics."""
    compiled = [(PathPatterns([path], home_alone=True), topic) for path, topic in rules.items()]
    return lambda page: next((topic for covered, topic in compiled if page in covered), None)
