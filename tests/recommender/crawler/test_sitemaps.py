import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from recommender.crawler.sitemaps import Sitemaps
from recommender.store import catalog
from tests.rigs.origin import Answer, page
from tests.rigs.watched import PAGES, article, stamp


def test_an_index_is_read_newest_first_and_an_unchanged_file_is_spared(site, site_store):
    site.routes |= {"/old.xml": site.sitemap({"/a": ""}), "/": page("Home"), "/x": article("/x")}
    tagged = Answer(site.sitemap({"/b": ""}), headers={"ETag": '"1"'})
    site.routes["/undated.xml"] = lambda asked: Answer(status=304) if asked.headers["If-None-Match"] else tagged
    site.routes["/new.xml"] = site.sitemap({"/c": ""})
    index = {"/undated.xml": "", "/old.xml": stamp(900), "/new.xml": stamp(1)}
    site.routes["/sitemap.xml"] = site.sitemap(index, "sitemap")

    def files(hours):
        return [path for path in site.after(hours) if "xml" in path]

    assert files(0) == ["/new.xml", "/old.xml", "/undated.xml"]
    site.routes |= {"/new.xml": site.sitemap({"/x": ""})}
    site.routes["/sitemap.xml"] = site.sitemap(index | {"/new.xml": stamp()}, "sitemap")
    assert files(25) == ["/new.xml", "/undated.xml"]
    assert site.having("public") == {"/", "/a", "/b", "/x"}
    catalog.order_crawl(site_store)
    assert len(files(0.01)) == len(files(5 * 24)) == 3


def test_lastmod_spares_fetches_but_not_for_ever_and_prompts_one(site, site_store):
    lastmods = {"/a": stamp(900), "/b": stamp(900), "/c": "2999-01-01", "/d": stamp()[:10], "/e": "soon"}
    site.routes["/sitemap.xml"] = site.sitemap(lastmods)
    site.after(0)
    assert set(site.after(25)) == {"/", "/c", "/d", "/e"}
    site.routes["/sitemap.xml"] = site.sitemap(lastmods | {"/b": stamp()})
    site.view("/unknown")
    assert set(site.after(0.1)) == {"/", "/b"}
    assert "/a" in site.after(3 * 24)
    catalog.order_crawl(site_store)
    assert sorted(site.after(0.01)) == ["/", *PAGES]


def test_a_sitemap_that_stamps_every_page_with_the_time_is_not_believed(site):
    site.routes["/sitemap.xml"] = lambda _: site.sitemap(dict.fromkeys(PAGES, stamp()))
    site.after(0)
    site.view("/unknown")
    assert site.after(2) == ["/"]
    assert sorted(site.after(23)) == ["/", *PAGES]


def test_only_a_pages_own_address_is_listed(site):
    image = "<image:image><image:loc>/b</image:loc></image:image>"
    entries = f"<url>{image}<loc>/a?x=1&amp;y=2</loc></url><!-- <url><loc>/c</loc></url> --><url><loc>/d</loc></url>"
    site.routes["/sitemap.xml"] = f'<urlset xmlns:image="urn:image">{entries}</urlset>'
    assert list(Sitemaps(site.fetcher, 10).read(["/sitemap.xml"]).pages) == ["/a?x=1&y=2", "/d"]


@pytest.mark.slow
@settings(max_examples=40, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.tuples(*[st.dictionaries(st.sampled_from(PAGES), st.sampled_from(["", "2020-01-01"]))] * 2)))
def test_the_updates_add_up_to_what_is_listed(site, versions):
    sitemaps, listed = Sitemaps(site.fetcher, 100), set()
    for one, other in versions:
        site.routes |= {"/1.xml": site.sitemap(one), "/2.xml": site.sitemap(other)}
        listed.update(sitemaps.read(["/1.xml", "/2.xml"]).pages)
        listed -= sitemaps.dropped(listed)
        assert listed == {*one, *other}
