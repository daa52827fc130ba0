import pytest

from tests.rigs.logs import line


@pytest.mark.parametrize("agent", ["Mozilla/5.0", "Mozilla/4.0 (compatible;)", "mozilla/5.0 (compatible)"])
def test_a_bare_mozilla_names_no_browser(importer, agent):
    assert importer(line(0, "/a", agent=agent) + line(1, "/a", agent="Mozilla/5.0 (compatible; bingbot/2.0)")).kept == 1
    assert importer(line(2, "/a", agent=agent) + line(3, "/a")).dropped == {"robot": 1}


def test_an_api_is_no_page_wherever_it_is_mounted(importer):
    calls = ["//wp-json/wp/v2/users/", "/blog/wp-json/", "/index.php/wp-json/wp/v2", "/wp-json", "//.well-known/x"]
    importer("".join(line(at, url) for at, url in enumerate([*calls, "/wp-json-explained/", "//tea/"])))
    assert importer.views("url") == [("/wp-json-explained/",), ("/tea/",)]


def test_cloudflares_addresses_are_pointed_out(importer):
    edges = ["162.159.3.4", "172.71.0.9", "2a06:98c1::5", "198.41.200.1"]
    assert "Cloudflare" in importer("".join(line(0, "/a", address=edge) for edge in edges)).notes[0]
    assert not importer("".join(line(0, "/a", address=one) for one in ("172.72.0.1", "198.41.127.1"))).notes
