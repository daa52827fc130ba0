import httpx
import pytest

from tests.rigs.origin import Answer, page
from tests.rigs.product import until


@pytest.fixture(scope="module")
def site(module_origin, authority):
    return module_origin({"/": page("Home")}, authority)


@pytest.fixture(scope="module")
def running(module_start, site, authority):
    return module_start("serve", site.url, roles="proxy", origin_ca=authority.path)


def seen_by(site, client, **headers):
    client.post("/seen", headers={name.replace("_", "-"): value for name, value in headers.items()})
    return [asked for asked in site.asked if asked.path == "/seen"][-1].headers


def test_visitors_stay_on_the_proxy(site, running):
    cookies = ["a=1; Domain=localhost; Path=/", "b=2"]
    headers = {"Location": f"{site.url}/to?x=1", "Refresh": f"0; url={site.url}/r", "Set-Cookie": cookies}
    site.routes["/go"] = Answer(status=302, headers=headers)
    site.routes["/links"] = page("Links", f"{site.url}/a", "https://elsewhere.test/")
    moved = running.client().get("/go").headers
    assert (moved["location"], moved["refresh"]) == (f"{running.url}/to?x=1", f"0; url={running.url}/r")
    assert moved.get_list("set-cookie") == ["a=1; Path=/", "b=2"]
    links = running.client().get("/links").text
    assert f'href="{running.url}/a"' in links
    assert 'href="https://elsewhere.test/"' in links


def test_the_origin_sees_its_own_address(site, running):
    seen = seen_by(site, running.client(), Origin=running.url, Referer=f"{running.url}/form", X_Forwarded_Host="x.test")
    host = site.url.removeprefix("https://")
    assert (seen["Origin"], seen["Referer"]) == (site.url, f"{site.url}/form")
    assert (seen["Host"], seen.get_all("X-Forwarded-Host"), seen["X-Forwarded-Proto"]) == (host, [host], "https")


@pytest.mark.parametrize("foreign", ["https://evil.test", "{}.evil.test", "{}0", "null"])
def test_a_foreign_origin_stays_foreign(site, running, foreign):
    foreign = foreign.format(running.url)
    assert seen_by(site, running.client(), Origin=foreign)["Origin"] == foreign


def test_only_a_trusted_proxy_names_the_visitor(site, running):
    assert seen_by(site, running.client(), X_Forwarded_For="203.0.113.5")["X-Forwarded-For"] == "203.0.113.5"
    stranger = running.client(transport=httpx.HTTPTransport(local_address="127.0.0.2"))
    assert seen_by(site, stranger, X_Forwarded_For="203.0.113.5")["X-Forwarded-For"] == "127.0.0.2"


def test_a_host_header_cannot_write_into_pages(running):
    assert running.client().get("/", headers={"Host": 'x"><b>'}).status_code == 400


def test_an_untrusted_origin_is_refused(start, site):
    running = start("serve", site.url, roles="proxy")
    assert running.client().get("/").status_code == 502
    until(lambda: "failed: Certificate verify failed" in running.output)


def test_a_public_url_with_keep_host(start, origin):
    site = origin()
    site.routes["/go"] = Answer(status=301, headers={"Location": f"{site.url}/to"})
    public = f"http://localhost:{origin().port}"
    client = start("serve", site.url, "--public-url", public, roles="proxy", keep_host=True).client()
    assert client.get("/go").headers["location"] == f"{public}/to"
    seen = seen_by(site, client, Origin=public)
    assert (seen["Host"], seen["Origin"]) == (public.removeprefix("http://"), public)
