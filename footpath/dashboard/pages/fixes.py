"""The What to fix page: shortcuts, back-outs, broken links and pages that are hard to find."""

from typing import NamedTuple

import polars as pl

from footpath.dashboard.data.query import DashboardPage, Query
from footpath.dashboard.data.result import Figure, Result
from recommender.analysis.faults.back_outs import QUICK_MS, back_outs
from recommender.analysis.faults.broken_links import broken_links
from recommender.analysis.faults.evidence import MIN_VISITORS, steps_of
from recommender.analysis.faults.hidden_pages import hidden_pages
from recommender.analysis.faults.shortcuts import shortcuts
from recommender.analysis.formats import duration, share
from recommender.analysis.report import Column, Table, counted
from recommender.catalog.link_graph import LinkGraph

_SHOWN = 8
_COLUMNS = [Column("Page"), Column("Visitors", "count"), Column("Evidence", "prose"), Column("What to do", "prose")]
_OF_VIEWS = ("visitor", "time", "url", "source", "referrer", "status", "back", "cached", "clicks")

type _Links = set[tuple[int, int]]


class _Finding(NamedTuple):
    url: str
    visitors: int
    evidence: str
    remedy: str
    headline: str  # follows "N visitors"


def answer(query: Query) -> Result:
    if query.views.is_empty() and query.failures.is_empty():
        return query.no_views()
    long_ways, backed, broken, hidden = every = query.kept("faults", lambda: _findings(query))
    from_log = "" if query.catalog else " An import keeps no failed request, so a log alone shows none."
    unseen = "" if query.catalog else " A log without referrers misses most steps back."
    kinds = [
        ("Shortcuts", long_ways, "Pages that people set out for, and reach the long way.", ""),
        ("Backed out of", backed, "Pages that people open and leave at once by the way they came.", unseen),
        ("Broken links", broken, "Links that people follow to a page that is not there.", from_log),
        ("Hard to find", hidden, "Pages that hold those who find them, though few do.", ""),
    ]
    tables = [
        Table(
            title,
            _COLUMNS,
            [(query.page(one.url), one.visitors, one.evidence, one.remedy) for one in found],
            note,
            f"{note} None was found.{caveat}",
            _SHOWN,
        )
        for title, found, note, caveat in kinds
    ]
    figures = [Figure(title, len(found), to="#" + title.lower().replace(" ", "_")) for title, found, *_ in kinds]
    if worst := max((one for found in every for one in found), key=lambda one: one.visitors, default=None):
        return Result(f"{counted(worst.visitors, 'visitor')} {worst.headline}.", tables, figures, template="fixes.html")
    note = f"Most findings need {MIN_VISITORS} visitors who met the same trouble, so longer dates may show more."
    return Result("Nothing stands out in these dates.", tables, figures, [note], template="fixes.html")


def _findings(query: Query) -> list[list[_Finding]]:
    steps, links = steps_of(query.views), _links(query)
    return [_shortcuts(query, steps, links), _back_outs(query, steps), _broken(query), _hidden(query, steps, links)]


def _links(query: Query) -> _Links:
    pages = query.trails.pages
    graph = LinkGraph.of(query.catalog, pages)
    return set(zip(pages.merged[graph.source].tolist(), graph.target.tolist(), strict=True))


def _named(query: Query, page: int) -> str:
    return query.named(query.trails.pages.urls[page])


def _is_meant_to_be_found(query: Query, page: int) -> bool:
    """Tell whether a page should be easy to find. One behind a login, or unlisted, is hidden on purpose."""
    pages = query.trails.pages
    return bool(pages.public[page]) or not pages.titles


def _shortcuts(query: Query, steps: pl.DataFrame, links: _Links) -> list[_Finding]:
    found = []
    for one in shortcuts(steps, links):
        if _is_meant_to_be_found(query, one.page):
            start, goal = _named(query, one.start), _named(query, one.page)
            route = " → ".join(query.title(query.trails.pages.urls[page]) for page in one.route)
            evidence = (
                f"Of {one.of:,} who got here from {start}, {one.visitors:,} took 3 clicks or more and then stayed. "
                f"The commonest way, taken by {one.on_route:,}:\n{route}"
            )
            headline = f"took the long way from {start} to {goal}"
            url = query.trails.pages.urls[one.page]
            found.append(_Finding(url, one.visitors, evidence, f"Link to it from {start}.", headline))
    return found


def _back_outs(query: Query, steps: pl.DataFrame) -> list[_Finding]:
    return [
        _Finding(
            query.trails.pages.urls[one.page],
            one.visitors,
            f"{share(one.visitors / one.of)} of {one.of:,} went back within {QUICK_MS // 1000} seconds, typically "
            f"after {duration(one.seconds)}. On other pages {share(one.usual)} do.",
            f"Make the page give what its link on {_named(query, one.source)} promises, or reword the link.",
            f"backed straight out of {_named(query, one.page)}",
        )
        for one in back_outs(steps)
    ]


def _broken(query: Query) -> list[_Finding]:
    views = pl.concat([query.views.select(_OF_VIEWS), query.failures.select(_OF_VIEWS)], rechunk=False)
    found = []
    for one in broken_links(views, query.catalog):
        own = one.source.startswith("/")
        where = f"{query.named(one.source)} ({one.source})" if one.source in query.history.titles else one.source
        link = f"The link “{one.text}”" if one.text else "A link"
        evidence = f"{link} on {where} leads to an error page.{' The crawl found the same.' if one.crawled else ''}"
        remedy = "Mend the link, or redirect its address." if own else "Redirect the address: the link is not yours."
        headline = f"followed a broken link from {query.named(one.source)} to {one.url}"
        found.append(_Finding(one.url, one.visitors, evidence, remedy, headline))
    return found


def _hidden(query: Query, steps: pl.DataFrame, links: _Links) -> list[_Finding]:
    return [
        _Finding(
            query.trails.pages.urls[one.page],
            one.visitors,
            f"People stay {duration(one.seconds)}, against {duration(one.usual_seconds)} on a typical page. Only "
            f"{share(one.reach)} of visitors find it, after {one.clicks:.0f} clicks, and {one.by_source:,} of them by "
            f"{_named(query, one.source)}."
            + (f" It is linked from {counted(one.links, 'page')}." if one.links else ""),
            "Link to it from a busier page, or pin it under Suggestions.",
            f"found {_named(query, one.page)} and stayed, but it is hard to find",
        )
        for one in hidden_pages(steps, links)
        if _is_meant_to_be_found(query, one.page)
    ]


PAGE = DashboardPage("fixes", "What to fix", "Where does the site let people down?", answer)
