"""The pages that a wrong address probably meant: it has a slip, was cut off, or is where the page used to be."""

import re
from urllib.parse import unquote

from rapidfuzz import fuzz, process

from recommender.sections.context import SharedModels

# Likeness is from 0 to 100.
LEAST_LIKENESS = 65
CONTAINED = 80  # of a name that has the wrong one at the start of a word
NEAR_BEST = 15  # how far behind the best another page may be
WHOLE_PATH = 0.25  # its weight beside the name alone, since pages move between folders
_LEAST_CONTAINED = 4  # characters
_CANDIDATES = 30
_LONGEST = 100
_ENDING = re.compile(r"\.(?:[sx]?html?|php\d?|aspx?|jsp)\b")
_GAP = re.compile(r"[\W_]+")


class Addresses:
    def __init__(self, models: SharedModels) -> None:
        self._urls, self._pages = models.pages.urls, list(models.pages.titles)
        self._names = [_parts(self._urls[page])[1] for page in self._pages]

    def like(self, url: str) -> list[int]:
        """Return the public pages with the most similar addresses, best first."""
        path, name = _parts(url)
        if not name.strip():
            return []
        near = process.extract(name, self._names, scorer=fuzz.ratio, limit=_CANDIDATES, score_cutoff=LEAST_LIKENESS)
        likeness = {at: score for _, score, at in near}
        if len(name.strip()) >= _LEAST_CONTAINED:
            for at in [at for at, other in enumerate(self._names) if name in other][:_CANDIDATES]:
                likeness[at] = max(likeness.get(at, 0), CONTAINED)
        scores = {
            page: (1 - WHOLE_PATH) * score + WHOLE_PATH * fuzz.ratio(path, _parts(self._urls[page])[0])
            for at, score in likeness.items()
            for page in [self._pages[at]]
        }
        least = max(scores.values(), default=0) - NEAR_BEST
        return sorted((page for page in scores if scores[page] >= least), key=scores.__getitem__, reverse=True)


def _parts(url: str) -> tuple[str, str]:
    """Return an address as words, and its last part that has any. Each word has a space before it."""
    segments = _ENDING.sub("", unquote(url).casefold()).split("/")
    parts = [" " + words for segment in segments if (words := _GAP.sub(" ", segment).strip())]
    return "".join(parts)[-2 * _LONGEST :], parts[-1][:_LONGEST] if parts else ""
