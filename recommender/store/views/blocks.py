"""Blocks: compressed tables of views, in one hash for each shard. `columns.py` reads and writes their bytes.

A block never changes. It is replaced by another, so a reader learns what is new or gone from the labels alone.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Literal, NamedTuple

from msgspec import Struct, json

from recommender.store.redis.connection import SHARDS, SiteStore

# Views are complete. Requests lack what `estimates.py` works out when they are read.
# Reports are the tracker's, sealed from a stream: later ones may still add to their views.
type Kind = Literal["views", "requests", "reports"]

_NOTE_SECONDS = 900  # in case nothing comes to read a note and delete it


class Block(Struct, frozen=True, order=True, array_like=True):
    """A block's label, which is also its field in the hash. Blocks sort in the order in which they were written."""

    stored: int  # in microseconds since 1970, as are `first` and `last`
    part: int
    shard: int
    owner: int  # the number of the import; 0 for reports
    kind: Kind
    rows: int
    first: int  # the time of its oldest view
    last: int
    token: str  # random, so that a rewritten block is a new one


class Change(NamedTuple):
    add: Mapping[Block, bytes] = {}
    remove: Iterable[Block] = ()
    sealed: tuple[bytes, bytes] | None = None  # the ids of the stream's entries, first and last, that `add` now holds
    removes_views: bool = False
    note: bytes = b""  # tells the models which views, if they are few


# ARGV: the labels that the plan saw, the sealed ids, whether views go, the number of interruptions that it saw, the
# note, and pairs of label and content ("" removes).
# Trimming would leave the entries' bytes in Redis's memory and files, so the stream is emptied and the rest put back.
_CHANGE = f"""
if (redis.call('GET', KEYS[4]) or '') ~= ARGV[5] then return 0 end
local seen = cjson.decode(ARGV[1])
if redis.call('HLEN', KEYS[1]) ~= #seen then return 0 end
for _, label in ipairs(seen) do
  if redis.call('HEXISTS', KEYS[1], label) == 0 then return 0 end
end
if ARGV[2] ~= '' then
  local first = redis.call('XRANGE', KEYS[2], '-', '+', 'COUNT', 1)[1]
  if not first or first[1] ~= ARGV[2] then return 0 end
  local rest = redis.call('XRANGE', KEYS[2], '(' .. ARGV[3], '+')
  redis.call('XTRIM', KEYS[2], 'MAXLEN', 0)
  for _, entry in ipairs(rest) do redis.call('XADD', KEYS[2], '*', unpack(entry[2])) end
end
for at = 7, #ARGV, 2 do
  if ARGV[at + 1] == '' then redis.call('HDEL', KEYS[1], ARGV[at])
  else redis.call('HSET', KEYS[1], ARGV[at], ARGV[at + 1]) end
end
if ARGV[4] == '1' then
  local number = redis.call('INCR', KEYS[3])
  if ARGV[6] ~= '' then
    redis.call('HSET', KEYS[5], number, ARGV[6])
    redis.call('EXPIRE', KEYS[5], {_NOTE_SECONDS})
  end
end
return 1
"""


decode = json.Decoder(Block).decode


def _key(site: SiteStore, shard: int) -> str:
    return site.shard_key(shard, "blocks")


def of_shard(site: SiteStore, shard: int) -> list[Block]:
    return sorted(map(decode, site.redis.hkeys(_key(site, shard))))


def of_site(site: SiteStore) -> list[Block]:
    return [block for shard in range(SHARDS) for block in of_shard(site, shard)]


def load(site: SiteStore, block: Block) -> bytes | None:
    """Return a block's bytes, or None if it has gone since it was listed."""
    content: bytes | None = site.redis.hget(_key(site, block.shard), json.encode(block))
    return content


def change(site: SiteStore, shard: int, plan: Callable[[list[Block]], Change]) -> None:
    """Apply, all at once, what `plan` makes of a shard's blocks. If another writer gets in first, plan again."""
    keys = [site.shard_key(shard, part) for part in ("blocks", "log", "removals", "interruptions", "notes")]
    while True:
        interruptions = site.redis.get(keys[3]) or ""
        held = of_shard(site, shard)
        planned = plan(held)
        edits = [(block, b"") for block in planned.remove] + list(planned.add.items())
        if not edits and planned.sealed is None:
            return
        seen = json.encode([json.encode(block).decode() for block in held])
        pairs = [part for block, content in edits for part in (json.encode(block), content)]
        facts = seen, *(planned.sealed or ("", "")), int(planned.removes_views), interruptions, planned.note
        if site.redis.eval(_CHANGE, len(keys), *keys, *facts, *pairs):
            return


def interrupt(site: SiteStore, shard: int) -> None:
    """Make every `change` that is under way plan again, so that none stores what has just been forbidden."""
    site.redis.write_even_if_full("INCR", site.shard_key(shard, "interruptions"))


def removals(site: SiteStore) -> int:
    """A number that goes up whenever views leave the log."""
    return sum(removals_by_shard(site))


def removals_by_shard(site: SiteStore) -> tuple[int, ...]:
    return tuple(int(site.redis.get(site.shard_key(shard, "removals")) or 0) for shard in range(SHARDS))


def notes(site: SiteStore, shard: int, numbers: Sequence[int]) -> list[bytes | None]:
    """The notes of a shard's removals, which are numbered from 1."""
    return list(site.redis.hmget(site.shard_key(shard, "notes"), list(numbers))) if numbers else []


def delete_notes(site: SiteStore) -> None:
    for shard in range(SHARDS):
        site.redis.delete(site.shard_key(shard, "notes"))


def remove(site: SiteStore, unwanted: Callable[[Block], bool]) -> None:
    for shard in range(SHARDS):
        change(site, shard, lambda held: Change(remove=filter(unwanted, held), removes_views=True))
