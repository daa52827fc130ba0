import http.client

import httpx
import pytest

from tests.rigs.origin import page


@pytest.fixture(scope="module")
def running(module_start, module_origin):
    site = module_origin({"/a/": page("A")})
    return module_start("serve", "--forward", f"{site.url}/a/", f"{site.url}/it's/", roles="proxy")


def test_start_up_names_the_home_page_first_and_says_what_is_fetched(running):
    assert running.output.startswith(f"Home       {running.url}/ ")
    assert "robots.txt" in running.output
    assert "at most 200 requests a second" in running.output


@pytest.mark.parametrize("through_proxy", [False, True])
def test_the_home_page_lists_the_folders(running, through_proxy):
    answer = running.client(proxy=running.url if through_proxy else None).get("/")
    for text in (f"{running.url}/_footpath/proxy.pac", "/a/</a>", "/it&#39;s/</a>", "Not read yet"):
        assert text in answer.text
    assert "frame-ancestors 'none'" in answer.headers["Content-Security-Policy"]
    assert "unsafe" not in answer.headers["Content-Security-Policy"]


def test_an_unknown_name_gets_only_the_pac_file(running):
    client = running.client(headers={"Host": "rebound.test", "Origin": "http://rebound.test"})
    assert [client.get(path).status_code for path in ("/", "/_footpath/home/progress")] == [421, 421]
    assert client.post("/_footpath/home/add", data={"address": "localhost:1"}).status_code == 421
    assert "PROXY rebound.test" in client.get("/_footpath/proxy.pac").text


@pytest.mark.parametrize(
    "headers", [{"Origin": "http://127.0.0.1:1"}, {"Origin": "null"}, {"Sec-Fetch-Site": "same-site"}]
)
def test_another_page_cannot_add_a_site(running, headers):
    answer = running.client().post("/_footpath/home/add", data={"address": "localhost:1"}, headers=headers)
    assert answer.status_code == 403
    assert not (running.data / "added-sites.txt").exists()


def test_mistakes_are_named(running):
    client = running.client()
    assert client.get("/nothing").status_code == 404
    assert client.get("/_footpath/home/add").status_code == 405
    assert client.get("/_footpath/home/certificate?name=mitmproxy-ca.pem").status_code == 404
    assert client.post("/_footpath/home/add", content=b"x" * 100_000).status_code == 413
    for typed, says in (("", "Give the address"), ("<b> x", "&lt;b&gt; x"), ("localhost:4", "keeps port 4")):
        answer = client.post("/_footpath/home/add", data={"address": typed})
        assert (answer.status_code, says in answer.text) == (400, True)
    own = client.post("/_footpath/home/add", data={"address": running.url.replace("127.0.0.1", "localhost")})
    assert "own address" in own.text


def test_no_tunnel_leads_to_the_proxy_itself(running):
    url = httpx.URL(running.url)
    connection = http.client.HTTPConnection(url.host, url.port, timeout=10)
    connection.set_tunnel(url.host, url.port)
    connection.request("GET", "/")
    with pytest.raises(ConnectionError):
        connection.getresponse()
