import pytest
from bs4 import BeautifulSoup

from recommender.store.views import log
from tests.rigs.dashboard import Dashboard
from tests.rigs.history import walks

TYPED = '<b>"my text'


@pytest.fixture
def refused(store, site_store):
    log.append(site_store, walks(range(3), "/ /a"))
    frame = Dashboard(store, site_store).frame

    def answer(name, parameters, posted=None):
        found = frame.answer(name, parameters, posted, False)
        assert found.status_code == 400
        page = BeautifulSoup(found.body, "lxml")
        assert page.select_one(".finding")
        assert page.select_one("#result")["data-refresh"] == "0"
        (alert,) = page.select("[role=alert]")
        return page, alert

    return answer


@pytest.mark.parametrize(
    ("name", "parameters", "posted", "field", "words"),
    [
        ("suggestions", {}, {"action": "add", "kind": "ban", "pattern": TYPED}, "pattern", "not a path pattern"),
        ("goals", {}, {"action": "add", "name": TYPED, "kind": "page", "pattern": ""}, "name", ""),
        ("goals", {"steps": TYPED}, None, "steps", "step"),
        ("log", {"visitor": TYPED, "page": "/a"}, None, "visitor", "as in the log"),
        ("suggestions", {"visitor": TYPED}, None, "visitor", "as in the log"),
    ],
)
def test_a_form_keeps_its_text_and_says_what_is_wrong(refused, name, parameters, posted, field, words):
    _, alert = refused(name, parameters, posted)
    assert words in alert.text
    assert alert.parent.select_one(f"input[name={field}]")["value"] == TYPED
    if posted:
        assert alert.parent.select_one("option[selected]")["value"] == posted["kind"]


def test_refused_dates_stay_in_their_fields(refused):
    page, alert = refused("overview", {"from": "1700-01-01", "to": "2026-01-01"})
    assert alert.parent["id"] == "result"
    assert page.select_one("input[name=from]")["value"] == "1700-01-01"
