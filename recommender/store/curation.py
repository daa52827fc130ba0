"""Pins, bans and rules that the operator adds while Footpath runs. They join those of the settings."""

import time
from collections import defaultdict
from typing import Any, Literal, NamedTuple

import msgspec
from msgspec.structs import replace

from recommender.errors import FootpathError
from recommender.settings import MAX_AGE_DAYS, Rule, Settings
from recommender.store.redis.connection import SiteStore
from recommender.urls import MAX_PAGE_LENGTH

MAX_PATTERNS = 1000
EVERYWHERE = "*"

type Kind = Literal["pin", "ban", "only", "max_age_days"]


class Entry(NamedTuple):
    """A pin, a ban or one clause of a rule."""

    kind: Kind
    pattern: str  # for an age, the number of days
    on: str = ""  # empty for the whole site's pins and bans


class Curation(NamedTuple):
    """Each is in the order in which it was added."""

    pin: tuple[str, ...] = ()
    ban: tuple[str, ...] = ()
    rules: tuple[Entry, ...] = ()

    def added_to(self, settings: Settings) -> Settings:
        # Entries for the same pages make one rule, so that a second `only` widens the first.
        tables: dict[str, dict[str, Any]] = defaultdict(dict)
        for kind, pattern, on in self.rules:
            tables[on][kind] = int(pattern) if kind == "max_age_days" else (*tables[on].get(kind, ()), pattern)
        rules = settings.rules + tuple(Rule(on, **table) for on, table in tables.items())
        return replace(settings, pin=settings.pin + self.pin, ban=settings.ban + self.ban, rules=rules)


def add(site: SiteStore, kind: Kind, pattern: str, on: str = "") -> Entry:
    """Add an entry, and return it as it is listed. An age replaces the earlier one for the same pages."""
    if kind != "max_age_days":
        _check(pattern)
    elif not (pattern.isascii() and pattern.isdigit() and len(pattern) < 10 and 0 < int(pattern) <= MAX_AGE_DAYS):
        raise FootpathError(f"Give the age as a whole number of days from 1 to {MAX_AGE_DAYS:,}, like 30.")
    if on:
        _check(on)
    entry = _entry(kind, pattern, on)
    key, member = _place(site, entry)
    earlier = listed(site).rules if kind == "max_age_days" else ()
    replaced = [old for old in earlier if old != entry and (old.kind, old.on) == (kind, entry.on)]
    if site.redis.zcard(key) - len(replaced) >= MAX_PATTERNS:
        noun = "rule" if entry.on else kind
        raise FootpathError(f"There are {MAX_PATTERNS} {noun}s already. Replace some with a wider pattern.")
    site.redis.zadd(key, {member: time.time()}, nx=True)
    for old in replaced:
        remove(site, *old)
    return entry


def remove(site: SiteStore, kind: Kind, pattern: str, on: str = "") -> bool:
    """Remove an entry, and return whether it was there."""
    return bool(site.redis.zrem(*_place(site, _entry(kind, pattern, on))))


def listed(site: SiteStore) -> Curation:
    def members(name: str) -> tuple[str, ...]:
        return tuple(member.decode() for member in site.redis.zrange(_key(site, name), 0, -1))

    rules = msgspec.json.decode(f"[{','.join(members('rules'))}]", type=tuple[Entry, ...])
    return Curation(members("pin"), members("ban"), rules)


def _check(pattern: str) -> None:
    # The pattern for exactly one page is two characters longer than its address.
    if not pattern.startswith(("/", "*")) or not pattern.isprintable() or len(pattern) > MAX_PAGE_LENGTH + 2:
        raise FootpathError(f"{pattern[:80]!r} is not a path pattern. Write it like /news or /news/*.html")


def _entry(kind: Kind, pattern: str, on: str) -> Entry:
    return Entry(kind, pattern, on or ("" if kind in ("pin", "ban") else EVERYWHERE))


def _place(site: SiteStore, entry: Entry) -> tuple[str, str]:
    """The sorted set that holds an entry, and its member there."""
    if entry.on:
        return _key(site, "rules"), msgspec.json.encode(entry).decode()
    return _key(site, entry.kind), entry.pattern


def _key(site: SiteStore, name: str) -> str:
    return site.key(f"curation:{name}")
