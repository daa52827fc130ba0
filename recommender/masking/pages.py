"""Masks the parts of a page that may be secrets, unless the page is open."""

import re
from collections.abc import Container
from urllib.parse import unquote

from recommender.masking.shapes import is_personal_number, is_random
from recommender.urls import (
    MASK,
    MAX_PAGE_LENGTH,
    SCRIPT,
    SEARCH_SEGMENT,
    UrlRules,
    is_plain_value,
    is_title,
    mask_tokens,
    words_of,
)

MANY_VISITORS = 10  # of one import, who make a page open

_FRONT_SCRIPT = re.compile(r"^/$|/(?:index|wiki)\.\w+$")
_SEARCH_WITH_TERMS = re.compile(r"(?:search|q|query|keywords?)[:=;,]", re.I)
_PERHAPS_SEARCH = frozenset({"s", "k", "results", "result"})
_PAGING = re.compile(r"page|\d{0,3}")
# What follows these is someone's, though it be short.
_PERSON = re.compile(
    r"(?:(?:tele)?phone|tel|mobile|msisdn|sms|call|ssn|nin|nhs|passport|patient|citizen|licen[cs]e|iban|dob)s?", re.I
)
_TOKEN_FOLLOWS = re.compile(r"(?<![a-z])(?:share|shared|sharing|key|session)(?![a-z])", re.I)
_SHORT_LINK = re.compile(r"(?=.*\d)(?=.*[A-Za-z])[A-Za-z\d]{8,}")
_NAME_WORDS = frozenset("""
    first last given family middle maiden forename givenname familyname middlename nick nickname fn ln guest
    vorname nachname nom prenom nombre apellido apellidos nome cognome sobrenome voornaam achternaam street
""".split())  # fmt: skip
_NUMBER_WORDS = frozenset("""
    cell msisdn telefon telefono fax whatsapp passport nin nino nhs dni cpf bsn pesel mrn iban nationalid national born
""".split())  # fmt: skip


def masked(page: str, rules: UrlRules, opened: Container[str] = ()) -> str:
    """Return a cleaned page without what may be a secret. `opened` has those of its `vouchers` that are open."""
    if page in opened:
        return page
    parts: list[str] = []
    for part in page.split("#"):  # the second is a hash route
        path, _, query = part.partition("?")
        pairs = [kept for pair in query.split("&") if pair and (kept := _masked_pair(path, pair, rules))]
        is_open = not parts and path in opened
        parts.append((path if is_open else _masked_path(path)) + ("?" + "&".join(pairs) if pairs else ""))
    return "#".join(parts)[:MAX_PAGE_LENGTH]


def vouchers(page: str, rules: UrlRules) -> set[str]:
    """Return the pages whose being open would spare some of this one. For most pages there are none."""
    if masked(page, rules) == page:
        return set()
    return {page, re.split("[?#]", page)[0]}


def _masked_path(path: str) -> str:
    segments = mask_tokens(path, _TOKEN_FOLLOWS).split("/")
    before, in_search = "", False
    for place, segment in enumerate(segments):
        text = unquote(segment)
        if (in_search and not _PAGING.fullmatch(text)) or _is_secret(text, before):
            segments[place] = MASK
        before, in_search = text, in_search or bool(SEARCH_SEGMENT.fullmatch(text))
    return "/".join(segments)


def _is_secret(text: str, before: str) -> bool:
    return bool(
        is_random(text)
        or is_personal_number(text)
        or _SEARCH_WITH_TERMS.match(text)
        or (before in _PERHAPS_SEARCH and (" " in text or "+" in text))
        or (_PERSON.fullmatch(before) and sum(map(str.isdigit, text)) >= 6)
        or (before in ("s", "d") and _SHORT_LINK.fullmatch(text))
    )


def _masked_pair(path: str, pair: str, rules: UrlRules) -> str:
    if "=" in pair:
        return "" if _is_private(path, pair, rules) else pair
    # A lone word names a page to a site's main script. To any other it may be a search.
    return _masked_path(pair) if "/" in pair or _FRONT_SCRIPT.search(path) else ""


def _is_private(path: str, pair: str, rules: UrlRules) -> bool:
    name, _, value = map(unquote, pair.partition("="))
    if name in rules.keep_parameters or value == MASK:
        return False
    words = words_of(name)
    if words & _NUMBER_WORDS or (words & _NAME_WORDS and not value.isdigit()):
        return True
    if is_personal_number(value) or is_random(value):
        return True
    # Words with spaces may have been typed into a form, unless a script serves its pages by them.
    is_named = is_title(name, value) and (" " not in value or SCRIPT.search(path)) and _masked_path(value) == value
    return not (is_named or is_plain_value(value))
