"""A mapping file: a page and its topic on each line."""

from pathlib import Path
from urllib.parse import unquote

from recommender.analysis.topics import TopicOf
from recommender.errors import FootpathError
from recommender.files import text_file

_PAGE_COLUMNS = {"page", "url", "path", "article"}
_TOPIC_COLUMNS = {"topic", "category", "section"}
_WIKISPEEDIA_ROOT = "subject."


def read_topics(path: str | Path) -> TopicOf:
    """A page that is listed twice keeps its first topic. Of Wikispeedia's categories, the top level is taken."""
    with text_file.opened(path) as content:
        lines = enumerate(text_file.lines_of(content), 1)
        topics = _topics([(at, line) for at, line in lines if line.strip('\t;, "') and not text_file.is_remark(line)])
    if all(topic.startswith(_WIKISPEEDIA_ROOT) for topic in topics.values()):
        topics = {page: topic.split(".")[1] for page, topic in topics.items()}
    return lambda page: topics.get(unquote(page))


def _topics(lines: list[tuple[int, str]]) -> dict[str, str]:
    uses = {separator: sum(separator in line for _, line in lines) for separator in "\t;,| "}
    separator = next(separator for separator, used in uses.items() if 2 * used >= max(uses.values()))
    rows = [(at, text_file.cells(line, separator, keep_empty=separator != " ")) for at, line in lines]
    places, width = (0, 1), 2
    for number, (_, row) in enumerate(rows[:20]):
        names = [name.casefold() for name in row]
        pages, topics = (
            [at for at, name in enumerate(names) if name in kind] for kind in (_PAGE_COLUMNS, _TOPIC_COLUMNS)
        )
        if pages and topics:
            places, width, rows = (pages[0], topics[0]), len(row), rows[number + 1 :]
            break
    found: dict[str, str] = {}
    for at, row in rows:
        if any(row[width:]):
            raise FootpathError(
                f"Line {at} has more than {width} cells. Quote names that hold the separator, or add a header that "
                "names the `page` and `topic` columns."
            )
        page, topic = (row[place] if place < len(row) else "" for place in places)
        if page and topic:
            found.setdefault(unquote(page), topic)
    if not found:
        raise FootpathError("It maps no page. Write a page and its topic on each line, with a tab or a comma between.")
    return found
