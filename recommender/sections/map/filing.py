"""Filing pages by subject where the site's folders do not, as in a blog's /2026/11/ or a wiki's one folder."""

from collections.abc import Sequence

import numpy as np

from recommender.arrays import Flags, Ints
from recommender.content.model import PageKind
from recommender.sections.map import paths

CATCH_ALL_SHARE = 0.5  # of the content; a folder that holds more tells nothing of a page


def by_subject(urls: Sequence[str], home: int, folders: Ints, kinds: Ints, subjects: Ints) -> tuple[Ints, Flags]:
    """Return each page's folder, and whether it must stay there. `subjects` has each page's listing, or -1."""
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
