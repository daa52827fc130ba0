"""Counts each address's visitors and pages for the day, across workers. Keys and fields are salted hashes."""

import time
from collections.abc import Iterable, Mapping

from recommender.store.redis.connection import SHARDS, SiteStore
from recommender.view import DAY_SECONDS

# Of pages that the models do not know, in about the bytes that they would add to the snapshot.
NEW_PAGE_BYTES = 100_000

# After three arguments come, for each view, its page and what that costs, then its source and what that costs.
_COUNT = """
local key, visitor, allowance = KEYS[1], 'v' .. ARGV[1], tonumber(ARGV[3])
local function admit(page, cost)
  if cost == 0 or redis.call('HEXISTS', key, page) == 1 then return true end
  if tonumber(redis.call('HGET', key, 'spent') or 0) + cost > allowance then return false end
  redis.call('HINCRBY', key, 'spent', cost)
  redis.call('HSET', key, page, 0)
  return true
end
local earlier = redis.call('HGET', key, visitor)
if not earlier then
  earlier = redis.call('HINCRBY', key, 'visitors', 1) - 1
  redis.call('HSET', key, visitor, earlier)
  if earlier == 0 then redis.call('EXPIRE', key, ARGV[2]) end
end
local found = {tonumber(earlier)}
for at = 4, #ARGV, 4 do
  local fits = admit(ARGV[at], tonumber(ARGV[at + 1])) and admit(ARGV[at + 2], tonumber(ARGV[at + 3]))
  found[#found + 1] = fits and redis.call('HINCRBY', key, ARGV[at], 1) - 1 or -1
end
return found
"""


def count(
    site: SiteStore, address: int, visitor: bytes, views: Iterable[tuple[bytes, bytes]], costs: Mapping[bytes, int]
) -> list[int]:
    """Tally views, each a page and its source. `costs` has those pages that the models do not know.

    Return how many visitors came from the address before this one, and then for each view how often the address
    had opened its page, or -1 if the address has brought too many new pages.
    """
    key, left = site.shard_key(address % SHARDS, f"crowd:{address:016x}"), DAY_SECONDS - int(time.time()) % DAY_SECONDS
    pages = (part for view in views for page in view for part in (page, costs.get(page, 0)))
    found: list[int] = site.redis.eval(_COUNT, 1, key, visitor, left, NEW_PAGE_BYTES, *pages)
    return found
