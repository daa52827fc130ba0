from proxy.tracking import rates
from proxy.tracking.rates import CrowdLimit


def test_an_address_is_only_so_many_visitors_a_day(monkeypatch):
    limit = CrowdLimit(2)
    assert [limit.admits("2001:db8::1", visitor) for visitor in (1, 2, 3, 1)] == [True, True, False, True]
    assert not limit.admits("2001:db8::2", 3)
    assert limit.admits("192.0.2.1", 3)
    monkeypatch.setattr(rates, "today", lambda: 0)
    assert limit.admits("2001:db8::1", 3)
