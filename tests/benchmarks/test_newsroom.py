import contextlib

import pytest
from msgspec.structs import replace

from benchmarks import newsroom, newsroom_store
from benchmarks.newsroom import Newsroom


@pytest.fixture(scope="module")
def site():
    with contextlib.closing(Newsroom(2000)) as running:
        yield running


@pytest.mark.parametrize("number", [0, 61, 700, 1998])
def test_a_made_record_is_what_the_crawler_reads(site, number):
    model, (page, note) = newsroom_store.crawled(site, [site.url_of(1999), site.url_of(number)])
    assert newsroom_store.made(site, number, *model) == (page, replace(note, checked=model[1].checked))


def test_visits_follow_the_links_of_stories(site):
    steps = site.views(2000).drop_nulls().select("referrer", "url").rows()
    from_stories = [(number, url) for source, url in steps if (number := newsroom.number_of(source)) is not None]
    assert from_stories
    assert all(f'href="{url}"' in site.body(site.url_of(number)) for number, url in from_stories)
