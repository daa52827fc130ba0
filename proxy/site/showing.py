"""Which pages show the panel: public pages and "not found" pages."""

import re
from urllib.parse import parse_qsl

from proxy.site.state import ServedSite
from recommender.catalog.editions import primary
from recommender.dimensions.texts import TAG
from recommender.sections.context import Context
from recommender.suggester import Suggester
from recommender.urls.vocabulary import any_of

MISSING = (404, 410)
# A shop may answer these for anyone, with an empty basket or a form, and the crawler then finds them public.
_TRANSACTION = re.compile(
    r"(?:/(?:[a-z]{2}(?:[-_][a-z]{2})?|shop|store|index\.php))*/"
    rf"(?:(?:shopping-?)?{any_of('basket', 'checkout')}|(?:my-?)?account)(?:\.[a-z]+)?(?:[/?#]|$)",
    re.I,
)


def shows_on(served: ServedSite, address: str, page: str, status: int) -> bool:
    """Whether the panel belongs on a page. `address` is as the visitor has it, and `page` is that cleaned.

    Before there is a snapshot nothing is known against a page, and there are no suggestions to show on it.
    """
    if served.settings.panel == "off" or page in served.hidden or address in served.hidden:
        return False
    if status in MISSING:
        return True
    if status >= 400 or _TRANSACTION.match(page):
        return False
    return served.suggester is None or _is_public_as_is(served.suggester, page)


def verifiable_title(context: Context, page: str, language: str = "") -> str:
    """The crawled title, by which a browser checks that it shows the same page, or "" if that would prove nothing.

    An app's pages share one title until its scripts run, and a page without a title is named by its address.
    A site may also answer each visitor in their own `language`, which is the one that the browser reads.
    """
    pages, number = context.pages, context.numbers.get(page, -1)
    if (crawled := pages.languages.get(number)) and primary(crawled) != primary(pages.language(number, language)):
        return ""
    return pages.titles[number] if number in pages.titles and pages.has_own_title[number] else ""


def lost_a_parameter(served: ServedSite, address: str, page: str) -> bool:
    """Whether cleaning dropped what may select another page, as in `/?token=…`."""
    if "?" not in address:
        return False
    before, after = (
        {name for query in re.findall(r"\?([^#]*)", url) for name, _ in parse_qsl(query, keep_blank_values=True)}
        for url in (address, page)
    )
    return any(name not in served.settings.drop_parameters and not TAG.fullmatch(name) for name in before - after)


def _is_public_as_is(suggester: Suggester, page: str) -> bool:
    """Whether the crawler got a public page at this very address. A checkout may have redirected it to one."""
    if not suggester.is_public(page):
        return False
    context = suggester.context
    own = context.pages.urls.index(page)
    # An alias is a redirect, which has no links, or a copy that names its canonical page.
    return own == context.numbers[page] or len(context.models.links.row(own).pages) > 0
