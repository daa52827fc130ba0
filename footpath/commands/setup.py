"""The command that writes a deployment: `setup`."""

import shlex
from pathlib import Path
from typing import Annotated, Literal

import typer
from msgspec.structs import replace

from footpath.commands import options
from footpath.commands.checking import print_findings
from footpath.config import load_settings, site_at
from recommender.errors import FootpathError
from recommender.site import Site

_TRIAL = "https://localhost"
_WITHOUT_PROXY = ("answer", "redirects", "crawl", "redis")  # the checks that matter then


def setup(
    site_url: Annotated[str, typer.Argument(metavar="SITE_URL", help="The site's own address, as for serve.")],
    public_url: options.PublicUrl = None,
    beside: Annotated[
        str | None, typer.Option(metavar="URL", help="Footpath's own address, for a site on a static host.")
    ] = None,
    front: Annotated[Literal["caddy", "nginx"], typer.Option(help="The server that ends TLS.")] = "caddy",
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder to write in.")] = Path("footpath-setup"),
    certificate: Annotated[Path | None, typer.Option(metavar="FILE", help="Your own certificate, as PEM.")] = None,
    key: Annotated[Path | None, typer.Option(metavar="FILE", help="Its key, if that is in another file.")] = None,
    redis: options.Redis = None,
) -> None:
    """Check a site, and write its settings, a systemd unit and a front server's file into a folder."""
    from footpath.doctor.site import check_site
    from footpath.doctor.store import check_store
    from footpath.setup import deployment

    if key and not certificate:
        raise FootpathError("--key needs --certificate.")
    loaded = load_settings(public_url=public_url, redis=redis)
    named, settings = site_at(site_url, loaded)
    if beside and named.public:
        raise FootpathError("With --beside, give the address that visitors type as SITE_URL, and no public URL.")
    site = named if beside else Site.at(named.origin + named.home, named.public or _TRIAL)
    # Requests reach a proxied site both through Footpath and past it, and must look the same.
    settings = replace(settings, keep_host=not beside, sites=())
    deployment.check_addresses(fronted := Site.at(site.origin, beside) if beside else site)
    findings = [one for one in (*check_site(site, settings), *check_store(settings)) if one.level != "ok"]
    findings = [one for one in findings if not beside or one.check in _WITHOUT_PROXY]
    print_findings(findings)
    if any(one.level == "problem" for one in findings):
        raise FootpathError("Nothing was written. Mend the problems, then run this again.")
    own = (certificate.absolute(), (key or certificate).absolute()) if certificate else None
    planned = deployment.plan(site, settings, front, own, fronted.public if beside else "")
    deployment.write(planned, out)
    print("\n" * bool(findings) + f"Wrote {', '.join(planned.files)} in {out}, for {fronted.public}.")
    if not (named.public or beside):
        print("That address is for a trial on this machine. For visitors, run this again with --public-url.")
    if others := [one.name for one in loaded.listed_sites() if one.name != named.name]:
        print(f"They leave out {', '.join(others)}. Run setup for each with another --out, and join the files first:")
        print("put the [[sites]] tables in one footpath.toml, and the sites' blocks in one file of the front server.")
    print(f"With {front} installed, and {fronted.name} leading to this machine, run:\n")
    print(*(f"  {command}" for command in [f"cd {shlex.quote(str(out))}", *planned.commands]), sep="\n")
    if beside:
        tag = f'<script src="{fronted.public}/_footpath/tracker.js" defer></script>'
        print(f"\nThen add this to each page of the site:\n\n  {tag}")
    print(f"\nThe dashboard is then at http://{planned.admin}/, and its token is in {deployment.DATA}/admin-token.")
    print(f"Run other commands like this: {planned.program} imports")
