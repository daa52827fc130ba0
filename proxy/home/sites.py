"""The listed sites with the state of each one's crawl, and the owner's adding and removing."""

import asyncio
import contextlib
import hmac
import re

from ada_url import URL
from markupsafe import Markup
from mitmproxy import http

from proxy import answers
from proxy.answers import RefusedError
from proxy.forward.accounts import is_own_account
from proxy.forward.listing import read_added, with_scheme, with_site, write_added
from proxy.home import shell
from proxy.home.call import Call, is_own_address
from proxy.site.state import ServedSite
from proxy.tracking.rates import RateLimit
from recommender.catalog.page import Refusal
from recommender.errors import FootpathError
from recommender.site import Site, port_of
from recommender.store import catalog
from recommender.urls import MAX_PAGE_LENGTH

_token_tries = RateLimit(per_minute=20)


async def part(call: Call) -> Markup:
    states, unused, rows = await _states(call), list(call.added), []
    for site in (served.site for served in call.sites):
        addresses = [site.origin + start for start in site.starts or [site.home]]
        unused = [address for address in unused if address not in addresses]
        rows.append((site.name, states[site.name], addresses))
    return shell.render(
        "sites.html",
        rows=rows,
        added=call.added,
        unused=unused,
        is_changing=not call.shared and read_added(call.settings.data) != call.added,
        may_change=not call.shared and bool(call.settings.proxy_password or is_own_account(call.flow.client_conn)),
        needs_token=bool(call.settings.proxy_password),
    )


async def progress(call: Call) -> http.Response:
    is_current = call.shared or read_added(call.settings.data) == call.added
    return answers.data({"current": is_current, "sites": await _states(call)})


async def _states(call: Call) -> dict[str, dict[str, str]]:
    found = await asyncio.gather(*(served.query(catalog.status) for served in call.sites))
    return {served.site.name: _state(served, status) for served, status in zip(call.sites, found, strict=True)}


def _state(served: ServedSite, status: catalog.Status | None) -> dict[str, str]:
    if status is None:
        return {"kind": "busy", "text": "Not read yet"}
    if problem := status.problem:
        if served.settings.crawl_headers:  # not everyone here may know of a page behind the login
            problem = re.sub(rf"{re.escape(served.site.origin)}/(?!robots\.txt )\S+", "A page", problem)
        if "WRONG_VERSION_NUMBER" in problem:
            problem = "It does not speak HTTPS. Remove it, and list it with http://"
        return {"kind": "problem", "text": problem}
    read = f"{status.public:,} page{'' if status.public == 1 else 's'} read"
    if status.waiting:
        return {"kind": "busy", "text": f"{read}, {status.waiting:,} to go"}
    if not status.public and status.refusals:
        reason = max(status.refusals, key=status.refusals.__getitem__)
        advice = ". Give the crawler one in crawl_headers" if reason == Refusal.LOGIN else ""
        return {"kind": "problem", "text": f"No page can be suggested ({reason}){advice}"}
    return {"kind": "done", "text": read}


async def add(call: Call) -> http.Response:
    _require_owner(call)
    if not 0 < len(typed := call.field("address")) <= MAX_PAGE_LENGTH:
        raise RefusedError(400, "Give the address of a site or a folder, like docs.python.org/3/")
    added = read_added(call.settings.data)
    try:
        write_added(call.settings.data, [*added, _checked(call, with_scheme(typed), added)])
    except FootpathError as error:
        raise RefusedError(400, str(error)) from None
    return answers.redirect(call.home)


def _checked(call: Call, address: str, added: list[str]) -> str:
    """Return the address as it is to be stored, or raise."""
    sites = tuple(served.site for served in call.sites)
    for waiting in added:  # this worker may not serve them yet
        with contextlib.suppress(FootpathError):
            sites = with_site(sites, waiting)
    new = Site.at(address)
    with_site(sites, address)
    if is_own_address(new.name, port_of(URL(new.origin)), call.flow.client_conn.sockname[:2]):
        raise FootpathError("That is Footpath's own address. Give the address of a site.")
    if any(site.name == new.name and site.covers(new.home) for site in sites):
        raise FootpathError(f"{new.origin}{new.home} is already within a listed folder.")
    return new.origin + new.home


async def remove(call: Call) -> http.Response:
    _require_owner(call)
    added = read_added(call.settings.data)
    if (address := call.field("remove")) not in added:
        raise RefusedError(404, "Only what was added on this page can be removed here.")
    write_added(call.settings.data, [other for other in added if other != address])
    return answers.redirect(call.home)


def _require_owner(call: Call) -> None:
    client, token = call.flow.client_conn, call.settings.admin_token
    if call.shared:
        raise RefusedError(403, "In mitmproxy, the option footpath_sites lists the sites.")
    if not call.settings.proxy_password:
        if not is_own_account(client):
            raise RefusedError(403, "Only the account that runs Footpath may change its sites.")
    elif not _token_tries.allows(client.peername[0]):
        raise RefusedError(429, "That was too many tries. Wait a minute.")
    elif not token or not hmac.compare_digest(call.field("token").encode(), token.encode()):
        raise RefusedError(403, "That is not the admin token. It is in the file admin-token, in the data folder.")
