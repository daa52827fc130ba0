"""Pins and bans that the operator adds while Footpath runs. They join those of the settings."""

import time
from typing import Literal, NamedTuple

from msgspec.structs import replace

from recommender.errors import FootpathError
from recommender.settings import Settings
from recommender.store.redis.connection import SiteStore
from recommender.urls import MAX_PAGE_LENGTH

MAX_PATTERNS = 1000

type Kind = Literal["pin", "ban"]


class Curation(NamedTuple):
    """Path patterns, in the order in which they were added."""

    pin: tuple[str, ...] = ()
    ban: tuple[str, ...] = ()

    def added_to(self, settings: Settings) -> Settings:
        return replace(settings, pin=settings.pin + self.pin, ban=settings.ban + self.ban)


def add(site: SiteStore, kind: Kind, pattern: str) -> None:
    if not pattern.startswith(("/", "*")) or not pattern.isprintable() or len(pattern) > MAX_PAGE_LENGTH:
        raise FootpathError(f"{pattern[:80]!r} is not a path pattern. Write it like /news or /news/*.html")
    if site.redis.zcard(_key(site, kind)) >= MAX_PATTERNS:
        raise FootpathError(f"There are {MAX_PATTERNS} {kind}s already. Replace some with a wider pattern.")
    site.redis.zadd(_key(site, kind), {pattern: time.time()}, nx=True)


def remove(site: SiteStore, kind: Kind, pattern: str) -> bool:
    """Remove a pin or a ban, and return whether it was there."""
    return bool(site.redis.zrem(_key(site, kind), pattern))


def listed(site: SiteStore) -> Curation:
    def patterns(kind: Kind) -> tuple[str, ...]:
        return tuple(pattern.decode() for pattern in site.redis.zrange(_key(site, kind), 0, -1))

    return Curation(patterns("pin"), patterns("ban"))


def _key(site: SiteStore, kind: Kind) -> str:
    return site.key(f"curation:{kind}")
