"""A quick look at the home page, so that start-up can say why there will be nothing to suggest."""

import contextlib
import threading
from collections.abc import Iterable

import msgspec
from ada_url import URL

from recommender.catalog.page import Refusal
from recommender.catalog.reader import ROBOT_NAME
from recommender.crawler.examiner import Examiner, Verdict
from recommender.crawler.fetcher import MAX_REDIRECTS, Fetcher, NoAnswerError, StoppedError
from recommender.errors import FootpathError
from recommender.settings import Settings
from recommender.site import Site

SECONDS = 4

_OTHER_WAYS = "in a sitemap or in the public_paths setting."


def crawl_problem(site: Site, settings: Settings, tls_name: str = "", past_front: bool = False) -> str | None:
    """Return one line on what stops the crawl and how to fix it, or None."""
    stop = threading.Event()
    timer = threading.Timer(SECONDS, stop.set)
    timer.daemon = True
    timer.start()
    try:
        hurried = msgspec.structs.replace(settings, crawl_per_second=max(settings.crawl_per_second, 20))
        with contextlib.closing(Fetcher(site, hurried, stop, SECONDS, tls_name, past_front)) as fetcher:
            reason = _look(site, settings, fetcher)
    except StoppedError:
        return None  # slow, but it answers
    except FootpathError as error:
        return str(error)
    except NoAnswerError as error:
        reason = error.advice(site.origins[0])
    finally:
        timer.cancel()
    return reason and f"Nothing to suggest yet: {reason}"


def _look(site: Site, settings: Settings, fetcher: Fetcher) -> str | None:
    examiner, resolver = Examiner(fetcher), fetcher.resolver
    try:
        examiner.read_robots()
    except NoAnswerError as error:
        if error.of_site:
            raise
        return f"robots.txt cannot be read ({error}), which forbids all crawling. Have it answer 200 or 404."
    fetcher.crawl_delay = 0
    home = resolver.resolve(resolver.origin + site.home)
    if home is None or not home.page:
        return "the site's address is too long. Give that of its home page."
    page, found = home.page, examiner.examine(home.page, home.spelling)
    for _ in range(MAX_REDIRECTS):
        if found.note.refusal != Refusal.REDIRECT:
            break
        page = found.note.leads[0]
        found = examiner.examine(page, found.note.spellings.get(page, ""))

    def any_open(pages: Iterable[str]) -> bool:
        return any(other != page and not examiner.why_barred(other) for other in pages)

    if not found.note.refusal and any_open(found.note.leads):
        return None
    if found.note.refusal not in (Refusal.LOGIN, Refusal.OFF_SITE):
        listed, _ = examiner.read_sitemaps(site.home, 100)
        if any_open(listed) or any_open(settings.public_paths):
            return None
    forbidden = not found.note.refusal and any(examiner.why_barred(lead) == Refusal.ROBOTS for lead in found.note.leads)
    return _explain(Refusal.ROBOTS if forbidden else found.note.refusal, found, resolver.origin + page, settings)


def _explain(refusal: str, found: Verdict, home: str, settings: Settings) -> str:
    if refusal == Refusal.ROBOTS:
        return f"robots.txt forbids the crawl. Add the lines 'User-agent: {ROBOT_NAME}' and 'Allow: /' to it."
    if refusal == Refusal.LOGIN or found.status == 403:
        if settings.crawl_headers:
            return f"{home} does not accept the login in crawl_headers. Renew it."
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
    return f"{home} has no links to follow; perhaps scripts draw them. List pages {_OTHER_WAYS}"
