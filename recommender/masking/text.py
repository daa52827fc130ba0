"""Masking people's ids in free text: campaigns, search words and the names of events."""

import re

from recommender.urls import MASK
from recommender.urls.tokens import EMAIL, SIGNED, UUID, is_personal_number, is_random

_READ = 600  # characters. The expressions below need not look at more.
_INVISIBLE = re.compile(r"[\s\x00-\x1f\x7f-\x9f\ud800-\udfff\u200b\u202a-\u202e\u2066-\u2069\ufeff]+")
_DATE = r"(?:19|20)\d\d([-._/]?)[01]\d\1[0-3]\d(?:[-_ T][0-2]\d(?:[-_:.]?[0-5]\d){1,2})?(?!\d)"
_DATE_OR_NUMBER = re.compile(rf"(?<!\d){_DATE}|(?P<number>\+?\(?\d(?:[-._ ()]{{0,2}}\d){{6,}})")
_YEARS = re.compile(r"(?:19|20)\d\d(?:[-._ ]+(?:(?:19|20)\d\d|\d\d?)){1,3}|(?:\d\d?[-._ ]+){1,3}(?:19|20)\d\d")
_NAMED_ID = re.compile(
    r"(?<![a-z])((?:(?:user|customer|cust|client|member|subscriber|contact|recipient|patient|student|account|lead|phone"
    r"|tel)(?:[-_ ]?id)?|[us]id|(?P<unspecified>c?id))[-_=:# ]?)(?!20\d\d(?![a-z\d]))[a-z]{0,3}\d{3}[a-z\d]*",
    re.I,
)
# An advertising platform's id has a long run of digits, and nothing that only a phone number has.
_PLATFORM_ID = re.compile(r"(?![+(0]|\d{2,3}[-. ]\d{7,8}$).*\d{7}")
_WORD = re.compile(r"[A-Za-z\d][\w+=-]*", re.A)
_PIECE = re.compile(r"[A-Za-z\d]+")
_NUMBER = re.compile(r"\d+|[a-z]{1,8}\d{9,}", re.I)  # judged with the other numbers
_HEX = re.compile(r"(?=(?:\d*[a-f]){2})(?=(?:[a-f]*\d){3})[\da-f]{10,}", re.I)
_JUMBLE = re.compile(r"[a-z][A-Z](?![a-z]{2})|[A-Z][a-z]\d+[A-Za-z]|[A-Z]\d+[a-z]|[a-z]\d+[A-Z](?![a-z]{2})")


def masked_text(text: str, longest: int, *, is_campaign: bool = False) -> str:
    """Return the text on one line, with e-mail addresses, long numbers and random tokens masked.

    A campaign may be named by a number, which then stays.
    """

    def without_number(found: re.Match[str]) -> str:
        stays = _YEARS.fullmatch(found[0]) or (is_campaign and _PLATFORM_ID.match(found[0]))
        return MASK if found["number"] and not stays else found[0]

    def without_named_id(found: re.Match[str]) -> str:
        return found[0] if is_campaign and found["unspecified"] else found[1] + MASK

    text = _INVISIBLE.sub(" ", text[:_READ]).strip()
    for secret in (EMAIL, UUID, SIGNED):
        text = secret.sub(MASK, text)
    text = _WORD.sub(_without_tokens, text)
    text = _DATE_OR_NUMBER.sub(without_number, text)
    return _NAMED_ID.sub(without_named_id, text)[:longest].rstrip()


def _without_tokens(word: re.Match[str]) -> str:
    """Mask the pieces that are ids. Campaigns are often codes joined by dashes, and those are kept."""
    # A token can have dashes of its own, which cut it into pieces too short to judge.
    kept = _PIECE.sub(lambda piece: MASK if _is_id(piece[0]) else piece[0], word[0])
    return MASK if len(_JUMBLE.findall(kept)) > 1 and is_random(word[0]) else kept


def _is_id(piece: str) -> bool:
    return not _NUMBER.fullmatch(piece) and bool(_HEX.fullmatch(piece) or is_random(piece) or is_personal_number(piece))
