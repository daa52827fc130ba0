from proxy.tracking import rates
from proxy.tracking.rates import CrowdLimit
from tests.rigs.product import walk


def test_an_address_is_only_so_many_visitors_a_day(monkeypatch):
    limit = CrowdLimit(2)
    assert [limit.admits("2001:db8::1", visitor) for visitor in (1, 2, 3, 1)] == [True, True, False, True]
    assert not limit.admits("2001:db8::2", 3)
    assert limit.admits("192.0.2.1", 3)
    monkeypatch.setattr(rates, "today", lambda: 0)
    assert limit.admits("2001:db8::1", 3)


def test_when_memory_runs_short_the_quietest_address_is_forgotten(monkeypatch):
    monkeypatch.setattr(rates, "_MAX_PAIRS", 4)
    limit = CrowdLimit(2)
    assert all(limit.admits(address, visitor) for address in ("192.0.2.1", "192.0.2.2") for visitor in (1, 2))
    assert not limit.admits("192.0.2.1", 3)
    assert limit.admits("192.0.2.3", 1)
    assert (limit.admits("192.0.2.1", 3), limit.admits("192.0.2.2", 3)) == (False, True)


def test_forged_visitors_from_one_address_become_one(start, origin):
    running = start("serve", origin().url, roles="proxy", visitors_per_address=3)
    for number in range(10):
        walk(running.client(number, cookies={"footpath": f"{number:032x}"} if number % 2 else {}), "/")
    views = running.views()
    assert (len(views), len({view["visitor"] for view in views})) == (10, 4)
