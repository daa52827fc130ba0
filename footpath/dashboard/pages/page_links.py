"""The links of one of the site's pages: the clicks on each, its chance of leading to a goal, and the overlay."""

from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

import polars as pl

from footpath.dashboard.data import traffic
from footpath.dashboard.data.query import Query
from footpath.dashboard.data.selection import fetch
from footpath.dashboard.pages import towards
from footpath.dashboard.pages.towards import ASSOCIATION, CHANCE, CHANCE_COLUMNS, Aim
from recommender.analysis import formats
from recommender.analysis.formats import counted
from recommender.analysis.tables import Cell, Column, Hyperlink, Table, columns
from recommender.catalog.page import Link
from recommender.errors import FootpathError
from recommender.store import overlays
from recommender.store.overlays import Overlay

_COLUMNS = (*columns("text", "Link", "Where", "Leads to"), Column("Clicks", "count"), Column("Share", "share"))


class Clicked(NamedTuple):
    id: str
    text: str
    where: str
    target: str
    clicks: int
    chance: float | None = None
    low: float | None = None
    high: float | None = None


def chances(query: Query, aim: Aim, url: str) -> pl.DataFrame:
    """Return the chance of the goal for each way on from a page: a link's `id`, null in a log, and its `url`."""

    def estimate() -> pl.DataFrame:
        found = aim.of_links(pl.col("previous") == url).rename({"link": "id"})
        # A link to the goal's own page is certain, however few took it.
        is_goal = pl.col("url").is_in(aim.goal.pages.implode())
        found = found.with_columns(pl.when(is_goal).then(1.0).otherwise(name).alias(name) for name in CHANCE)
        return found.select("id", "url", "steps", *CHANCE).sort("steps", "url", "id", descending=[True, False, False])

    return query.cached(("link chances", aim.name, url), estimate)


def links_of(query: Query, url: str, aim: Aim | None) -> list[Clicked]:
    """List the page's links that the catalog knows or that were clicked, the most clicked first."""
    clicks = _done(query, url, pl.col("kind") == "clicks")
    known = query.catalog[url].links if url in query.catalog else ()
    alike, passed, links = Counter(link.url for link in known), Counter[str](), []
    for link in known:
        passed[link.url] += 1
        which = f" · link {passed[link.url]} of {alike[link.url]}" if alike[link.url] > 1 else ""
        links.append(Clicked(link.id, link.text, _where(link) + which, link.url, clicks.pop(link.id, 0)))
    if clicks:  # on links that a script made, that are gone, or that the crawler may not see
        targets = _targets(query, url)
        links += [
            Clicked(one, "", "Not seen by the crawl", targets.get(one, ""), clicks[one]) for one in sorted(clicks)
        ]
    if aim:
        found = {name: rest for name, *rest in chances(query, aim, url).reverse().select("id", *CHANCE).rows()}
        if pattern := query.goals[aim.name].link:
            found |= {name: [1.0] * 3 for name in query.history.directory.links_to(pattern).filter(page=url)["name"]}
        links = [link._replace(**dict(zip(CHANCE, found.get(link.id, ()), strict=False))) for link in links]
    return sorted(links, key=lambda link: -link.clicks)


def _done(query: Query, url: str, wanted: pl.Expr) -> dict[str, int]:
    """Count the `wanted` actions on a page, by their names."""
    return dict(fetch(query.selection.actions.filter(wanted, page=url).group_by("name").len()).sort("name").rows())


def _targets(query: Query, url: str) -> dict[str, str]:
    """Return the page to which each of a page's links most often led."""
    taken = fetch(query.selection.views.filter(previous=url).group_by("link", "page").len())
    return dict(taken.sort("len", "page").select("link", "page").rows())


def _where(link: Link) -> str:
    if not link.in_main:
        return "Menu, header or footer"
    if link.heading == link.text != "":
        return "In a heading"
    return f"Under “{link.heading}”" if link.heading else "In the text"


def click_table(query: Query, links: list[Clicked]) -> Table:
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
        _COLUMNS,
        rows,
        "Two links to one target are counted apart.",
        "No click was recorded here. A server's log does not say which link was taken; only the tracker does.",
        shown=min(40, sum(link.clicks > 0 for link in links)),
        bars=3,
    )


def chance_table(query: Query, aim: Aim, url: str, links: list[Clicked]) -> Table:
    found, known = chances(query, aim, url), {link.id: link for link in links}
    found = pl.concat([_own_links(query, aim, url, links, found), found])
    found = found.sort("low", descending=True, maintain_order=True)

    def cell(name: str | None) -> Cell:
        if (link := known.get(name or "")) is None:
            return f"Link {name}" if name else None
        text = link.text or f"Link {link.id}"
        return Hyperlink(link.where, title=text) if query.form == "html" else text

    rows = [
        (cell(name), query.page(target) if query.history.knows(target) else target, *figures)
        for name, target, *figures in query.leading(found, 8).rows()
    ]
    return Table(
        "Links that lead to the goal",
        [Column("Link"), Column("Leads to"), Column("Taken", "count"), *CHANCE_COLUMNS],
        rows,
        f"The chance that a visit which takes each link goes on to “{aim.name}”, with its 95% interval. {ASSOCIATION}",
        f"No visit went on from here before reaching “{aim.name}”.",
        bars=3,
        total=found.height,
    )


def _own_links(query: Query, aim: Aim, url: str, links: list[Clicked], found: pl.DataFrame) -> pl.DataFrame:
    """Return more rows for `found`: the links that are the goal, and lead to no view of the site."""
    arrived = set(found["id"])
    own: list[tuple[str | None, str, int]] = [
        (link.id, link.target, link.clicks) for link in links if link.chance and link.clicks and link.id not in arrived
    ]
    if not own and query.goals[aim.name].link:  # the crawl does not know them
        own = [(None, *taken) for taken in _done(query, url, aim.goal.is_action).items()]
    return pl.DataFrame([(*one, 1.0, 1.0, 1.0) for one in own], found.schema, orient="row")


def open_overlay(query: Query, posted: Mapping[str, str]) -> str:
    """Store the page's clicks in Redis under a one-time grant, and return the live page's address with it."""
    url = query.history.directory.canonical(posted.get("url", ""))
    if not query.address:
        raise FootpathError("The overlay needs the proxy. Run `footpath serve`, or set public_url to its address.")
    if (seen := traffic.by_page(query.selection, url).collect()).is_empty():
        raise FootpathError("Give url as a page that has views in these dates.")
    aim = towards.chosen_aim(query)
    aim = aim if aim and aim.conversions().visits else None
    links = [link for link in links_of(query, url, aim) if link.clicks]
    total = sum(link.clicks for link in links)
    overlay = Overlay(
        f"{counted(total, 'click')} in {counted(seen['views'][0], 'view')}",
        f"{query.scope}{', simulated' if query.simulated else ''}",
        {link.id: (link.clicks, formats.share(link.clicks / total)) for link in links},
        aim.name if aim else "",
        {
            link.id: (link.chance, f"{formats.share(link.chance)} ({towards.interval(link.low or 0, link.high or 0)})")
            for link in links
            if link.chance is not None
        },
    )
    page = query.catalog.get(url)
    return query.address + overlays.address(page.href or url if page else url, overlays.grant(query.store, overlay))
