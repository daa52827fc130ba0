"""A whole store as one file, which fits any version of Redis, single or clustered.

The file is gzip of MessagePack records, each after its length: a header, pieces of keys, and an end mark.
"""

import gzip
import re
import zlib
from collections.abc import Iterator
from itertools import batched
from pathlib import Path
from typing import IO, Any

import msgspec
from msgspec import msgpack

from recommender.errors import FootpathError
from recommender.store.redis.client import Client
from recommender.store.redis.connection import FORMAT, SHARDS, Store

_HEADER = ["footpath backup", FORMAT]
_END = ["end"]
_SITES = b"footpath:sites"
# These can be made again. Keys that expire, such as the day's salt, must not outlive their time in a backup.
_LEFT_OUT = re.compile(rb"footpath:(heartbeats|format|\{.*\}:(snapshot|scrubbed))")
_AT_ONCE = 200


def write_backup(store: Store, file: IO[bytes]) -> None:
    client = store.redis
    wanted = [key for key in _keys(store) if not _LEFT_OUT.fullmatch(key) and client.ttl(key) == -1]
    # A stream may be sealed into a block that does not exist yet, so each is followed by its shard's blocks.
    streams = sorted(key for key in wanted if key.endswith(b"}:log"))
    rest = {*wanted, *(key.removesuffix(b"log") + b"blocks" for key in streams)} - {*streams, _SITES}
    with gzip.GzipFile(fileobj=file, mode="wb", compresslevel=3) as out:
        pieces = (piece for key in [*streams, *sorted(rest), _SITES] for piece in _pieces(client, key))
        for records in ([_HEADER], pieces, [_END]):
            for record in records:
                encoded = msgpack.encode(record)
                out.write(len(encoded).to_bytes(4) + encoded)


def _keys(store: Store) -> set[bytes]:
    """List the keys twice, since one that moves between a cluster's nodes can slip past a scan."""

    def scan() -> set[bytes]:
        return {key for server in store.redis.servers() for key in server.scan_iter("footpath:*", count=1000)}

    first = scan()
    for site in map(store.site, store.site_names()):
        for prefix in (site.key(""), *(site.shard_key(shard, "") for shard in range(SHARDS))):
            store.redis.exists(prefix, f"{prefix}absent")  # answered only once their slot is at rest
    return first | scan()


def _pieces(client: Client, key: bytes) -> Iterator[list[Any]]:
    """Records of the command that writes a piece of the key, the key, and that command's other arguments."""
    match client.type(key):
        case b"string":
            yield ["SET", key, client.get(key)]
        case b"set":
            yield ["SADD", key, *client.smembers(key)]
        case b"zset":
            for member, score in client.zscan_iter(key):
                yield ["ZADD", key, score, member]
        case b"stream":
            yield from (["XADD", key, "*", b"v", fields[b"v"]] for _, fields in client.xrange(key))
        case b"hash" if key.endswith(b"}:blocks"):
            yield from _blocks(client, key)
        case b"hash":
            for pairs in batched(client.hscan_iter(key, count=_AT_ONCE), _AT_ONCE):
                yield ["HSET", key, *(part for pair in pairs for part in pair)]


def _blocks(client: Client, key: bytes) -> Iterator[list[Any]]:
    """Copy a shard's blocks, again and again until the copy matches: they may be replaced meanwhile."""
    written: set[bytes] = set()
    while (held := set(client.hkeys(key))) != written:
        for label in written - held:
            yield ["HDEL", key, label]
        written &= held
        for label in held - written:
            if (content := client.hget(key, label)) is not None:
                yield ["HSET", key, label, content]
                written.add(label)


def restore(store: Store, path: Path) -> None:
    if names := store.site_names():
        raise FootpathError(f"The store already holds {', '.join(names)}. Restore into an empty --data or --redis.")
    for _ in _commands(path):  # all of it is checked before any is written
        pass
    # The list of sites comes last, so a restore that was interrupted can be run again.
    for commands in batched(_commands(path), 20):
        store.redis.write_safely(commands)


def _commands(path: Path) -> Iterator[tuple[Any, ...]]:
    try:
        with gzip.open(path) as file:
            if (header := _record(file))[:1] != _HEADER[:1]:
                raise ValueError
            if header[1] > FORMAT:
                raise FootpathError(f"{path} is from a newer Footpath. Upgrade to restore it.")
            while (record := _record(file)) != _END:
                name, key = record[:2]
                if name not in ("SET", "SADD", "ZADD", "XADD", "HSET", "HDEL") or not key.startswith(b"footpath:"):
                    raise ValueError
                yield tuple(record)
            file.read()  # gzip checks its sum at the end
    except FileNotFoundError:
        raise FootpathError(f"There is no file {path}.") from None
    except (OSError, EOFError, ValueError, TypeError, zlib.error, msgspec.DecodeError):
        raise FootpathError(f"{path} is not a whole backup from `footpath backup`. Nothing was restored.") from None


def _record(file: gzip.GzipFile) -> list[Any]:
    return msgpack.decode(file.read(int.from_bytes(file.read(4))), type=list)
