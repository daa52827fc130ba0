import pytest
import redis

from recommender.store.heartbeats import Lease
from recommender.store.redis.connection import Store


def test_one_learner_holds_the_lease(site_store):
    first, second = Lease(site_store), Lease(site_store)
    assert [first.hold(), second.hold(), first.hold()] == [True, False, True]
    second.release()
    assert not second.hold()
    first.release()
    assert second.hold()


def test_a_lease_that_ran_out_is_lost_to_the_next_or_taken_again(site_store):
    first, second = Lease(site_store), Lease(site_store)
    for successor, other in ((first, second), (first, second), (second, first)):
        site_store.redis.delete(site_store.key("learner"))
        assert (successor.hold(), other.hold(), successor.hold()) == (True, False, True)
        assert site_store.redis.ttl(site_store.key("learner")) > 0


def test_a_lease_can_be_made_while_redis_is_away(tmp_path):
    lease = Lease(Store(f"unix://{tmp_path}/absent").site("example.org"))
    with pytest.raises(redis.ConnectionError):
        lease.hold()


def test_a_lease_from_a_clock_that_was_ahead_runs_out(site_store):
    site_store.redis.set(site_store.key("learner"), "a dead learner", ex=2 * 365 * 86_400)
    assert not Lease(site_store).hold()
    assert site_store.redis.ttl(site_store.key("learner")) <= 8
