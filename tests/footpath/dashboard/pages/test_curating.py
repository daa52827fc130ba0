from recommender.store import catalog
from tests.rigs.dashboard import Dashboard
from tests.rigs.history import page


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
