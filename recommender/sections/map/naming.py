"""Titles for clusters, from what their pages' titles, links and paths share."""

from collections import Counter
from collections.abc import Iterable, Sequence

from recommender.catalog.words import clipped
from recommender.sections.map import paths
from recommender.sections.map.graph import MapGraph

SHARE = 0.7  # of a cluster's pages
MAX_LENGTH = 60
_SAMPLE = 40
_WORDS_READ = 12
_EDGES = " -–—|·•:;,.([{/&¶#"
_SHORT_WORD = 4  # "the", "and", "von" and the like say nothing alone, in any language


def candidates(graph: MapGraph, pages: Sequence[int]) -> list[str]:
    """Return possible titles for a cluster of pages, best first."""
    sample = _sample(pages)
    found = [
        _shared(_headings(graph, page) for page in sample),
        _shared(_phrases(graph.titles[page]) for page in sample),
        _folder(graph, sample),
        _shared({phrase for _, link in graph.inbound[page] for phrase in _phrases(link.text)} for page in sample)
        # "Read more" is on every link, and names nothing.
        if _texts_differ(graph, sample)
        else "",
    ]
    return [clipped(title[0].upper() + title[1:], MAX_LENGTH) for title in found if title]


def is_given_by_site(graph: MapGraph, pages: Sequence[int], title: str) -> bool:
    """Whether a cluster's title is a heading or a folder, and not only words that its pages happen to share."""
    sample = _sample(pages)
    given = _shared(_headings(graph, page) for page in sample), _folder(graph, sample)
    return title.casefold() in (clipped(text, MAX_LENGTH).casefold() for text in given)


def by_example(graph: MapGraph, pages: Sequence[int]) -> str:
    """A title for pages that share nothing."""
    examples = [clipped(graph.titles[page], MAX_LENGTH // 2) for page in pages[:2]]
    return ", ".join(examples + ["…"] * (len(pages) > 2))


def _sample(pages: Sequence[int]) -> Sequence[int]:
    return pages[:: -(-len(pages) // _SAMPLE)]


def _shared(texts_by_page: Iterable[set[str]]) -> str:
    """The text that most pages have, and the longest of those, if enough of them have it."""
    counts: Counter[str] = Counter()
    spellings: dict[str, str] = {}
    pages = 0
    for texts in texts_by_page:
        pages += 1
        folded = {text.casefold(): text for text in sorted(texts) if any(map(str.isalpha, text))}
        counts.update(folded.keys())
        spellings = folded | spellings
    best = max(counts, key=lambda text: (counts[text], len(text), text), default="")
    return spellings[best] if counts[best] >= max(2, SHARE * pages) else ""


def _headings(graph: MapGraph, page: int) -> set[str]:
    """The headings above links to the page, except a letter of an index, and one that names the page that it is on."""
    found = set()
    for source, link in graph.inbound[page]:
        heading, title = link.heading.strip(_EDGES), graph.titles[source].casefold()
        if len(heading) > 1 and heading.casefold() not in title and title not in heading.casefold():
            found.add(heading)
    return found


def _phrases(text: str) -> set[str]:
    """Runs of words that begin or end the text, and do not trail off in a small word."""
    words = text.split()[:_WORDS_READ]
    runs = [words[:end] for end in range(1, len(words) + 1)] + [words[start:] for start in range(1, len(words))]
    return {" ".join(run).strip(_EDGES) for run in runs if _can_start(run[0], len(run)) and _can_end(run[-1])}


def _can_start(word: str, length: int) -> bool:
    word = word.strip(_EDGES)
    return len(word) > _SHORT_WORD or (len(word) > 1 and word.isupper()) or (length > 1 and not word.islower())


def _can_end(word: str) -> bool:
    return len(word) > _SHORT_WORD or not word.islower()


def _texts_differ(graph: MapGraph, pages: Sequence[int]) -> bool:
    counts = Counter(text for page in pages for text in {link.text.casefold() for _, link in graph.inbound[page]})
    return max(counts.values(), default=0) == 1


def _folder(graph: MapGraph, pages: Sequence[int]) -> str:
    parts = [paths.segments(graph.urls[page])[:_WORDS_READ] for page in pages if graph.urls[page].startswith("/")]
    counts = Counter(tuple(path[:depth]) for path in parts for depth in range(1, len(path) + 1))
    shared = [folder for folder, count in counts.items() if count >= max(2, SHARE * len(pages))]
    shared.sort(key=len)
    return paths.title("/" + "/".join(shared[-1])) if shared else ""
