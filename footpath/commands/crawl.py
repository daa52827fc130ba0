import sys
from typing import Annotated

import typer

from footpath.commands import options
from footpath.config import load_settings
from recommender.errors import FootpathError


def crawl(
    site_url: Annotated[str, typer.Argument(metavar="SITE_URL", help="The site's home page.")],
    public_url: options.PublicUrl = None,
    data: options.Data = None,
    redis: options.Redis = None,
) -> None:
    """Crawl a site once into the catalog, and say what is public and why the rest is not."""
    from rich.console import Console
    from rich.text import Text

    from footpath.storage import open_store
    from recommender.crawler.preflight import crawl_problem
    from recommender.crawler.runner import Crawler
    from recommender.site import Site

    settings = load_settings(public_url=public_url, data=data, redis=redis)
    site = Site.at(site_url, settings.public_url)
    with open_store(settings) as store, Console(stderr=True).status(Text(f"Crawling {site.origins[0]}")) as line:
        status = Crawler(site, store.add_site(site.name), settings).crawl_once(
            progress=lambda now: line.update(f"{now.public:,} public, {now.waiting:,} to fetch")
        )
    for reason, count in {"public": status.public, **status.refusals, "gave no answer": status.failing}.items():
        if count or reason == "public":
            print(f"{count:>7,}  {reason}")
    advice = crawl_problem(site, settings) if status.problem or status.public < 2 else None
    if status.problem:
        raise FootpathError(advice or f"{status.problem}. Run this again when the site answers.")
    if advice:
        print(advice, file=sys.stderr)
