"""Cleaning a URL into a page. It is idempotent."""

import re
from typing import NamedTuple
from urllib.parse import quote, unquote_plus, unquote_to_bytes

from ada_url import URL

from recommender.urls.searches import DRUPAL_PAGE, is_search, is_search_page
from recommender.urls.tokens import SHORTEST_RANDOM, is_jumbled, is_random

MAX_PAGE_LENGTH = 1024
MAX_URL_LENGTH = 16384
MASK = "_masked_"

_BASE = "http://site.invalid"
_INDEX = re.compile(r"(?<=/)index\.html?$")
_OPTIONAL_END = re.compile(r"(?:/(?:index|default))?\.(?:s?html?|php|aspx?|jsp|cfm)$")
_ESCAPE = re.compile(r"%[0-9A-Fa-f]{2}|[%|^\[\]]")
_UNRESERVED = re.compile(rb"[A-Za-z0-9._~-]")
_SESSION_IN_PATH = re.compile(
    r";(?:sid|\w{0,20}(?:sess|token)\w{0,20})=[^/;]*"  # Java and its kin
    r"|/\((?:[A-Z]\(\w+\))+\)(?=/|$)",  # ASP.NET
    re.I,
)

# A name is judged by its words (`access_token`, `userId`), and by stems that mean the same inside any word.
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_PRIVATE_WORDS = frozenset({
    "utm", "mtm", "pk", "mc", "ga", "gl", "hs", "ref", "referer", "referrer", "source", "src", "cmp", "aff",
    "affiliate", "igshid", "si", "spm", "trk", "cachebust", "cb", "hsenc", "hsmi",
    "q", "s", "k", "kw", "term", "terms", "find", "highlight", "text", "oq", "wd",
    "sid", "ssid", "cfid", "state", "ticket",
    "key", "apikey", "code", "auth", "sig", "signature", "hash", "hmac", "otp", "pin", "pass", "pwd", "pw", "jwt",
    "reset", "invite", "invitation", "verify", "verification", "confirm", "confirmation", "activation", "coupon",
    "user", "userid", "uid", "u", "login", "name", "firstname", "lastname", "fullname", "surname", "fname",
    "lname", "mail", "tel", "mobile", "address", "zip", "postcode", "dob", "ssn", "customer", "customerid",
    "account", "member", "patient", "subscriber", "recipient", "person", "visitor", "ip", "student",
    "employee",
})  # fmt: skip
_PRIVATE_STEM = re.compile(
    r"campaign|clid|clkid|(?<!re)search|query|keyword|(?<!as)(?<!pos)sess|token(?!i[sz])|secret(?!ar)|passw|nonce"
    r"|csrf|xsrf|credential|e-?mail|username|phone|birth|(?:access|auth|reset|pass|api|private|login|sms)(?:code|key)",
    re.I,
)
# Under these names a long value may be the page's id, so `masking` decides on it.
_ID_WORDS = frozenset("""
    id uuid guid v p pid sku isbn asin ean gtin item product goods listing article doc document post page video event
    job no nr num number
""".split())  # fmt: skip
_LONG_ID = re.compile(r"[\w-]{9,64}", re.A)
# Under these names any title may name the page, as in a wiki or a forum.
_TITLE_NAMES = frozenset("""
    title page p n id doc article entry post topic thread board forum wiki slug path route item product tag tags cat
    category pagename pagetitle categoryname productname
""".split())  # fmt: skip
_TITLE = re.compile(r"(?=.*?[^\W\d_])(?!.*://)[^\x00-\x1f<>{}=\ufffd]{1,255}")
_PART_OF_A_TITLE = re.compile(r"[()]|(?<=[^\W\d])(?:\+\+|#)")  # Oolong_(tea), C++, C#
# One script may serve many pages, and take their names with no `=`: /index.php?thread/135-green-tea/
SCRIPT = re.compile(r"^/$|\.(?:php|cgi|pl|aspx?|jsp|cfm)/?$")
_ROUTE = re.compile(r"/?\w[\w.-]*/[^\x00-\x20]*|/\w[\w.-]*")
_FLAGS = frozenset("amp print mobile m nocache noredirect debug test new share fb rss feed preview".split())
_DIGITS = re.compile(r"\d+")
_NUMBER = re.compile(r"\d{1,9}")
_SLUG = re.compile(r"[^\W_]+(?:[-_.:/]+[^\W_]+)*")
# A long number in groups, as of a phone or a card, and a hex digest. A date has only eight digits.
_NO_SLUG = re.compile(r"^(?:\d[-_.:/]*){9,}$|[\da-fA-F]{16}")


class UrlRules(NamedTuple):
    keep_parameters: tuple[str, ...] = ()
    drop_parameters: tuple[str, ...] = ()
    hash_routes: bool = False


def clean(url: str, rules: UrlRules) -> str | None:
    """Return the page that an absolute or site-relative URL names, or None if it names none.

    The host is dropped: callers check that it is the site's.
    """
    if len(url) > MAX_URL_LENGTH:
        return None
    try:
        parsed = URL(_BASE + url) if url.startswith("/") else URL(url, _BASE)
    except ValueError:
        return None
    if parsed.protocol not in ("http:", "https:"):
        return None
    page = _clean_target(parsed.pathname, parsed.search[1:], rules)
    if rules.hash_routes and (route := parsed.hash.removeprefix("#").removeprefix("!")).startswith("/"):
        path, _, query = route.partition("#")[0].partition("?")
        if (route := _clean_target(path, query, rules)) != "/":
            page += "#" + route
    return page if len(page) <= MAX_PAGE_LENGTH else None


def loosely(page: str) -> str:
    """Normalise a page by dropping what many servers ignore: case, a last slash and a file extension.

    Others do not ignore them, so two such names are only likely to be one page.
    """
    path, mark, query = page.lower().partition("?")
    return _OPTIONAL_END.sub("", path.rstrip("/"), count=1) + mark + query


def shape_of(page: str) -> str:
    """Return a page with each number as 0. Pages of one shape, such as a shop's items, tend to share a template."""
    return _DIGITS.sub("0", page)


def _clean_target(path: str, query: str, rules: UrlRules) -> str:
    path = _ESCAPE.sub(_one_spelling, path)
    if _SESSION_IN_PATH.search(path):
        # Taking a session out can leave a dot segment, as in `/..;sid=1/`, or bring another one to light.
        while (shorter := _ESCAPE.sub(_one_spelling, URL(_BASE + _without_sessions(path)).pathname)) != path:
            path = shorter
    # As a link, a path that begins with two slashes would name another host.
    path = _INDEX.sub("", "/" + path.lstrip("/"))
    return f"{path}?{kept}" if query and (kept := _clean_query(path, query, rules)) else path


def _clean_query(path: str, query: str, rules: UrlRules) -> str:
    # Nobody means two spaces by the ++ of C++.
    pairs = [pair.partition("=") for pair in query.replace("++", "%2B%2B").split("&")]
    kept = set()
    for name, _, value in pairs:
        if name and _stays(plain := unquote_plus(name), text := unquote_plus(value), rules):
            kept.add((_escape(name), _escape(value)))
        elif name and is_search(plain, text) and not _is_dropped(plain, rules) and not is_search_page(path):
            kept.add((_escape(name), MASK))  # or the search would count as the page that it was sent to
    first, has_value, _ = pairs[0]
    route = "" if has_value or first in rules.keep_parameters else _route(path, first, rules)
    return "&".join(filter(None, [route, *map("=".join, sorted(kept))]))


def _route(path: str, name: str, rules: UrlRules) -> str:
    """Return the name of a page that stands first in a query with no value, or "" if it is something else."""
    text = unquote_plus(name)
    if not SCRIPT.search(path) or _is_dropped(text, rules):
        return ""
    if _ROUTE.fullmatch(text):
        return _escape(name)
    is_word = not text.isdigit() and "/" not in text and text.lower() not in _FLAGS and _stays(text, text, rules)
    return _escape(name) if is_word else ""


def _without_sessions(path: str) -> str:
    return _SESSION_IN_PATH.sub("", path) or "/"


def _one_spelling(escape: re.Match[str]) -> str:
    byte = unquote_to_bytes(escape[0])
    return byte.decode() if _UNRESERVED.match(byte) else f"%{byte[0]:02X}"


def _escape(text: str) -> str:
    return quote(unquote_to_bytes(text.replace("+", " ")), safe="/:,")


def _stays(name: str, value: str, rules: UrlRules) -> bool:
    if name in rules.keep_parameters:
        return True
    if _is_dropped(name, rules):
        return False
    if is_title(name, value) or (name == "q" and DRUPAL_PAGE.fullmatch(value)):
        return True
    words = words_of(name)
    if not words or len(name) > 40 or "@" in name or words & _PRIVATE_WORDS or _PRIVATE_STEM.search(name):
        return False
    if words <= _ID_WORDS and _LONG_ID.fullmatch(value) and not (name == "v" and value.isdigit()):  # a cache buster
        return True
    return is_plain_value(value)


def _is_dropped(name: str, rules: UrlRules) -> bool:
    return name in rules.drop_parameters or "*" in rules.drop_parameters


def is_title(name: str, value: str) -> bool:
    """Whether a parameter may name a page by its title, whatever punctuation that has."""
    if name.lower().replace("_", "") not in _TITLE_NAMES or not _TITLE.fullmatch(value):
        return False
    return not (_LONG_ID.fullmatch(value) and _is_token(value))


def words_of(name: str) -> set[str]:
    """Return the words of a parameter's name, as in `access_token` or `userId`."""
    return {word.lower() for word in _WORD.findall(name)}


def is_plain_value(value: str) -> bool:
    """Whether a parameter's value is a short number or a slug."""
    if value.isdigit():
        return bool(_NUMBER.fullmatch(value))
    if len(value) > 48 or not _SLUG.fullmatch(slug := _PART_OF_A_TITLE.sub("", value)) or _NO_SLUG.search(slug):
        return False
    return not _is_token(value)


def _is_token(value: str) -> bool:
    return is_random(value) or (len(value) >= SHORTEST_RANDOM and is_jumbled(value))
