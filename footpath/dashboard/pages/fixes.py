"""The What to fix page: shortcuts, back-outs, broken links, hidden pages, and suggestions that should be links."""

from typing import NamedTuple

import polars as pl

from footpath.dashboard.data.query import DashboardPage, Query
from footpath.dashboard.data.results import results, summed
from footpath.dashboard.data.sampling import one_in, sample
from footpath.dashboard.data.selection import among, count, fetch
from footpath.dashboard.pages import towards
from footpath.dashboard.pages.goal_links import GoalLink, goal_links
from recommender.analysis.faults.back_outs import QUICK_MS, back_outs
from recommender.analysis.faults.broken_links import broken_links, gone_pages, linking_pages
from recommender.analysis.faults.evidence import MIN_VISITORS, steps_of, wilson_lower_bound
from recommender.analysis.faults.hidden_pages import hidden_pages
from recommender.analysis.faults.shortcuts import shortcuts
from recommender.analysis.formats import counted, duration, share
from recommender.analysis.report import Figure, Report
from recommender.analysis.tables import Column, Table
from recommender.catalog.link_graph import LinkGraph
from recommender.catalog.page_index import PageIndex
from recommender.sections.next.section import Next
from recommender.trails import TAKEN

_SHOWN = 8
_NAMED = 5  # of the pages that link to a missing one
_MOST_VIEWS = 500_000
_LINK_RATE = 0.1  # a suggestion that is surely read more often than this should be a link
_COLUMNS = [Column("Page"), Column("Visitors", "count"), Column("Evidence", "prose"), Column("What to do", "prose")]


class _Evidence(NamedTuple):
    steps: pl.DataFrame
    pages: PageIndex
    links: set[tuple[int, int]]
    every: int  # one visitor in so many was looked at


class _Finding(NamedTuple):
    url: str
    visitors: int
    evidence: str
    remedy: str
    headline: str  # follows "N visitors"


def answer(query: Query) -> Report:
    has_views = query.selection.size or count(query.selection.failures)
    if not has_views and not gone_pages(query.catalog):
        return query.no_views()
    long_ways, backed, broken, hidden, wanted = faults = query.cached("faults", lambda: _findings(query))
    aim = towards.chosen_aim(query)
    # Each goal takes its own pass over the visits, so a large site is shown one at a time.
    alone = aim and (query.text("towards") or query.selection.size * len(query.goals) > _MOST_VIEWS)
    names = (aim.name,) if aim and alone else tuple(query.goals)
    leading = query.cached(("goal links", names), lambda: goal_links(query, names, _MOST_VIEWS))
    from_log = "" if query.catalog else " An import keeps no failed request, so a log alone shows none."
    unseen = "" if query.catalog else " A log without referrers misses most steps back."
    kinds = [
        ("Shortcuts", long_ways, "Pages that people set out for, and reach the long way.", ""),
        ("Backed out of", backed, "Pages that people open and leave at once by the way they came.", unseen),
        ("Broken links", broken, "Links to a page that is not there, which people follow or the crawl met.", from_log),
        ("Hard to find", hidden, "Pages that hold those who find them, though few do.", ""),
        ("Should be links", wanted, "Suggestions that so many take and read that the page should link to them.", ""),
    ]
    if aim:
        goal = f"“{aim.name}”" if len(names) == 1 else "a goal"
        about = f"Links whose takers reach {goal} more often than others do, the greatest gain first."
        kinds.append(("Lead to a goal", [_lead(query, one) for one in leading], f"{about} {towards.ASSOCIATION}", ""))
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
    every, finding = one_in(query.selection, _MOST_VIEWS), "Nothing stands out in these dates."
    notes = [f"But for broken links, these are estimated from one visitor in {every}."] if every > 1 else []
    candidates = [one for found in faults for one in found] or [_lead(query, one) for one in leading[:1]]
    if (worst := max(candidates, key=lambda one: one.visitors, default=None)) and worst.visitors:
        finding = f"{counted(worst.visitors, 'visitor')} {worst.headline}."
    else:
        finding = f"The crawl found {counted(len(broken), 'missing page')}." if broken else finding
        notes.append(
            f"Most findings need {MIN_VISITORS} visitors who met the same trouble, so longer dates may show more."
        )
    data = {"goal_links": [one._asdict() for one in leading]}
    return Report(
        finding,
        tables,
        figures,
        notes,
        controls=towards.chooser(query, aim if alone else None),
        data=data,
        template="fixes.html",
    )


def _findings(query: Query) -> list[list[_Finding]]:
    trails, every = sample(query.selection, _MOST_VIEWS)
    graph, pages = LinkGraph.of(query.catalog, trails.pages), trails.pages
    links = set(zip(pages.merged[graph.source].tolist(), graph.target.tolist(), strict=True))
    seen = _Evidence(steps_of(trails.views), pages, links, every)
    del trails
    return [_shortcuts(query, seen), _back_outs(query, seen), _broken(query), _hidden(query, seen), _unlinked(query)]


def _is_meant_to_be_found(pages: PageIndex, page: int) -> bool:
    """Tell whether a page should be easy to find. One behind a login, or unlisted, is hidden on purpose."""
    return bool(pages.public[page]) or not pages.titles


def _shortcuts(query: Query, seen: _Evidence) -> list[_Finding]:
    found, urls = [], seen.pages.urls
    for one in shortcuts(seen.steps, seen.links):
        if _is_meant_to_be_found(seen.pages, one.page):
            start, goal = query.named(urls[one.start]), query.named(urls[one.page])
            visitors, of, on_route = (seen.every * count for count in (one.visitors, one.of, one.on_route))
            route = " → ".join(query.title(urls[page]) for page in one.route)
            evidence = (
                f"Of {of:,} who got here from {start}, {visitors:,} took 3 clicks or more and then stayed. "
                f"The commonest way, taken by {on_route:,}:\n{route}"
            )
            headline = f"took the long way from {start} to {goal}"
            found.append(_Finding(urls[one.page], visitors, evidence, f"Link to it from {start}.", headline))
    return found


def _back_outs(query: Query, seen: _Evidence) -> list[_Finding]:
    urls = seen.pages.urls
    return [
        _Finding(
            urls[one.page],
            seen.every * one.visitors,
            f"{share(one.visitors / one.of)} of {seen.every * one.of:,} went back within {QUICK_MS // 1000} seconds, "
            f"typically after {duration(one.seconds)}. On other pages {share(one.usual)} do.",
            f"Make the page give what its link on {query.named(urls[one.source])} promises, or reword the link.",
            f"backed straight out of {query.named(urls[one.page])}",
        )
        for one in back_outs(seen.steps)
    ]


def _about_broken_links(query: Query) -> pl.DataFrame:
    """Return the few views that bear on broken links: errors, later successes there, and clicks that lead nowhere."""
    selection, gone = query.selection, gone_pages(query.catalog)
    dead = [link.id for page in query.catalog.values() if gone for link in page.links if link.url in gone]
    failed = fetch(selection.failures)
    worked = selection.views.filter(among("page", failed["page"]), ~pl.col("cached"))
    clicked = selection.actions.filter(among("name", pl.Series(dead, dtype=pl.String)), kind="clicks")
    parts = [
        failed,
        fetch(worked.group_by("page").agg(pl.max("time"))).with_columns(cached=False),
        fetch(clicked.select("visitor", "page", "time", "name")).with_columns(clicks=pl.concat_list("name")),
    ]
    return pl.concat(parts, how="diagonal").with_columns(pl.col("status").fill_null(200), url="page")


def _broken(query: Query) -> list[_Finding]:
    found, crawled, mend = [], linking_pages(query.catalog), "Mend the link, or redirect its address."
    for one in broken_links(_about_broken_links(query), query.catalog):
        link = f"The link “{one.text}”" if one.text else "A link"
        evidence = f"{link} on {_places(query, [one.source])} leads to an error page."
        evidence += " The crawl found the same." if one.crawled else ""
        if others := [source for source in crawled.pop(one.url, ()) if source != one.source]:
            evidence += f" It is also linked from {_places(query, others)}."
        remedy = mend if one.source.startswith("/") else "Redirect the address: the link is not yours."
        headline = f"followed a broken link from {query.named(one.source)} to {one.url}"
        found.append(_Finding(one.url, one.visitors, evidence, remedy, headline))
    for url, sources in crawled.items():
        refusal = query.catalog[url].refusal
        evidence = f"It {refusal}." if refusal.startswith("answers") else f"It answers 200, but {refusal}."
        evidence += f" It is linked from {_places(query, sources)}." if sources else " No public page links to it."
        remedy = mend if sources else "Take it out of the sitemap, feed or redirect that names it."
        found.append(_Finding(url, 0, evidence, remedy, ""))
    return found


def _places(query: Query, urls: list[str]) -> str:
    named = ", ".join(f"{query.named(url)} ({url})" if url in query.titles else url for url in urls[:_NAMED])
    return f"{named} and {counted(len(urls) - _NAMED, 'other page')}" if len(urls) > _NAMED else named


def _hidden(query: Query, seen: _Evidence) -> list[_Finding]:
    urls = seen.pages.urls
    return [
        _Finding(
            urls[one.page],
            seen.every * one.visitors,
            f"People stay {duration(one.seconds)}, against {duration(one.usual_seconds)} on a typical page. Only "
            f"{share(one.reach)} of visitors find it, after {counted(round(one.clicks), 'click')}, and "
            f"{seen.every * one.by_source:,} of them by {query.named(urls[one.source])}."
            + (f" It is linked from {counted(one.links, 'page')}." if one.links else ""),
            "Link to it from a busier page, or pin it under Suggestions.",
            f"found {query.named(urls[one.page])} and stayed, but it is hard to find",
        )
        for one in hidden_pages(seen.steps, seen.links)
        if _is_meant_to_be_found(seen.pages, one.page)
    ]


def _unlinked(query: Query) -> list[_Finding]:
    takes = query.selection.views.filter(TAKEN.eq(Next.ID))
    pairs = fetch(takes.group_by("page", on="previous").agg(visitors=pl.n_unique("visitor")))
    pairs = pairs.filter(pl.col("visitors") >= MIN_VISITORS)
    seen = query.selection.impressions.filter(among("on", pairs["on"]), among("page", pairs["page"]), section=Next.ID)
    pairs = pairs.join(summed(results(seen), "on", "page"), ["on", "page"])
    pairs = pairs.filter(wilson_lower_bound("read", "shown") >= _LINK_RATE)
    return [
        _Finding(
            page,
            visitors,
            f"On {query.named(on)} it was shown {shown:,} times. Of those, {taken:,} were taken and {read:,} read.",
            f"Link to it from {query.named(on)}, where everyone will see it.",
            f"took the suggestion of {query.named(page)} on {query.named(on)}, which has no link to it",
        )
        for page, on, visitors, shown, taken, read, _ in pairs.sort("visitors", "on", "page", descending=True).rows()
        if not _has_link(query, on, page)
    ]


def _has_link(query: Query, source: str, target: str) -> bool:
    urls = {link.url for link in query.catalog[source].links} if source in query.catalog else {target}
    return target in urls or target in query.history.directory.aliases(urls).values()


def _lead(query: Query, one: GoalLink) -> _Finding:
    link = f"the link “{one.text}”" if one.text else "a link"
    link += f" to {query.named(one.target)}" if one.text.lower() != query.title(one.target).lower() else ""
    return _Finding(
        one.page,
        one.visitors,
        f"Of {one.of:,} who took {link}, {share(one.visitors / one.of)} went on to “{one.goal}”, against "
        f"{share(one.usual)} of those who took another link here. By all the site's trails, its chance is "
        f"{share(one.chance)} ({towards.interval(one.low, one.high)}).",
        "Make the link easier to see, and watch whether the goal's rate rises.",
        f"reached “{one.goal}” after taking {link} on {query.named(one.page)}",
    )


PAGE = DashboardPage("fixes", "What to fix", "Where does the site let people down?", answer, parameters=("towards",))
