"""Of several learners one is active: the one that holds the lease. It must keep renewing it."""

import secrets

from recommender.store.redis.connection import SiteStore

SECONDS = 8

_HOLD = """
local holder = redis.call('GET', KEYS[1])
if holder == ARGV[1] then return redis.call('EXPIRE', KEYS[1], ARGV[2]) end
if holder then return 0 end
redis.call('SET', KEYS[1], ARGV[1], 'EX', ARGV[2])
return 1
"""
_RELEASE = "if redis.call('GET', KEYS[1]) == ARGV[1] then redis.call('DEL', KEYS[1]) end"


class Lease:
    def __init__(self, site: SiteStore) -> None:
        self._site = site
        self._name = secrets.token_hex(8)

    def hold(self) -> bool:
        """Take the lease if it is free, or renew it. False if another has it."""
        return bool(self._site.redis.eval(_HOLD, 1, self._site.key("learner"), self._name, SECONDS))

    def release(self) -> None:
        self._site.redis.eval(_RELEASE, 1, self._site.key("learner"), self._name)
