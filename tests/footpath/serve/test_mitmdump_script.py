"""Footpath in a user's own mitmdump."""

import contextlib
import http.client
import socket
import ssl
import subprocess
import sys
import threading
from pathlib import Path
from types import SimpleNamespace

import httpx
import psutil
import pytest
from websockets.sync.client import connect
from websockets.sync.server import serve

from tests.rigs.front import free_port, listens
from tests.rigs.origin import page
from tests.rigs.pages import original
from tests.rigs.product import are_gone, environment, footpath, suggested, until, walk
from tests.rigs.raw_origin import PAGE, raw_origin

SITE = {"/": page("Home", "/a"), "/a": page("A", "/")}
USERS_ADDON = """
def response(flow):
    if not flow.response.stream:
        flow.response.headers["Read-Whole"] = str(len(flow.response.raw_content))
        flow.response.headers["Proxy-Connection"] = flow.request.headers.get("Proxy-Connection", "removed")

def websocket_message(flow):
    flow.websocket.messages[-1].text += "!"
"""


@contextlib.contextmanager
def mitmdump(folder, *flags, **settings):
    command = [Path(sys.executable).with_name("mitmdump"), "-q", "--set", f"confdir={folder}", *flags]
    variables = environment({"data": str(folder), "refresh_seconds": 0.2, **settings})
    with subprocess.Popen(command, env=variables, stdout=subprocess.DEVNULL) as process:
        try:
            yield process
        finally:
            process.terminate()


def is_healthy(url, **options):
    """Asks on a new connection, since one from before the script has started stays mitmproxy's."""
    return httpx.get(f"{url}/_footpath/health", trust_env=False, **options).text == '{"status":"ok"}'


@pytest.fixture(scope="module")
def script():
    return footpath("addon").stdout.strip()


def test_stock_mitmdump(tmp_path, origin, script):
    port, other_port, site, other = free_port(), free_port(), origin(SITE), origin(SITE)
    modes = ["--mode", f"reverse:{site.url}@127.0.0.1:{port}", "--mode", f"regular@127.0.0.1:{other_port}"]
    client = httpx.Client(base_url=f"http://127.0.0.1:{port}", trust_env=False)
    with mitmdump(tmp_path, *modes, "-s", script) as process:
        until(lambda: listens(port) and is_healthy(f"http://127.0.0.1:{port}"))
        assert "<script data-footpath" in client.get("/").text
        assert until(lambda: suggested(client, "/")) == ["/a"]
        walk(client, "/")
        assert httpx.get(other.url, proxy=f"http://127.0.0.1:{other_port}").text == SITE["/"]
        assert "X-Forwarded-For" not in other.asked[-1].headers
        site.close()
        assert is_healthy(f"http://127.0.0.1:{port}")
        children = psutil.Process(process.pid).children()
    assert are_gone(children)
    assert footpath("export", "--data", tmp_path).stdout.count("\n") == 1


@pytest.fixture(scope="module")
def stage(module_path, module_origin, authority, script):
    """The ports of two proxies, `stock` and `shared`. Both have the user's addon, and `shared` has Footpath too."""
    (module_path / "mine.py").write_text(USERS_ADDON)
    secure, other_secure = module_origin(SITE, authority), module_origin(SITE, authority)
    for site in (secure, other_secure):
        site.tls.set_alpn_protocols(["h2", "http/1.1"])
    with contextlib.ExitStack() as stack:
        plain, other_plain = stack.enter_context(raw_origin()), stack.enter_context(raw_origin())
        listing = ["-s", script, "--set", f"footpath_sites={plain}", "--set", f"footpath_sites={secure.url}"]
        ports = {"stock": free_port(), "shared": free_port()}
        for name, flags in {"stock": [], "shared": listing}.items():
            (module_path / name).mkdir()
            common = ["--mode", f"regular@127.0.0.1:{ports[name]}", "-s", module_path / "mine.py"]
            common += ["--set", f"ssl_verify_upstream_trusted_ca={authority.path}"]
            stack.enter_context(mitmdump(module_path / name, *common, *flags, origin_ca=authority.path))
        until(lambda: all(map(listens, ports.values())))
        until(lambda: is_healthy(plain, proxy=f"http://127.0.0.1:{ports['shared']}"))
        trust = ssl.create_default_context(cafile=module_path / "shared" / "mitmproxy-ca-cert.pem")
        trust.set_alpn_protocols(["h2", "http/1.1"])
        yield SimpleNamespace(
            **ports, plain=plain, other_plain=other_plain, secure=secure, other_secure=other_secure, trust=trust
        )


def answer_to(port, request):
    with socket.create_connection(("127.0.0.1", port), timeout=20) as connection:
        connection.sendall(request.encode())
        return connection.makefile("rb").read()


@pytest.mark.parametrize("path", ["/", "/hints", "/both", "/untidy", "/204", "/garbage", "/_footpath/health", "/ bad"])
def test_another_site_gets_the_very_bytes_that_it_would_without_footpath(stage, path):
    request = f"GET {stage.other_plain}{path} HTTP/1.1\r\nConnection: close\r\nProxy-Connection: close\r\n"
    request += f"Cookie: {'x' * 70_000 if path == '/' else ''}\r\n\r\n"
    assert answer_to(stage.shared, request) == answer_to(stage.stock, request) != b""


def test_on_one_connection_each_request_is_handled_by_its_site(stage, origin):
    other, connection = origin(SITE), http.client.HTTPConnection("127.0.0.1", stage.shared, timeout=20)
    connection.auto_open = False
    connection.connect()
    for path in ("/hints", "/trailers", "/both", "/untidy"):
        connection.request("GET", stage.plain + path)
        ours = connection.getresponse().read()
        assert original(ours) == PAGE != ours
        connection.request("GET", f"{other.url}/")
        theirs = connection.getresponse()
        assert (theirs.read().decode(), theirs.headers["Read-Whole"]) == (SITE["/"], str(len(SITE["/"])))
    connection.close()


def tunnel(stage, site):
    connection = socket.create_connection(("127.0.0.1", stage.shared), timeout=20)
    connection.sendall(f"CONNECT localhost:{site.port} HTTP/1.1\r\n\r\n".encode())
    assert connection.recv(1000).startswith(b"HTTP/1.1 200")
    return stage.trust.wrap_socket(connection, server_hostname="localhost")


def test_mitmproxy_opens_other_https_and_keeps_http2_for_it(stage):
    with tunnel(stage, stage.other_secure) as other, tunnel(stage, stage.secure) as ours:
        assert (other.selected_alpn_protocol(), ours.selected_alpn_protocol()) == ("h2", "http/1.1")
        ours.sendall(b"GET / HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n")
        assert b"<script data-footpath" in ours.makefile("rb").read()


def test_the_users_addon_still_sees_websocket_messages(stage):
    with serve(lambda peer: peer.send(peer.recv()), "127.0.0.1", 0) as echo:
        threading.Thread(target=echo.serve_forever, daemon=True).start()
        url = f"ws://127.0.0.1:{echo.socket.getsockname()[1]}"
        with connect(url, proxy=f"http://127.0.0.1:{stage.shared}") as connection:
            connection.send("hello")
            assert connection.recv(20) == "hello!!"


def test_the_pac_file_is_served(stage):
    pac = httpx.get(f"http://127.0.0.1:{stage.shared}/_footpath/proxy.pac", trust_env=False)
    assert '["127.0.0.1", "localhost"]' in pac.text


def test_a_password_guards_all_of_the_proxy(tmp_path, origin, script):
    port, site, other = free_port(), origin(SITE), origin(SITE)
    flags = ["--mode", f"regular@127.0.0.1:{port}", "-s", script, "--set", f"footpath_sites={site.url}"]
    with mitmdump(tmp_path, *flags, proxy_password="word"):
        until(lambda: listens(port) and httpx.get(site.url, proxy=f"http://127.0.0.1:{port}").status_code == 407)
        for login, status in (("", 407), ("footpath:word@", 200)):
            assert httpx.get(other.url, proxy=f"http://{login}127.0.0.1:{port}").status_code == status
