import pytest
import redis

from recommender.errors import FootpathError
from recommender.store import salts
from recommender.store.redis.connection import FORMAT, Store
from recommender.store.redis.durability import risks
from recommender.store.redis.local_server import PrivateRedis
from tests.rigs.product import until


@pytest.mark.parametrize("name", ["short", "a long näme, with spaces " * 6])
def test_the_last_to_leave_stops_it_and_the_data_stays(tmp_path, name):
    data = tmp_path / name
    data.mkdir()
    first, second = PrivateRedis(data).attached(), PrivateRedis(data).attached()
    store = Store(first.__enter__())
    store.redis.set("kept", "yes")
    with second:
        first.__exit__(None, None, None)
        assert store.redis.config_get("port", "appendfsync") == {"port": "0", "appendfsync": "always"}
        assert risks(store) == []
        assert not PrivateRedis(data).socket.stat().st_mode & 0o077
    with pytest.raises(redis.ConnectionError):
        store.redis.ping()
    with PrivateRedis(data).attached():
        assert store.redis.get("kept") == b"yes"


def test_without_redis_the_install_command_is_named(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(FootpathError, match="install redis"), PrivateRedis(tmp_path).attached():
        pass


def test_a_newer_format_is_refused(tmp_path):
    with PrivateRedis(tmp_path).attached() as url:
        Store(url).redis.set("footpath:format", FORMAT + 1)
        with pytest.raises(FootpathError, match="newer Footpath"):
            Store(url).check()


def test_yesterdays_salt_leaves_the_files(tmp_path):
    def on_disk():
        return any(salt in path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())

    with PrivateRedis(tmp_path).attached() as url:
        site, day = Store(url).site("site.test"), salts.today()
        salts.forget_before(site, day + 730)  # by a wrong clock
        salts.forget_before(site, day)
        until(lambda: not site.redis.info("persistence")["aof_rewrite_in_progress"])
        salt = salts.salt_of(site, day, b"the first proposal")
        assert salts.salt_of(site, day, b"another") == salt
        assert on_disk()
        salts.forget_before(site, day + 1)
        until(lambda: not site.redis.info("persistence")["aof_rewrite_in_progress"])
    assert not on_disk()
