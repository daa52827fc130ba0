"""What the words of a path segment or a parameter's name say about the ids that follow them."""

import functools
import re
from enum import Flag, auto

from recommender.urls.cleaning import words_of
from recommender.urls.searches import MANUAL


class Cue(Flag):
    NONE = 0
    MENTION = auto()  # one of its words is a credential's, as in /magic-cards/
    CREDENTIAL = auto()  # it says nothing else, as in /share/ or /password-reset/
    ONE_TIME = auto()  # and opening such a link may use it up
    OWNED = auto()  # what follows is one person's, such as an order
    NUMBERED = auto()  # what follows may be a person's number, though it be short
    SHORT_LINK = auto()
    SEARCH = auto()  # if what follows has spaces
    CATALOG = auto()  # a number that follows is a product's or an article's
    MANUAL = auto()  # below it, /auth/ is a chapter


_ONE_TIME = (
    r"(?:reset|verif|confirm|activat|invit|recover|unsubscri|passw)\w*|pwd?|magic|(?:log|sign)(?:in|on)|auth|otp|join"
)
_BEARER = r"tokens?|secrets?|keys?|sessions?|shar(?:es?|ed|ing)"
_OWNED = (
    r"(?:order|invoice|receipt|booking|reservation|checkout|payment|account|customer|patient|citizen|passport)s?"
    r"|tracking|ssn|nin|nhs|iban|dob"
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
    Cue.NUMBERED: re.compile(
        r"(?:(?:tele)?phone|tel|mobile|msisdn|sms|call|ssn|nin|nhs|passport|patient|citizen|licen[cs]e|iban|dob)s?"
    ),
    Cue.MANUAL: MANUAL,
    Cue.SHORT_LINK: re.compile("s|d"),
    Cue.SEARCH: re.compile("s|k|results?"),
    Cue.CATALOG: re.compile(
        r"(?:item|itm|product|goods|sku|dp|article|news|story|storie|recipe)s?(?:[-_]?id|\.[a-z]+)?"
    ),
}
_LASTING = Cue.MENTION | Cue.CREDENTIAL | Cue.ONE_TIME | Cue.MANUAL  # as in /reset/USER/TOKEN


@functools.lru_cache(4096)
def cue_after(name: str, before: Cue) -> Cue:
    """Return the cue for what follows a name, given the cue that held for the name itself."""
    words = words_of(re.sub(r"(?i)\bsign[-_]in\b", "signin", name))
    one_time, bearer, owned, filler = (
        set(filter(pattern.fullmatch, words)) for pattern in (_ONE_TIME_WORD, _BEARER_WORD, _OWNED_WORD, _FILLER_WORD)
    )
    cue = before & (_LASTING | Cue.OWNED if words == filler else _LASTING)
    if one_time or bearer:
        cue |= Cue.MENTION
        if words == one_time | bearer | owned | filler:
            cue |= Cue.CREDENTIAL | (Cue.ONE_TIME if one_time and Cue.MANUAL not in cue else Cue.NONE)
    if owned and words == owned | filler:
        cue |= Cue.OWNED
    for found, pattern in _WHOLE_NAMES.items():
        if pattern.fullmatch(name.lower()):
            cue |= found
    return cue
