"""The Site map page: the site's hierarchy with its traffic."""

from collections.abc import Iterator, Mapping

from msgspec.structs import replace

from footpath.dashboard.data import traffic
from footpath.dashboard.data.query import DashboardPage, Query
from footpath.dashboard.data.sampling import one_in, sample
from recommender.analysis.formats import counted, share
from recommender.analysis.report import Empty, Figure, Report
from recommender.analysis.tables import Column, Hyperlink, Table
from recommender.errors import FootpathError
from recommender.sections.map.outline import Branch, outline

_MOST_VIEWS, _MOST_PAGES = 1_000_000, 20_000
_SAMPLED_VIEWS = 500_000  # fewer, since a log that needs sampling leaves less memory
_PATIENCE_SECONDS = 0.35
_WIDTHS = (20, 12, 8)  # the branches drawn below one, at each level; the rest are a link away
_COLUMNS = [
    *map(Column, ("Title", "Page", "Kind", "Parent")),
    *(Column(label, "count") for label in ("Depth", "Pages", "Visitors", "Views", "Own views")),
]
_KINDS = {
    "navigation": "reached from and leading to the same pages",
    "category": "reached from the same pages",
    "reference": "leading to the same pages",
}

type _Row = tuple[str, str | None, str, str | None, int, int, int, int, int]


def answer(query: Query) -> Report:
    try:
        home = _outline(query)
    except TimeoutError:
        waiting = [Empty("It appears here in a few seconds.")]
        return Report("The map is being drawn.", waiting, template="map.html", refresh_seconds=1)
    if home is None:
        return query.no_views()
    way = _way(home, query.url("under") or query.url("beside"))
    top = way[-2] if query.text("beside") and len(way) > 1 else way[-1]
    skip, branches = query.number("skip"), list(top.walk())
    finding = f"{'The site' if top is home else f'“{top.title}”'} has {counted(top.pages, 'page')}"
    if top.children and top.views:
        busiest = top.children[0]
        finding += f", and its busiest branch, “{busiest.title}”, has {share(busiest.views / top.views)} of the views"
    figures = [
        Figure("Pages", top.pages),
        Figure("Clusters", sum(branch.url is None for branch in branches)),
        Figure("Pages with no views", sum(branch.url is not None and not branch.own_views for branch in branches)),
    ]
    note = "Pages hang below the page that leads to them, and are clustered when they are used alike."
    if not _is_whole(query):
        note += f" It holds the public pages and at most the {_MOST_PAGES:,} busiest."
        if (every := one_in(query.selection, _SAMPLED_VIEWS)) > 1:
            note += f" Its shape, and the visitors of a branch, are estimated from one visitor in {every}."
    return Report(
        finding + ".",
        [Table("Hierarchy", _COLUMNS, list(_rows(top, None, 0)), f"{note} Each line counts all that is below it.")],
        figures,
        controls=[] if top is home else [Hyperlink("Whole site", query.link("map"))],
        data={"tree": _drawn(query, top, 0, skip)},
        template="map.html",
    )


def _is_whole(query: Query) -> bool:
    few = len(query.history.pages) <= _MOST_PAGES
    return query.selection.size <= _MOST_VIEWS and (few or query.arrivals.height <= _MOST_PAGES)


def _outline(query: Query) -> Branch | None:
    selection, catalog = query.selection, query.catalog

    def draw() -> Branch | None:
        if _is_whole(query):
            return outline(sample(selection, _MOST_VIEWS).trails, catalog)
        pages = traffic.by_page(selection).select("url", "views", "visitors").head(_MOST_PAGES).collect()
        trails, every = sample(selection, _SAMPLED_VIEWS, pages["url"])
        home = outline(trails, catalog)
        exact = {url: (views, visitors) for url, views, visitors in pages.rows()}
        return home and replace(_scaled(home, every, exact), visitors=selection.visitors)

    patience = _PATIENCE_SECONDS if query.form == "html" else None
    home: Branch | None = query.history.cache.background.get(("map", query.choice_key), query.history, draw, patience)
    return home


def _scaled(branch: Branch, every: int, exact: Mapping[str, tuple[int, int]]) -> Branch:
    """Give a sample's map the true views, and scale its visitors within what the true counts allow."""
    children = sorted((_scaled(child, every, exact) for child in branch.children), key=lambda child: -child.views)
    own, own_visitors = exact.get(branch.url or "", (0, 0))
    parts = [own_visitors, *(child.visitors for child in children)]
    views, visitors = (
        own + sum(child.views for child in children),
        min(max(every * branch.visitors, *parts), sum(parts)),
    )
    return replace(branch, views=views, own_views=own, visitors=visitors, children=children)


def _way(home: Branch, url: str | None) -> list[Branch]:
    ways = [[home]]
    while ways:
        way = ways.pop()
        if url is None or way[-1].url == url:
            return way
        ways += ([*way, child] for child in way[-1].children)
    raise FootpathError(f"{url} is not on the map for these dates. Choose other dates, or open the whole map.")


def _rows(branch: Branch, parent: str | None, depth: int) -> Iterator[_Row]:
    counts = branch.pages, branch.visitors, branch.views, branch.own_views
    yield branch.title, branch.url, branch.kind, parent, depth, *counts
    for child in branch.children:
        yield from _rows(child, branch.url or branch.title, depth + 1)


def _drawn(query: Query, branch: Branch, level: int, skip: int = 0) -> dict[str, object]:
    end = skip + _WIDTHS[level] if level < len(_WIDTHS) else 0
    # A cluster has no address, so one of its pages stands for it.
    place = {"under": branch.url} if branch.url is not None else {"beside": branch.children[0].url}
    more = max(0, len(branch.children) - end)
    return {
        "title": branch.title,
        "url": branch.url,
        "about": _KINDS.get(branch.kind, ""),
        "pages": branch.pages,
        "visitors": branch.visitors,
        "views": branch.views,
        "children": [_drawn(query, child, level + 1) for child in branch.children[skip:end]],
        "more": more,
        "more_at": query.link("map", **place, skip=None if level else end) if more else None,
    }


PAGE = DashboardPage(
    "map",
    "Site map",
    "How does the site hang together, and where is the traffic?",
    answer,
    parameters=("under", "beside"),
)
