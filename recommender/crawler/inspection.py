"""Reading the one page that an operator names, as the crawler would."""

import contextlib
from pathlib import Path
from urllib.parse import quote

import msgspec

from recommender.catalog import reader
from recommender.catalog.document import tidy
from recommender.catalog.targets import Resolver
from recommender.crawler.fetcher import Fetcher
from recommender.crawler.responses import NoAnswerError
from recommender.errors import FootpathError
from recommender.settings import Settings
from recommender.site import Site


def inspect_page(source: str, settings: Settings) -> reader.Reading:
    return _read_url(source, settings) if "://" in source else _read_file(Path(source), settings)


def _read_file(path: Path, settings: Settings) -> reader.Reading:
    try:
        with path.open("rb") as file:
            body = file.read(reader.MAX_PAGE_BYTES)
    except OSError as error:
        raise FootpathError(
            f"Cannot read {path} ({error.strerror}). Give an HTML file, or an address like https://example.org"
        ) from None
    if not body.strip():
        raise FootpathError(f"{path} is empty. Save the page again.")
    # A file does not say which site it is from, so only its relative links count as the site's.
    resolver = Resolver(Site.at("http://file.invalid"), settings.url_rules())
    url = f"{resolver.origin}/{quote(path.name, errors='surrogateescape')}"
    return reader.read(body, url, resolver, locale=settings.locale)


def _read_url(url: str, settings: Settings) -> reader.Reading:
    site = Site.at(url)
    # The address can be any site's, and the crawler's login is for one.
    with contextlib.closing(Fetcher(site, msgspec.structs.replace(settings, crawl_headers={}))) as fetcher:
        if (target := fetcher.resolver.resolve(url)) and target.acts:
            raise FootpathError(f"{url} looks like a link that acts, so it was not fetched. Save it and name the file.")
        try:
            answer = fetcher.rendered(fetcher.follow(site.home), target.page if target else "")
        except NoAnswerError as error:
            raise FootpathError(error.advice(url)) from None
    if answer.location is not None:
        raise FootpathError(f"{url} redirects to {tidy(answer.location)}. Inspect that, if it is what you want.")
    if answer.status != 200:
        raise FootpathError(f"{url} answers {answer.status}. Check the address, or save the page and name the file.")
    if not answer.is_html:
        raise FootpathError(f"{url} is not served as HTML. Give the address of a web page.")
    return fetcher.read(answer)
