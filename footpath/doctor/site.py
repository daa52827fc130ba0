"""Reaching the home page, and whether the crawl can begin there."""

import asyncio
import contextlib
from collections.abc import Iterator

from ada_url import URL
from msgspec.structs import replace

from footpath.doctor import Finding
from footpath.doctor.page import check_addresses, check_page
from proxy.certificate_name import certificate_name
from recommender.crawler.fetcher import MAX_REDIRECTS, Answer, Fetcher
from recommender.crawler.preflight import DRAWN, crawl_problem
from recommender.crawler.responses import NoAnswerError
from recommender.settings import Settings
from recommender.site import Site

_SECONDS = 10


def check_site(site: Site, settings: Settings) -> Iterator[Finding]:
    # Only the origin is visited. The public address may not lead anywhere yet.
    origin = replace(site, public="")
    tls_name = asyncio.run(certificate_name(site, settings))
    try:
        with contextlib.closing(Fetcher(origin, settings, seconds=_SECONDS, tls_name=tls_name)) as fetcher:
            answer, redirects = _home_page(site, settings, fetcher)
    except NoAnswerError as error:
        yield Finding("answer", "problem", error.advice(site.origin))
        return
    yield redirects
    if redirects.level == "problem":
        return
    if answer.status != 200:
        remedy = "Give the address of the home page or, if that needs a login, put one in crawl_headers."
        yield Finding("answer", "problem", f"{answer.url} answers {answer.status}. {remedy}")
    elif not answer.is_html:
        yield Finding("answer", "problem", f"{answer.url} is not an HTML page. Give the address of the home page.")
    else:
        yield Finding("answer", "ok", f"{answer.url} is an HTML page.")
        yield from check_page(answer, site.origins[0])
        yield check_addresses(answer, site, settings)
        as_public = settings.keep_host and bool(site.public)
        yield _crawl(site, settings, crawl_problem(site if as_public else origin, settings, tls_name, as_public))


def _home_page(site: Site, settings: Settings, fetcher: Fetcher) -> tuple[Answer, Finding]:
    """Follow redirects within the site, asking as the proxy would. Return the last answer, and how they went."""
    seen_as = site.public if settings.keep_host and site.public else site.origin
    scheme, _, host = seen_as.partition("://")
    headers = {"Host": host, "X-Forwarded-Host": host, "X-Forwarded-Proto": scheme, "Sec-Fetch-Mode": "navigate"}
    path, visited = site.home, set[str]()
    while path not in visited and len(visited) <= MAX_REDIRECTS:
        visited.add(path)
        answer = fetcher.get(path, headers)
        if answer.location is None:
            return answer, Finding("redirects", "ok", f"They end at {path}." if len(visited) > 1 else "There are none.")
        if not URL.can_parse(answer.location, seen_as + path):
            return answer, Finding("redirects", "problem", f"{answer.url} redirects to no address. Mend its Location.")
        target = URL(answer.location, seen_as + path)
        if target.origin not in site.origins:
            remedy = (
                f"Give the site {site.public} as its address, in its own settings."
                if seen_as != site.origin
                else "Serve that address, or give it as --public-url and set keep_host if it is this site's."
            )
            return answer, Finding("redirects", "problem", f"{answer.url} redirects to {target.origin}. {remedy}")
        path = target.pathname + target.search
    remedy = (
        "Set keep_host, if the site insists on its public address."
        if seen_as != site.origins[0]
        else "Have the site believe X-Forwarded-Proto, and answer without a cookie."
    )
    return answer, Finding("redirects", "problem", f"The home page redirects without end. {remedy}")


def _crawl(site: Site, settings: Settings, found: str | None) -> Finding:
    if found is None:
        return Finding("crawl", "ok", "Nothing was found in the crawler's way.")
    if site.public and settings.keep_host:
        return Finding("crawl", "warning", f"{found} The crawler itself goes through {site.public}, which may differ.")
    return Finding("crawl", "warning" if found.startswith(DRAWN) else "problem", found)
