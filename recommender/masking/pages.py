"""Masking the parts of a URL that may be secrets, unless the page is known to be public ("open")."""

import functools
import re
from collections.abc import Collection, Iterator
from enum import IntEnum
from typing import NamedTuple
from urllib.parse import unquote

from recommender.masking.hints import Hint, hint_after
from recommender.urls import MASK, MAX_PAGE_LENGTH, UrlRules, tokens
from recommender.urls.cleaning import SCRIPT, is_plain_value, is_title, words_of
from recommender.urls.searches import search_places

NUMBER = "<number>"  # stands for a numeric id in a family's name. No page has a <.

_FRONT_SCRIPT = re.compile(r"^/$|/(?:index|wiki)\.\w+$")
_WORDS = re.compile(r"[a-z]{1,15}(?:[-_.][a-z]{1,15})*")  # most segments, and never a secret
_SEARCH_WITH_TERMS = re.compile(r"(?:search|q|query|keywords?)[:=;,]", re.I)
_PRODUCT_CODE = re.compile(r"[A-Za-z]{1,4}-?\d{4,}[A-Za-z]?(?:\.[a-z]{3,4})?")
_LIKE_A_NAME = re.compile(r"[A-Z][a-z]{3}|^[A-Z\d-]+$")  # enough so to be fetched, if a public page links to it
_NAMED_TOKEN = re.compile(r"((?:[A-Za-z]{3,}[-_])+).+")  # reset-Ab3dE9fG2hJ4
_PLAIN_NUMBER = re.compile(r"\d+(?:\.[a-z]{3,4})?")
_NAME_WORDS = frozenset("""
    first last given family middle maiden forename givenname familyname middlename nick nickname fn ln guest
    vorname nachname nom prenom nombre apellido apellidos nome cognome sobrenome voornaam achternaam street
""".split())  # fmt: skip
_NUMBER_WORDS = frozenset("""
    cell msisdn telefon telefono fax whatsapp passport nin nino nhs dni cpf bsn pesel mrn iban nationalid national born
""".split())  # fmt: skip


class Risk(IntEnum):
    """How sensitive a part of a URL may be, and so what evidence it takes to leave it unmasked."""

    NONE = 0
    ID = 1  # opened by a public family too
    PERSONAL = 2  # opened by the page's own many visitors too
    SECRET = 3  # opened only by the site's own links and sitemaps
    ONE_TIME = 4  # the same, and never fetched


_TOKEN_RISKS = {
    Hint.ONE_TIME: Risk.ONE_TIME,
    Hint.CREDENTIAL: Risk.SECRET,
    Hint.OWNED | Hint.SHORT_LINK: Risk.PERSONAL,
}


class Part(NamedTuple):
    """A path segment or a query parameter that may be a secret."""

    span: tuple[int, int]
    instead: str  # what takes its place
    risk: Risk
    pages: tuple[str, ...]  # it is no secret if one of these is open
    family: str  # the pages that differ only in this id, as in `/item/<number>`; "" unless the risk is ID
    value: str


class OpenPages(NamedTuple):
    linked: Collection[str] = ()  # the pages that the site's own links or sitemaps lead to
    popular: Collection[str] = ()  # the pages and families that many visitors of an import opened

    def has(self, part: Part) -> bool:
        if any(page in self.linked for page in part.pages):
            return True
        return part.risk < Risk.SECRET and any(name in self.popular for name in (*part.pages, part.family))


def masked(page: str, rules: UrlRules, opened: OpenPages = OpenPages()) -> str:  # noqa: B008
    """Return a cleaned page without what may be a secret."""
    if not (closed := [part for part in sensitive_parts(page, rules) if not opened.has(part)]):
        return page
    for part in reversed(closed):
        page = page[: part.span[0]] + part.instead + page[part.span[1] :]
    # A parameter that goes leaves its separator behind.
    return re.sub(r"\?[^#]*", lambda query: _without_gaps(query[0]), page)[:MAX_PAGE_LENGTH]


def risk_of(page: str, rules: UrlRules) -> Risk:
    return max((part.risk for part in sensitive_parts(page, rules)), default=Risk.NONE)


@functools.lru_cache(4096)
def sensitive_parts(page: str, rules: UrlRules) -> tuple[Part, ...]:
    """Return the parts of a cleaned page that are masked unless it is open. Most pages have none."""
    parts, family, end = [], "", 0
    for start, text, risk, instead, path in _judged(page, rules):
        name, equals, value = text.rpartition("=") if not instead else ("", "", text)
        # A date or a category's number before the id does not make another family.
        family += re.sub(r"(?<=/)\d+(?=/)", "0", page[end:start] if instead else path + "?") + name + equals
        is_number = sum(map(str.isdigit, value)) * 2 > len(value) or tokens.is_personal_number(value)
        family += NUMBER if is_number and not tokens.is_random(value) else f"<token {len(value) // 8}>"
        end = start + len(text)
        pages = (page, path) if instead and start < len(path) < len(page) else (page,)
        parts.append(Part((start, end), instead, risk, pages, family if risk is Risk.ID else "", value))
    return tuple(parts)


def _judged(page: str, rules: UrlRules) -> Iterator[tuple[int, str, Risk, str, str]]:
    """Yield each risky segment and parameter: its place, text, risk and replacement, and the page up to its query."""
    start = 0
    for address in page.split("#"):  # the second is a hash route
        path, _, query = address.partition("?")
        own = page[: start + len(path)]
        yield from ((start + at, text, risk, MASK, own) for at, text, risk in _risky_segments(path, Hint.NONE))
        place = len(own) + 1
        for pair in query.split("&") if query else ():
            hint = _hint_of(path)
            if "=" not in pair and ("/" in pair or _FRONT_SCRIPT.search(path)):
                yield from ((place + at, text, risk, MASK, own) for at, text, risk in _risky_segments(pair, hint))
            # A lone word names a page to a site's main script. To any other it may be a search.
            elif risk := _parameter_risk(path, pair, hint, rules) if "=" in pair else Risk.PERSONAL:
                yield place, pair, risk, "", own
            place += len(pair) + 1
        start += len(address) + 1


def _risky_segments(path: str, hint: Hint) -> Iterator[tuple[int, str, Risk]]:
    """Yield the place, text and risk of each segment of a path that has one."""
    segments, start, before = path.split("/"), 0, None
    texts = [unquote(segment) for segment in segments]
    searched = search_places([text.replace("+", " ") for text in texts])
    for place, (segment, text) in enumerate(zip(segments, texts, strict=True)):
        if text:
            hint = hint if before is None else hint_after(before, hint)
            risk = Risk.NONE if _WORDS.fullmatch(text) else _risk(text, hint)
            if (risk or place in searched) and text != MASK:
                yield start, segment, max(risk, Risk.PERSONAL) if place in searched else risk
            before = "" if risk else text  # an id's letters say nothing
        start += len(segment) + 1


@functools.lru_cache(4096)
def _hint_of(path: str) -> Hint:
    """Return the hint that a path leaves for its query."""
    return functools.reduce(
        lambda hint, name: hint_after(unquote(name), hint), filter(None, path.split("/")), Hint.NONE
    )


@functools.lru_cache(4096)
def _risk(text: str, hint: Hint) -> Risk:
    if tokens.SIGNED.search(text):
        return Risk.ONE_TIME
    if tokens.EMAIL.search(text):
        return Risk.SECRET
    if _SEARCH_WITH_TERMS.match(text) or (Hint.SEARCH in hint and (" " in text or "+" in text)):
        return Risk.PERSONAL
    if tokens.is_random(text):
        if named := _NAMED_TOKEN.fullmatch(text):
            hint |= hint_after(named[1], hint)
        return _token_risk(hint)
    if Hint.MENTION in hint and tokens.may_be_token(text):
        if not _PRODUCT_CODE.fullmatch(text):
            return min(_token_risk(hint), Risk.SECRET) if _LIKE_A_NAME.search(text) else _token_risk(hint)
        if Hint.CREDENTIAL in hint:
            return Risk.ID
    if Hint.SHORT_LINK in hint and tokens.is_code(text):
        return _token_risk(hint)
    if tokens.is_personal_number(text) or (Hint.NUMBERED in hint and sum(map(str.isdigit, text)) >= 6):
        if hint & (Hint.CREDENTIAL | Hint.OWNED):
            return Risk.PERSONAL
        return Risk.NONE if Hint.CATALOG in hint and _PLAIN_NUMBER.fullmatch(text) else Risk.ID
    return Risk.NONE


def _token_risk(hint: Hint) -> Risk:
    return next((risk for sign, risk in _TOKEN_RISKS.items() if hint & sign), Risk.ID)


def _parameter_risk(path: str, pair: str, hint: Hint, rules: UrlRules) -> Risk:
    name, _, value = map(unquote, pair.partition("="))
    if name in rules.keep_parameters or value == MASK:
        return Risk.NONE
    words = words_of(name)
    segments = _risky_segments(value, hint_after(name, hint) | (hint & Hint.CATALOG if name == "id" else Hint.NONE))
    risk = max((risk for _, _, risk in segments), default=Risk.NONE)
    # Words with spaces may have been typed into a form, unless a script serves its pages by them.
    is_named = is_title(name, value) and (" " not in value or SCRIPT.search(path))
    is_typed = not (risk or is_named or is_plain_value(value) or value.isdigit())
    if is_typed or words & _NUMBER_WORDS or (words & _NAME_WORDS and not value.isdigit()):
        return max(risk, Risk.PERSONAL)
    return risk


def _without_gaps(query: str) -> str:
    pairs = "&".join(filter(None, query[1:].split("&")))
    return pairs and "?" + pairs
