import contextlib
import functools
import hashlib
import itertools
import os
import signal
import ssl
import threading
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import httpx
import pytest
import trustme
from websockets.sync.client import connect
from websockets.sync.server import serve

from tests.rigs.front import certificate, free_port, front, nginx, running, shipped
from tests.rigs.origin import Answer, page
from tests.rigs.pages import original
from tests.rigs.product import BROWSER, Running, footpath, report, until

NAVIGATE = {"Sec-Fetch-Mode": "navigate"}
SHARED = {"Cache-Control": "public, max-age=600"}
PAGE = page("Home", "/a")


only_nginx = pytest.mark.parametrize("stage", ["nginx"], indirect=True)


@contextlib.contextmanager
def set_up(server, folder, authority, site):
    """What `footpath setup` wrote, running over HTTPS. Caddy signs its own certificate."""
    port, listen = free_port(), f"127.0.0.1:{free_port()}"
    url, own = f"https://localhost:{port}", ["--certificate", certificate(folder, authority)] * (server == "nginx")
    done = footpath("setup", site.url, "--public-url", url, "--front", server, "--out", folder, *own, listen=listen)
    assert done.returncode == 0, done.stdout + done.stderr
    text = (folder / ("Caddyfile" if server == "caddy" else "nginx.conf")).read_text()
    with contextlib.ExitStack() as stack:

        def serve_again():
            made.running = Running(folder, "serve", listen=listen, roles="proxy")
            stack.callback(made.running.stop)
            made.running.wait()

        made = SimpleNamespace(server=server, site=site, port=port, serve_again=serve_again)
        serve_again()
        root = stack.enter_context(running(server, folder, text, port))
        options = {"verify": ssl.create_default_context(cafile=root or authority.path), "trust_env": False}
        headers = {"User-Agent": BROWSER.format(100)}
        made.web = stack.enter_context(httpx.Client(base_url=url, timeout=20, headers=headers, **options))
        yield made


@pytest.fixture(scope="module")
def stages(tmp_path_factory, authority, module_origin):
    with contextlib.ExitStack() as stack:
        yield functools.cache(
            lambda server: stack.enter_context(
                set_up(server, tmp_path_factory.mktemp(server), authority, module_origin({"/": PAGE, "/a": PAGE}))
            )
        )


@pytest.fixture(params=["caddy", "nginx"])
def stage(request, stages):
    stages(request.param).web.cookies.clear()
    return stages(request.param)


def added(stage, answer, ending=""):
    path = f"/{uuid.uuid4().hex}{ending}"
    stage.site.routes[path] = answer
    return path


def numbered(stage, headers, status=200):
    """A page that differs each time that the site is asked for it."""
    numbers = itertools.count()
    return added(stage, lambda _: Answer(page(f"Number {next(numbers)}"), status, headers))


def is_tracked(answer):
    return "<script data-footpath" in answer.raise_for_status().text


def test_a_page_comes_through_footpath_over_tls(stage):
    answer = stage.web.get("/", headers=NAVIGATE)
    assert is_tracked(answer)
    assert original(answer.content) == PAGE.encode()
    assert is_tracked(stage.web.get("/"))
    assert is_tracked(stage.web.get(added(stage, PAGE, "/Node.js"), headers=NAVIGATE))


def test_the_example_for_nginx_works_as_it_is_and_redirects_plain_http(tmp_path, authority):
    plain, pem = free_port(), certificate(tmp_path, authority)
    changes = {"listen 80": f"listen 127.0.0.1:{plain}", "listen 443": f"listen 127.0.0.1:{free_port()}"}
    changes |= dict.fromkeys(["listen [::]:80;", "listen [::]:443 ssl http2;"], "")
    changes |= dict.fromkeys(["/etc/ssl/site/fullchain.pem", "/etc/ssl/site/key.pem"], pem)
    with nginx(tmp_path, shipped("nginx.conf", changes | {"/var/cache/nginx-footpath": tmp_path / "cache"}), plain):
        answer = httpx.get(f"http://localhost:{plain}/a?b", trust_env=False)
    assert answer.headers["location"] == "https://localhost/a?b"


def test_a_site_that_speaks_https_is_verified(stage, tmp_path, authority, origin):
    trust = ssl.create_default_context(cafile=authority.path)
    for signer, status in ((authority, {200}), (trustme.CA(), {502, 503})):
        site, port = origin({"/": PAGE}, signer), free_port()
        with front(tmp_path, authority, port, f"127.0.0.1:{free_port()}", site.url, stage.server):
            assert httpx.get(f"https://localhost:{port}/", verify=trust, trust_env=False).status_code in status


@pytest.mark.parametrize(
    ("ending", "headers"),
    [("", {"Sec-Fetch-Mode": "no-cors"}), (".css", {}), (".zip", NAVIGATE), ("", {"Range": "bytes=1-", **NAVIGATE})],
)
def test_assets_go_straight_to_the_origin(stage, ending, headers):
    # Footpath would add to the site's Vary, and nginx adds one of its own.
    answer = stage.web.get(added(stage, Answer(PAGE, headers={"Vary": "Cookie"}), ending), headers=headers)
    assert answer.text == PAGE
    assert sorted(vary.partition(",")[0] for vary in answer.headers.get_list("vary")) == ["Cookie", "Sec-Fetch-Mode"]
    assert "cache-control" not in answer.headers


def test_navigations_with_other_modes_come_through_footpath(stage):
    accept = "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8"
    assert is_tracked(stage.web.get("/", headers={"Sec-Fetch-Mode": "same-origin", "Accept": accept}))
    assert is_tracked(stage.web.get("/", headers={"Sec-Fetch-Mode": "no-cors", "Sec-Purpose": "prefetch"}))
    assert not is_tracked(stage.web.get("/", headers={"Sec-Fetch-Mode": "same-origin"}))


@pytest.mark.parametrize("mode", ["navigate", "cors"])
def test_an_offer_to_switch_to_http_2_passes_in_neither_direction(stage, mode):
    offer = {"Upgrade": "h2,h2c", "Connection": "Upgrade"}
    answer = stage.web.get(added(stage, Answer(PAGE, headers=offer)), headers={"Sec-Fetch-Mode": mode, **offer})
    assert (answer.status_code, "upgrade" in answer.headers) == (200, False)
    assert "Upgrade" not in stage.site.asked[-1].headers


@pytest.mark.parametrize("headers", [{}, SHARED])
def test_it_confirms_no_copy_that_lacks_a_working_tracker(stage, headers):
    date = "Mon, 01 Jan 2024 00:00:00 GMT"
    path = added(stage, Answer(PAGE, headers={"Last-Modified": date, **headers}))
    for _ in range(2):
        assert is_tracked(stage.web.get(path, headers={"If-Modified-Since": date, **NAVIGATE}))


def test_the_site_is_not_asked_about_a_scripts_copy_that_has_the_tracker(stage):
    for etag, passes in [('"1"', True), ('W/"1-fps"', False)]:
        stage.web.get("/", headers={"Sec-Fetch-Mode": "cors", "If-None-Match": etag, "If-Modified-Since": "then"})
        assert [name in stage.site.asked[-1].headers for name in ("If-None-Match", "If-Modified-Since")] == [passes] * 2


def test_it_confirms_no_copy_with_an_old_nonce(stage):
    def answer(_):
        return Answer(PAGE, headers={"ETag": '"1"', "Content-Security-Policy": f"script-src 'nonce-{uuid.uuid4()}'"})

    path = added(stage, answer)
    etag = stage.web.get(path, headers=NAVIGATE).headers["etag"]
    assert is_tracked(stage.web.get(path, headers={"If-None-Match": etag, **NAVIGATE}))


@pytest.mark.parametrize("mode", ["navigate", "cors"])
def test_the_site_sees_the_same_true_headers_on_both_ways(stage, mode):
    names = [f"X-Forwarded-{name}" for name in "For Host Port User Email Client-Cert Prefix".split()]
    forged = dict.fromkeys([*names, "X-Real-IP", "Forwarded"], "192.0.2.9")
    stage.web.get("/", headers={"Sec-Fetch-Mode": mode, "X-Forwarded-Proto": "http", **forged})
    seen = stage.site.asked[-1].headers
    assert "192.0.2.9" not in str(seen)
    assert (seen["X-Forwarded-For"], seen["X-Forwarded-Proto"]) == ("127.0.0.1", "https")
    assert seen["Host"] == seen["X-Forwarded-Host"] == f"localhost:{stage.port}"


@only_nginx
def test_a_page_that_the_site_allows_is_cached_and_never_given_to_a_script(stage):
    path = numbered(stage, SHARED)
    first, second = (stage.web.get(path, headers=NAVIGATE) for _ in range(2))
    assert is_tracked(second)
    assert first.text == second.text
    for scripted in ({"Sec-Fetch-Mode": "cors"}, {"X-Requested-With": "XMLHttpRequest"}):
        assert not is_tracked(stage.web.get(path, headers=scripted))
    assert stage.web.get(path, headers=NAVIGATE).text == first.text


@pytest.mark.parametrize(
    "headers",
    [
        {},
        {"Last-Modified": "Mon, 01 Jan 2024 00:00:00 GMT"},
        {"Cache-Control": "private, max-age=600"},
        {"Cache-Control": ["max-age=600", "private"]},
        {"Cache-Control": "max-age=600, no-store"},
        {"Cache-Control": "max-age=600, no-cache"},
        {"Expires": "Fri, 01 Jan 2100 00:00:00 GMT", "Cache-Control": "private"},
        {**SHARED, "Set-Cookie": "session=1"},
        {**SHARED, "Vary": "*"},
    ],
)
@only_nginx
def test_other_pages_are_not_cached(stage, headers):
    path = numbered(stage, headers)
    stage.web.get(path, headers=NAVIGATE)
    stage.web.cookies.clear()
    assert "Number 1" in stage.web.get(path, headers=NAVIGATE).text


@pytest.mark.parametrize("login", [{"Authorization": "Basic YTpi"}, {"Cookie": "session=1"}, {"Cookie": "0"}])
@only_nginx
def test_a_signed_in_visitor_neither_fills_the_cache_nor_reads_it(stage, login):
    path = numbered(stage, SHARED)
    for number, headers in [(0, login), (1, {}), (2, login), (1, {})]:
        assert f"Number {number}" in stage.web.get(path, headers=NAVIGATE | headers).text


@only_nginx
def test_the_sites_own_vary_is_obeyed(stage):
    path = numbered(stage, {**SHARED, "Vary": ["Accept-Language", "Accept-Encoding"]})
    for number, language in [(0, "de"), (1, "fr"), (0, "de")]:
        assert f"Number {number}" in stage.web.get(path, headers={"Accept-Language": language, **NAVIGATE}).text


def test_revalidation_reaches_the_site_and_its_304_is_not_cached(stage):
    def answer(asked):
        known = asked.headers["If-None-Match"] == '"1"'
        return Answer(b"" if known else PAGE, 304 if known else 200, {"ETag": '"1"', **SHARED})

    path = added(stage, answer)
    assert stage.web.get(path, headers={"If-None-Match": 'W/"1-fps"', **NAVIGATE}).status_code == 304
    assert is_tracked(stage.web.get(path, headers=NAVIGATE))


@pytest.mark.parametrize("status", [403, 404, 418, 502])
def test_the_sites_errors_pass_and_are_asked_for_once(stage, status):
    answer = stage.web.get(numbered(stage, {}, status), headers=NAVIGATE)
    assert (answer.status_code, "Number 0" in answer.text) == (status, True)


def test_footpaths_answers_are_each_visitors_own(stage):
    def state():
        return stage.web.get("/_footpath/suggest?url=/").json()["visitor"]

    assert state() == "anonymous"
    assert "Secure" in stage.web.post("/_footpath/consent", json={"choice": "remember"}).headers["set-cookie"]
    assert state() == "remembered"
    stage.web.cookies.clear()
    assert state() == "anonymous"
    assert stage.web.post("/_footpath/events", json=[report("/")]).status_code == 204
    assert stage.web.get("/_footpath/is-up").status_code == 404


def test_an_event_stream_is_not_held_back(stage):
    heard = threading.Event()

    def events():
        yield b"data: 1\n\n"
        yield b"data: heard\n\n" if heard.wait(10) else b"data: held back\n\n"

    path = added(stage, lambda _: Answer(events(), headers={"Content-Type": "text/event-stream"}))
    with stage.web.stream("GET", path, headers={"Accept": "text/event-stream"}) as answer:
        lines = filter(None, answer.iter_lines())
        assert next(lines) == "data: 1"
        heard.set()
        assert next(lines) == "data: heard"


def test_a_large_upload_arrives_whole(stage):
    body = os.urandom(1 << 20) * 30
    path = added(stage, lambda asked: hashlib.sha256(asked.body).hexdigest())
    assert stage.web.post(path, content=body, headers=NAVIGATE).text == hashlib.sha256(body).hexdigest()


def test_a_websocket_passes(stage, tmp_path, authority):
    port, trust = free_port(), ssl.create_default_context(cafile=authority.path)
    # This client reads and writes one TLS socket from two threads, which may race with TLS 1.3's late session tickets.
    trust.maximum_version = ssl.TLSVersion.TLSv1_2
    with serve(lambda peer: peer.send(peer.recv().upper()), "127.0.0.1", 0) as echo:
        threading.Thread(target=echo.serve_forever, daemon=True).start()
        with (
            front(
                tmp_path,
                authority,
                port,
                stage.running.url,
                f"http://127.0.0.1:{echo.socket.getsockname()[1]}",
                stage.server,
            ),
            connect(f"wss://localhost:{port}/chat", ssl=trust, proxy=None) as socket,
        ):
            socket.send("hello")
            assert socket.recv(10) == "HELLO"


def test_the_site_stays_up_while_footpath_is_frozen_or_dead(stage):
    web, worker = stage.web, stage.running.child("proxy")

    def site_works():
        untracked = web.get("/", headers=NAVIGATE)
        assert (untracked.text, untracked.headers["cache-control"]) == (PAGE, "no-cache")
        script = web.get("/_footpath/tracker.js")  # nginx keeps a copy, and Caddy soon gives up
        assert script.content == tracker if stage.server == "nginx" else script.is_server_error
        path = added(stage, lambda asked: asked.body)
        assert web.post(path, content=b"order", headers=NAVIGATE).text == "order"
        assert stage.site.paths().count(path) == 1

    tracker = web.get("/_footpath/tracker.js").raise_for_status().content
    assert is_tracked(web.get("/"))
    os.kill(worker, signal.SIGSTOP)
    try:
        time.sleep(2.1 if stage.server == "nginx" else 3.5)  # for so long, it may still trust the last health check
        site_works()
    finally:
        os.kill(worker, signal.SIGCONT)
    until(lambda: is_tracked(web.get("/")))

    # A page that is in flight when Footpath dies is fetched again, from the site.
    killed = threading.Event()
    slow = added(stage, lambda _: killed.wait(20) and PAGE)
    with ThreadPoolExecutor() as pool:
        in_flight = pool.submit(web.get, slow, headers=NAVIGATE)
        until(lambda: slow in stage.site.paths())
        os.kill(worker, signal.SIGKILL)
        stage.running.stop()
        killed.set()
        assert in_flight.result().text == PAGE
    site_works()
    stage.serve_again()
    until(lambda: is_tracked(web.get("/")))


def test_a_post_that_the_site_drops_is_not_repeated(stage):
    def drop(_):
        raise ConnectionError

    path = added(stage, drop)
    stage.web.get("/", headers={"Sec-Fetch-Mode": "cors"})  # nginx is readiest to retry on a kept connection
    assert stage.web.post(path, content=b"order", headers=NAVIGATE).status_code == 502
    assert stage.site.paths().count(path) == 1


@pytest.mark.parametrize("server", ["caddy", "nginx"])
def test_beside_a_static_site_only_footpaths_routes_are_served(server, tmp_path, authority, origin, start):
    site, port, listen = origin({"/": PAGE, "/a": PAGE}), free_port(), f"127.0.0.1:{free_port()}"
    url, flags = f"https://localhost:{port}", ["--front", server, "--certificate", certificate(tmp_path, authority)]
    done = footpath("setup", site.url, "--beside", url, "--out", tmp_path, *flags, listen=listen)
    assert f'<script src="{url}/_footpath/tracker.js" defer>' in done.stdout, done.stderr
    text = (tmp_path / ("Caddyfile" if server == "caddy" else "nginx.conf")).read_text()
    product = start("serve", listen=listen, roles="proxy")
    options = {"verify": ssl.create_default_context(cafile=authority.path), "trust_env": False}
    headers = {"Origin": site.url, "Sec-Fetch-Site": "cross-site", "User-Agent": BROWSER.format(100)}
    with running(server, tmp_path, text, port), httpx.Client(base_url=url, **options) as web:
        assert [web.get(path).status_code for path in ("/_footpath/tracker.js", "/")] == [200, 404]
        answer = web.post("/_footpath/events", json=[report("/a")], headers=headers)
    assert answer.headers["access-control-allow-origin"] == site.url
    assert [view["url"] for view in product.views()] == ["/a"]
