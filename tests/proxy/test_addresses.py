import pytest

from proxy.addresses import TrustedProxies, map_cookie


@pytest.mark.parametrize(
    ("peer", "forwarded_for", "visitor"),
    [
        ("203.0.113.5", "198.51.100.1", "203.0.113.5"),
        ("127.0.0.1", "", "127.0.0.1"),
        ("127.0.0.1", "198.51.100.1, 203.0.113.5, 192.0.2.7", "203.0.113.5"),
        ("::ffff:127.0.0.1", "[2001:db8::1]:443", "2001:db8::1"),
        ("127.0.0.1", "203.0.113.5:5000", "203.0.113.5"),
        ("127.0.0.1", "unknown", "127.0.0.1"),
    ],
)
def test_visitor(peer, forwarded_for, visitor):
    assert TrustedProxies(["127.0.0.1", "192.0.2.0/24"]).visitor(peer, forwarded_for) == visitor


@pytest.mark.parametrize(
    ("domain", "public", "kept"),
    [
        ("app.site.test", "www.site.test", False),
        (".Site.test", "localhost", False),
        ("site.test", "www.site.test", True),
        ("other.test", "www.site.test", True),
    ],
)
def test_cookie_domain(domain, public, kept):
    cookie = f"a=b; Domain={domain}; Path=/"
    assert map_cookie(cookie, "app.site.test", public) == (cookie if kept else "a=b; Path=/")
