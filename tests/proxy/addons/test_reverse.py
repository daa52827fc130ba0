import http.client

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


def test_other_headers_that_name_the_origin_are_mapped(site, running):
    def naming(url):
        link = f'<{url}/a>; rel=next; title="<{site.url}/t>, b", <https://elsewhere.test/?{site.url}>,<{url}>'
        return {"Link": link, "Content-Location": f"{url}/a?from={site.url}", "Access-Control-Allow-Origin": url}

    site.routes["/named"] = Answer(headers=naming(site.url))
    headers = running.client().get("/named").headers
    assert {name: headers[name] for name in naming("")} == naming(running.url)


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


def test_only_a_trusted_proxy_names_the_user(site, running):
    names = ["X-Forwarded-" + name for name in ("User", "Email", "Client-Cert", "Prefix", "Groups")]
    claims = dict.fromkeys([*names, "X-Forwarded-Port", "X-Forwarded-Ssl", "X-Real-IP", "Forwarded"], "claimed")
    seen = seen_by(site, running.client(), **claims)
    assert [name for name, value in seen.items() if value == "claimed"] == names
    assert seen["X-Real-IP"] == "127.0.0.1"
    stranger = running.client(transport=httpx.HTTPTransport(local_address="127.0.0.2"))
    stranger.headers["X_Forwarded_User"] = "claimed"  # CGI and WSGI read it as the other spelling
    assert "claimed" not in seen_by(site, stranger, **claims).values()


def sent_raw(running, head, body=b""):
    with running.connect() as connection:
        connection.sendall(head.replace("\n", "\r\n").encode() + b"\r\n\r\n" + body)
        response = http.client.HTTPResponse(connection)
        response.begin()
        return response.status


def test_what_concerns_the_visitors_connection_stays_behind(site, running):
    head = """POST /raw HTTP/1.1
Host: x
Connection: Upgrade, HTTP2-Settings, x-hop, X-Forwarded-For, Content-Length, Host
Upgrade: h2c
HTTP2-Settings: AAMAAABk
X-Hop: 1
Keep-Alive: 5
TE: trailers
Proxy-Connection: keep-alive
Proxy-Authorization: Basic YTpi
X-Folded: a
 b
Content-Length: 004"""
    assert sent_raw(running, head, b"body") == 404
    asked = site.asked[-1]
    assert (asked.body, asked.headers["Content-Length"], asked.headers["X-Folded"].split(" ")[0]) == (b"body", "4", "a")
    added = {"X-Forwarded-For", "X-Forwarded-Proto", "X-Forwarded-Host"}
    assert set(asked.headers) == {"Host", "Content-Length", "X-Folded", *added}


def test_max_forwards_counts_down(site, running):
    site.asked.clear()
    statuses = [sent_raw(running, f"OPTIONS / HTTP/1.1\nHost: x\nMax-Forwards: {hops}") for hops in (0, 3)]
    assert (statuses, [asked.headers["Max-Forwards"] for asked in site.asked]) == ([204, 200], ["2"])


def test_the_host_is_needed_and_an_absolute_target_overrides_it(site, running):
    site.routes["/on"] = Answer(status=302, headers={"Location": f"{site.url}/"})
    assert sent_raw(running, "GET / HTTP/1.1") == 400
    assert sent_raw(running, "GET / HTTP/1.0") == 200
    assert sent_raw(running, "GET http://a.test/on HTTP/1.1\nHost: b.test\nOrigin: http://a.test") == 302
    assert site.asked[-1].headers["Origin"] == site.url


def test_a_host_header_cannot_write_into_pages(running):
    assert running.client().get("/", headers={"Host": 'x"><b>'}).status_code == 400


def test_an_untrusted_origin_is_refused(start, site):
    running = start("serve", site.url, roles="proxy")
    assert running.client().get("/").status_code == 502
    until(lambda: "failed: Certificate verify failed" in running.output)


def test_keep_host_with_a_certificate_for_either_name(start, origin, authority):
    site, public = origin({}, authority), "https://site.test"
    site.routes["/go"] = Answer(status=301, headers={"Location": f"{site.url}/to"})
    authority.issue_cert("site.test").configure_cert(site.tls)
    running = start("serve", site.url, "--public-url", public, roles="proxy", keep_host=True, origin_ca=authority.path)
    assert running.client().get("/go").headers["location"] == f"{public}/to"
    site.routes["/scripted"] = page("Scripted", head="<script></script>")
    assert running.client().get("/scripted").text.count("<script data-footpath") == 1
    seen = seen_by(site, running.client(), Origin=public)
    assert (seen["Host"], seen["Origin"]) == ("site.test", public)
    authority.issue_cert("other.test").configure_cert(site.tls)
    assert running.client().get("/go", headers={"Host": "other.test"}).status_code == 502
    authority.issue_cert("localhost").configure_cert(site.tls)
    assert running.client().get("/go").status_code == 301
