"""Path patterns, as the settings, goals, pins and bans have them."""

import fnmatch
import re
from collections.abc import Iterable
from urllib.parse import unquote, unquote_to_bytes

EXACT = "?$"  # ends a pattern for one address alone: `/a$` covers `/a/` and `/a?page=2` too, which may be other pages
_LITERAL = re.compile(r"[\w./=-]*")
_NOT_LITERAL = re.compile(r"\[.*\]|&amp;", re.S)


class PathPatterns:
    """Path patterns from the settings. `/a` covers itself and all below it, `/a$` only itself, and `*` any text.

    A pattern's parameters match in any order and, without a `$`, among others. With `home_alone`, `/` is the home page
    and not the whole site, which no one means by a pin, a ban, a goal or a topic.
    """

    def __init__(self, patterns: Iterable[str], *, home_alone: bool = False) -> None:
        patterns = list(patterns)
        self._exact = {_readable(one.removesuffix(EXACT)) for one in patterns if one.endswith(EXACT)}
        self._exact.update({"/"}.intersection(patterns) if home_alone else ())
        patterns = [one for one in patterns if not (one.endswith(EXACT) or (home_alone and one == "/"))]
        alternatives = [_expression(_readable(one)) for one in patterns]
        self._pattern = re.compile("|".join(alternatives)) if alternatives else None
        self._queries = [_QueryPattern(pattern) for pattern in patterns if "?" in pattern]

    def __contains__(self, page: str) -> bool:
        if self._exact and _readable(page) in self._exact:
            return True
        if self._pattern is None:
            return False
        text = _readable(page)
        if self._pattern.match(text) or self._pattern.match(text.partition("?")[0]):
            return True
        return "?" in page and any(pattern.matches(page) for pattern in self._queries)


def literal_parts(pattern: str) -> list[str]:
    """Texts that every unquoted address holds if the pattern covers it. They are quicker to look for."""
    if pattern.endswith(EXACT):
        return [unquote(pattern.removesuffix(EXACT))]
    return [part.rstrip("/") for part in _LITERAL.findall(_NOT_LITERAL.sub("*", unquote(pattern)))]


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
