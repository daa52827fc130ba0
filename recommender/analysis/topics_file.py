"""Reads a file that gives a page and its topic on each line."""

from collections.abc import Iterable
from pathlib import Path
from urllib.parse import unquote

from recommender.analysis.topics import TopicOf
from recommender.errors import FootpathError
from recommender.files import tables, text
from recommender.files.cells import NO_TEXT, Names

_HEADINGS = {"page": "page url path article", "topic": "topic category section"}
_WIKISPEEDIA_ROOT = "subject."


def read_topics(path: str | Path) -> TopicOf:
    """Read pages' topics. A page listed twice keeps the first, and Wikispeedia's categories give their top level."""
    with text.opened(path) as stream, text.read_lines(stream) as lines:
        header = tables.header_with(lines, _HEADINGS, "page", "topic")
        topics = _topics(tables.rows(lines, header, [*header.fields.values()]) if header else tables.bare_rows(lines))
    if all(topic.startswith(_WIKISPEEDIA_ROOT) for topic in topics.values()):
        topics = {page: topic.split(".")[1] for page, topic in topics.items()}
    return lambda page: topics.get(unquote(page))


def _topics(rows: Iterable[tables.Row]) -> dict[str, str]:
    pages, topics, numbers = Names(), Names(), list[int]()
    for line, row in rows:
        page, topic, *more = *row, ""
        if any(more):
            raise FootpathError(
                f"Line {line} has more than 2 cells. Quote names that hold the delimiter, or add a header that names "
                "the `page` and `topic` columns."
            )
        if page and topic not in NO_TEXT and pages[unquote(page)] == len(numbers):
            numbers.append(topics[topic])
    if not numbers:
        raise FootpathError("It maps no page. Write a page and its topic on each line, with a tab or a comma between.")
    return dict(zip(pages, map(list(topics).__getitem__, numbers), strict=True))
