"""A quick check of the home page, so that start-up can say why there will be nothing to suggest."""

import contextlib
import threading

import msgspec
from ada_url import URL

from recommender.catalog.page import Refusal
from recommender.catalog.reader import ROBOT_NAME
from recommender.crawler.checker import PageChecker, Verdict
from recommender.crawler.fetcher import MAX_REDIRECTS, Fetcher, StoppedError
from recommender.crawler.rendering import check_installed
from recommender.crawler.responses import NoAnswerError
from recommender.crawler.sitemaps import Sitemaps
from recommender.errors import FootpathError
from recommender.settings import Settings
from recommender.site import Site

SECONDS = 4

DRAWN = "Scripts draw this site"
_OTHER_WAYS = "in a sitemap or in the public_paths setting."


def crawl_problem(site: Site, settings: Settings, tls_name: str = "", past_front: bool = False) -> str | None:
    """Return one line on what stops the crawl and how to fix it, or None."""
    stop = threading.Event()
    timer = threading.Timer(SECONDS * (5 if settings.crawl_render else 1), stop.set)
    timer.daemon = True
    timer.start()
    try:
        if settings.crawl_render:
            check_installed()
        hurried = msgspec.structs.replace(settings, crawl_per_second=max(settings.crawl_per_second, 20))
        with contextlib.closing(Fetcher(site, hurried, stop, SECONDS, tls_name, past_front)) as fetcher:
            reason = _look(site, settings, fetcher, past_front)
    except StoppedError:
        return None  # slow, but it answers
    except FootpathError as error:
        return str(error)
    except NoAnswerError as error:
        reason = error.advice(site.origins[0])
    finally:
        timer.cancel()
    return reason if not reason or reason.startswith(DRAWN) else f"Nothing to suggest yet: {reason}"


def _look(site: Site, settings: Settings, fetcher: Fetcher, past_front: bool) -> str | None:
    checker, resolver = PageChecker(fetcher), fetcher.resolver
    try:
        checker.robots.fetch()
    except NoAnswerError as error:
        if error.of_site:
            raise
        return f"robots.txt cannot be read ({error}), which forbids all crawling. Have it answer 200 or 404."
    fetcher.crawl_delay = 0
    home = resolver.resolve(resolver.origin + site.home)
    if home is None or not home.page:
        return "the site's address is too long. Give that of its home page."
    page, found = home.page, checker.check(home.page, home.spelling)
    for _ in range(MAX_REDIRECTS):
        if found.note.refusal != Refusal.REDIRECT:
            break
        page = found.note.leads[0]
        found = checker.check(page, found.note.spellings.get(page, ""))

    def is_open(other: str) -> bool:
        return other != page and not checker.why_blocked(other)

    others = [] if found.note.refusal else list(filter(is_open, found.note.leads))
    # A guest reads no sitemap, and spares the site the look at a second page.
    if not (others or site.is_guest) and found.note.refusal not in (Refusal.LOGIN, Refusal.OFF_SITE):
        others = list(filter(is_open, Sitemaps(fetcher, 100).read(checker.robots.sitemaps(site.home)).pages))
    # The home page of a shop may be plain HTML, and its products not.
    if not found.is_blank and others and not (settings.crawl_render or site.is_guest):
        with contextlib.suppress(NoAnswerError):
            page, found = others[len(others) // 2], checker.check(others[len(others) // 2])
    is_shut = found.note.refusal in (Refusal.LOGIN, Refusal.OFF_SITE)
    has_ways = bool(others) or (not is_shut and any(map(is_open, settings.public_paths)))
    if found.is_blank and not (settings.crawl_render and past_front):
        return _explain_blank(resolver.origin + page, settings, fetcher, has_ways)
    if has_ways or found.is_blank:
        return None
    if site.is_guest and found.note.refusal in ("", Refusal.OUTSIDE):
        return f"{resolver.origin}{home.page} leads to no other page in the listed folders. List the folder above it."
    forbidden = not found.note.refusal and any(checker.why_blocked(lead) == Refusal.ROBOTS for lead in found.note.leads)
    return _explain(Refusal.ROBOTS if forbidden else found.note.refusal, found, resolver.origin + page, settings)


def _explain_blank(url: str, settings: Settings, fetcher: Fetcher, has_ways: bool) -> str:
    if not settings.crawl_render:
        remedy = "Set crawl_render, which runs them in Chromium."
    elif hosts := sorted(fetcher.refused_hosts):
        remedy = f"It asks {', '.join(hosts)}. List in render_hosts those that it needs."
    else:
        remedy = "It stays so when rendered. Check that it needs no login, and that exclude does not cover its data."
    if has_ways:
        return f"{DRAWN}: {url} is blank without them, so suggestions lack titles and subjects. {remedy}"
    return f"{url} is blank until scripts draw it. {remedy} Or list pages {_OTHER_WAYS}"


def _explain(refusal: str, found: Verdict, home: str, settings: Settings) -> str:
    if refusal == Refusal.ROBOTS:
        return f"robots.txt forbids the crawl. Add the lines 'User-agent: {ROBOT_NAME}' and 'Allow: /' to it."
    if refusal == Refusal.LOGIN or found.status == 403:
        if settings.crawl_headers:
            return f"{home} does not accept the login in crawl_headers. If it has expired, renew it."
        return f"{home} needs a login. Give the crawler a low-privilege one in the crawl_headers setting."
    if refusal == Refusal.OFF_SITE and found.redirect and found.redirect.url.startswith("http"):
        other = URL(found.redirect.url).origin
        return f"{home} redirects to {other}. Use that as the site's address, or as --public-url if it is this site's."
    if refusal == Refusal.NOINDEX:
        return f"{home} is marked noindex, so its links are not followed. Remove that, or list pages {_OTHER_WAYS}"
    if refusal == Refusal.EXCLUDED:
        return f"the exclude setting covers {home}. Narrow it, or start from another page."
    if refusal:
        return f"{home} is not public ({refusal}). Give the address of the site's home page."
    return f"{home} has no links to follow. If scripts draw them, set crawl_render. Or list pages {_OTHER_WAYS}"
