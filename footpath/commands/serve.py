from typing import Annotated

import typer
from msgspec.structs import replace

from footpath.commands import options
from footpath.config import load_settings
from recommender.errors import FootpathError
from recommender.site import Site


def serve(
    site_urls: Annotated[list[str], typer.Argument(metavar="SITE_URL...", help="The site's own address.")],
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
    if forward and settings.public_url:
        raise FootpathError("Forward mode keeps each site's own address. Leave out the public URL.")
    if not forward and len(site_urls) > 1:
        raise FootpathError("Reverse mode serves one site. Give one SITE_URL, or add --forward.")
    sites = tuple(Site.at(url, settings.public_url) for url in site_urls)
    if len({site.name for site in sites}) < len(sites):
        raise FootpathError("A site is named by its host, and two of these share one. List each host once.")
    run(sites, replace(settings, identify="always") if forward else settings, forward=forward)
