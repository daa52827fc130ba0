"""The details of one of the site's pages: where people came from and went, and the clicks on each link."""

from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

import polars as pl

from footpath.dashboard.data import traffic
from footpath.dashboard.data.query import Query
from footpath.dashboard.data.result import Block, Empty, Field, Figure, Form, Result
from recommender.analysis import formats
from recommender.analysis.report import Cell, Column, Hyperlink, Table, counted
from recommender.catalog.page import Link
from recommender.errors import FootpathError
from recommender.store import overlays
from recommender.store.overlays import Overlay

_SHOWN = 8
_LINK_COLUMNS = (
    Column("Link"),
    Column("Where"),
    Column("Leads to"),
    Column("Clicks", "count"),
    Column("Share", "share"),
)


class _Clicked(NamedTuple):
    id: str
    text: str
    where: str
    target: str
    clicks: int


def answer(query: Query, url: str) -> Result:
    views, heading = query.views.filter(pl.col("url") == url), query.title(url)
    back = Hyperlink("← All pages", query.link("pages"))
    if views.is_empty():
        failed = query.failures.filter(pl.col("url") == url).height
        advice = f"It answered with an error {counted(failed, 'time')}." if failed else "Choose other dates, or All."
        return Result("No one saw this page in these dates.", [Empty(advice)], heading=heading, controls=[back])
    totals = traffic.by_page(views).row(0, named=True)
    unit, series = traffic.over_time(views, query.span, query.history.newest)
    onward, links = _onward(query, url), _links(query, url, views)
    blocks: list[Block] = [
        traffic.chart("Views", unit, series, "views", query.span, query.history.newest),
        Table("Over time", [Column(unit.title(), "time"), Column("Views", "count")], series["start", "views"].rows()),
        _ways(query, "Came from", _inward(views), "Direct or unknown"),
        _ways(query, "Went to", _with_exits(onward, totals["exits"]), "Ended the visit"),
        _link_table(query, links),
    ]
    finding = f"{counted(totals['visitors'], 'visitor')} saw this page"
    if onward.height:
        finding += f", and most often went on to “{query.title(onward['place'][0])}”"
    controls: list[Form | Hyperlink] = [back, Hyperlink("Its visits", query.link("log", page=url, exact=1))]
    controls.append(Hyperlink("Its journeys", query.link("journeys", url=url)))
    if query.address and any(link.clicks for link in links):
        controls.append(
            Form([Field("url", value=url, kind="hidden")], "Show clicks on the page", "overlay", leaves=True)
        )
    return Result(
        finding + ".",
        blocks,
        [
            Figure("Visitors", totals["visitors"]),
            Figure("Views", totals["views"]),
            Figure("Active time", totals["active_time"], "seconds", "per view"),
            Figure("Interest", totals["interest"], "number", "from 0 to 1"),
            Figure("Entries", totals["entries"] / totals["views"], "share", "of views began a visit"),
            Figure("Exits", totals["exits"] / totals["views"], "share", "of views ended one"),
        ],
        [f"Address: {url}"] if heading != url else [],
        heading,
        controls,
        {"url": url, "links": [link._asdict() for link in links]},
        "charted.html",
    )


def _tally(places: pl.DataFrame) -> pl.DataFrame:
    return places.group_by("place").len().sort("len", "place", descending=[True, False], nulls_last=True)


def _inward(views: pl.DataFrame) -> pl.DataFrame:
    """Count where the views came from: a page, another site's host, or null for neither."""
    return _tally(views.select(place=pl.coalesce("previous_url", "referrer")).filter(views["step"]))


def _onward(query: Query, url: str) -> pl.DataFrame:
    return _tally(query.views.select("previous_url", place="url").filter(pl.col("previous_url") == url))


def _with_exits(onward: pl.DataFrame, exits: int) -> pl.DataFrame:
    ended = pl.DataFrame([(None, exits)] if exits else [], onward.schema, orient="row")
    return pl.concat([onward, ended]).sort("len", descending=True, maintain_order=True)


def _ways(query: Query, title: str, tally: pl.DataFrame, nowhere: str) -> Table:
    total = int(tally["len"].sum())
    rows = [
        (query.page(place) if place and place.startswith("/") else place or nowhere, count, count / total)
        for place, count in query.leading(tally, _SHOWN).rows()
    ]
    columns = [Column("Place"), Column("Times", "count"), Column("Share", "share")]
    return Table(title, columns, rows, bars=1, half=True)


def _links(query: Query, url: str, views: pl.DataFrame) -> list[_Clicked]:
    """List the page's links that the catalog knows or that were clicked, the most clicked first."""
    clicks: dict[str, int] = dict(views["clicks"].explode().drop_nulls().value_counts().rows())
    known = query.catalog[url].links if url in query.catalog else ()
    alike, passed, links = Counter(link.url for link in known), Counter[str](), []
    for link in known:
        passed[link.url] += 1
        which = f" · link {passed[link.url]} of {alike[link.url]}" if alike[link.url] > 1 else ""
        links.append(_Clicked(link.id, link.text, _where(link) + which, link.url, clicks.pop(link.id, 0)))
    if clicks:  # on links that a script made, that are gone, or that the crawler may not see
        taken = query.views.select("source", "link", "url").filter(pl.col("source") == url).drop_nulls()
        targets = dict(taken.group_by("link").agg(pl.col("url").mode().min()).rows())
        links += [
            _Clicked(name, "", "Not seen by the crawl", targets.get(name, ""), clicks[name]) for name in sorted(clicks)
        ]
    return sorted(links, key=lambda link: -link.clicks)


def _where(link: Link) -> str:
    if not link.in_main:
        return "Menu, header or footer"
    if link.heading == link.text != "":
        return "In a heading"
    return f"Under “{link.heading}”" if link.heading else "In the text"


def _link_table(query: Query, links: list[_Clicked]) -> Table:
    total = sum(link.clicks for link in links)
    rows: list[tuple[Cell, ...]] = [
        (
            link.text or f"Link {link.id}",
            link.where,
            Hyperlink(link.target, query.link("pages", url=link.target))
            if link.target.startswith("/")
            else link.target or None,
            link.clicks,
            link.clicks / total,
        )
        for link in (links if total else ())
    ]
    return Table(
        "Clicks on each link",
        _LINK_COLUMNS,
        rows,
        "Two links to one target are counted apart.",
        "No click was recorded here. A server's log does not say which link was taken; only the tracker does.",
        shown=min(40, sum(link.clicks > 0 for link in links)),
        bars=3,
    )


def open_overlay(query: Query, posted: Mapping[str, str]) -> str:
    """Store the page's clicks in Redis under a one-time grant, and return the live page's address with it."""
    url = posted.get("url", "")
    views = query.views.filter(pl.col("url") == url)
    if not query.address:
        raise FootpathError("The overlay needs the proxy. Run `footpath serve`, or set public_url to its address.")
    if views.is_empty():
        raise FootpathError("Give url as a page that has views in these dates.")
    clicks = {link.id: link.clicks for link in _links(query, url, views) if link.clicks}
    total = sum(clicks.values())
    overlay = Overlay(
        f"{counted(total, 'click')} in {counted(views.height, 'view')}",
        f"{query.span}{', simulated' if query.simulated else ''}",
        {name: (count, formats.share(count / total)) for name, count in clicks.items()},
    )
    page = query.catalog.get(url)
    return query.address + overlays.address(page.href or url if page else url, overlays.grant(query.store, overlay))
