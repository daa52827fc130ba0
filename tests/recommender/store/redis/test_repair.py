import contextlib
import os

import pytest

from recommender.errors import FootpathError
from recommender.store.redis import repair
from recommender.store.redis.connection import Store
from recommender.store.redis.local_server import PrivateRedis
from tests.rigs.product import until

SET = b"*3\r\n$3\r\nSET\r\n$4\r\nlast\r\n$4\r\n"
TAILS = {
    "zeros": bytes(4096),
    "half a command": SET + b"to",
    "zeros for a value": SET + bytes(6),
    "zeros in a transaction": b"*1\r\n$5\r\nMULTI\r\n" + SET + b"torn\r\n" + bytes(100),
    "rubbish": b"\xff\xfe stale bytes\r\n",
}


@contextlib.contextmanager
def opened(data):
    with PrivateRedis(data).attached() as url:
        yield Store(url).redis


@pytest.fixture
def last(tmp_path):
    """The last file of a store that has one key from before a rewrite and one from after it."""
    with opened(tmp_path) as client:
        client.set("first", "kept")
        client.bgrewriteaof()
        until(lambda: not client.info("persistence")["aof_rewrite_in_progress"])
        client.set("last", "kept")
    return repair.last_file(tmp_path / "redis")


def copies(data):
    return sorted(path.read_bytes() for path in data.glob("redis/damaged/*"))


def test_a_torn_tail_is_cut_off_and_the_damaged_file_is_kept_for_a_week(tmp_path, last, clock):
    damaged = []
    for tail in TAILS.values():
        damaged.append(last.read_bytes() + tail)
        last.write_bytes(damaged[-1])
        with opened(tmp_path) as client:
            assert client.mget("first", "last") == [b"kept", b"kept"]
    assert copies(tmp_path) == sorted(damaged)
    clock(8)
    repair.discard_old_copies(tmp_path / "redis")
    assert copies(tmp_path) == []


def test_damage_before_the_end_is_left_alone(tmp_path, last):
    last.write_bytes(damaged := last.read_bytes() + bytes(100) + SET + b"more\r\n")
    with pytest.raises(FootpathError, match="redis-check-aof --fix"), opened(tmp_path):
        pass
    assert last.read_bytes() == damaged


def test_nothing_is_cut_until_the_copy_is_safe(tmp_path, last, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    last.write_bytes(damaged := last.read_bytes() + bytes(100))
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", full)
        with pytest.raises(FootpathError, match="No space left"), opened(tmp_path):
            pass
    assert (last.read_bytes(), copies(tmp_path)) == (damaged, [])
    with opened(tmp_path) as client:
        assert client.get("last") == b"kept"
