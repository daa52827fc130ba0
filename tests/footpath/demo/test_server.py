from datetime import UTC, date, datetime, timedelta

import httpx
import lxml.etree
import pytest
from bs4 import BeautifulSoup
from hypothesis import given
from hypothesis import strategies as st

from footpath.demo import site
from footpath.demo.content import APPLICATION_FORM, BROKEN, DRAFT, HANDBOOK, LOGIN, LOGOUT, pages
from footpath.demo.server import serving


@pytest.fixture
def client():
    with serving() as url, httpx.Client(base_url=url, follow_redirects=True, trust_env=False) as client:
        yield client


def test_every_link_and_asset_answers_but_the_planted_one(client):
    statuses, waiting = {}, {"/"}
    while waiting:
        path = waiting.pop()
        assert path.startswith("/")
        response = client.get(path)
        statuses[path] = response.status_code
        if "html" in response.headers["content-type"]:
            soup = BeautifulSoup(response.text, "lxml")
            assert "simulated" in soup.select_one(".banner").text
            assert len(soup.select("h1")) == 1
            found = {tag.get("href") or tag["src"] for tag in soup.select("[href], [src]")}
            waiting |= found - statuses.keys() - {"#main", APPLICATION_FORM}
        elif path.endswith(".svg"):
            assert lxml.etree.fromstring(response.content).tag.endswith("svg")
    assert {path: status for path, status in statuses.items() if status != 200} == {BROKEN: 404}
    assert pages().keys() - statuses.keys() == {DRAFT}


def test_the_sitemap_lists_only_public_pages(client):
    address = client.get("/robots.txt").text.partition("Sitemap: ")[2].strip()
    listed = {httpx.URL(url[0].text).path for url in lxml.etree.fromstring(client.get(address).content)}
    assert pages().keys() - listed == {DRAFT, LOGIN, LOGOUT, HANDBOOK}
    assert client.get(DRAFT).status_code == 200


def test_public_pages_can_be_cached_and_revalidated(client):
    first = client.get("/study/")
    assert "public" in first.headers["cache-control"]
    assert client.get("/study/", headers={"If-None-Match": "W/" + first.headers["etag"]}).status_code == 304
    assert client.head("/study/").headers["content-length"] == str(len(first.content))


def test_the_handbook_needs_a_login(client):
    assert client.get(HANDBOOK).url.path == LOGIN
    assert client.post(LOGIN, data={"password": "wrong"}).status_code == 403
    assert client.post(LOGIN, data={"password": "demo"}).url.path == HANDBOOK
    assert "no-store" in client.get(HANDBOOK).headers["cache-control"]
    client.get(LOGOUT)
    assert client.get(HANDBOOK).url.path == LOGIN


@given(st.dates(date(2020, 1, 1), date(2100, 1, 1)))
def test_events_are_upcoming_in_this_month_and_the_next(today):
    days = [page.event.day(today) for page in pages().values() if page.event]
    assert min(days) >= today
    assert {(day.month - today.month) % 12 for day in days} == {0, 1}


def test_only_the_ships_log_changes_during_a_day():
    now = datetime(2027, 3, 10, 12, tzinfo=UTC)
    later = now + timedelta(seconds=site.LOG_ENTRY_SECONDS)
    changed = [path for path, page in pages().items() if site.render(page, now) != site.render(page, later)]
    assert changed == ["/facilities/ship/log/"]
