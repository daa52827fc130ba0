"""Resolving the address in a link, redirect or sitemap to a page of the site."""

import re
from functools import lru_cache, partial
from typing import NamedTuple

from ada_url import URL

from recommender import urls
from recommender.catalog import actions
from recommender.masking.pages import Risk, risk_of
from recommender.site import Site, without_www

_INDEX = re.compile(r"/(index\.html?)$")


class Target(NamedTuple):
    url: str  # absolute, without a fragment or a login
    address: str = ""  # its path and query as written, if it is on the site
    page: str = ""  # the same, cleaned
    spelling: str = ""  # the page with its index.html, if it was written so
    fragment: bool = False
    is_one_time: bool = False  # such as /confirm/TOKEN, which a fetch could use up

    @property
    def acts(self) -> bool:
        return actions.url_acts(self.address)

    @property
    def is_file(self) -> bool:
        return urls.is_file(self.address)


class Resolver:
    def __init__(self, site: Site, rules: urls.UrlRules) -> None:
        self.origin = site.origins[0]
        self.origins = site.origins
        self._hosts = {without_www(URL(origin).host) for origin in site.origins}
        self._rules, self._hash_routes = rules, rules.hash_routes
        # Most links repeat: the menu on every page, and a page with another fragment.
        self._clean = lru_cache(1024)(partial(urls.clean, rules=rules))
        self._place = lru_cache(1024)(self._parse)

    def resolve(self, href: str, base: str = "") -> Target | None:
        address, _, fragment = href.partition("#")
        # Relative links to places in one page all have the same target.
        is_place = fragment.isprintable() and fragment.strip() and not self._hash_routes and ":" not in address
        if is_place and len(address) + len(base) <= urls.MAX_PAGE_LENGTH:
            return self._place(address + "#_", base)
        return self._parse(href, base)

    def _parse(self, href: str, base: str) -> Target | None:
        try:
            url = URL(href, base or self.origin)
        except ValueError:
            return None
        if (scheme := url.protocol) not in ("http:", "https:"):
            return Target(url.href if scheme in ("mailto:", "tel:") else scheme)
        address = (pathname := url.pathname) + url.search
        page = without_www(url.host) in self._hosts and self._clean(
            url.href if self._hash_routes else self.origin + address
        )
        if not page:
            return Target(url.origin + address)
        spelling = ""
        if (index := _INDEX.search(pathname)) and "#" not in page:
            path, mark, query = page.partition("?")
            spelling = path + index[1] + mark + query
        is_one_time = risk_of(page, self._rules) is Risk.ONE_TIME and not urls.is_file(address)
        return Target(url.origin + address, address, page, spelling, bool(url.hash), is_one_time)
