"""Recognising links that act, such as "log out" or "delete", and login pages.

A command is a whole path segment or a whole label, so `/post/5/delete` acts and `/blog/how-to-delete-a-branch` does
not. When in doubt a link acts: a missed page costs a suggestion, but a followed command can destroy data.
"""

import re
import unicodedata
from collections.abc import Mapping
from functools import lru_cache
from urllib.parse import parse_qsl, unquote

from recommender.urls.vocabulary import any_of

# All patterns are for text as `_plain` leaves it: lower case, no accents, and nothing between the words.
_LOG_IN, _LOG_OUT = any_of("log_in", "log_in_other"), any_of("log_out", "log_out_other")
_VERB, _THING = any_of("verb"), any_of("object")
_CART = f"(?:shopping)?(?:{any_of('basket', 'basket_unsure')}|compare|favou?rites?)"
_COMMAND = (
    f"{_VERB}(?:this|my|your)?{_THING}?|(?:addto|removefrom|empty|clear)(?:my|your)?{_CART}|{_CART}(?:add|remove)"
    f"|mark(?:all)?(?:as)?(?:read|unread|spam)|{any_of('buy')}"
)


def _folded(text: str) -> str:
    return "".join(sign for sign in unicodedata.normalize("NFKD", text) if not unicodedata.combining(sign))


_EXIT = re.compile(_folded(f"(?:do|user|account|customer|member|admin|wp|sso|saml)?{_LOG_OUT}(?:now|all|user)?"))
_EXIT_LABEL = re.compile(_folded(_LOG_OUT))
_EXIT_PREFIX = re.compile(any_of("log_out", gap=" ?") + r"\b", re.I)
_ACTION = re.compile(_folded(f"(?:do)?(?:{_COMMAND})|{_THING}{_VERB}"))
_LOGIN = re.compile(_folded(f"(?:please|user|account|member|staff|wp)?{_LOG_IN}(?:required|page)?|sso|authorize"))
_CART_PATH = re.compile(rf"/{_CART}/(?:add|change|update|clear|empty)(?:[/.;]|$)", re.I)
_EXTENSION = re.compile(r"(?:\.[a-zA-Z]{2,6})?(?:;.*)?$")
_NONCE = re.compile(r"nonce|csrf|xsrf|sesskey|formkey|token$")
_VERB_PARAMETERS = frozenset({"action", "act", "do", "op", "cmd", "command", "task", "method", "mode", "func", "a"})
_PARAMETER_VERBS = frozenset({"add", "del", "buy", "vote", "like", "follow", "watch", "unwatch", "toggle", "clear"})
_METHOD_ATTRIBUTES = ("data-method", "data-turbo-method")
_ACTING_ATTRIBUTES = frozenset({
    "data-confirm", "data-turbo-confirm", "hx-post", "hx-put", "hx-patch", "hx-delete", "hx-confirm",
    "data-hx-post", "data-hx-put", "data-hx-patch", "data-hx-delete",
})  # fmt: skip


@lru_cache(maxsize=4096)
def _plain(text: str) -> str:
    return re.sub(r"[\W_]+", "", (text if text.isascii() else _folded(text)).casefold())


def _is_command(word: str) -> bool:
    return bool(_EXIT.fullmatch(word) or _ACTION.fullmatch(word))


def _segments(path: str) -> list[str]:
    return [_plain(_EXTENSION.sub("", unquote(segment), count=1)) for segment in path.split("/") if segment]


@lru_cache(maxsize=4096)
def url_acts(address: str) -> bool:
    """Whether requesting a path and query would do something. Call it before cleaning, which drops nonces."""
    path, _, query = address.replace("#", "").partition("?")
    if _CART_PATH.search(path) or any(map(_is_command, _segments(path))):
        return True
    for name, value in parse_qsl(query, keep_blank_values=True):
        name = _plain(name)
        if _NONCE.search(name) or _is_command(name) or _is_command(name.removesuffix("id")):
            return True
        # `task=user.logout`, `route=checkout/cart/add`
        words = [_plain(part) for part in (value, *re.split(r"[./:]", value))]
        if any(map(_EXIT.fullmatch, words)) or _CART_PATH.search("/" + value):
            return True
        if name in _VERB_PARAMETERS and any(word in _PARAMETER_VERBS or _is_command(word) for word in words):
            return True
    return False


def label_exits(label: str) -> bool:
    """Whether a link's words say "log out", perhaps with a name: "Log out (ada)"."""
    return bool(_EXIT_LABEL.fullmatch(_plain(re.sub(r"[(\[].*", "", label))))


def label_acts(label: str) -> bool:
    return bool(_ACTION.fullmatch(_plain(label)) or _EXIT_PREFIX.match(label))


def attributes_act(attributes: Mapping[str, object]) -> bool:
    """Whether a script would send the link as a command, or ask "are you sure?" first."""
    return (
        not _ACTING_ATTRIBUTES.isdisjoint(attributes)
        or any(str(attributes[name]).lower() != "get" for name in _METHOD_ATTRIBUTES if name in attributes)
        or ("onclick" in attributes and bool(re.search(r"confirm\(|\.submit\(", str(attributes["onclick"]))))
    )


def url_is_login(address: str) -> bool:
    return any(map(_LOGIN.fullmatch, _segments(address.partition("?")[0])))


def title_is_login(title: str) -> bool:
    """Whether a title is a login page's, such as "Sign in", "Login | Intranet" or "Sign in to Example"."""
    return any(_LOGIN.fullmatch(_plain(part)) for part in re.split(r"[|:·–—‹»]| - | to ", title))
