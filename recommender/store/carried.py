"""Visits that are carried over midnight: the pseudonym of each, under a hash of its address with the new day's salt.

Each has a key that expires when the visit ends. A sorted set lists the day's hashes by that moment, without pseudonyms.
"""

import math
import time
from itertools import batched
from typing import NamedTuple

from msgspec import msgpack

from recommender.store.redis.connection import SiteStore
from recommender.view import DAY_SECONDS

_PURGE_SECONDS = 15 * 60  # each purge makes Redis rewrite its files, so they are done in batches
_KEEP = """
if redis.call('ZADD', KEYS[1], 'GT', 'CH', ARGV[1], ARGV[2]) == 1 then
  redis.call('EXPIRE', KEYS[1], ARGV[3])
  redis.call('SET', KEYS[2], ARGV[4], 'EX', ARGV[5])
end
"""


class CarriedVisit(NamedTuple):
    ends: int  # unless another view begins by then, in seconds since 1970
    visitor: int


def keep(site: SiteStore, day: int, address: int, visit: CarriedVisit) -> None:
    """Carry a visit into `day`, or prolong it."""
    # As durations, since Redis's clock may disagree with ours.
    day_left, visit_left = (max(1, math.ceil(end - time.time())) for end in ((day + 1) * DAY_SECONDS, visit.ends))
    keys = _list_key(site, day), _visit_key(site, address)
    site.redis.eval(_KEEP, 2, *keys, visit.ends, address, day_left, msgpack.encode(visit), visit_left)


def find(site: SiteStore, address: int) -> CarriedVisit | None:
    found = site.redis.get(_visit_key(site, address))
    return msgpack.decode(found, type=CarriedVisit) if found else None


def addresses(site: SiteStore, day: int) -> set[int]:
    """The hashed addresses of the visits that are still going on."""
    return set(map(int, site.redis.zrange(_list_key(site, day), time.time(), "+inf", byscore=True)))


def purge(site: SiteStore, day: int) -> bool:
    """Delete the visits that have ended, once all have or the first has waited long. Return whether any went."""
    key, now = _list_key(site, day), time.time()
    first, last = (site.redis.zrange(key, at, at, withscores=True) for at in (0, -1))
    if not (first and last) or min(first[0][1] + _PURGE_SECONDS, last[0][1]) >= now:
        return False
    for ended in batched(site.redis.zrange(key, "-inf", f"({now}", byscore=True), 500):
        site.redis.delete(*(_visit_key(site, int(address)) for address in ended))
        site.redis.zrem(key, *ended)
    return True


def _list_key(site: SiteStore, day: int) -> str:
    return site.key(f"carried:{day}")


def _visit_key(site: SiteStore, address: int) -> str:
    return site.key(f"carried-visit:{address:016x}")
