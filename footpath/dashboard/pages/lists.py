"""The Lists page: what came of each suggestion, and every page's list for review."""

from collections.abc import Iterator, Sequence

import polars as pl

from footpath.dashboard.data.query import DashboardPage, Query
from footpath.dashboard.data.results import COUNTS, results, summed
from footpath.dashboard.data.selection import count
from footpath.dashboard.pages.suggestions import curating
from recommender.analysis.formats import counted, share
from recommender.analysis.report import Figure, Report, Tabs
from recommender.analysis.tables import Cell, Column, Hyperlink, LazyRows, Table, columns
from recommender.sections import LABELS
from recommender.sections.choices import PINNED
from recommender.sections.next.section import Next
from recommender.store import curation
from recommender.urls import clean
from recommender.view import READ_MS

_SHOWN, _REVIEWED = 8, 10
_PSEUDO_COUNT = 50  # impressions at the site's rate, so that a list which few have seen is not called the worst
_COLUMNS = [*columns("count", "Shown", "Taken", "Read"), Column("Read rate", "share")]
_MEANING = f"Shown is how often it came into sight, and read is taken and then active for {READ_MS // 1000} seconds."


def answer(query: Query) -> Report:
    found = query.cached("results", lambda: results(query.selection.impressions))
    shown, taken, read = (int(found[name].sum()) for name in COUNTS)
    finding = f"Suggestions came into sight {counted(shown, 'time')}, and {share(read / max(shown, 1))} were read."
    unknown = query.cached("unknown impressions", lambda: _unknown(query))
    notes = [f"For {counted(unknown, 'earlier view')} it is unknown which suggestions were seen."] if unknown else []
    is_known = shown or not unknown
    figures = [
        Figure(column.label, value if is_known else None, column.kind)
        for column, value in zip(_COLUMNS, (shown, taken, read, read / shown if shown else None), strict=True)
    ]
    breakdowns = [
        _breakdown(query, "Suggested pages", "Page", summed(found, "page")),
        _breakdown(query, "Pages that show them", "Page", summed(found, "on")),
        _breakdown(query, "Reasons", "Reason", summed(found.drop_nulls("reason"), "reason")),
        _breakdown(query, "Pins", "Page", summed(found.filter(reason=PINNED), "page")),
    ]
    return Report(
        finding if shown else "No suggestion is known to have come into sight in these dates.",
        [Tabs(breakdowns, half=False), _review(query, found.filter(section=Next.ID))],
        figures,
        notes,
    )


def _unknown(query: Query) -> int:
    return count(query.selection.views.filter(pl.col("shown").is_not_null(), ~pl.col("impressions_known")))


def _breakdown(query: Query, title: str, heading: str, sums: pl.DataFrame) -> Table:
    labels = LABELS | query.settings.labels
    rows = [
        (labels[name].replace("{title}", "…") if heading == "Reason" else query.page(name), *figures)
        for name, *figures in query.leading(sums, _SHOWN).rows()
    ]
    return Table(title, [Column(heading), *_COLUMNS], rows, _MEANING, bars=1, total=sums.height, tab=title)


def _review(query: Query, found: pl.DataFrame) -> Table:
    index, usual = query.history.directory.index, int(found["read"].sum()) / max(int(found["shown"].sum()), 1)
    pages = pl.DataFrame({"on": [index.urls[page] for page in index.titles]}, {"on": pl.String})
    pages = pages.join(summed(found, "on"), "on", "left").fill_null(0)
    rate = (pl.col("read") + _PSEUDO_COUNT * usual) / (pl.col("shown") + _PSEUDO_COUNT)
    skip, size, more = query.paging("lists", pages.height, _REVIEWED)
    urls = pages.sort(rate, "shown", "on", descending=[False, True, False])["on"].slice(skip, size).to_list()
    note = "The list that each page shows now, with its results in these dates. The least read lists come first."
    return _table(query, "Every page's list", urls, found, note, more)


def list_of(query: Query, url: str) -> Table:
    """One page's list, and the other pages that it has held."""
    found = results(query.selection.impressions.filter(on=url, section=Next.ID))
    return _table(query, "Suggested here", [url], found, _MEANING, is_alone=True)


def _table(
    query: Query,
    title: str,
    urls: list[str],
    found: pl.DataFrame,
    note: str,
    more: Sequence[Hyperlink] = (),
    *,
    is_alone: bool = False,
) -> Table:
    suggester, added, is_drawn = query.holder.suggester(), curation.listed(query.store), query.form == "html"
    pairs = summed(found.filter(pl.col("on").is_in(urls)), "on", "page")
    figures = {(on, page): rest for on, page, *rest in pairs.rows()}

    def reasons_on(url: str) -> dict[str, str]:
        items = suggester.plain(url) if suggester else ()
        pages = (clean(item.url, query.settings.url_rules()) or item.url for item in items)
        now = {query.history.directory.canonical(page): item.reason for page, item in zip(pages, items, strict=True)}
        return now | {page: "Not in the list now" for _, page in figures if page not in now} if is_alone else now

    def rows() -> Iterator[list[Cell]]:
        for url in urls:
            for place, (page, reason) in enumerate(reasons_on(url).items() or [("", "Nothing is suggested here")]):
                first: list[Cell] = [] if is_alone else ["" if place and is_drawn else query.page(url)]
                buttons = curating.buttons(url, page, added) if page else ("", "")
                counts = figures.get((url, page), (0, 0, 0, None))
                yield [*first, page and query.page(page), reason, *counts, *(buttons if is_drawn else ())]

    heads = [*columns("prose", *([] if is_alone else ["Page"]), "Suggestion"), Column("Reason"), *_COLUMNS]
    return Table(
        title,
        [*heads, *(columns("text", "Pin", "Ban") if is_drawn else ())],
        LazyRows(len(urls) * query.settings.suggestions, rows) if query.form == "csv" else list(rows()),
        note,
        "There are no lists yet. They appear once Footpath serves the site and has crawled it.",
        shown=query.settings.suggestions + _SHOWN if is_alone else None,
        more=more,
    )


PAGE = DashboardPage("lists", "Lists", "Which suggestions work?", answer, curating.actions("lists"))
