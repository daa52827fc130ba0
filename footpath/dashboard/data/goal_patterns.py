"""Rewrites the patterns of goals and funnel steps, as people type or paste them, to match pages as they are stored."""

import re
from collections.abc import Collection
from urllib.parse import unquote, unquote_plus

from recommender.dimensions.texts import TAG
from recommender.settings import Goal
from recommender.site import without_www
from recommender.urls import MASK, UrlRules, clean

_ADDRESS = re.compile(r"(?P<scheme>(?:https?:)?//)?(?P<host>\[[^\]]+\]|[^/?#:]+)(?::\d+)?(?P<rest>[/?#].*|)", re.I)


class GoalPatterns:
    def __init__(self, hosts: Collection[str], rules: UrlRules) -> None:
        self._hosts = set(map(without_www, hosts))
        self._rules = rules

    def goal(self, goal: Goal) -> Goal:
        if goal.page:
            return Goal(page=self.page(goal.page) or goal.page)
        if goal.link and (path := self._path(goal.link.strip(), any_host=False)):
            return Goal(link="/$" if path == "/" else path)
        return goal

    def page(self, text: str) -> str | None:
        """Return the path pattern for a pattern or a whole address, or None if the text is neither."""
        return text if text.startswith("*") else self._path(text, any_host=True)

    def lost_parameters(self, pattern: str) -> list[str]:
        """Return the names of a pattern's parameters that cleaning takes out of every page."""
        path, _, query = pattern.removesuffix("$").partition("?")
        pairs = (pair for pair in query.split("&") if "=" in pair)
        return [unquote_plus(pair.partition("=")[0]) for pair in pairs if not self._kept(path, pair.replace("*", "1"))]

    def _path(self, text: str, any_host: bool) -> str | None:
        if found := _ADDRESS.fullmatch(text):
            if not (without_www(found["host"].lower()) in self._hosts or (any_host and found["scheme"])):
                return None
            text = "/" + found["rest"].removeprefix("/")
        elif not text.startswith("/"):
            return None
        address, _, fragment = text.removesuffix("$").partition("#")
        if fragment.startswith(("/", "!/")):  # a route, where any other fragment is a place on the page
            return text.replace("#!/", "#/", 1)
        typed, _, query = address.partition("?")
        path = clean(typed, self._rules) or typed
        lost_index = path.endswith("/") and not typed.endswith("/")
        path = typed if unquote(path) == unquote(typed) else path
        # Any other parameter stays, even if no page has it: without it the goal would count too much.
        pairs = (pair for pair in query.split("&") if pair and not (found and self._is_tag(path, pair)))
        query = "&".join(self._kept(path, pair) or pair for pair in pairs)
        is_exact = text.endswith("$") or (lost_index and not query)  # /docs/index.html is not all of /docs/
        return path + "?" * bool(query) + query + "$" * is_exact

    def _is_tag(self, path: str, pair: str) -> bool:
        return bool(TAG.fullmatch(pair.partition("=")[0])) and not self._kept(path, pair)

    def _kept(self, path: str, pair: str) -> str:
        """Return a parameter as a page would hold it, or "" if none would."""
        kept = (clean(f"{path}?{pair}", self._rules) or "").partition("?")[2]
        return "" if "*" in pair or MASK in kept else kept
