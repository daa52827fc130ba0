import pytest

from footpath.doctor.store import check_store
from recommender.settings import Settings
from recommender.store.redis.connection import Store
from recommender.store.redis.local_server import PrivateRedis
from tests.rigs.front import free_port


@pytest.fixture
def server(tmp_path):
    with PrivateRedis(tmp_path).attached() as url:
        yield Store(url)


def found(url):
    return [(finding.level, finding.message) for finding in check_store(Settings(redis=url))]


def test_a_sound_redis_passes_and_is_left_as_it_was(server):
    keys = server.redis.keys()
    assert [level for level, _ in found(server.url) + found("")] == ["ok", "ok"]
    assert server.redis.keys() == keys


@pytest.mark.parametrize(
    ("changes", "remedy"),
    [
        (("appendfsync", "everysec"), "appendfsync to always"),
        (("appendonly", "no"), "appendonly to yes"),
        (("maxmemory", "1gb", "maxmemory-policy", "allkeys-lru"), "noeviction"),
        (("maxmemory", "1"), "Raise maxmemory"),
    ],
)
def test_a_setting_that_can_lose_data_is_a_warning(server, changes, remedy):
    server.redis.config_set(*changes)
    ((level, message),) = found(server.url)
    assert (level, remedy in message) == ("warning", True)


def test_a_redis_out_of_reach_is_a_problem_and_its_password_is_not_shown():
    ((level, message),) = found(f"redis://:hunter2@127.0.0.1:{free_port()}")
    assert (level, "hunter2" in message) == ("problem", False)
    assert found("nonsense")[0][0] == "problem"
