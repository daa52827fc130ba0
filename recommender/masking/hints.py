"""What the words of a path segment or a parameter's name say about the ids that follow them."""

import functools
import re
from enum import Flag, auto

from recommender.urls.cleaning import words_of
from recommender.urls.searches import MANUAL
from recommender.urls.vocabulary import any_of


class Hint(Flag):
    NONE = 0
    MENTION = auto()  # one of its words is a credential's, as in /magic-cards/
    CREDENTIAL = auto()  # it says nothing else, as in /share/ or /password-reset/
    ONE_TIME = auto()  # and opening such a link may use it up
    OWNED = auto()  # what follows is one person's, such as an order
    NUMBERED = auto()  # what follows may be a person's number, though it be short
    SHORT_LINK = auto()  # or any other link that is for sharing
    SEARCH = auto()  # if what follows has spaces
    CATALOG = auto()  # a number that follows is a product's or an article's
    MANUAL = auto()  # below it, /auth/ is a chapter


# The first stems of each are part of no ordinary word, so they count in any compound, such as `setnewpassword`.
_ONE_TIME = (
    r".*(?:(?<!p)reset|verif[yi]|confirm|activat[ei]|invit[ea]|recover|unsubscri|passw(?:or[dt]|d)).*"
    rf"|pwd?|magic|{any_of('log_in')}|auth|otp|join"
)
_BEARER = r".*tokens?|secrets?|keys?|sessions?|shar(?:es?|ed|ing)"
_OWNED = (
    r"(?:order|invoice|receipt|booking|reservation|checkout|payment|account|customer|patient|citizen|passport)s?"
    r"|tracking|ssn|nin|nhs|iban|dob|bestellung(?:en)?|rechnung|commandes?|factur[ae]|pedidos?|ordin[ei]|bestelling"
)
# These change nothing beside the others, as in `lost-password` and `orderdetails`.
_FILLER = (
    "my|your|me|user|account|e?mail|link|code|id|no|number|lost|forgot(?:ten)?|new|change|set|accept|do|re|de|pw|access"
    "|api|auth|view|show|status|received|details?|with|log|sign|in|php|aspx?|html?|jsp"
)
_ONE_TIME_WORD, _BEARER_WORD, _OWNED_WORD = (
    re.compile(f"(?:{_FILLER})?(?:{stems})(?:{_FILLER})?") for stems in (_ONE_TIME, _BEARER, _OWNED)
)
_FILLER_WORD = re.compile(_FILLER)
_WHOLE_NAMES = {
    Hint.NUMBERED: re.compile(
        r"(?:(?:tele)?phone|tel|mobile|msisdn|sms|call|ssn|nin|nhs|passport|patient|citizen|licen[cs]e|iban|dob)s?"
    ),
    Hint.MANUAL: MANUAL,
    Hint.SHORT_LINK: re.compile("s|d"),
    Hint.SEARCH: re.compile("s|k|results?"),
    Hint.CATALOG: re.compile(
        r"(?:item|itm|product|goods|sku|dp|article|news|story|storie|recipe)s?(?:[-_]?id|\.[a-z]+)?"
    ),
}
_LASTING = Hint.MENTION | Hint.CREDENTIAL | Hint.ONE_TIME | Hint.MANUAL  # as in /reset/USER/TOKEN


@functools.lru_cache(4096)
def hint_after(name: str, before: Hint) -> Hint:
    """Return the hint for what follows a name, given the hint that held for the name itself."""
    words = words_of(re.sub(r"(?i)\bsign[-_]in\b", "signin", name))
    one_time, bearer, owned, filler = (
        set(filter(pattern.fullmatch, words)) for pattern in (_ONE_TIME_WORD, _BEARER_WORD, _OWNED_WORD, _FILLER_WORD)
    )
    hint = before & (_LASTING | Hint.OWNED if words == filler else _LASTING)
    if one_time or bearer:
        hint |= Hint.MENTION
        if words == one_time | bearer | owned | filler:
            hint |= Hint.CREDENTIAL | (Hint.ONE_TIME if one_time and Hint.MANUAL not in hint else Hint.NONE)
    if any(word.startswith("shar") for word in bearer):
        hint |= Hint.SHORT_LINK
    if owned and words == owned | filler:
        hint |= Hint.OWNED
    for found, pattern in _WHOLE_NAMES.items():
        if pattern.fullmatch(name.lower()):
            hint |= found
    return hint
