"""The view log: reports are only appended, to one stream per shard. `upkeep.py` seals them into blocks."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from msgspec import msgpack

from recommender.store.redis.cluster import Command
from recommender.store.redis.connection import SHARDS, SiteStore
from recommender.store.views import tombstones
from recommender.view import VISIT_PAUSE_SECONDS, View

_MAX_RECENT = 500
_LATEST_ENTRIES = 100
decode = msgpack.Decoder(list[View]).decode
# KEYS: the stream, the visit in progress, and the marks of erasures. ARGV: the visitor's mark, the time of the oldest
# report, the reports, and pairs of time and page. If that report was erased, nothing is stored and the mark's time is
# returned. The stream comes last, so that a script that fails half way can be run again.
_APPEND = f"""
for at = 3, #KEYS do
  local erased = redis.call('ZSCORE', KEYS[at], ARGV[1])
  if erased and tonumber(erased) >= tonumber(ARGV[2]) then return erased end
end
for at = 4, #ARGV, 2 do redis.call('ZADD', KEYS[2], 'GT', ARGV[at], ARGV[at + 1]) end
redis.call('ZREMRANGEBYRANK', KEYS[2], 0, {-_MAX_RECENT - 1})
redis.call('EXPIRE', KEYS[2], {VISIT_PAUSE_SECONDS})
redis.call('XADD', KEYS[1], '*', 'v', ARGV[3])
"""


def append(site: SiteStore, reports: Iterable[View]) -> None:
    """Store reports in one round trip, and so with one wait for the disk. Those of erased views are dropped."""
    by_visitor: dict[int, list[View]] = defaultdict(list)
    for report in reports:
        by_visitor[report.visitor].append(report)
    answers = site.redis.write_safely([_appending(site, visitor, own) for visitor, own in by_visitor.items()])
    refused = ((own, float(until)) for own, until in zip(by_visitor.values(), answers, strict=True) if until)
    if later := [report for own, until in refused for report in own if report.time > until]:
        append(site, later)


def _appending(site: SiteStore, visitor: int, reports: list[View]) -> Command:
    shard, oldest = visitor % SHARDS, min(report.time for report in reports)
    keys = site.shard_key(shard, "log"), _recent_key(site, visitor), *tombstones.shard_keys(site, shard)
    pages = (part for report in reports for part in (report.time, report.url))
    return "EVAL", _APPEND, len(keys), *keys, tombstones.of_visitor(visitor), oldest, msgpack.encode(reports), *pages


def visit_so_far(site: SiteStore, visitor: int) -> dict[str, float]:
    """The pages of the visit in progress, the latest last, each with when it was last seen, in seconds."""
    pages = site.redis.zrange(_recent_key(site, visitor), 0, -1, withscores=True)
    return {page.decode(): time / 1e6 for page, time in pages}


def forget_visit(site: SiteStore, visitor: int) -> None:
    site.redis.delete(_recent_key(site, visitor))


def _recent_key(site: SiteStore, visitor: int) -> str:
    return site.shard_key(visitor % SHARDS, f"recent:{visitor:016x}")


def is_empty(site: SiteStore) -> bool:
    return not any(site.redis.exists(site.shard_key(shard, "blocks")) or length(site, shard) for shard in range(SHARDS))


def latest(site: SiteStore, positions: dict[int, bytes]) -> Iterator[View]:
    """Yield the reports after `positions`, and move those along. Of a long backlog it yields only the newest."""
    for shard in range(SHARDS):
        after = b"(" + positions.get(shard, b"0")
        if entries := site.redis.xrevrange(site.shard_key(shard, "log"), min=after, count=_LATEST_ENTRIES):
            positions[shard] = entries[0][0]
            yield from (report for _, fields in entries for report in decode(fields[b"v"]))


def length(site: SiteStore, shard: int) -> int:
    return int(site.redis.xlen(site.shard_key(shard, "log")))
