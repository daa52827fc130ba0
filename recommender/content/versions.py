"""Finding the versions of a site's manuals, from markup, addresses and near-copies.

A version is a folder whose pages stand in a sister folder too, much the same: /docs/1.0/ beside /docs/2.0/, or beside
/docs/ itself. A manual is the folder above.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Container, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from recommender.arrays import Ints
from recommender.catalog import words
from recommender.catalog.editions import RELEASED_NAMES, UNRELEASED_NAMES, VERSION_NAME
from recommender.catalog.page import About
from recommender.catalog.page_index import PageIndex
from recommender.content.model import Versions

ALIKE = 0.5  # the share of their words that two copies have in common, at least
MIN_WORDS = 10
# The pages that a folder must share with a sister: if one of them is named like a version, and if none is.
MIN_SHARED, MIN_SHARED_UNNAMED = 2, 4
_COMPARED = 12  # of a folder's pages
_DEPTH = 5
_ARCHIVE = re.compile(r"/(?:archives?|versions?|old|previous|v)(?=/v?\d{1,2}(?:\.[\dx]+)*/)")
_IN_QUERY = re.compile(r"(?<=[?&])(?:version|view)=([\w.-]*\d[\w.-]*)")
_UNRELEASED = re.compile(rf"(?:{'|'.join(UNRELEASED_NAMES)})|.*(?:alpha|beta|rc|dev|pre)[.\d]*", re.I)

type _Folder = tuple[str, str]  # the manual, and the version's folder in it, or "" for the manual's own


class _Pages(NamedTuple):
    urls: list[str]
    titles: dict[int, str]


def find_versions(index: PageIndex, abouts: Sequence[About], languages: Ints, featured: Container[int]) -> Versions:
    """`featured` has the pages that the home page links to, which tells the current version from one in the works."""
    pages = _Pages([_in_folders(url) for url in index.urls], dict(index.titles))
    urls, namesakes = pages.urls, _namesakes(pages)

    def is_copy(one: int, other: int) -> bool:
        bags, is_same = (abouts[one].words, abouts[other].words), pages.titles[one] == pages.titles[other]
        size = max(MIN_WORDS, *map(words.size, bags))
        return bool(is_same and languages[one] == languages[other] and words.common(*bags) >= ALIKE * size)

    folders = _copied(pages, namesakes, is_copy) | _declared(pages, abouts)
    manuals = {manual for manual, name in folders if VERSION_NAME.fullmatch(name)}
    folders |= {one for page in pages.titles for one in _folders(urls[page]) if _is_sister(one, manuals)}
    copied = {copies[""] for (manual, _), copies in namesakes.items() if "" in copies and (manual, "") in folders}
    places: dict[int, _Folder] = {}
    for page in pages.titles if folders else ():
        around = list(_folders(urls[page]))
        # A manual at the root of a site has the site's other pages beside it.
        own = [(top, "") for top, _ in around if top or page in copied or abouts[page].version]
        if place := next((one for one in (*around, *own[::-1]) if one in folders), None):
            places[page] = place
    return _numbered(places or _by_markup_alone(pages, abouts), pages, abouts, featured)


def _in_folders(url: str) -> str:
    """Write /docs/archive/1.0/ as /docs/1.0/, and /docs?version=2 as /v2/docs."""
    if asked := _IN_QUERY.search(url):
        return f"/{'v' * asked[1].isdigit()}{asked[1]}{url[: asked.start()]}{url[asked.end() :]}"
    return _ARCHIVE.sub("", url, 1)


def _folders(url: str) -> Iterator[_Folder]:
    parts = url.partition("?")[0].split("/")[: _DEPTH + 1]
    return (("/".join(parts[:at]), name) for at, name in enumerate(parts) if name)


def _namesakes(pages: _Pages) -> dict[tuple[str, str], dict[str, int]]:
    """The pages whose addresses differ in one folder only: by what is above and below that folder, then by its name."""
    found = defaultdict[tuple[str, str], dict[str, int]](dict)
    for page in pages.titles:
        for manual, name in _folders(url := pages.urls[page]):
            if len(rest := url[len(manual) + len(name) + 1 :]) > 1:
                found[manual, rest][name] = page
    numbers = {pages.urls[page]: page for page in pages.titles}
    for (manual, rest), copies in found.items():
        if manual + rest in numbers:
            copies[""] = numbers[manual + rest]
    return {key: copies for key, copies in found.items() if len(copies) > 1}


def _copied(
    pages: _Pages, namesakes: dict[tuple[str, str], dict[str, int]], is_copy: Callable[[int, int], bool]
) -> set[_Folder]:
    pairs = defaultdict[_Folder, list[tuple[int, int]]](list)
    for (manual, _), copies in namesakes.items():
        # Each is compared with the next in order, since neighbours have changed least.
        names = sorted(copies, key=lambda name: (not name, _number(name), name))
        for name, other in (*pairwise(names), names[:-3:-1]):
            pairs[manual, name].append((copies[name], copies[other]))
    sizes = Counter(folder for page in pages.titles for folder in _folders(pages.urls[page])) if pairs else Counter()
    found, named = set(), {manual for manual, name in pairs if VERSION_NAME.fullmatch(name)}
    for folder, shared in pairs.items():
        is_named = not folder[1] or folder[0] in named
        if len(shared) >= (MIN_SHARED if is_named else max(MIN_SHARED_UNNAMED, sizes[folder] / 2)):
            sample = shared[:: len(shared) // _COMPARED + 1]
            if sum(is_copy(*pair) for pair in sample) >= max(MIN_SHARED, len(sample) / (3 if is_named else 2)):
                found.add(folder)
    manuals = {manual for manual, name in found if name}
    return {folder for folder in found if folder[0] in manuals}


def _declared(pages: _Pages, abouts: Sequence[About]) -> set[_Folder]:
    named: set[_Folder] = set()
    others: set[str] = set()
    for page in (page for page in pages.titles if abouts[page].version):
        around = list(_folders(pages.urls[page]))
        if own := [one for one in around if one[1] == abouts[page].version or VERSION_NAME.fullmatch(one[1])]:
            named.add(own[0])
        else:
            others.update(manual for manual, _ in around)
    return named | {(manual, "") for manual, _ in named if manual in others}


def _is_sister(folder: _Folder, manuals: set[str]) -> bool:
    """Whether a folder is a version by its number alone, beside others. It may have been written anew."""
    return folder[0] in manuals and bool(VERSION_NAME.fullmatch(folder[1]) and re.match(r"v?\d", folder[1]))


def _by_markup_alone(pages: _Pages, abouts: Sequence[About]) -> dict[int, _Folder]:
    places = {page: ("", abouts[page].version) for page in pages.titles if abouts[page].version}
    titled = {(pages.titles[page], place) for page, place in places.items()}
    # Without a page in common they are different manuals.
    return places if len(titled) > len({title for title, _ in titled}) else {}


def _numbered(places: dict[int, _Folder], pages: _Pages, abouts: Sequence[About], featured: Container[int]) -> Versions:
    members = defaultdict[_Folder, list[int]](list)
    for page, folder in places.items():
        members[folder].append(page)

    def standing(folder: _Folder) -> tuple[object, ...]:
        name, own = folder[1].lower(), members[folder]
        is_featured = any(page in featured for page in own)
        released = [name == one for one in RELEASED_NAMES]
        is_plain = not (VERSION_NAME.fullmatch(name) or _number(name))
        return not name, is_plain, released, not _UNRELEASED.fullmatch(name), is_featured, _number(name), len(own)

    current = {folder[0]: folder for folder in sorted(members, key=standing)}
    names = {folder: abouts[own[0]].version or folder[1] for folder, own in members.items()}
    numbers, copies = np.zeros(len(abouts), np.int32), np.full(len(abouts), -1, np.int32)
    for number, own in enumerate(members.values(), 1):
        numbers[own] = number
    # The same page in each version has the same address below the version's folder.
    known: dict[tuple[str, str], int] = {}
    for page, (manual, name) in sorted(places.items(), key=lambda pair: pair[1] != current[pair[1][0]]):
        rest = pages.urls[page].removeprefix(manual).removeprefix(f"/{name}" if name else "")
        first = known.setdefault((manual, rest), page)
        copies[page] = first if first != page else -1
    manuals = {manual: number for number, manual in enumerate(current, 1)}
    return Versions(
        numbers,
        copies,
        np.array([0, *(manuals[manual] for manual, _ in members)]),
        np.array([True, *(folder == current[folder[0]] for folder in members)]),
        np.array([False, *(_is_older(names[folder], names[current[folder[0]]]) for folder in members)]),
        ["", *names.values()],
    )


def _is_older(name: str, current: str) -> bool:
    if name.lower() in ("old", "legacy"):
        return True
    return bool(_number(name)) and not _UNRELEASED.fullmatch(name) and _number(name) < (_number(current) or [np.inf])


def _number(name: str) -> list[float]:
    return [float(part) for part in re.findall(r"\d{1,9}", name)]
