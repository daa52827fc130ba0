"""Guessing the page that a wrong address meant: it has a typo, was cut off, or the page has moved."""

import re
from urllib.parse import unquote

from rapidfuzz import fuzz, process

from recommender.sections.base import Choice, Context, SharedModels, Visit

# Likeness is from 0 to 100.
MIN_LIKENESS = 65
CONTAINED = 80  # of a name that has the wrong one at the start of a word
CLEAR = 80  # from here on there is little doubt of what was meant
NEAR_BEST = 15  # how far behind the best another page may be
WHOLE_PATH = 0.25  # its weight beside the name alone, since pages move between folders
_MIN_CONTAINED = 4  # characters
_CANDIDATES = 30
_LONGEST = 100
# An index file says nothing about its page, so it goes with its ending.
_ENDING = re.compile(r"(?:(?<=/)(?:index|default))?\.(?:[sx]?html?|php\d?|aspx?|jsp|cfm)\b")
_FILE = re.compile(r"(?P<folder>.*/)(?P<stem>[^/.]+)(?P<ending>\.[^/]*)?/?")
_INDEX_NAMES = ("index", "default")
_START_NAMES = ("home", "main", "start", "welcome")  # index files on some servers, and ordinary pages on others
_GAP = re.compile(r"[\W_]+")


def meant(context: Context, visit: Visit) -> list[Choice]:
    """The pages with addresses like the current one, best first.

    On a "not found" page they include pages that were seen, and a clear match sets the visit's language and version.
    """
    addresses, url = context.cached(Addresses, lambda: Addresses(context.models)), visit.trail[-1]
    scores = addresses.like(url)
    if visit.missing:
        named_by_query = "?" in url and max(scores.values(), default=0) >= CLEAR  # as in /index.php?title=Tea
        if (folder := _folder_of_index(url)) and not named_by_query:
            scores |= {page: max(score, scores.get(page, 0)) for page, score in addresses.like(folder).items()}
        # A page may have gone since the crawl.
        scores = {page: score for page, score in scores.items() if unquote(context.address(page)) != unquote(url)}
    least = max(scores.values(), default=0) - NEAR_BEST
    pages = [page for page in scores if scores[page] >= least]
    pages.sort(
        key=lambda page: (-scores[page], not visit.can_read(page), not visit.is_in_version(page), page in visit.seen)
    )
    if visit.missing and pages and scores[pages[0]] >= CLEAR and visit.current not in context.pages.titles:
        visit.read_in_edition_of(pages[0])
    return list(visit.fresh((Choice(page, "reason_meant") for page in pages), allow_seen=visit.missing))


def way_home(context: Context, visit: Visit) -> list[Choice]:
    """The home page, seen or not, for a "not found" page that has nothing else to offer."""
    content = context.models.content
    if not visit.missing or content.home < 0:
        return []
    homes = [content.home, *(content.twins == content.twins[content.home]).nonzero()[0].tolist()]
    choices = (Choice(page, "reason_start") for page in homes if context.address(page) != visit.trail[-1])
    return list(visit.fresh(choices, allow_seen=True))


class Addresses:
    def __init__(self, models: SharedModels) -> None:
        pages = models.pages
        self._pages = list(pages.titles)
        self._parts = [_parts(pages.urls[page]) for page in self._pages]
        self._names = [name for _, name in self._parts]
        aliases = {
            _parts(pages.urls[alias])[0]: page
            for alias, page in enumerate(pages.merged.tolist())
            if alias != page and page in pages.titles
        }
        own = {path: page for (path, _), page in zip(self._parts, self._pages, strict=True)}
        home = {"": models.content.home} if models.content.home in pages.titles else {}
        self._by_path = aliases | own | home

    def like(self, url: str) -> dict[int, float]:
        """Return the public pages with similar addresses, each with its likeness."""
        path, name = _parts(url)
        exact = {self._by_path[path]: 100.0} if path in self._by_path else {}
        if not name:
            return exact
        near = process.extract(name, self._names, scorer=fuzz.ratio, limit=_CANDIDATES, score_cutoff=MIN_LIKENESS)
        likeness = {at: score for _, score, at in near}
        if len(name.strip()) >= _MIN_CONTAINED:
            for at in [at for at, other in enumerate(self._names) if name in other][:_CANDIDATES]:
                likeness[at] = max(likeness.get(at, 0), CONTAINED)
        return {
            self._pages[at]: (1 - WHOLE_PATH) * score + WHOLE_PATH * fuzz.ratio(path, self._parts[at][0])
            for at, score in likeness.items()
        } | exact


def _folder_of_index(url: str) -> str:
    """Return the folder of an address that ends in an index file, even a mistyped one, or else ""."""
    if not (file := _FILE.fullmatch(url.partition("?")[0].lower())):
        return ""
    stem = file["stem"]
    is_like = stem in _START_NAMES or any(fuzz.ratio(stem, name) >= CLEAR for name in _INDEX_NAMES)
    return file["folder"] if stem in _INDEX_NAMES or (file["ending"] and is_like) else ""


def _parts(url: str) -> tuple[str, str]:
    """Return an address as words, and its last part that has any. Each word has a space before it."""
    segments = _ENDING.sub("", unquote(url).casefold()).split("/")
    parts = [" " + words for segment in segments if (words := _GAP.sub(" ", segment).strip())]
    return "".join(parts)[-2 * _LONGEST :], parts[-1][:_LONGEST] if parts else ""
