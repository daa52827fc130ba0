"""Taking an erased visitor out of a snapshot, with work that does not grow with the log."""

import numpy as np
from msgspec.structs import replace

from recommender.learner.sampling import Find
from recommender.packing.draft import Draft
from recommender.ranking.forgetting import Trace
from recommender.ranking.queries import UNKNOWN
from recommender.ranking.signals.readings import Readings
from recommender.sections.news import News
from recommender.snapshot import Snapshot
from recommender.store.views.erasure import Erased


def without_visitor(draft: Draft, snapshot: Snapshot, erased: Erased, find: Find) -> Snapshot:
    """Overwrite the visitor's own rows, and the pages and steps that no one else is known to have had.

    Their share of the rest, and of the networks, goes with the next whole fit. `snapshot` is read from the draft.
    """
    pages, ranker, readers = snapshot.pages, snapshot.ranker, snapshot.readers
    own = {url: page for step in erased.steps for url in step if (page := pages.urls.number(url)) is not None}
    merged = {url: int(pages.merged[page]) for url, page in own.items()}
    steps = [(merged.get(source, UNKNOWN), merged[url]) for source, url in erased.steps if url in merged]
    trace = Trace(draft, erased.visitor, steps, ranker.signal(Readings).visitors, snapshot.traversals)
    for signal in ranker.signals:
        signal.forget(trace)
    trace.out_of_pairs(snapshot.odds.rows, ranker.results.pairs)

    if (row := readers.row_of(erased.visitor)) is not None:
        for table in readers.seen, next(one for one in snapshot.sections if isinstance(one, News)).outdated:
            trace.clear(table, table.entries(np.array([row]))[1])
        trace.clear_keys(readers.visitors, np.array([row]))
    crawled = {page.url for page in find(list(own))}
    for url, page in own.items():
        # Visitors are counted for a page and not for its other spellings, so those go in any case.
        if url not in crawled and page not in pages.languages and (page in trace.lone or page != merged[url]):
            draft.erase(pages.urls, page)
    return replace(
        snapshot,
        busiest=snapshot.busiest[~np.isin(snapshot.busiest, trace.lone)],
        ranker=replace(ranker, training=replace(ranker.training, due=True)),
    )
