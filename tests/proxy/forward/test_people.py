"""A person's identity and choice, through the real proxy."""

import contextlib
import os
import socket
from types import SimpleNamespace

import httpx
import pytest

from proxy.forward.accounts import is_own_account
from tests.rigs.origin import Origin, page
from tests.rigs.product import BROWSER, report, suggested, until

ANN, BOB = "a" * 32, "b" * 32


@pytest.fixture
def sites(origin):
    with contextlib.closing(Origin({"/docs/": page("Docs"), "/blog": page("Blog")}, host="localhost")) as manual:
        yield origin({"/": page("Wiki")}), manual


def through(running, user=None, password="pw", **options):
    proxy = httpx.Proxy(running.url, auth=user and (user, password))
    return httpx.Client(proxy=proxy, headers={"User-Agent": BROWSER.format(100)}, trust_env=False, **options)


def view(client, site, url, **fields):
    return client.post(f"{site.url}/_footpath/events", json=[report(url, **fields)]).raise_for_status()


def test_a_key_is_one_person_on_all_sites_and_opens_no_other_persons_data(start, sites):
    wiki, manual = sites
    running = start("serve", "--forward", wiki.url, f"{manual.url}/docs/", proxy_password="pw", roles="proxy")
    ann, bob = through(running, ANN), through(running, BOB)
    assert not [answer for answer in (view(ann, wiki, "/"), view(ann, manual, "/docs/")) if answer.cookies]
    view(bob, wiki, "/")
    visitors = [one["visitor"] for name in ("127.0.0.1", "localhost") for one in running.views(name)]
    assert visitors[0] == visitors[2] != visitors[1]
    assert [client.get("http://localhost:4/_footpath/me").json()["count"] for client in (ann, bob)] == [2, 1]
    assert ann.get(f"{manual.url}/_footpath/me").json()["count"] == 1
    # A name that could be guessed is no key.
    for user, password in ("ann", "pw"), (ANN, "wrong"), (ANN[1:], "pw"):
        assert through(running, user, password).get(wiki.url).status_code == 407
    assert running.client().get("/sign-in").status_code == 401
    assert "Any word" not in running.client(auth=(ANN, "wrong")).get("/").text
    assert "Any word" in running.client(auth=(ANN, "pw")).get("/").text


def test_a_choice_outlasts_a_restart_and_what_was_done_meanwhile_is_never_stored(start, sites):
    wiki, manual = sites
    arguments = "serve", "--forward", wiki.url, f"{manual.url}/docs/"
    running = start(*arguments, roles="proxy")
    through(running).post(f"{wiki.url}/_footpath/consent", json={"choice": "off"}).raise_for_status()
    running.stop()
    owner = through(running := start(*arguments, roles="proxy"))
    assert "Footpath-Off" in view(owner, manual, "/docs/off").headers
    by_script = {"Origin": manual.url}
    owner.post(f"{manual.url}/_footpath/consent", json={"choice": "remember"}, headers=by_script).raise_for_status()
    assert owner.post(f"{manual.url}/_footpath/erase", headers=by_script).status_code == 403
    view(owner, manual, "/docs/still-off")
    owner.post("http://localhost:4/_footpath/consent", json={"choice": "remember"}).raise_for_status()
    view(owner, manual, "/docs/open-since-then", age_ms=60_000)
    view(owner, manual, "/docs/on")
    assert [one["url"] for one in running.views("localhost")] == ["/docs/on"]


def test_a_person_takes_over_the_reading_and_the_choice_of_their_cookies(start, sites):
    wiki, manual = sites
    running = start("serve", "--forward", wiki.url, f"{manual.url}/docs/", proxy_password="pw", roles="proxy")
    earlier = through(running, "footpath")
    view(earlier, wiki, "/")
    earlier.post(f"{manual.url}/_footpath/consent", json={"choice": "off"})
    ann = through(running, ANN, cookies=earlier.cookies)
    view(ann, wiki, "/")
    assert ann.get(f"{wiki.url}/_footpath/me").json()["count"] == 2
    view(ann, manual, "/docs/")
    assert (ann.get(f"{wiki.url}/_footpath/visitor").json()["visitor"], list(ann.cookies)) == ("off", [])


def test_nothing_outside_the_listed_folders_is_changed_stored_or_logged(start, sites):
    other, manual = sites
    running = start("serve", "--forward", f"{manual.url}/docs/", roles="proxy")
    owner = through(running)
    assert "data-footpath" in owner.get(f"{manual.url}/docs/").text
    assert owner.get(f"{manual.url}/blog").text == page("Blog")
    assert owner.get(f"{other.url}/?unlisted").text == page("Wiki")
    view(owner, manual, "/blog")
    assert running.views() == []
    running.stop()
    written = running.output.encode() + b"".join(
        file.read_bytes() for file in running.data.rglob("*") if file.is_file()
    )
    assert not [sign for sign in (other.url, "unlisted", "/blog") if sign.encode() in written]


@pytest.mark.skipif(not os.path.exists("/proc/net/tcp"), reason="Only Linux tells accounts apart")  # noqa: PTH110
def test_only_a_live_connection_of_this_account_is_the_owners(monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as listener, socket.create_connection(listener.getsockname()) as theirs:
        ours, peer = listener.accept()
        with ours:
            client = SimpleNamespace(peername=peer, sockname=ours.getsockname())
            assert is_own_account(client) is True
            assert is_own_account(SimpleNamespace(peername=("192.0.2.1", peer[1]), sockname=client.sockname)) is False
            monkeypatch.setattr(os, "geteuid", lambda own=os.geteuid(): own + 1)  # noqa: B008
            assert is_own_account(client) is False
            theirs.close()
            assert ours.recv(1) == b""
            assert is_own_account(client) is None


def test_erasing_covers_a_site_that_is_no_longer_listed(start, sites):
    wiki, manual = sites
    running = start("serve", "--forward", wiki.url, manual.url, roles="proxy")
    for site, url in (wiki, "/"), (manual, "/docs/"):
        view(through(running), site, url)
    running.stop()
    running = start("serve", "--forward", manual.url, roles="proxy")
    assert through(running).post("http://localhost:4/_footpath/erase").json() == {"erased": 2}
    assert running.views("127.0.0.1") == []


def test_what_is_fetched_for_one_colleague_joins_no_others_list_until_three_have_read_it(start, origin):
    def text(subject):
        return "".join(f"<p>All about {subject} and {subject}s, part {word}.</p>" for word in "one two three".split())

    others = [f"/other/{chr(97 + n)}{chr(97 + m)}" for n in range(8) for m in range(10)]
    routes = {url: page(f"Topic {url[-2:]}", body=text(url[-2:] * 4)) for url in others}
    routes |= {"/leave": page("Leave", others[1], body=text("leave")), "/quit": page("Quitting", body=text("leave"))}
    site = origin(routes | {"/": page("Home", "/leave", *others, "/quit")})
    running = start("serve", "--forward", site.url, proxy_password="pw")
    ann, bob, *more = (through(running, letter * 32, base_url=site.url) for letter in "abcd")
    view(bob, site, "/leave")
    for url in "/quit", others[-1]:
        view(ann, site, url)
    until(lambda: ann.get("/_footpath/suggest?url=/quit&status=200").json().get("guest", {}).get("waits") is False)
    assert suggested(bob, "/leave")
    assert "/quit" not in bob.get("/_footpath/suggest?url=/leave").text + bob.get("/_footpath/map?url=/leave").text
    assert "/quit" not in bob.get("/leave").text
    for colleague in more:
        view(colleague, site, "/quit")
    until(lambda: "/quit" in suggested(bob, "/leave"))
