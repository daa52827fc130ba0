"""The commands that run Footpath: `serve`, `demo`, `dashboard` and `addon`."""

from datetime import datetime
from pathlib import Path
from typing import Annotated

import typer
from msgspec.structs import replace

from footpath.commands import options
from footpath.config import check_login, load_settings
from recommender.errors import FootpathError
from recommender.settings import Settings
from recommender.site import Site, as_guest


def serve(
    site_urls: Annotated[
        list[str] | None,
        typer.Argument(metavar="[SITE_URL]...", help="The site's own address, unless footpath.toml has [[sites]]."),
    ] = None,
    forward: Annotated[
        bool, typer.Option("--forward", help="Be your browser's proxy, for sites that are not yours.")
    ] = False,
    listen: options.Listen = None,
    admin: options.Admin = None,
    public_url: options.PublicUrl = None,
    workers: Annotated[int | None, typer.Option(metavar="N", help="Proxy processes that share the port.")] = None,
    roles: Annotated[
        str | None, typer.Option(metavar="LIST", help="Run only these of proxy,learner,dashboard.")
    ] = None,
    data: options.Data = None,
    redis: options.Redis = None,
) -> None:
    """Stand in front of a site, and put live suggestions into its pages."""
    from footpath.serve.startup import run

    settings = load_settings(
        listen=listen,
        admin=admin,
        public_url=public_url,
        workers=workers,
        roles=None if roles is None else roles.split(","),
        data=data,
        redis=redis,
    )
    sites = _served(site_urls or [], settings, forward)
    run(sites, replace(settings, identify="always") if forward else settings, forward=forward)


def _served(urls: list[str], settings: Settings, forward: bool) -> tuple[Site, ...]:
    if urls and settings.sites:
        raise FootpathError("The settings list [[sites]], so leave out SITE_URL.")
    sites = settings.listed_sites() or tuple(Site.at(url, settings.public_url) for url in urls)
    if not sites:
        raise FootpathError("Give the site's address, like `footpath serve https://example.org`, or list [[sites]].")
    if not forward and len(urls) > 1:
        raise FootpathError("Give one SITE_URL. For several, list [[sites]] in footpath.toml, or add --forward.")
    sites = as_guest(sites) if forward else sites
    check_login(settings.crawl_headers, len(sites))
    return sites


def demo(
    listen: options.Listen = None, admin: options.Admin = None, data: options.Data = None, redis: options.Redis = None
) -> None:
    """Serve a sample site with a simulated history."""
    from footpath.demo.seeding import seed
    from footpath.demo.server import serving
    from footpath.serve.logs import note
    from footpath.serve.startup import run
    from footpath.storage import open_store

    given = load_settings(listen=listen, admin=admin, data=data)
    settings = replace(
        given,
        data=given.data if data else str(Path(given.data, "demo")),
        redis=redis or "",
        public_url="",
        sites=(),
        crawl_headers={},
        identify="always",
        mark_links=True,
        crawl_per_second=1000,
        recrawl_hours=min(given.recrawl_hours, 0.05),  # the ship's log changes every ten minutes
    )
    with serving() as origin, open_store(settings) as store:
        note("The demo is a fictional site, and its visitors' history is simulated.")
        run((seed(store, origin, settings, datetime.now().astimezone()),), settings)


def dashboard(
    site: options.SiteName = None, admin: options.Admin = None, data: options.Data = None, redis: options.Redis = None
) -> None:
    """Open the dashboard alone, as for an imported log."""
    from footpath.commands.removing import apply_retention
    from footpath.serve.startup import run
    from footpath.storage import chosen_site, open_store

    settings = load_settings(admin=admin, data=data, redis=redis, roles=["dashboard"])
    with open_store(settings) as store:
        first = chosen_site(store, site).name if site or not store.site_names() else ""
        for name in store.site_names():
            apply_retention(store.site(name), settings)
        run((), settings, first_site=first)


def addon() -> None:
    """Print the path of the script for `mitmdump -s`."""
    print(Path(__file__).parents[1] / "serve" / "mitmdump_script.py")
