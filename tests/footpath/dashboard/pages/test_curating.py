import pytest

from footpath.dashboard.pages.suggestions.curating import buttons
from recommender.settings import Rule
from recommender.store import catalog, curation
from tests.rigs.dashboard import Dashboard
from tests.rigs.history import article, page


def test_a_pattern_that_will_not_do_what_was_meant_is_pointed_out(store, site_store):
    catalog.CatalogWriter(site_store).save([page(url) for url in ("/", "/news/a", "/news/b", "/legal")])
    dashboard = Dashboard(store, site_store, ban=("/legal",))

    def warning(kind, pattern):
        return dashboard.data("suggestions", {"action": "add", "kind": kind, "pattern": pattern}).get("warning")

    assert warning("pin", "/legal") == "The pin /legal has no effect, because a ban covers it."
    assert warning("pin", "/new/a") == "The pin /new/a matches no public page. Did you mean /news/a?"
    assert "matches every page" in warning("pin", "/*")
    assert warning("pin", "/") is None
    assert warning("pin", "/news") is None
    assert warning("ban", "https://example.org/news/a") is None
    rows = dashboard.data("suggestions")["tables"]["pins_and_bans"]
    assert [(row["pattern"], row["public_pages"], row["status"]) for row in rows] == [
        ("/legal", 0, "Banned"),
        ("/new/a", 0, "Matches nothing"),
        ("/*", 2, "Matches everything"),
        ("/", 1, "Active"),
        ("/news", 1, "Partly banned"),
        ("/news/a", 1, "Active"),
        ("/legal", 1, "Active"),
    ]
    assert "because a ban covers it" in dashboard.text("suggestions")
    assert "nothing is suggested" in warning("ban", "*")


@pytest.fixture
def dashboard(store, site_store):
    dated = [article(f"/news/{year}", "", about={"date": f"{year}-01-01"}) for year in (2001, 2002)]
    catalog.CatalogWriter(site_store).save([*dated, *map(page, ("/", "/docs/a", "/docs/b", "/legal"))])
    return Dashboard(store, site_store, rules=(Rule("/docs", ban=("/legal",)),))


def test_rules_are_listed_with_their_effect_and_removed(dashboard):
    def warning(kind, pattern, on):
        posted = {"action": "add", "kind": kind, "pattern": pattern, "on": on}
        return dashboard.data("suggestions", posted).get("warning")

    def rows():
        found = dashboard.data("suggestions")["tables"]["rules"]
        return [tuple(row[name] for name in ("on", "kind", "pattern", "public_pages", "status")) for row in found]

    assert warning("only", "/docs", "/docs") is None
    assert warning("max_age_days", "30", "/news") is None
    assert warning("pin", "/legal", "/docs/a") == "The pin /legal on /docs/a has no effect, because a ban covers it."
    assert warning("pin", "/legal", "https://example.org/") is None
    assert "Did you mean /legal?" in warning("ban", "/docs", "/legel")
    assert "matches no public page" in warning("ban", "/zzz", "/")
    assert "allows no page" in warning("only", "/news", "/news/2001")
    assert rows() == [
        ("/news/2001", "Only", "/news", 0, "Allows nothing"),
        ("/", "Ban", "/zzz", 0, "Matches nothing"),
        ("/legel", "Ban", "/docs", 0, "Applies nowhere"),
        ("/", "Pin", "/legal", 1, "Active on 1 page"),
        ("/docs/a", "Pin", "/legal", 0, "Banned"),
        ("/news", "Age", "30 days", 4, "Active on 2 pages"),
        ("/docs", "Only", "/docs", 2, "Active on 2 pages"),
        ("/docs", "Ban", "/legal", 1, "Active on 2 pages"),
    ]
    dashboard.data("suggestions", {"action": "remove", "kind": "max_age_days", "pattern": "30", "on": "/news"})
    assert "Age" not in [row[1] for row in rows()]


@pytest.mark.parametrize(
    ("kind", "pattern", "on", "problem"),
    [
        ("pin", "/a", "news", "not a path pattern"),
        ("only", "", "/news", "not a path pattern"),
        *(("max_age_days", days, "/news", "whole number") for days in ("", "0", "-1", "1.5", "²", "9" * 5000)),
    ],
    ids=lambda text: text[:10],
)
def test_a_bad_rule_is_refused(dashboard, site_store, kind, pattern, on, problem):
    assert problem in dashboard.error("suggestions", {"action": "add", "kind": kind, "pattern": pattern, "on": on})
    assert curation.listed(site_store).rules == ()


def test_a_button_adds_a_rule_and_then_undoes_it(dashboard, site_store):
    for labels, count in [(["Pin", "Ban"], 1), (["Unpin", "Ban"], 0)]:
        pin, ban = buttons("/", "/docs/a", curation.listed(site_store))
        assert [pin.label, ban.label] == labels
        assert "warning" not in dashboard.data("suggestions", {"action": pin.action, **pin.values})
        assert len(curation.listed(site_store).rules) == count
