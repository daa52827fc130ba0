"""Several sites in one process, told apart by Host."""

import json
import socket
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

from tests.rigs.origin import Answer, page
from tests.rigs.product import ALL_ROLES, suggested, until


def routes(subject):
    text = f"<p>{f'All about {subject}, in a sentence of some length. ' * 20}</p>"
    pages = {f"/{name}": page(f"{subject} {name}", "/", body=f"{text}<p>{name * 9} {name}</p>") for name in "ab"}
    return pages | {"/": page(subject, "/a", "/b"), "/old": Answer(status=302, headers={"Location": "/a"})}


@pytest.fixture(scope="module")
def two(module_origin, module_start, module_path, authority):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    tea, bikes = module_origin(routes("Tea"), authority), module_origin(routes("Bikes"))
    sites = [
        {"origin": tea.url, "public_url": f"http://localhost:{port}", "origin_ca": authority.path},
        {"origin": bikes.url, "public_url": f"http://127.0.0.1:{port}", "exclude": ["/b"], "panel": "floating"},
    ]
    tables = ("[[sites]]\n" + "".join(f"{key} = {json.dumps(value)}\n" for key, value in one.items()) for one in sites)
    (module_path / "footpath.toml").write_text("".join(tables))
    running = module_start("serve", listen=f"127.0.0.1:{port}", roles=ALL_ROLES)
    return SimpleNamespace(running=running, tea=sites[0]["public_url"], bikes=sites[1]["public_url"], origins=sites)


def test_each_site_has_its_own_pages_suggestions_settings_and_views(two, visitor):
    client = two.running.client()
    until(lambda: suggested(two.running.client(headers={"Host": two.tea.removeprefix("http://")}), "/a") == ["/b"])
    until(lambda: suggested(client, "/") == ["/a"])
    tab = visitor(two.tea)
    tab.goto("/a")
    expect(tab.locator('[data-section="next"] a')).to_contain_text(["Tea b"])
    tab.goto(two.bikes)
    expect(tab.locator('[data-section="next"] a')).to_contain_text(["Bikes a"])
    assert "data-footpath" not in client.get("/b", headers={"Accept": "text/html"}).text
    for name, url in (("localhost", "/a"), ("127.0.0.1", "/")):
        assert {view["url"] for view in until(lambda: two.running.views(name))} == {url}  # noqa: B023
        assert two.running.admin().get("/api/overview", params={"site": name}).json()["site"] == name
    assert not tab.problems


def test_one_connection_may_carry_every_site_and_another_host_is_refused(two):
    client = two.running.client()
    for host, subject in [("localhost", "Tea"), ("127.0.0.1", "Bikes"), ("www.LOCALHOST.:80", "Tea")] * 2:
        assert f"<h1>{subject} a</h1>" in client.get("/a", headers={"Host": host}).text
    for path in ("/a", "/_footpath/suggest?url=/"):
        assert client.get(path, headers={"Host": "other.test"}).status_code == 421
    assert client.get("/_footpath/health", headers={"Host": "10.0.0.7"}).json() == {"status": "ok"}


def test_sites_at_one_address_share_neither_a_connection_nor_trust(origin, start, authority):
    server = origin(routes("Tea"), authority)
    trusting = {"origin": server.url, "public_url": "http://a.test", "origin_ca": authority.path}
    running = start("serve", sites=[trusting, {"origin": server.url, "public_url": "http://b.test"}], roles="proxy")
    client = running.client()
    statuses = [client.get("/a", headers={"Host": f"{name}.test"}).status_code for name in "abab"]
    assert statuses == [200, 502, 200, 502]


def test_one_sites_login_is_never_shown_to_another(origin, start):
    def for_members(text):
        return lambda asked: text if asked.headers["Cookie"] == "member=1" else Answer(status=401)

    club = origin({url: for_members(text) for url, text in routes("Club").items()})
    sites = [{"origin": club.url, "crawl_headers": {"Cookie": "member=1"}}]
    sites.append({"origin": origin(routes("Shop")).url.replace("127.0.0.1", "localhost")})
    running = start("serve", sites=sites)
    until(
        lambda: suggested(running.client(headers={"Host": "stats.test", "Origin": club.url, "Cookie": "member=1"}), "/")
    )
    at_the_shop = running.client(headers={"Host": "localhost", "Cookie": "shop=secret"})
    for headers in ({"Origin": club.url}, {"Sec-Fetch-Site": "same-origin"}, {}):
        assert "Club" not in at_the_shop.get("/_footpath/suggest?url=/&site=127.0.0.1", headers=headers).text
    assert "shop=secret" not in [asked.headers["Cookie"] for asked in club.asked]
