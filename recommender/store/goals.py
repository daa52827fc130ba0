"""Goals and funnels that the operator adds while Footpath runs. They join those of the settings."""

import time
from collections.abc import Sequence
from typing import Any, Literal

import msgspec

from recommender.errors import FootpathError
from recommender.settings import Goal
from recommender.store.redis.connection import SiteStore

MOST = 50  # of each kind

type Kind = Literal["goal", "funnel"]


def add(site: SiteStore, name: str, made: Goal | Sequence[str]) -> None:
    """Add a goal, or a funnel's steps."""
    kind: Kind = "goal" if isinstance(made, Goal) else "funnel"
    if site.redis.hlen(_key(site, kind)) >= MOST:
        raise FootpathError(f"There are {MOST} {kind}s already. Remove one first.")
    site.redis.hset(_key(site, kind), name, msgspec.json.encode((time.time(), made)))


def remove(site: SiteStore, kind: Kind, name: str) -> None:
    site.redis.hdel(_key(site, kind), name)


def goals(site: SiteStore) -> dict[str, Goal]:
    """Return the goals by name, in the order in which they were added."""
    return _listed(site, "goal", tuple[float, Goal])


def funnels(site: SiteStore) -> dict[str, tuple[str, ...]]:
    return _listed(site, "funnel", tuple[float, tuple[str, ...]])


def _listed(site: SiteStore, kind: Kind, shape: Any) -> dict[str, Any]:
    stored = site.redis.hgetall(_key(site, kind))
    found = {name.decode(): msgspec.json.decode(value, type=shape) for name, value in stored.items()}
    return {name: found[name][1] for name in sorted(found, key=lambda name: found[name][0])}


def _key(site: SiteStore, kind: Kind) -> str:
    return site.key(f"{kind}s")
