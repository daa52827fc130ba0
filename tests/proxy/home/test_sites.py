"""Adding and removing sites while Footpath runs."""

import re
import ssl
import threading
from types import SimpleNamespace

import httpx
import pytest
import trustme

from proxy.answers import RefusedError
from proxy.home import sites
from recommender.settings import Settings
from recommender.site import Site
from recommender.store.catalog import Status
from tests.rigs.origin import Origin, page
from tests.rigs.product import until

ROUTES = {"/a/": page("A", "/a/1", body="<p>About apples.</p>"), "/a/1": page("One"), "/b/": page("B")}


def change(running, verb, status=303, **form):
    assert running.client().post(f"/_footpath/home/{verb}", data=form).status_code == status
    until(lambda: progress(running).get("current"))


def progress(running):
    return running.client().get("/_footpath/home/progress").json()


def is_opened(running, url, trust):
    context = ssl.create_default_context(cadata=trust)
    with httpx.Client(proxy=running.url, verify=context, trust_env=False) as client:
        return "<script data-footpath" in client.get(url).text


def test_an_added_site_leaves_the_others_working_and_gets_no_login(start, origin, authority):
    first, second = origin(ROUTES, authority), origin(ROUTES, authority)
    given, added = f"{first.url}/a/", f"https://127.0.0.1:{second.port}/a/"
    settings = {"origin_ca": authority.path, "crawl_headers": {"Cookie": "login=secret"}}
    running = start("serve", "--forward", given, **settings)
    bundle = running.data / "authority/footpath-ca.pem"
    trusted, answers, done = bundle.read_text(), [], threading.Event()

    def keep_browsing():
        while not done.wait(0.1):
            answers.append(running.client().get("/_footpath/health").status_code)

    (browsing := threading.Thread(target=keep_browsing)).start()
    try:
        change(running, "add", address=added)
    finally:
        done.set()
        browsing.join()
    assert set(answers) == {200}
    until(lambda: "2 pages read" in progress(running)["sites"].get("127.0.0.1", {}).get("text", ""))
    assert is_opened(running, given, trusted)
    assert is_opened(running, added, bundle.read_text())
    with pytest.raises(httpx.ConnectError, match="CERTIFICATE_VERIFY_FAILED"):
        is_opened(running, added, trusted)
    client = running.client()
    links = re.findall(r'href="(/_footpath/home/certificate[^"]+)', client.get("/").text)
    assert "".join(client.get(link).text for link in links) == bundle.read_text()
    until(lambda: any(asked.headers["Cookie"] == "login=secret" for asked in first.asked))
    assert not any(asked.headers["Cookie"] for asked in second.asked)

    running.stop()
    running = start("serve", "--forward", given, **settings)
    assert is_opened(running, added, bundle.read_text())
    change(running, "add", 400, address=f"{added}1")
    change(running, "remove", 404, remove=given)
    change(running, "remove", remove=added)
    until(lambda: list(progress(running)["sites"]) == ["localhost"])
    assert bundle.read_text() == trusted
    assert len(list(bundle.parent.glob("mitmproxy-ca*.pem"))) == 1


def test_with_a_password_it_takes_the_admin_token(start, origin):
    site = origin(ROUTES)
    running = start("serve", "--forward", f"{site.url}/a/", proxy_password="word", roles="proxy")
    for wrong in ("", "word", (running.data / "read-only-token").read_text().strip()):
        change(running, "add", 403, address=f"{site.url}/b/", token=wrong)
    change(running, "add", address=f"{site.url}/b/", token=(running.data / "admin-token").read_text())
    assert f"{site.url}/b/</a>" in running.client().get("/").text
    guesses = (running.client().post("/_footpath/home/remove", data={"token": "guess"}) for _ in range(50))
    assert any(answer.status_code == 429 for answer in guesses)


def test_without_a_password_no_other_account_is_the_owner(monkeypatch):
    monkeypatch.setattr(sites, "is_own_account", lambda _: False)
    with pytest.raises(RefusedError, match="Only the account"):
        sites._require_owner(SimpleNamespace(flow=SimpleNamespace(client_conn=None), settings=Settings(), shared=False))


def test_each_site_trusts_its_own_origin_ca(start, origin, authority, tmp_path, request):
    other = trustme.CA()
    other.cert_pem.write_to_path(tmp_path / "other.pem")
    first, second = origin(ROUTES, authority), Origin(ROUTES, other, host="127.0.0.2")
    request.addfinalizer(second.close)
    other.issue_cert("127.0.0.2").configure_cert(second.tls)
    urls = f"{first.url}/a/", f"{first.url}/b/", f"https://127.0.0.2:{second.port}/a/"
    tables = [{"origin": urls[0]}, {"origin": urls[1], "origin_ca": authority.path}]
    running = start("serve", "--forward", sites=[*tables, {"origin": urls[2], "origin_ca": "other.pem"}], roles="proxy")
    assert all(is_opened(running, url, (running.data / "authority/footpath-ca.pem").read_text()) for url in urls)


def test_a_stored_site_that_no_longer_fits_is_left_out(start, origin, tmp_path):
    (tmp_path / "data").mkdir()
    (tmp_path / "data/added-sites.txt").write_text("http://127.0.0.1:1/\nnonsense\n")
    running = start("serve", "--forward", origin().url, roles="proxy")
    assert running.output.count("is left out") == running.client().get("/").text.count("is left out") == 2


def test_a_problem_names_no_page_behind_a_login():
    served = SimpleNamespace(site=Site.at("https://wiki.test"), settings=Settings(crawl_headers={"Cookie": "a=1"}))
    status = Status(problem="https://wiki.test/hr/layoffs cannot be read (timed out)")
    assert sites._state(served, status) == {"kind": "problem", "text": "A page cannot be read (timed out)"}
