"""Finds links to missing pages: those that people follow, and all that the crawl met."""

from collections.abc import Mapping

import polars as pl
from msgspec import Struct

from recommender.catalog.page import MISSING, Page

MIN_VISITORS = 3  # unless the crawl found it broken too
_GONE = (404, 410)
_MOST = 200


class BrokenLink(Struct, frozen=True):
    source: str  # a page, or the host of another site
    url: str
    text: str
    visitors: int
    crawled: bool  # the crawl found it broken too


def gone_pages(catalog: Mapping[str, Page]) -> set[str]:
    return {url for url, page in catalog.items() if page.refusal in MISSING}


def linking_pages(catalog: Mapping[str, Page]) -> dict[str, list[str]]:
    """For each missing page, the public pages that link to it or to a redirect to it. The most linked come first."""
    sources: dict[str, list[str]] = {url: [] for url in sorted(gone_pages(catalog))}
    ends = {url: page.same_as for url, page in catalog.items() if not page.public and page.same_as in sources}
    ends |= {url: url for url in sources}
    for url in sorted(catalog) if sources else ():
        if catalog[url].public:
            for end in {ends[link.url] for link in catalog[url].links if link.url in ends}:
                sources[end].append(url)
    return dict(sorted(sources.items(), key=lambda pair: -len(pair[1])))


def broken_links(views: pl.DataFrame, catalog: Mapping[str, Page]) -> list[BrokenLink]:
    """Find the broken links that have not been mended since. `views` must include the failed ones."""
    gone = gone_pages(catalog)
    known = pl.DataFrame(
        [(url, link.id, link.url) for url, page in catalog.items() if gone for link in page.links if link.url in gone],
        dict.fromkeys(("source", "link", "url"), pl.String),
        orient="row",
    )
    failed = views.lazy().filter(pl.col("status").is_in(_GONE), ~pl.col("back"))
    seen = failed.select("visitor", "time", "url", source=pl.coalesce("source", "referrer")).drop_nulls().collect()
    # An error page that is not HTML has no tracker, so there only the click is known.
    clicked = (
        views.lazy()
        .filter(pl.col("url").is_in(known["source"].implode()))
        .select("visitor", "time", source="url", link="clicks")
        .explode("link")
        .join(known.lazy(), on=["source", "link"])
        .select(seen.columns)
        .collect()
    )
    worked = (
        views.lazy()
        .filter(pl.col("url").is_in(seen["url"].unique().implode()), pl.col("status") < 400, ~pl.col("cached"))
        .group_by("url")
        .agg(worked=pl.max("time"))
        .collect()
    )
    links = (
        pl.concat([seen, clicked])
        .group_by("source", "url")
        .agg(visitors=pl.n_unique("visitor"), last=pl.max("time"))
        .join(worked, on="url", how="left")
        .filter((pl.col("worked") < pl.col("last")).fill_null(True))
        .sort("visitors", "source", "url", descending=[True, False, False])
    )
    found = []
    for source, url, visitors in links.select("source", "url", "visitors").head(_MOST).iter_rows():
        page = catalog.get(source)
        texts = [link.text for link in page.links if link.url == url] if page else []
        # A link that the crawl no longer finds was taken out, if the crawl could read the page's links at all.
        removed = bool(page and page.public and page.links and not texts)
        crawled = bool(texts) and url in gone
        if not removed and (crawled or visitors >= MIN_VISITORS):
            found.append(BrokenLink(source, url, texts[0] if texts else "", visitors, crawled))
    return found
