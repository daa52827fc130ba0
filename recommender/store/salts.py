"""The day's salt, and the visits that are carried over midnight.

Once a salt is gone, nobody can tell which address an anonymous visitor had. A carried visit's pseudonym is stored
under a hash of its address with the new day's salt, in a key that expires when the visit ends. A sorted set lists the
day's hashes by that moment, without pseudonyms.
"""

import math
import time
from itertools import batched
from typing import NamedTuple

from msgspec import msgpack

from recommender.store.redis.connection import SiteStore
from recommender.store.redis.durability import rewrite_files
from recommender.view import DAY_SECONDS

_PURGE_SECONDS = 15 * 60  # each purge makes Redis rewrite its files, so they are done in batches
_CARRY = """
if redis.call('ZADD', KEYS[1], 'GT', 'CH', ARGV[1], ARGV[2]) == 1 then
  redis.call('EXPIRE', KEYS[1], ARGV[3])
  redis.call('SET', KEYS[2], ARGV[4], 'EX', ARGV[5])
end
"""


def today() -> int:
    return int(time.time() // DAY_SECONDS)


def salt_of(site: SiteStore, day: int, proposed: bytes) -> bytes:
    """Return the day's salt, storing `proposed` if it has none yet."""
    # As a duration, since Redis's clock may disagree with ours.
    left = min(2 * DAY_SECONDS, max(1, math.ceil((day + 1) * DAY_SECONDS - time.time())))
    return site.redis.first_value(site.key(f"salt:{day}"), proposed, left)


def forget_before(site: SiteStore, day: int) -> None:
    """Have Redis's files rewritten without the expired salts, and without the carried visits that have ended."""
    if _purge(site, day):
        site.redis.set(site.key("salts-forgotten"), day - 1)  # so that a rewrite that must wait is tried again
    done = site.redis.get(site.key("salts-forgotten"))
    if done is not None and int(done) == day:
        return
    if done is not None:
        # A clock that was wrong may have left the salt of a day to come.
        for past in (day - 1, int(done)):
            site.redis.delete(site.key(f"salt:{past}"))
    if done is None or rewrite_files(site.redis):
        site.redis.set(site.key("salts-forgotten"), day)


class CarriedVisit(NamedTuple):
    ends: int  # unless another view begins by then, in seconds since 1970
    visitor: int


def carry(site: SiteStore, day: int, address: int, visit: CarriedVisit) -> None:
    """Carry a visit into `day`, or prolong it."""
    # As durations, since Redis's clock may disagree with ours.
    day_left, visit_left = (max(1, math.ceil(end - time.time())) for end in ((day + 1) * DAY_SECONDS, visit.ends))
    keys = _list_key(site, day), _visit_key(site, address)
    site.redis.eval(_CARRY, 2, *keys, visit.ends, address, day_left, msgpack.encode(visit), visit_left)


def carried_visit(site: SiteStore, address: int) -> CarriedVisit | None:
    found = site.redis.get(_visit_key(site, address))
    return msgpack.decode(found, type=CarriedVisit) if found else None


def still_carried(site: SiteStore, day: int) -> set[int]:
    """The hashed addresses of the visits that are still going on."""
    return set(map(int, site.redis.zrange(_list_key(site, day), time.time(), "+inf", byscore=True)))


def _purge(site: SiteStore, day: int) -> bool:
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
