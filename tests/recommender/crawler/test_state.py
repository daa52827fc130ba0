import msgspec

from recommender.catalog.page import Note, Page
from recommender.crawler.state import CrawlState
from recommender.settings import Settings
from recommender.site import Site
from recommender.store import catalog

RELEASED_FINGERPRINT = "6b3d14046adcd88a945259514e39fd0a"  # of https://example.org with the default settings, in 0.1.0


def test_a_released_catalog_is_kept_until_the_settings_change(site_store):
    catalog.CatalogWriter(site_store, RELEASED_FINGERPRINT).save([Page(url="/", public=True)], {"/": Note(checked=1)})
    for settings, kept in ((Settings(), ["/"]), (Settings(locale="de"), [])):
        CrawlState(Site.at("https://example.org"), site_store, settings, lambda _: "")
        assert list(catalog.load(site_store)) == kept


def test_a_released_catalog_keeps_the_pages_that_only_its_sitemaps_list(site_store):
    catalog.CatalogWriter(site_store, RELEASED_FINGERPRINT).save([Page(url="/a", public=True)], {"/a": Note(checked=1)})
    listed = {"/a": "", "/b/": "/b/index.html"}
    site_store.redis.hset(site_store.key("catalog:state"), "listed", msgspec.msgpack.encode(listed))
    for _ in range(2):
        state = CrawlState(Site.at("https://example.org"), site_store, Settings(), lambda _: "")
        state.recompute()
        assert (state.listed, catalog.load(site_store)["/a"].public) == (listed, True)
        state.remove_listed([*listed][1:])
        listed = {"/a": ""}
