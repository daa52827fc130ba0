"""Who gets in, and how the dashboard starts."""

import asyncio
import re
import signal
import socket
from pathlib import Path

import httpx
import psutil
import pytest

from footpath.dashboard.pages import PAGES
from footpath.serve import startup
from recommender.settings import Settings
from recommender.store.redis.local_server import PrivateRedis
from tests.rigs.origin import page
from tests.rigs.product import ALL_ROLES, footpath, invoke, until, walk

NAMES = [each.name for each in PAGES]


@pytest.fixture(scope="module")
def running(module_start, module_origin):
    site = module_origin({"/": page("Home", "/telltale"), "/telltale": page("Telltale")})
    running = module_start("serve", site.url, roles=ALL_ROLES, admin_hosts="stats.example.org")
    walk(running.client(), "/", "/telltale")
    return running


@pytest.fixture
def stranger(running):
    with httpx.Client(base_url=running.admin_url, trust_env=False, timeout=30) as client:
        yield client


def test_the_token_is_kept_for_the_owner_and_never_printed(running):
    file = running.data / "admin-token"
    assert file.stat().st_mode & 0o777 == 0o600
    assert file.read_text().strip() not in running.output
    assert running.output.index("Dashboard  http://") < running.output.index("Ctrl-C")


def test_api_pages_lists_the_sites_pages(running):
    found = until(lambda: (pages := running.admin().get("/api/pages").json()["pages"])[1:] and pages)
    assert [(each["url"], each["views"]) for each in found] == [("/", 1), ("/telltale", 1)]


@pytest.mark.parametrize("name", NAMES)
def test_signed_out_nothing_shows(stranger, name):
    for address in (f"/{name}", f"/{name}.csv", f"/s/key/{name}", f"/s/key/api/{name}"):
        text = stranger.get(address).text
        assert "<h1>Sign in</h1>" in text
        assert "telltale" not in text.lower()
    assert stranger.get(f"/api/{name}").status_code == 401


@pytest.mark.parametrize("header", [b"", b"Bearer", b"Bearer wrong", "Bearer é".encode(), b"Basic Zm9v"])
def test_a_wrong_token_is_refused(stranger, header):
    assert {stranger.get(path, headers={"Authorization": header}).status_code for path in ("/api/", "/metrics")} == {
        401
    }


def test_the_link_is_no_bearer_token(running, stranger):
    invitation = running.dashboard_link.partition("#key=")[2]
    assert stranger.get("/api/pages", headers={"Authorization": f"Bearer {invitation}"}).status_code == 401


def test_a_session_needs_both_its_path_and_its_cookie(running, stranger):
    operator, other = running.operator(), running.operator()
    (cookie,) = operator.cookies.jar
    assert cookie.path == operator.base_url.path
    sent = {"Cookie": f"{cookie.name}={cookie.value}"}
    assert stranger.get(operator.base_url, headers=sent).status_code == 200
    assert stranger.get(operator.base_url).status_code == 401
    assert stranger.get(other.base_url, headers=sent).status_code == 401
    assert stranger.get("/api/pages", headers=sent).status_code == 401


def test_a_copied_cookie_is_of_no_use_after_signing_out(running, stranger):
    operator = running.operator()
    (cookie,) = operator.cookies.jar
    sent, log = {"Cookie": f"{cookie.name}={cookie.value}"}, f"{operator.base_url}log.csv"
    assert stranger.get(log, headers=sent).status_code == 200
    assert operator.post("sign-out").status_code == 303
    assert stranger.get(log, headers=sent).status_code == 401


def test_the_read_only_token_sees_all_and_changes_nothing(running, stranger):
    token = (running.data / "read-only-token").read_text().strip()
    bearer, own = {"Authorization": f"Bearer {token}"}, {"Origin": running.admin_url}
    path = stranger.post("/sign-in", data={"token": token}, headers=own).json()["path"]
    assert stranger.get("/metrics", headers=bearer).status_code == 200
    for each in PAGES:
        answer = stranger.get(path + each.name)
        assert answer.status_code == 200
        assert set(re.findall(r'name="action" value="(\w+)"', answer.text)) <= {"overlay", "staff"}
        for action in each.actions.keys() - {"overlay", "staff"}:
            for address, headers in ((f"/api/{each.name}", bearer), (path + each.name, own)):
                assert stranger.post(address, data={"action": action}, headers=headers).status_code == 403


def test_wrong_tokens_are_slowed_for_their_address_alone(running):
    async def guess():
        transport = httpx.AsyncHTTPTransport(local_address="127.0.0.3")
        async with httpx.AsyncClient(transport=transport, headers={"Authorization": "Bearer wrong"}) as client:
            tries = [asyncio.create_task(client.get(f"{running.admin_url}/api/")) for _ in range(30)]
            for answered in asyncio.as_completed(tries):
                if (answer := await answered).status_code == 429:
                    for waiting in tries:
                        waiting.cancel()
                    return answer
        return None

    assert asyncio.run(guess()).headers["retry-after"] == "10"
    assert running.admin().get("/api/").status_code == 200


@pytest.mark.parametrize(
    "headers",
    [
        {"Sec-Fetch-Site": "same-site"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Origin": "null"},
        {"Origin": "http://127.0.0.1"},
    ],
)
def test_only_the_dashboards_pages_may_post(running, headers):
    operator = running.operator()
    for address in ("pages", "api/pages", "sign-out", f"{running.admin_url}/sign-in"):
        assert operator.post(address, headers=headers, data={"action": "overlay", "url": "/"}).status_code == 403


@pytest.mark.parametrize(
    ("host", "status"),
    [("localhost:9", 200), ("[::1]:9", 200), ("Stats.example.org", 200), ("other.example", 421), ("a b", 421)],
)
def test_the_host_is_checked(running, host, status):
    assert running.admin().get("/api/", headers={"Host": host}).status_code == status


@pytest.mark.parametrize(
    ("address", "status", "words"),
    [
        ("overview?range=week", 400, "no range"),
        ("overview?from=31.3.2026", 400, "2026-03-31"),
        ("overview?to=9999-12-31", 400, "2026-03-31"),
        ("overview?chart=x", 400, "visitors"),
        ("overview?site=other", 404, "no site other"),
        ("overview.csv?table=x", 404, "top_pages"),
        ("log?visitor=zz", 400, "as in the log"),
        ("log?before=noon", 400, "14:30"),
        ("log?skip=-1", 400, "whole number"),
        ("log?visit=12", 400, "no such visit"),
        ("pages?url=mailto:a", 400, "page of this site"),
        ("pages?url=/never", 200, "No one saw"),
        ("pages?skip=999999999999999999&limit=999999999999999999", 200, "2 pages"),
        ("log?before=0001-01-01T00:00", 200, "No visit"),
        ("overview?from=1900-01-01&to=2999-12-31", 200, "1 visitor"),
        ("overview?to=2001-01-01", 200, "no views in these dates"),
        ("nothing", 404, "no page at this address"),
    ],
)
def test_odd_input_gets_a_plain_answer(running, address, status, words):
    operator = running.operator()
    until(lambda: operator.get("api/pages").json()["total"] == 2)
    for answer in (operator.get(address), operator.get(f"api/{address}")):
        assert answer.status_code == status
        assert words in answer.text


def test_a_huge_form_is_refused(running):
    assert running.admin().post("/api/pages", content=b"a" * 70_000).status_code == 413


def test_an_imported_log_opens_without_a_site(start, tmp_path):
    log = tmp_path / "views.csv"
    for site, url in ("a.example", "/first"), ("b.example", "/second"):
        log.write_text(f"visitor,time,url\nann,1995-08-01T10:00:00Z,{url}\n")
        invoke("import", log, "--site", site, "--data", tmp_path / "data")
    running = start("dashboard", "--site", "b.example", admin_token="chosen by me")
    operator = running.operator()
    child = psutil.Process(running.child("dashboard"))
    assert child.nice() > psutil.Process(running.process.pid).nice() or child.nice() == 19
    if Path("/proc").exists():
        assert not [region.path for region in child.memory_maps() if "polars" in region.path]
    assert "chosen by me" not in running.output
    assert not (running.data / "admin-token").exists()
    found = httpx.get(f"{running.admin_url}/api/pages", headers={"Authorization": "Bearer chosen by me"}, timeout=60)
    assert (found.json()["to"], found.json()["pages"][0]["url"]) == ("1995-08-01", "/second")
    assert 'href="overview?site=a.example"' in operator.get("").text
    assert "/first" in operator.get("overview?site=a.example").text
    assert running.stop(signal.SIGINT) == 0


def test_an_empty_store_and_then_no_redis(start, origin, tmp_path):
    folder = tmp_path / "redis"
    folder.mkdir()
    with PrivateRedis(folder).attached() as url:
        operator = start("serve", origin().url, "--redis", url, roles="dashboard").operator()
        assert {name: operator.get(name).status_code for name in NAMES} == dict.fromkeys(NAMES, 200)
        assert "footpath import" in operator.get("overview").text
    for answer in (operator.get("overview"), operator.get("api/pages")):
        assert answer.status_code == 503
        assert "Redis does not answer" in answer.text


def test_a_taken_port_is_one_line(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        address = f"127.0.0.1:{taken.getsockname()[1]}"
        done = footpath("serve", "http://127.0.0.1:9", "--admin", address, "--data", tmp_path, roles="dashboard")
    assert (
        done.stderr == f"footpath: Cannot listen on {address}: address already in use. Choose another with --admin.\n"
    )


def test_a_taken_default_port_gives_way(monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        address = f"127.0.0.1:{taken.getsockname()[1]}"
        monkeypatch.setattr(startup, "Settings", lambda: Settings(admin=address))
        with startup._bind_or_move(address, "admin") as listener:
            assert listener.getsockname()[1] != taken.getsockname()[1]
