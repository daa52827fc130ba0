"""URL cleaning, what is not a page, and path patterns. The proxy, the importer and the crawler all use these.

A page is a path with what remains of its query, such as `/shop/item?product=5`. Cleaning is idempotent.
"""

import fnmatch
import re
from collections.abc import Iterable
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import quote, unquote, unquote_plus, unquote_to_bytes

from ada_url import URL

if TYPE_CHECKING:
    import polars as pl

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
    r"campaign|clid|clkid|(?<!re)search|query|keyword|sess|token|secret|passw|nonce|csrf|xsrf|credential"
    r"|e-?mail|username|phone|birth|(?:access|auth|reset|pass|api|private|login|sms)(?:code|key)",
    re.I,
)
# Under these names a long value may be the page's id, so `masking` decides on it.
_ID_WORDS = frozenset(
    "id uuid guid v p sku isbn asin ean gtin item product article doc document post page video event job".split()
)
_LONG_ID = re.compile(r"[\w-]{9,64}", re.A)
# Under these names any title may name the page, as in a wiki or a forum.
_TITLE_NAMES = frozenset("""
    title page p n id doc article entry post topic thread board forum wiki slug path route item product tag tags cat
    category pagename pagetitle categoryname productname
""".split())  # fmt: skip
_TITLE = re.compile(r"(?=.*?[^\W\d_])(?!.*://)[^\x00-\x1f<>{}=\ufffd]{1,255}")
_PART_OF_A_TITLE = re.compile(r"[()]|(?<=[^\W\d])(?:\+\+|#)")  # Oolong_(tea), C++, C#
_DRUPAL_PAGE = re.compile(r"(?:node|taxonomy/term|forum|blog)/\d{1,9}(?:/[a-z]+)?|content/[a-z\d-]{1,99}")
# One script may serve many pages, and take their names with no `=`: /index.php?thread/135-green-tea/
SCRIPT = re.compile(r"^/$|\.(?:php|cgi|pl|aspx?|jsp|cfm)/?$")
_ROUTE = re.compile(r"/?\w[\w.-]*/[^\x00-\x20]*|/\w[\w.-]*")
_FLAGS = frozenset("amp print mobile m nocache noredirect debug test new share fb rss feed preview".split())
_NUMBER = re.compile(r"\d{1,9}")
_SLUG = re.compile(r"[^\W_]+(?:[-_.:/]+[^\W_]+)*")
# A long number in groups, as of a phone or a card, and a hex digest. A date has only eight digits.
_NO_SLUG = re.compile(r"^(?:\d[-_.:/]*){9,}$|[\da-fA-F]{16}")

_SEARCH_NAME = re.compile(
    r"s|q|query|keywords?|keys|suche|recherche|buscar|busqueda|zoek|tx_solr\[q\]"
    r"|(?:site|product)?[-_]?search(?:[-_]?(?:terms?|words?|query|text|string|for|keywords?|api_fulltext))?",
    re.I,
)
_NOT_WORDS = re.compile(r"\d{1,2}|[\da-f]{32}")  # as `s`: the mark on a link shared on X, and vBulletin's session
SEARCH_SEGMENT = re.compile(
    r"(?:special:|site-?|catalog|quick-?|advanced-?|product-?)?"
    r"(?:search|suchen?|recherche|buscar?|busqueda|búsqueda|pesquisa|r?i?cerca|zoeken|szukaj|s[oöø]k|haku|poisk|q|query"
    r"|find|lookup|keywords?|поиск|検索|搜索)(?:[-_]?(?:results?|for|node))?(?:\.[a-z]{3,4})?",
    re.I,
)

# These are searched for, so none begins with an open repeat, which would take quadratic time on a long segment.
_EMAIL = re.compile(r"[^@\s](?:@|%40)(?!\dx\.)[^@\s]{1,253}\.[^\W\d]{2}")  # but not logo@2x.png
_SIGNED = re.compile(
    r"eyJ[\w-]{8,}"  # base64 of a JSON object: JWT and its kin
    r"|[\w=+-]{8}--[0-9a-f]{32,}"  # Rails
    r"|[\w-][.:][\w-]{5,8}[.:](?=[\w-]*[A-Z])(?=[\w-]*[a-z])[\w-]{27,}$"  # Django, itsdangerous
)
_SECRET_FOLLOWS = re.compile(
    r"reset|invit|verif|confirm|activat|unsubscribe|token|magic|recover|passw|secret|signin|sign-in|login"
    r"|(?<![a-z])(?:auth|otp|join)(?![a-z])",
    re.I,
)

# What is not a page. Both `re` and Polars read these patterns, so they have no look-around.
_FILE_ENDINGS = """
    css map wasm webmanifest jsonld xml xsl rss atom rdf txt csv tsv ics vcf md5 axd ttf otf woff woff2 eot
    png jpg jpeg jpe gif webp avif svg svgz ico bmp tif tiff xbm xpm heic psd eps ps
    mp3 mp4 m4a m4v m4s m3u8 mpd vtt mpg mpeg mov avi wmv webm mkv flv swf wav ogg ogv oga opus flac aiff
    pdf doc docx xls xlsx ppt pptx odt ods odp rtf epub zip gz tgz bz2 xz zst 7z rar tar jar exe msi dmg deb rpm apk
    iso bin whl
"""
# These also end the names of things that pages are about: Node.js, package.json, console.log, example.com.au.
_UNSURE_ENDING = r"\.(?:js|mjs|cjs|ts|json|ya?ml|conf|log|asc|cur|au|pkg|gem|patch|diff)"
_FILE = re.compile(
    rf"(?i)^[^?#;]*(?:\.(?:{'|'.join(_FILE_ENDINGS.split())})"
    r"|/(?:_?static|assets|dist|js|wp-content|wp-includes)/[^?#;]*\.(?:m?js|json))(?:[?#;]|$)"
    r"|^/(?:_footpath|\.well-known|wp-json|_next|cdn-cgi)/|/admin-ajax\.php|[?&](?:feed|flav|format)=(?:rss|atom)"
)
_MAYBE_FILE = rf"(?i)^[^?#;]*(?:{_UNSURE_ENDING}|/(?:feed|rss|atom)/?)(?:[?#;]|$)"
_PAGE_ABOUT_A_SCRIPT = (
    r"(?i)^[^?#;]*/(?:(?:topics?|tags?|tagged|categor(?:y|ies)|wiki|package)/[a-z][^/.?#;]*"  # /topics/node.js
    r"|(?:blog|posts?|articles?|news)/(?:[a-z]+-){2,}[a-z]\w*)\.js(?:[?#;]|$)"  # /blog/why-we-chose-vue.js
)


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
    """Return what is left of a page's name without what many servers ignore: case, a last slash and an ending.

    Others do not ignore them, so two such names are only likely to be one page.
    """
    path, mark, query = page.lower().partition("?")
    return _OPTIONAL_END.sub("", path.rstrip("/"), count=1) + mark + query


def search_words(url: str) -> str | None:
    """Return the words that a URL asks the site's search for, or None if it is no search. Call it before cleaning."""
    path, _, query = url.replace("#/", "/").partition("#")[0].partition("?")
    for name, _, value in (pair.partition("=") for pair in query.split("&") if pair):
        if _is_search(unquote_plus(name), words := unquote_plus(value)):
            return words.strip()
    segments = [unquote_plus(segment) for segment in path.split("/")[3 if "://" in path[:8] else 0 :] if segment]
    for segment, following in pairwise(segments):
        if SEARCH_SEGMENT.fullmatch(segment) and not (following.isdigit() or following == "page"):
            return None if SEARCH_SEGMENT.fullmatch(following) or following.startswith("result") else following
    return None


def is_file(url: str) -> bool:
    """Whether the name alone shows that a URL is an image, a script, a feed or a download, and not a web page."""
    return bool(_FILE.search(url))


def is_probably_file(urls: "pl.Expr") -> "pl.Expr":
    """`is_file` for a column of URLs whose content types are unknown, with a guess at names that can be either.

    The crawler settles /app.js or /feed by fetching it. In a log nearly all such names are files.
    """
    matches = urls.str.contains
    return matches(_FILE.pattern) | (matches(_MAYBE_FILE) & ~matches(_PAGE_ABOUT_A_SCRIPT))


def _clean_target(path: str, query: str, rules: UrlRules) -> str:
    path = _ESCAPE.sub(_one_spelling, path)
    if _SESSION_IN_PATH.search(path):
        # Taking a session out can leave a dot segment, as in `/..;sid=1/`, or bring another one to light.
        while (shorter := _ESCAPE.sub(_one_spelling, URL(_BASE + _without_sessions(path)).pathname)) != path:
            path = shorter
    # As a link, a path that begins with two slashes would name another host.
    path = _mask(_INDEX.sub("", "/" + path.lstrip("/")))
    return f"{path}?{kept}" if query and (kept := _clean_query(path, query, rules)) else path


def _clean_query(path: str, query: str, rules: UrlRules) -> str:
    # Nobody means two spaces by the ++ of C++.
    pairs = [pair.partition("=") for pair in query.replace("++", "%2B%2B").split("&")]
    kept = set()
    for name, _, value in pairs:
        if name and _stays(plain := unquote_plus(name), text := unquote_plus(value), rules):
            kept.add((_escape(name), _escape(value)))
        elif name and _is_search(plain, text) and not _is_dropped(plain, rules) and not _names_a_search(path):
            kept.add((_escape(name), MASK))  # or the search would count as the page that it was sent to
    first, has_value, _ = pairs[0]
    route = "" if has_value or first in rules.keep_parameters else _route(path, first, rules)
    return "&".join(filter(None, [route, *map("=".join, sorted(kept))]))


def _names_a_search(path: str) -> bool:
    return any(map(SEARCH_SEGMENT.fullmatch, unquote(path).split("/")))


def _route(path: str, name: str, rules: UrlRules) -> str:
    """Return the name of a page that stands first in a query with no value, or "" if it is something else."""
    text = unquote_plus(name)
    if not SCRIPT.search(path) or _is_dropped(text, rules):
        return ""
    if _ROUTE.fullmatch(text):
        return _mask(_escape(name))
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
    if is_title(name, value) or (name == "q" and _DRUPAL_PAGE.fullmatch(value)):
        return True
    words = words_of(name)
    if not words or len(name) > 40 or "@" in name or words & _PRIVATE_WORDS or _PRIVATE_STEM.search(name):
        return False
    if words <= _ID_WORDS and _LONG_ID.fullmatch(value) and not (name == "v" and value.isdigit()):  # a cache buster
        return _mask(value) == value
    return is_plain_value(value)


def _is_dropped(name: str, rules: UrlRules) -> bool:
    return name in rules.drop_parameters or "*" in rules.drop_parameters


def _is_search(name: str, value: str) -> bool:
    if not _SEARCH_NAME.fullmatch(name) or not value.strip():
        return False
    return not (name == "s" and _NOT_WORDS.fullmatch(value)) and not (name == "q" and _DRUPAL_PAGE.fullmatch(value))


def is_title(name: str, value: str) -> bool:
    """Whether a parameter may name a page by its title, whatever punctuation that has."""
    if name.lower().replace("_", "") not in _TITLE_NAMES or not _TITLE.fullmatch(value):
        return False
    return not (_LONG_ID.fullmatch(value) and _looks_random(value, shortest=12)) and _mask(value) == value


def words_of(name: str) -> set[str]:
    """Return the words of a parameter's name, as in `access_token` or `userId`."""
    return {word.lower() for word in _WORD.findall(name)}


def is_plain_value(value: str) -> bool:
    """Whether a parameter's value is a short number or a slug."""
    if value.isdigit():
        return bool(_NUMBER.fullmatch(value))
    if len(value) > 48 or not _SLUG.fullmatch(slug := _PART_OF_A_TITLE.sub("", value)) or _NO_SLUG.search(slug):
        return False
    return not _looks_random(value, shortest=12) and _mask(value) == value


def _looks_random(text: str, shortest: int) -> bool:
    """Whether letters, digits and case alternate as they do in a token and do not in words."""
    if len(text) < shortest:
        return False
    runs = re.findall(r"[A-Z]?[a-z]+|[A-Z]+|\d+", text)
    pieces = re.findall(r"[A-Za-z\d]+", text)
    changes = len(runs) - len(pieces)
    return changes >= 2 and changes * 6 >= sum(map(len, pieces))


def _mask(path: str) -> str:
    return mask_tokens(path, _SECRET_FOLLOWS)


def mask_tokens(path: str, words: re.Pattern[str]) -> str:
    """Mask e-mail addresses, signed tokens, and what may be a token after one of `words`."""
    segments = path.split("/")
    wary = False
    for place, segment in enumerate(segments):
        text = unquote_to_bytes(segment).decode(errors="replace")
        secret = wary and _could_be_secret(text)
        if word := words.search(text):  # as in /reset-Ab3dE9fG2hJ4
            secret = secret or any(
                _looks_random(piece, shortest=12) for piece in re.split(r"[\W_]", text[word.end() :])
            )
        if secret or _EMAIL.search(text) or _SIGNED.search(text):
            segments[place] = MASK
        wary = wary or bool(word)
    return "/".join(segments)


def _could_be_secret(segment: str) -> bool:
    """Whether a segment that follows a word like `reset` may be a token. When in doubt it is masked."""
    if re.search(r"[A-Za-z\d]{20,}|[\da-f]{8}-[\da-f]{4}-", segment):
        return True
    mixed = re.fullmatch(r"(?=.*\d)(?=.*[A-Za-z])[A-Za-z\d]{8,}", segment)
    return bool(mixed) or _looks_random(segment, shortest=6)


class PathPatterns:
    """Path patterns from the settings. `/a` covers itself and all below it, `/a$` only itself, and `*` any text.

    A pattern's parameters match in any order and, without a `$`, among others.
    """

    def __init__(self, patterns: Iterable[str]) -> None:
        patterns = list(patterns)
        alternatives = [_expression(_readable(pattern)) for pattern in patterns]
        self._pattern = re.compile("|".join(alternatives)) if alternatives else None
        self._queries = [_QueryPattern(pattern) for pattern in patterns if "?" in pattern]

    def __contains__(self, page: str) -> bool:
        if self._pattern is None:
            return False
        text = _readable(page)
        if self._pattern.match(text) or self._pattern.match(text.partition("?")[0]):
            return True
        return "?" in page and any(pattern.matches(page) for pattern in self._queries)


class _QueryPattern:
    def __init__(self, pattern: str) -> None:
        path, pairs = _path_and_pairs(pattern.removesuffix("$"))
        self._path = re.compile(_expression(path + "$"))
        self._pairs = [re.compile(fnmatch.translate(re.sub(r"[?\[]", r"[\g<0>]", pair))) for pair in pairs]
        self._is_exact = pattern.endswith("$")

    def matches(self, page: str) -> bool:
        path, pairs = _path_and_pairs(page)
        if not self._path.match(path) or (self._is_exact and len(pairs) != len(self._pairs)):
            return False
        return all(any(map(wanted.match, pairs)) for wanted in self._pairs)


def _path_and_pairs(url: str) -> tuple[str, set[str]]:
    path, _, query = url.partition("?")
    pairs = re.split("&amp;|[&#]", query.replace("++", "%2B%2B").replace("+", " "))
    return _readable(path), {_readable(pair) for pair in pairs if pair}


def _expression(pattern: str) -> str:
    if "*" in pattern:
        return fnmatch.translate(pattern.removesuffix("$").replace("?", "[?]"))
    if pattern.endswith("$"):
        return re.escape(pattern[:-1].rstrip("/")) + r"/?\Z"
    return re.escape(pattern.rstrip("/")) + r"(?:[/?#;]|\Z)"


def _readable(text: str) -> str:
    return unquote_to_bytes(text.encode(errors="surrogateescape")).decode(errors="replace")
