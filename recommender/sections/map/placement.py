"""Finding a page's parent where the folders do not give it: by tables of contents, breadcrumbs or its subject."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import pairwise

import numpy as np
from scipy import sparse

from recommender.arrays import Flags, Ints
from recommender.catalog.link_graph import LinkGraph, is_everywhere
from recommender.catalog.page import Page
from recommender.content.model import PageKind
from recommender.sections.map import paths

MAX_DEPTH = 6  # a deeper nest is a chain of links to the next page
MIN_NESTED = 6  # pages in the chapters of one table
LONG_CHAPTER = 8  # pages, which do not nest by chance anywhere
MIN_PAGES = 3  # with one breadcrumb trail; any page has two neighbours that link to it alike
LISTED_SHARE = 0.7  # of those, which the trail's last page must list

type _Entry = tuple[int, str]  # a link's target and text
type _Trail = tuple[int, ...]
CATCH_ALL_SHARE = 0.5  # of the content; a folder that holds more tells nothing of a page


def chapters(
    graph: LinkGraph, urls: Sequence[str], catalog: Mapping[str, Page], home: int, folders: Ints
) -> dict[int, int]:
    """Return the chapter of each page that has one in its own folder."""
    pages = [catalog.get(url) for url in urls]
    found = [*_by_contents(graph.only(graph.in_main), pages), *_by_breadcrumbs(graph, urls, home)]
    return {page: up for page, up in found if folders[page] == folders[up] and home != page != up != home}


def _by_contents(graph: LinkGraph, pages: Sequence[Page | None]) -> list[tuple[int, int]]:
    """A table of contents names a chapter and then its pages, and the chapter names those in the same words."""
    size, starts = len(pages), np.searchsorted(graph.source, np.arange(len(pages) + 1))

    @cache
    def entries(number: int) -> dict[_Entry, int]:
        """A page's entries, each with its last place."""
        page, own = pages[number], slice(starts[number], starts[number + 1])
        if page is None or page.about.date:  # a post's related posts are not its parts
            return {}
        texts = (page.links[at].text for at in graph.position[own].tolist())
        return {entry: at for at, entry in enumerate(zip(graph.target[own].tolist(), texts, strict=True))}

    # Few pages have a link that is followed by two links of its target.
    source, target = graph.source.astype(np.int64), graph.target.astype(np.int64)
    following = target[:-2] * size + np.stack([target[1:-1], target[2:]])
    nests = (source[:-2] == source[2:]) & np.isin(following, source * size + target).all(axis=0)
    found = []
    # Where tables disagree the longest is right, so it comes last.
    for table in sorted(np.unique(source[:-2][nests]).tolist(), key=lambda table: len(entries(table))):
        listed = sorted(entries(table), key=entries(table).__getitem__)
        parts = {page: entries(page) for page, _ in listed}
        # One link alone is a cross-reference, or leads to the next page.
        sizes = Counter(up for _, up in _nest(listed, parts))
        nested = _nest(listed, {page: parts[page] for page, count in sizes.items() if count > 1})
        # Related pages name each other, but a chapter's pages do not name those before them.
        mutual = sum(one in parts[other[0]] for (one, up), (other, its) in pairwise(nested) if up == its)
        above = {page: up for (page, _), up in nested}
        # Any text has links that nest by chance. A table has several chapters, which hold most of it.
        is_table = len(set(above.values())) > 1 and len(above) >= max(MIN_NESTED, len(parts) / 2)
        if 2 * mutual < len(above) - 1:
            sizes = Counter(above.values())
            found += [(page, up) for page, up in above.items() if is_table or sizes[up] >= LONG_CHAPTER]
    return found


def _nest(listed: list[_Entry], parts: Mapping[int, Mapping[_Entry, int]]) -> list[tuple[_Entry, int]]:
    """Give each entry of a table to the innermost open chapter whose own list goes on with it."""
    nested: list[tuple[_Entry, int]] = []
    opened: list[int] = []
    reached: dict[int, int] = {}  # in each chapter's list

    def goes_on(chapter: int, entry: _Entry) -> bool:
        return parts.get(chapter, {}).get(entry, -1) > reached.get(chapter, -1)

    for entry in listed:
        is_heading = entry[0] in opened  # within a page that is open
        if is_heading:
            del opened[opened.index(entry[0]) :]
        while opened and not is_heading and not goes_on(opened[-1], entry):
            opened.pop()
        if opened and goes_on(opened[-1], entry):
            nested.append((entry, opened[-1]))
            if not is_heading:
                reached[opened[-1]] = parts[opened[-1]][entry]
        opened.append(entry[0])
        if len(opened) > MAX_DEPTH:
            return []
    return nested


def _by_breadcrumbs(graph: LinkGraph, urls: Sequence[str], home: int) -> Iterator[tuple[int, int]]:
    """Breadcrumbs are links in a row from the home page down. Unlike a menu, they end at a page that lists this one."""
    carriers = defaultdict[_Trail, set[int]](set)
    for at in np.flatnonzero(graph.target == home).tolist():
        page, row = int(graph.source[at]), slice(at + 1, at + 1 + MAX_DEPTH)
        trail: _Trail = ()
        for source, crumb, in_main in zip(*(column[row].tolist() for column in graph[:3]), strict=True):
            if source != page or in_main != graph.in_main[at] or crumb == home or crumb in trail:
                break
            trail += (crumb,)
            carriers[trail].add(page)
    # A list includes its further pages.
    numbers = {url: number for number, url in enumerate(urls)}
    lists = np.array([numbers.get(paths.first_page(url), number) for url, number in numbers.items()])
    content = graph.only(graph.in_main)
    listed = sparse.csr_array((content.in_main, (lists[content.source], content.target)), shape=(len(urls),) * 2)
    placed: set[int] = set()
    for trail in sorted(carriers, key=len, reverse=True):
        pages, last = carriers[trail] - placed, trail[-1]
        if len(pages) >= MIN_PAGES and not is_everywhere(len(carriers[trail]), len(urls) - len(trail)):
            own = pages.intersection(listed.indices[listed.indptr[last] : listed.indptr[last + 1]].tolist())
            deeper = (carriers.get((*trail, page), ()) for page in own)
            if len(own) >= max(MIN_PAGES, LISTED_SHARE * len(pages.difference(*deeper))):
                placed |= own
                yield from ((page, last) for page in own)


def by_subject(urls: Sequence[str], home: int, folders: Ints, kinds: Ints, subjects: Ints) -> tuple[Ints, Flags]:
    """Move pages from a catch-all or a dated folder, such as a blog's /2026/11/, to the listing of their subject.

    Return each page's folder, and whether it must stay there. `subjects` has each page's listing, or -1.
    """
    is_content, is_listing = kinds == PageKind.CONTENT, kinds == PageKind.LISTING
    is_numbered = np.array([bool(parts := paths.segments(url)) and parts[-1].isdigit() for url in urls], bool)
    is_archive = is_listing & is_numbered  # a year, a month, or a further page of a list
    is_archive[home] = False
    folders, was_archived = folders.copy(), is_content & is_archive[folders]
    while (rising := is_content & is_archive[folders]).any():
        folders[rising] = folders[folders[rising]]

    # A tag or a category stands apart from the site's tree: in a folder that has no page, or behind a query.
    # A manual's chapter has its place in the tree, and is left there.
    depths = np.array([len(paths.segments(url)) + 2 * ("?" in url) for url in urls])
    depths[home] *= urls[home].endswith("/")
    is_apart = is_listing & (depths > depths[folders] + 1) & ~is_content[folders]
    is_catch_all = np.bincount(folders[is_content], minlength=len(urls)) > CATCH_ALL_SHARE * is_content.sum()
    is_catch_all[home] = True
    moved = is_content & (subjects >= 0) & (is_apart & ~is_archive)[subjects] & is_catch_all[folders]
    folders[moved] = subjects[moved]
    # Such listings are linked from the pages that they list, and would otherwise hang below one of those.
    return folders, moved | was_archived | ((is_apart | is_archive) & (moved | was_archived).any())
