"""The Health page: Redis, the workers, the snapshot and the crawl."""

import time
from collections import Counter
from collections.abc import Mapping

from footpath.dashboard.data.query import DashboardPage, Query
from footpath.dashboard.data.vitals import SiteVitals, Vitals, read_vitals
from proxy.rewriting.skip_reasons import SKIP_REASONS
from recommender.analysis.formats import counted, duration
from recommender.analysis.report import Empty, Figure, Form, Report
from recommender.analysis.tables import Column, Hyperlink, Table
from recommender.catalog.page import Refusal
from recommender.errors import FootpathError
from recommender.store import catalog
from recommender.store.heartbeats import Heartbeat

_REFRESH_SECONDS = 10
_NEARLY_FULL = 0.9
_PAGES_SHOWN = 25
# A refusal for these reasons loses no page, or was asked for.
_NO_LOSS = (Refusal.NOT_HTML, Refusal.REDIRECT, Refusal.OFF_SITE, Refusal.EXCLUDED, Refusal.OUTSIDE)
_MUCH_OF_A_SITE = 0.25
_MANY_VIEWS = 0.05  # as a share
_FEW_PAGES = 5  # as any site has to log in and out, and for its basket
_AS_MEANT = "Nothing, if that is meant."
_REMEDIES: dict[str, str] = {
    Refusal.LOGIN: "To suggest such pages to those who may see them, set crawl_headers.",
    Refusal.NOINDEX: "Remove noindex to have it suggested.",
    Refusal.NOT_HTML: "Nothing: only web pages are suggested.",
    Refusal.REDIRECT: "Nothing: the page that it leads to stands for it.",
    Refusal.OFF_SITE: "If it leads to this site under another name, set public_url.",
    Refusal.ROBOTS: "Allow FootpathBot in robots.txt to have it suggested.",
    Refusal.ACTS: "Nothing, if following it does something. If it is an ordinary page, list it in the sitemap.",
    Refusal.MASKED: "Nothing: its address is someone's own.",
    Refusal.EXCLUDED: "Take it out of exclude to have it suggested.",
    Refusal.OUTSIDE: "List its folder too, to have it suggested.",
    Refusal.UNLISTED: "Link to it, or list it in the sitemap or in public_paths.",
    Refusal.TRAP: "If a parameter makes the series, put it in drop_parameters.",
    Refusal.GIVEN_UP: "Nothing: edit forms and the like are only sampled. A page in the sitemap is always fetched.",
    Refusal.FULL: "Raise crawl_max_pages.",
    Refusal.FAILING: "Look in the site's own error log.",
    Refusal.SAYS_NOT_FOUND: "Have the site answer 404 there. What to fix lists the links to it.",
    Refusal.PLACEHOLDER: "If they are one page, give it a canonical link. If they are missing, answer 404 there.",
}


def answer(query: Query) -> Report:
    vitals = read_vitals(query.store.redis, [query.store.name])
    if not vitals.redis_up:
        advice = (
            "Running proxies still serve the site, suggest from their last snapshot, and keep reports on disk until "
            "Redis is back. Check that it runs, has room, and is where the redis setting says."
        )
        figures = [Figure("Redis", "Down", "text")]
        return Report("Redis does not answer.", [Empty(advice)], figures, refresh_seconds=_REFRESH_SECONDS)
    site = vitals.sites[query.store.name]
    troubles, crawl = _troubles(vitals, site, served=query.site is not None), site.crawl
    limit = f"{vitals.memory / vitals.max_memory:.0%} of its limit" if vitals.memory and vitals.max_memory else ""
    figures = [
        Figure("Workers", len(vitals.workers)),
        Figure("Redis memory", vitals.memory, "bytes", limit),
        Figure("Snapshot age", site.snapshot_age, "seconds", "Renewed on any change"),
        Figure("Public pages", crawl.public if crawl else None, note=_crawl_note(crawl, site.crawl_ordered)),
        _views_outside(crawl or catalog.Status()),
    ]
    return Report(
        troubles[0] if troubles else "Footpath is running well.",
        [_workers(vitals.workers), _not_rewritten(site), *_not_suggestible(query, crawl)],
        figures,
        troubles[1:],
        controls=[Form([], "Crawl now", "crawl"), Form([], "Leave out my own visits", "staff", leaves=True)],
        refresh_seconds=0 if query.text("reason") else _REFRESH_SECONDS,
    )


def _troubles(vitals: Vitals, site: SiteVitals, *, served: bool) -> list[str]:
    found, roles = [], {worker.role for worker in vitals.workers}
    if not served and "proxy" not in roles:
        found.append("This site is not being served. Run “footpath serve” to track it and show suggestions.")
    elif "proxy" not in roles:
        found.append("No proxy has been heard from. Start one, or look in Footpath's log for why it stopped.")
    elif "learner" not in roles:
        found.append("No learner has been heard from, so suggestions are not being renewed. Start that role.")
    if any(worker.levels.get("spool_bytes") for worker in vitals.workers):
        found.append("Reports are waiting on disk. If that lasts, check that Redis has room and accepts writes.")
    if vitals.max_memory and (vitals.memory or 0) > _NEARLY_FULL * vitals.max_memory:
        found.append("Redis is nearly full. Raise its maxmemory.")
    if site.crawl and site.crawl.problem:
        found.append(f"The crawl cannot go on: {site.crawl.problem.rstrip('.')}.")
    elif site.crawl and not site.crawl.public and not site.crawl.waiting:
        found.append("The crawl found no public page, so nothing can be suggested. The reasons are below.")
    if site.snapshot_age is None:
        found.append("There are no models yet. The learner fits them, as does “footpath train”.")
    if site.crawl and site.crawl.views_past_limit > _MANY_VIEWS * site.crawl.views:
        share = site.crawl.views_past_limit / site.crawl.views
        found.append(f"{share:.0%} of views are of pages that the catalog has no room for. {_REMEDIES[Refusal.FULL]}")
    if site.crawl and site.crawl.public and (loss := _much_refused(site.crawl)):
        found.append(loss)
    return found


def _views_outside(crawl: catalog.Status) -> Figure:
    label = "Views outside the catalog"
    if not crawl.views:
        return Figure(label, None)
    return Figure(
        label, crawl.views_outside, note=f"{crawl.views_outside / crawl.views:.0%} of the newest {crawl.views:,}"
    )


def _much_refused(crawl: catalog.Status) -> str:
    lost = Counter({reason: count for reason, count in crawl.refusals.items() if reason not in _NO_LOSS})
    refused, pages = lost.total(), lost.total() + crawl.public + crawl.waiting
    if refused <= pages * (_MUCH_OF_A_SITE if refused >= _FEW_PAGES else 0.5):
        return ""
    return (
        f"{refused:,} of the {counted(pages, 'page')} that the crawl found cannot be suggested, most often as "
        f"“{lost.most_common(1)[0][0]}”. Check below that this is meant."
    )


def _crawl_note(crawl: catalog.Status | None, ordered: float) -> str:
    if ordered > (crawl.updated if crawl else 0):
        return "A crawl is about to start"
    if crawl is None:
        return "Not crawled yet"
    return f"{crawl.waiting:,} to fetch, {crawl.failing:,} failing" if crawl.waiting or crawl.failing else "All fetched"


def _workers(workers: list[Heartbeat]) -> Table:
    columns = [Column("Role"), Column("Process"), Column("Up for", "seconds"), Column("Memory", "bytes")]
    rows = [
        (
            one.role.capitalize(),
            f"{one.pid} on {one.host}",
            max(0, time.time() - one.started),
            one.levels.get("memory_bytes"),
            _work(one),
        )
        for one in workers
    ]
    return Table("Workers", [*columns, Column("Work", "prose")], rows, empty="None has been heard from lately.")


def _work(worker: Heartbeat) -> str:
    said = [f"{name.replace('_', ' ')}: {count:,}" for name, count in worker.counts.items()]
    if "fit_seconds" in worker.levels:
        seconds = worker.levels["fit_seconds"]
        said.insert(0, f"last fit: {duration(seconds) if seconds >= 10 else f'{seconds:.1f}s'}")
    if "active" in worker.levels:
        said.insert(0, "active" if worker.levels["active"] else "standing by")
    return " · ".join(said) or "nothing yet"


def _not_rewritten(site: SiteVitals) -> Table:
    rows = []
    for reason, count in sorted(site.skipped.items(), key=lambda pair: -pair[1]):
        why, _, remedy = SKIP_REASONS.get(reason, reason).partition(". ")
        rows.append((f"{why[0].upper()}{why[1:]}.", count, f"{remedy}." if remedy else _AS_MEANT))
    return Table(
        "Not rewritten",
        [Column("Reason", "prose"), Column("Times", "count"), Column("Remedy", "prose")],
        rows,
        "These were served as the site sent them, with no tracker. Footpath's log names a page for each reason.",
        "No page has had to go without the tracker.",
    )


def _remedy(reason: str) -> str:
    if reason in ("answers 401", "answers 403"):
        return _REMEDIES[Refusal.LOGIN]
    return _REMEDIES.get(reason, "Mend or remove the links to it.")


def _not_suggestible(query: Query, crawl: catalog.Status | None) -> list[Table]:
    reasons = sorted(crawl.refusals.items() if crawl else (), key=lambda pair: (-pair[1], pair[0]))
    summary = Table(
        "Not suggestible",
        [Column("Reason"), Column("Pages", "count"), Column("Remedy", "prose")],
        [
            (Hyperlink(reason, query.link("health", reason=reason) + "#refused_pages"), count, _remedy(reason))
            for reason, count in reasons
        ],
        "Only pages that a stranger can open and find are suggested. Choose a reason to see its pages.",
        "The crawl refused no page." if crawl else "The site has not been crawled. Run “footpath crawl”.",
    )
    if not (reason := query.text("reason")) or query.is_shared:  # a guest's crawl follows what people open
        return [summary]
    # Only when asked for, since it reads the whole catalog.
    refused = sorted(url for url, page in catalog.load(query.store).items() if page.refusal == reason)
    urls = [(Hyperlink(url, query.link("pages", url=url)),) for url in refused]
    note, empty = f"Reason: {reason}.", "The crawl counts these pages, but keeps no record of them."
    return [summary, Table("Refused pages", [Column("Page")], urls, note, empty, _PAGES_SHOWN)]


def _crawl_now(query: Query, _: Mapping[str, str]) -> None:
    catalog.order_crawl(query.store)


def _own_visits(query: Query, _: Mapping[str, str]) -> str:
    """Lead to the site's page for leaving out one's visits. Only its host can set a cookie that reports carry."""
    if not query.address:
        raise FootpathError("This needs the proxy. Run `footpath serve`, or set public_url to its address.")
    return query.address + "/_footpath/staff"


PAGE = DashboardPage(
    "health",
    "Health",
    "Is Footpath itself well?",
    answer,
    {"crawl": _crawl_now, "staff": _own_visits},
    ("reason",),
    dated=False,
    needs_redis=False,
)
