"""The details of one of the site's pages: where people came from and went, its links, and its chance of a goal."""

from collections import Counter

import polars as pl

from footpath.dashboard.data import traffic
from footpath.dashboard.data.query import Query
from footpath.dashboard.data.selection import fetch, lookup
from footpath.dashboard.pages import lists, page_links, towards
from footpath.dashboard.pages.lookalikes import lookalikes
from footpath.dashboard.pages.towards import CHANCE
from recommender.analysis.formats import counted
from recommender.analysis.report import Block, Empty, Field, Figure, Form, Report
from recommender.analysis.tables import Cell, Column, Hyperlink, Table

_SHOWN = 8


def answer(query: Query, url: str) -> Report:
    selection, heading = query.selection, query.title(url)
    if (seen := traffic.by_page(selection, url).collect()).is_empty():
        return _unseen(query, url)
    totals, series = seen.row(0, named=True), traffic.over_time(selection, query.span, url)
    aim = chosen = towards.chosen_aim(query)
    aim = aim if aim and aim.conversions().visits else None
    onward = _commonest(selection.views.filter(previous=url).select(place="page"))
    links = page_links.links_of(query, url, aim)
    blocks: list[Block] = [
        query.time_chart("Views", "count", series, "views"),
        Table(
            "Over time",
            [Column(query.span.unit.title(), "time"), Column("Views", "count")],
            series["start", "views"].rows(),
        ),
        _ways(query, "Came from", _inward(query, url), "Direct or unknown", totals["arrivals"]),
        _ways(query, "Went to", _with_exits(onward, totals["exits"]), "Ended the visit", totals["arrivals"]),
        *([page_links.chance_table(query, aim, url, links)] if aim else []),
        page_links.click_table(query, links),
        *([lists.list_of(query, url)] if url in query.titles else []),
    ]
    finding = f"{counted(totals['visitors'], 'visitor')} saw this page"
    if onward.height:
        finding += f", and most often went on to “{query.title(onward['place'][0])}”"
    figures = [
        Figure("Visitors", totals["visitors"]),
        Figure("Views", totals["views"]),
        Figure("Active time", totals["active_time"], "seconds", "per view"),
        Figure("Scroll depth", totals["scroll_depth"], "share", "came into sight"),
        Figure("Interest", totals["interest"], "number", "from 0 to 1"),
        Figure("Entries", totals["entries"] / max(totals["arrivals"], 1), "share", "of arrivals began a visit"),
        Figure("Exits", totals["exits"] / max(totals["arrivals"], 1), "share", "of arrivals ended one"),
    ]
    data: dict[str, object] = {"url": url, "links": [link._asdict() for link in links]}
    if aim and (found := aim.chain.of_pages([query.history.pages.index_of(url) or 0]).select(CHANCE)).height:
        chance, low, high = found.row(0)
        figures.append(Figure("Chance of goal", chance, "share", f"{towards.interval(low, high)}, “{aim.name}”"))
        data["goal"] = {"name": aim.name, **found.row(0, named=True)}
    here = Field("url", value=url, kind="hidden")
    controls: list[Form | Hyperlink] = [
        Hyperlink("← All pages", query.link("pages")),
        Hyperlink("Filter by it", query.filtered("overview", "visited", url)),
        Hyperlink("Its visits", query.link("log", page=url, exact=1)),
        Hyperlink("Its journeys", query.link("journeys", url=url)),
    ]
    if query.address and any(link.clicks for link in links):
        controls.append(Form([here], "Show clicks on the page", "overlay", leaves=True))
    controls += towards.chooser(query, chosen, here)
    notes = [f"Address: {url}"] if heading != url else []
    return Report(finding + ".", blocks, figures, notes, heading, controls=controls, data=data, template="charted.html")


def _unseen(query: Query, url: str) -> Report:
    failed = fetch(query.selection.failures.filter(page=url))
    known = query.catalog.get(url)
    blocks: list[Block]
    if failed.height or (known and known.refusal.startswith("answers")):
        times = f" {counted(failed.height, 'time')} in these dates" if failed.height else ""
        finding, blocks = f"This address answered with an error{times}.", [_holders(query, url, failed)]
    else:
        finding = f"No one saw this page in these dates{' with these filters' if query.conditions else ''}."
        blocks = [*lookalikes(query, url, lambda other: query.link("pages", url=other))]
    controls = [Hyperlink("← All pages", query.link("pages"))]
    return Report(finding, blocks or [Empty("Choose other dates, or All.")], title=query.title(url), controls=controls)


def _holders(query: Query, url: str, failed: pl.DataFrame) -> Table:
    """List the pages and sites that link to a page that is not there."""
    times = Counter(failed["source"].fill_null(failed["referrer"]).filter(~failed["back"]).drop_nulls())
    texts = {
        holder: "; ".join(dict.fromkeys(link.text for link in page.links if link.url == url))
        for holder, page in query.catalog.items()
        if any(link.url == url for link in page.links)
    }
    rows = [
        (_place(query, place, ""), texts.get(place) or None, times[place])
        for place in sorted({*times, *texts}, key=lambda place: (-times[place], place))
    ]
    columns = [Column("Place"), Column("Link"), Column("Times", "count")]
    empty = "No link to it is known. It may have been typed, or kept as a bookmark."
    return Table("Linked from", columns, rows, "Mend the link on these pages.", empty, shown=20, bars=2)


def _commonest(places: pl.LazyFrame) -> pl.DataFrame:
    return fetch(places.group_by("place").len()).sort("len", "place", descending=[True, False], nulls_last=True)


def _inward(query: Query, url: str) -> pl.DataFrame:
    """Count where the arrivals came from: a page, another site's host, or null for neither."""
    referrer = lookup("visit", *query.selection.tables.visits.select("visit", "referrer").drop_nulls().collect())
    return _commonest(query.selection.views.filter("step", page=url).select(place=pl.coalesce("previous", referrer)))


def _with_exits(onward: pl.DataFrame, exits: int) -> pl.DataFrame:
    ended = pl.DataFrame([(None, exits)] if exits else [], onward.schema, orient="row")
    return pl.concat([onward, ended]).sort("len", descending=True, maintain_order=True)


def _place(query: Query, place: str | None, nowhere: str) -> Cell:
    if place is None:
        return nowhere
    return (
        query.page(place) if place.startswith("/") else Hyperlink(place, query.filtered("overview", "referrer", place))
    )


def _ways(query: Query, title: str, tally: pl.DataFrame, nowhere: str, arrivals: int) -> Table:
    rows = [
        (_place(query, place, nowhere), count, count / max(arrivals, 1))
        for place, count in query.leading(tally, _SHOWN).rows()
    ]
    columns = [Column("Place"), Column("Times", "count"), Column("Share", "share")]
    return Table(title, columns, rows, bars=1, half=True, total=tally.height)
