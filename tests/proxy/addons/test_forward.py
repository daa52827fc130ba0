import ssl

import httpx
import pytest

from tests.rigs.origin import page
from tests.rigs.product import footpath, report, suggested, until

HOME = page("Home", "/a")


@pytest.fixture(scope="module")
def secure(module_origin, authority):
    return module_origin({"/": HOME, "/a": page("A")}, authority)


@pytest.fixture(scope="module")
def plain(module_origin):
    return module_origin({"/": HOME})


@pytest.fixture(scope="module")
def running(module_start, secure, plain, authority):
    return module_start("serve", "--forward", secure.url, plain.url, origin_ca=authority.path, proxy_password="pä ss")


def through(running, base_url, trust=None, password="pä ss"):
    trust = ssl.create_default_context(cafile=trust or running.data / "authority" / "footpath-ca.pem")
    proxy = httpx.Proxy(running.url, auth=("footpath", password))
    return httpx.Client(base_url=base_url, proxy=proxy, verify=trust, trust_env=False)


def test_a_listed_site_is_opened_and_its_visitor_remembered(running, secure):
    client = through(running, secure.url)
    assert "<script data-footpath" in client.get("/").text
    assert until(lambda: suggested(client, "/")) == ["/a"]
    client.post("/_footpath/events", json=[report("/")]).raise_for_status()
    assert [view["remembered"] for view in running.views(secure.url)] == [True]
    assert "never awaited" not in running.output


def test_a_listed_plain_site_is_rewritten_and_never_sees_the_password(running, plain):
    assert "<script data-footpath" in through(running, plain.url).get("/?mine").text
    assert "Proxy-Authorization" not in next(asked for asked in plain.asked if asked.path == "/?mine").headers


def test_other_sites_are_untouched(running, origin, authority):
    for other in (origin({"/": HOME}, authority), origin({"/": HOME})):
        client = through(running, other.url, trust=authority.path)
        assert client.get("/").text == HOME
        assert client.get("/_footpath/health").status_code == 404


def test_a_wrong_password_opens_nothing(running, origin, secure):
    other = origin()
    assert through(running, other.url, password="wrong").post("/", content=b"x" * 200_000).status_code == 407
    with pytest.raises(httpx.ProxyError, match="407"):
        through(running, secure.url, password="wrong").get("/")
    assert not other.asked


def test_start_up_explains_the_proxy_and_the_certificate(running):
    for word in ("proxy.pac", "footpath-ca.pem", "Trust", "Remove"):
        assert word in running.output
    script = running.client().get("/_footpath/proxy.pac").text
    assert '["127.0.0.1", "localhost"]' in script
    assert f"PROXY {running.url.removeprefix('http://')}" in script


def test_off_loopback_a_password_is_demanded(tmp_path, plain):
    done = footpath("serve", "--forward", plain.url, "--listen", "0.0.0.0:0", "--data", tmp_path)
    assert done.returncode == 1
    assert done.stderr == "footpath: Off loopback, forward mode needs a password. Set FOOTPATH_PROXY_PASSWORD.\n"
