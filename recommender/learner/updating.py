"""Updating a snapshot for the pages that came, changed or went, with work that does not grow with the site.

The code of a whole fit runs on a sample of the catalog around those pages, and their rows are copied from the result.
What visitors have done with them waits for the next whole fit.
"""

from collections.abc import Iterable, Sequence

import numpy as np
from msgspec.structs import replace

from recommender.arrays import Ints
from recommender.catalog.link_graph import LinkGraph
from recommender.catalog.page_index import TEXTS, PageIndex
from recommender.content import updating
from recommender.content.corpus import Corpus
from recommender.content.fitting import content_of
from recommender.content.model import Change, PageKind
from recommender.content.related import Pairs
from recommender.content.updating import Sample
from recommender.content.vectors import Vectors
from recommender.learner.fitting import curation_of, unsuggestible
from recommender.learner.sampling import Find, gather
from recommender.packing.draft import Draft
from recommender.ranking.signals.links import link_weights
from recommender.settings import Settings
from recommender.snapshot import Snapshot
from recommender.urls import loosely


class NeedsFitError(Exception):
    """So much has changed that it takes a whole fit."""


def updated(draft: Draft, urls: Iterable[str], latest: Sequence[str], find: Find, settings: Settings) -> Snapshot:
    """Bring the snapshot in a draft up to date with the catalog's pages at these `urls`.

    `latest` are those that changed last, and `find` reads the catalog.
    """
    snapshot = Snapshot.read(draft.image)
    if curation_of(settings) != snapshot.curation:
        urls, snapshot = [*urls, *_recurated(snapshot, settings)], replace(snapshot, curation=curation_of(settings))
    if not (urls := set(urls)):
        return snapshot
    urls, catalog = gather(snapshot, urls, latest, find)
    sample = Sample.within(Corpus.of(catalog), snapshot.pages, snapshot.content)
    own, is_changed = sample.pages, np.array([url in urls for url in sample.pages.urls], bool)
    # An alias and its page change together.
    is_changed[own.merged[is_changed & ~sample.is_known[own.merged]]] = True
    is_changed |= is_changed[own.merged]
    is_open = (own.public & sample.is_placed)[own.merged]

    if (spare := snapshot.spare - int((is_changed & own.public[own.merged] & ~sample.is_known).sum())) < 0:
        raise NeedsFitError
    written, numbers = np.flatnonzero(is_changed & is_open), sample.numbers.copy()
    names = draft.with_names(snapshot.pages.urls, [own.urls[page] for page in written[numbers[written] < 0]])
    numbers[written] = [names.index(own.urls[page]) for page in written]
    gone = {*(own.urls[page] for page in np.flatnonzero(is_changed & ~is_open)), *(urls - catalog.keys())}
    closed = np.array([number for number in map(names.number, gone) if number is not None], int)

    read = written[own.public[written]]
    vectors = Vectors.of(sample, snapshot.content.vocabulary)
    model = content_of(sample, vectors, Pairs.around(np.flatnonzero(sample.is_content), vectors))
    own = own.without(unsuggestible(own, model.unlinked, settings))
    unread = np.append(closed, numbers[np.setdiff1d(written, read)])
    was_public = snapshot.pages.public.copy()
    pages = _updated_index(draft, replace(snapshot.pages, urls=names), own, written, numbers, closed)
    content = updating.updated(draft, sample, model, read, numbers, unread)
    links = updating.renumbered(link_weights(LinkGraph.of(catalog, own), own.public), written, numbers)

    changed = {int(numbers[page]): catalog[own.urls[page]] for page in written}
    new = numbers[read[~sample.is_known[read]]]
    change = Change(draft, pages, content, draft.with_rows(snapshot.links, links), changed, new, find)
    hidden = {page: names[page] for page in np.flatnonzero(was_public & ~pages.public).tolist()}
    snapshot.odds.update(change)
    return replace(
        snapshot,
        pages=pages,
        content=content,
        links=change.links,
        ranker=replace(snapshot.ranker, signals=[signal.updated(change) for signal in snapshot.ranker.signals]),
        sections=[(one.without(hidden) if hidden else one).updated(change) for one in snapshot.sections],
        spare=spare,
    )


def _recurated(snapshot: Snapshot, settings: Settings) -> list[str]:
    """The pages that other pins and bans may show or hide. A new ban needs nothing, as each proxy applies it."""
    pages, content = snapshot.pages, snapshot.content
    wanted = content.kinds != PageKind.UNKNOWN
    wanted[list(unsuggestible(replace(pages, public=wanted), content.unlinked, settings))] = False
    return [pages.urls[page] for page in np.flatnonzero((wanted != pages.public) & (wanted | content.unlinked))]


def _updated_index(
    draft: Draft, pages: PageIndex, own: PageIndex, written: Ints, numbers: Ints, closed: Ints
) -> PageIndex:
    """Copy the `written` pages of a sample's `own` index, which have `numbers` on the site, and close others."""
    rows = numbers[written]
    for page, row in zip(written.tolist(), rows.tolist(), strict=True):
        if page in own.languages and row not in pages.languages:
            draft.insert(pages.spellings, loosely(own.urls[page]), row)
    draft.put(pages.merged, [*closed, *rows], [*closed, *numbers[own.merged[written]]])
    for flags, own_flags in (pages.public, own.public), (pages.has_own_title, own.has_own_title):
        draft.put(flags, closed, False)
        draft.put(flags, rows, own_flags[written])
    texts = {}
    for name in TEXTS:
        values = dict(zip(rows.tolist(), map(getattr(own, name).get, written), strict=True))
        texts[name] = draft.with_texts(getattr(pages, name), dict.fromkeys(closed.tolist()) | values)
    return replace(pages, **texts)
