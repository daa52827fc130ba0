"""Identifying a visitor: not at all, by a pseudonym for the day, or by a cookie if they asked to be remembered."""

import hashlib
import re
import secrets
from collections.abc import Iterable
from typing import NamedTuple

from mitmproxy import http

from proxy.forward.people import Person, State, new_secret
from proxy.site.state import Arrival, ServedSite
from proxy.tracking.midnight import CarriedVisits
from recommender.store import salts
from recommender.view import DAY_SECONDS

COOKIE = "footpath"
_COOKIE_SECONDS = 395 * DAY_SECONDS
_VALUE = re.compile(r"(off|anonymous)?\.?([0-9a-f]{32})?")


class Identity(NamedTuple):
    state: State
    secret: str = ""  # a remembered visitor's cookie
    is_new: bool = False

    @property
    def visitor(self) -> int | None:
        return pseudonym_of(self.secret) if self.secret else None


def pseudonym_of(secret: str) -> int:
    """A remembered visitor's pseudonym. It is a hash, so that reading the store gives nobody the cookie."""
    return _pseudonym(secret.encode(), b"")


def sends_gpc(request: http.Request) -> bool:
    """Whether the browser sends Global Privacy Control."""
    return bool(request.headers.get("sec-gpc") == "1")


def has_cookies(request: http.Request, arrival: Arrival) -> bool:
    """Whether the browser sends our cookie. From a remote page, it says that it does only over HTTPS."""
    return not arrival.remote or arrival.served.site.is_guest or request.headers.get("sec-fetch-site") == "same-site"


def read_cookie(request: http.Request, arrival: Arrival) -> tuple[str, str]:
    """The visitor's choice and secret, of which either may be empty. It has both while they decide whether to erase."""
    found = _VALUE.fullmatch(request.cookies.get(COOKIE + arrival.cookie_suffix) or "")
    return (found[1] or "", found[2] or "") if found else ("", "")


def identify(request: http.Request, arrival: Arrival, always: bool) -> Identity:
    (choice, secret), site = read_cookie(request, arrival), arrival.served.site
    if person := arrival.person:
        # A cookie is from before the proxy knew this person, and is removed with the answer.
        person.meet(site.name, secret)
        if choice and person.record.state != "off":
            person.choose("off" if choice == "off" else "anonymous")
        state = "off" if sends_gpc(request) else person.record.state
        return Identity(state, person.secret_on(site.name) if state == "remembered" else "")
    if choice == "off" or sends_gpc(request) or (arrival.remote and "off" in request.query and not site.is_guest):
        return Identity("off")
    if not has_cookies(request, arrival) or choice == "anonymous" or not (secret or always):
        return Identity("anonymous")
    return Identity("remembered", secret or new_secret(), is_new=not secret)


def owner(request: http.Request, arrival: Arrival) -> int | None:
    """The pseudonym whose data the request's cookie opens. Global Privacy Control stops tracking, but not this."""
    secret = arrival.person.secret_on(arrival.served.site.name) if arrival.person else read_cookie(request, arrival)[1]
    return pseudonym_of(secret) if secret else None


def pseudonyms_of(person: Person, sites: Iterable[ServedSite]) -> dict[ServedSite, int]:
    return {served: pseudonym_of(person.secret_on(served.site.name)) for served in sites}


def set_cookie(response: http.Response, arrival: Arrival, value: str, name: str = "", cross_site: bool = False) -> None:
    """Set the visitor's cookie, or remove it if `value` is empty."""
    name = name or COOKIE + arrival.cookie_suffix
    secure = "; Secure" if arrival.request_origin.startswith("https:") else ""
    # Browsers that block another site's cookies may still keep a partitioned one, which only this site's pages send.
    scope = "None; Partitioned" if cross_site and secure else "Lax"
    age = _COOKIE_SECONDS if value else 0
    response.headers["Set-Cookie"] = (
        f"{name}={value}; Path=/_footpath/; Max-Age={age}; HttpOnly; SameSite={scope}{secure}"
    )


class DailyPseudonyms:
    """Hashes an address and User-Agent with the day's salt. While Redis is away, the process uses a salt of its own."""

    def __init__(self) -> None:
        self.carried = CarriedVisits(self.of)
        self._day = 0
        self._salts: dict[int, bytes] = {}  # by day: today's, and near midnight tomorrow's
        self._own_salts: dict[int, bytes] = {}

    async def of(self, arrival: Arrival, agent: str, days_ahead: int = 0) -> int:
        if (today := salts.today()) != self._day:
            self._day, days = today, (today, today + 1)
            self._salts = {day: salt for day, salt in self._salts.items() if day in days}
            self._own_salts = {day: self._own_salts.get(day) or secrets.token_bytes(32) for day in days}
        day = today + days_ahead
        known, own_salt = self._salts, self._own_salts[day]  # midnight may pass while we wait
        if day not in known and (salt := await arrival.served.query(salts.salt_of, day, own_salt)):
            known[day] = salt
        text = f"{arrival.address} {agent}".encode(errors="surrogateescape")
        return _pseudonym(text, known.get(day, own_salt))


def _pseudonym(text: bytes, salt: bytes) -> int:
    return int.from_bytes(hashlib.blake2b(text, key=salt, digest_size=8).digest())
