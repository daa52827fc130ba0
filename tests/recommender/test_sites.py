"""Small sites of the kinds that mislead a recommender, each crawled and then asked for its lists."""

import json
from pathlib import Path

import pytest

from recommender.crawler.runner import Crawler
from recommender.settings import Settings
from recommender.site import Site
from recommender.store import catalog
from tests.recommender.test_suggester import suggester

SITES = sorted(Path(__file__).with_name("sites").glob("*.json"))


@pytest.mark.slow
@pytest.mark.parametrize("file", SITES, ids=lambda file: file.stem)
def test_the_lists_of_a_site_are_right(file, origin, site_store):
    case = json.loads(file.read_text())
    Crawler(Site.at(origin(case["pages"]).url), site_store, Settings(crawl_per_second=1000)).crawl_once()
    source = suggester([], catalog.load(site_store))
    for check in case["checks"]:
        (section,) = (found for found in source.sections([check["page"]]) if found.id == "next")
        items = {item.url: item for item in section.items}
        assert items.keys() >= set(check["must_include"]), case["right"]
        assert not items.keys() & check["must_not_include"], case["right"]
        assert all(len(items.keys() & group) <= 1 for group in check.get("at_most_one_of", ())), case["right"]
        assert not [text for text in check.get("no_text", ()) if text in repr(section)], case["right"]
        if wanted := check.get("item"):
            described = {url: wanted[url] for url in items if url in wanted}
            assert described
            assert described == {url: {name: getattr(items[url], name) for name in wanted[url]} for url in described}
