"""The commands that run Footpath: `serve`, `browse`, `demo`, `dashboard` and `addon`."""

from collections import Counter
from datetime import datetime
from pathlib import Path
from typing import Annotated, Literal

import typer
from msgspec.structs import replace

from footpath.commands import options
from footpath.config import check_login, load_forward_settings, load_settings, same_host_error, split_address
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

    settings = (load_forward_settings if forward else load_settings)(
        listen=listen,
        admin=admin,
        public_url=public_url,
        workers=workers,
        roles=None if roles is None else roles.split(","),
        data=data,
        redis=redis,
    )
    run(_served(site_urls or [], settings, forward), settings, forward=forward)


def browse(
    site_urls: Annotated[
        list[str] | None,
        typer.Argument(metavar="[SITE]...", help="Sites or folders of them. Without any, those of last time."),
    ] = None,
    browser: Annotated[
        Literal["chromium", "firefox"] | None, typer.Option(help="By default that of last time, or whichever is found.")
    ] = None,
    listen: options.Listen = None,
    admin: options.Admin = None,
    data: options.Data = None,
    redis: options.Redis = None,
) -> None:
    """Open a browser that shows suggestions on sites that you read."""
    from footpath.browse.browser import LastTime, reserved_browser
    from footpath.serve.startup import run
    from footpath.storage import data_folder
    from proxy.addresses import is_loopback

    settings = load_forward_settings(listen=listen, admin=admin, data=data, redis=redis)
    settings = replace(settings, roles=tuple(dict.fromkeys(("proxy", *settings.roles))))
    if not is_loopback(split_address(settings.listen)[0]):
        raise FootpathError("browse stays on this machine. Give --listen 127.0.0.1:8080, or use `serve --forward`.")
    folder = data_folder(settings)
    last = LastTime.read(folder)
    urls = site_urls or ([] if settings.sites else last.sites)
    if not urls and not settings.sites:
        raise FootpathError("Give a site to read, like `footpath browse docs.python.org/3/`.")
    sites = _served(urls, settings, forward=True)
    with reserved_browser(folder, browser, last.browser, urls) as reserved:
        run(sites, settings, forward=True, browser=reserved)


def _served(urls: list[str], settings: Settings, forward: bool) -> tuple[Site, ...]:
    from proxy.forward.listing import with_scheme

    urls = list(map(with_scheme, urls)) if forward else urls
    if urls and settings.sites:
        raise FootpathError("The settings list [[sites]], so leave out SITE_URL.")
    sites = settings.listed_sites() or tuple(Site.at(url, settings.public_url) for url in urls)
    if not sites:
        raise FootpathError("Give the site's address, like `footpath serve https://example.org`, or list [[sites]].")
    if not forward and len(urls) > 1:
        raise FootpathError("Give one SITE_URL. For several, list [[sites]] in footpath.toml, or add --forward.")
    sites = as_guest(sites) if forward else sites
    if repeated := [name for name, count in Counter(site.name for site in sites).items() if count > 1]:
        raise same_host_error(repeated[0])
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
