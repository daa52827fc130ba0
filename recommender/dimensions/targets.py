"""The targets of outbound links and downloads, and the patterns that match them.

A target is `/files/a.pdf` for a download from the site, `https://host/path` for another site, or a bare `mailto:`.
"""

import re
from collections.abc import Iterable

from ada_url import URL

from recommender.masking.pages import masked
from recommender.urls import MASK, MAX_URL_LENGTH, PathPatterns, UrlRules, clean, is_file
from recommender.urls.tokens import is_random

_LONGEST = 253
_MARKED = "#download"  # the tracker's sign for a link with that attribute
_CONTACTS = ("mailto:", "tel:", "sms:")
_SHOWN = re.compile(r"^[^?]*\.(?:png|jpe?g|gif|webp|avif|svg)(?:\?|$)", re.I)  # as a gallery links its pictures
_ENDING = re.compile(r"(?:\.tar)?\.[A-Za-z][A-Za-z\d]{1,7}$|\.7z$")
_SCHEME_AND_WWW = re.compile(r"^(?:(?:https?:)?//)?(?:www\.)?", re.I)


def target_of(url: str, is_own: bool, rules: UrlRules) -> str | None:
    """Return what is stored of a link that was taken, or None for a page of the site and for a script's link."""
    if url[:7].lower().startswith(_CONTACTS):
        return url.partition(":")[0].lower() + ":"
    if is_own:
        page = clean(url, rules)
        if page is None or page.startswith("/_footpath/") or not (url.endswith(_MARKED) or is_download(page)):
            return None
        return _without_secrets(page, rules)[:_LONGEST]
    if len(url) > MAX_URL_LENGTH or not URL.can_parse(url) or (page := clean(url, UrlRules())) is None:
        return None
    parsed = URL(url)
    # Nothing is known of another site's parameters, so only the one that names a video stays.
    path, _, query = page.partition("?")
    page = path + "".join(f"?{pair}" for pair in query.split("&") if pair.startswith("v="))
    host = ".".join(MASK if is_random(label) else label for label in parsed.host.split("."))
    return f"{parsed.protocol}//{host}{_without_secrets(page, UrlRules())}"[:_LONGEST]


def _without_secrets(page: str, rules: UrlRules) -> str:
    """Mask a page, and keep the ending of a file whose name is masked."""
    kept = masked(page, rules)
    path, mark, query = kept.partition("?")
    ending = _ENDING.search(page.partition("?")[0])
    return path + ending[0] + mark + query if ending and path.endswith(MASK) and is_file("/" + ending[0]) else kept


def is_download(target: str) -> bool:
    """Whether a target's name shows that it is a file to keep, on this site or another."""
    path = target if target.startswith("/") else "/" + target.partition("//")[2].partition("/")[2]
    return is_file(path) and not _SHOWN.search(path)


class TargetPatterns:
    """Path patterns for the site's downloads, which may begin with a host for another site: `github.com/us`.

    The scheme and `www.` are ignored. An id in a pattern is masked as it is in targets, and so matches any id.
    """

    def __init__(self, patterns: Iterable[str]) -> None:
        self._patterns = PathPatterns(form for pattern in patterns for form in _forms(pattern.strip()))

    def __contains__(self, target: str) -> bool:
        return target in self._patterns or _from_the_host(target) in self._patterns


def _forms(pattern: str) -> set[str]:
    is_own = pattern.startswith("/") and not pattern.startswith("//")
    written = pattern if is_own else _from_the_host(pattern)
    if "*" in written and not written[:7].lower().startswith(_CONTACTS):
        return {written}
    end, url = "$" * written.endswith("$"), written.removesuffix("$")
    if not is_own and not url[:7].lower().startswith(_CONTACTS):
        url = "https://" + url
    stored = target_of(url + _MARKED, is_own, UrlRules())
    return {written, _from_the_host(stored) + end} if stored else {written}


def _from_the_host(url: str) -> str:
    host, slash, path = _SCHEME_AND_WWW.sub("", url).partition("/")
    return (host if "*" in host else host.lower()) + slash + path
