"""A consistent reading of one shard of the view log: the labels of its blocks, and the reports in its stream."""

from typing import NamedTuple, Self

import polars as pl

from recommender.store.redis.connection import SiteStore
from recommender.store.views import blocks, log
from recommender.store.views.blocks import Block
from recommender.store.views.columns import SCHEMA
from recommender.store.views.reported import table_of

_ENTRIES_PER_READ = 2000
_MAX_CHUNKS = 20
# One script, so that no report is sealed between the reads. Sealing gives the stream another first entry.
# ARGV: the ids of the first and last entries that were read before.
_LOOK = f"""
local first = redis.call('XRANGE', KEYS[1], '-', '+', 'COUNT', 1)[1]
first = first and first[1] or ''
local from = first == ARGV[1] and '(' .. ARGV[2] or '-'
local entries = redis.call('XRANGE', KEYS[1], from, '+', 'COUNT', {_ENTRIES_PER_READ})
return {{first, entries, redis.call('HKEYS', KEYS[2]), redis.call('GET', KEYS[3]) or 0}}
"""


class Shard(NamedTuple):
    number: int
    blocks: tuple[Block, ...] = ()
    reports: pl.DataFrame = pl.DataFrame(schema=SCHEMA)
    first: bytes = b""  # the ids of the stream's entries
    last: bytes = b"0"
    removals: int = 0

    def renewed(self, site: SiteStore) -> Self:
        """Return the shard as it is now. Of the stream, only what is new is read."""
        keys = [site.shard_key(self.number, part) for part in ("log", "blocks", "removals")]
        now = self
        while True:
            first, entries, labels, removals = site.redis.eval(_LOOK, len(keys), *keys, now.first, now.last)
            if first != now.first:
                now = now._replace(reports=now.reports.clear(), first=first, last=b"0")
            if entries:
                new = table_of([report for _, (_, entry) in entries for report in log.decode(entry)])
                reports = pl.concat([now.reports, new], rechunk=now.reports.n_chunks() > _MAX_CHUNKS)
                now = now._replace(reports=reports, last=entries[-1][0])
            if len(entries) < _ENTRIES_PER_READ:
                return now._replace(blocks=tuple(sorted(map(blocks.decode, labels))), removals=int(removals))
