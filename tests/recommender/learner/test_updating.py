import time

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from recommender.catalog.events.event import Event
from recommender.catalog.page import Page, Price
from recommender.sections.map.section import Map
from recommender.sections.visit import Visit
from recommender.settings import Settings
from recommender.store import catalog, curation, snapshots
from recommender.store.follower import Follower
from recommender.store.views import erasure, log
from tests.rigs.history import walks
from tests.rigs.paper import Paper, shown, story, url_of

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("as_if_large")]

ALL = Settings(sections=("next", "for-you", "news", "map", "calendar"), news_days=3650)


@pytest.fixture
def paper(store):
    return Paper(store, settings=ALL)


def cards(suggester):
    """All that may be shown of each page, and the page that each address with a panel stands for."""
    pages = suggester.snapshot.pages
    named = {
        pages.urls[page]: (pages.titles[page], pages.descriptions.get(page), pages.dates.get(page), pages.price(page))
        for page in pages.titles
    }
    return named, {url: pages.urls[page] for url, page in pages.merged_numbers().items() if suggester.is_public(url)}


def everything_shown(suggester, urls, visitor):
    found = set()
    for url in urls:
        found.update(item.url for one in suggester.sections([url], visitor) for item in one.items)
        found.update(item.url for one in suggester.sections([url[:-1] + "x"], missing=True) for item in one.items)
        found.update(suggester.to_prefetch(url), suggester.to_mark([url]))
        entries = suggester.section(Map).explorer(suggester.context).opened(Visit(suggester.context, [url]))
        for entry in entries:
            entries += entry.children
            found.update([entry.url] if entry.url else [])
    return found


ACTIONS = "publish draft edit withdraw forget restore redirect ban unban erase update update".split()


@settings(max_examples=20, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.tuples(st.sampled_from(ACTIONS), st.sampled_from([0, 6, 7, 12, 119, 120])), min_size=6, max_size=12))
def test_updates_and_a_whole_fit_agree_on_what_may_be_shown(store, actions):
    views = [view for n in (0, 6, 7, 12) for view in walks([100 + n], f"{url_of(n)} /own/{n}/", remembered=True)]
    paper, touched = Paper(store, 120, views, ALL), {"/", "/topic/tea", url_of(18)}
    late = Follower(paper.site, ALL)
    late.catch_up()
    for turn, (action, number) in enumerate([*actions, ("update", 0)]):
        touched.add(url := url_of(number))
        match action:
            case "publish":
                touched.add(paper.publish())
            case "draft":
                paper.writer.save([story(200 + turn)])
            case "edit" | "restore":
                more = {"price": Price("2.50", "GBP")} if action == "edit" else {}
                paper.writer.save([story(number, turn, more, events=(Event(f"Talk {number}", "2999-01-01"),))])
            case "withdraw":
                paper.writer.save([Page(url=url, public=False, refusal="answers 404")])
            case "forget":
                paper.writer.forget([url])
            case "redirect":
                paper.writer.save([Page(url=url, public=False, refusal="redirects", same_as=url_of(number // 2 + 6))])
            case "ban" | "unban":
                (curation.add if action == "ban" else curation.remove)(paper.site, "ban", url)
            case "erase":
                erasure.erase(paper.site, 100 + number)
                assert paper.updater.forget()
                paper.version = snapshots.version(paper.site)
            case "update":
                updated, whole = paper.updated(), paper.refitted()
                assert cards(updated) == cards(whole)
                assert everything_shown(updated, touched, 106) <= cards(whole)[0].keys()
                for names in (lambda one: set(one.snapshot.readers.visitors.tolist()) - {0}, own_pages):
                    assert names(updated) == names(whole)
    assert late.catch_up().snapshot.to_bytes() == updated.snapshot.to_bytes()


def own_pages(suggester):
    return {url for url in suggester.snapshot.pages.urls if url.startswith("/own/")}


def test_a_new_story_gives_and_gets_suggestions_on_its_subject(paper):
    before, size = paper.follower.catch_up(), len(snapshots.load(paper.site))
    url = paper.publish()
    after = paper.updated()
    assert len(snapshots.update_after(paper.site, paper.version)[1]) < size / 10
    assert sum("/tea-" in other for other in shown(after, url)) >= 3
    assert sum(url in shown(after, url_of(number)) for number in range(0, 240, 6)) >= 3
    assert shown(after, url_of(1), "news")[0] == url
    assert after.sections([url[:-1] + "x0"], missing=True)[0].items[0].url == url
    assert not before.is_public(url), "a request that is under way keeps its state"


def test_a_story_is_linked_by_a_page_that_was_read_long_before(paper):
    paper.writer.save([replace(story(3), links=(*story(3).links, replace(story(3).links[-1], url=url_of(300))))])
    paper.updated()
    paper.writer.save([story(number, 1) for number in range(20, 40)])
    paper.updated()
    paper.writer.save([story(300), story(301), story(302, archived=True)])
    assert [url_of(number) in cards(paper.updated())[0] for number in (300, 301, 302)] == [True, False, True]


def test_an_edit_is_news_to_those_who_had_read_the_page(store):
    paper = Paper(store, views=walks([9], url_of(5), remembered=True), settings=ALL)
    paper.writer.save([story(5, 1, changed=time.time(), events=(Event("A talk", "2999-01-01"),))])
    sections = {one.id: one.items[0] for one in paper.updated().sections(["/"], 9)}
    assert (sections["news"].url, sections["news"].reason) == (url_of(5), "Changed since you read it")
    assert sections["calendar"].title == "A talk"
    paper.writer.save([story(5, 1)])
    assert shown(paper.updated(), "/", "calendar") == []


def test_a_page_in_a_new_language_waits_for_a_whole_fit(paper):
    urls = [paper.publish(language=language) for language in ("de", "en")]
    assert [paper.updated().is_public(url) for url in urls] == [False, True]


def test_a_whole_fit_comes_when_the_catalog_has_grown_by_a_tenth(paper, monkeypatch):
    monkeypatch.setattr("recommender.learner.budget._NEW_PAGES_PAUSES", 0)
    paper.learner.refit()  # the training that was put off
    paper.version = snapshots.version(paper.site)
    for _ in range(2):
        for _ in range(12):
            paper.publish()
        paper.updated()
        paper.learner.refit(paced=True)
    assert snapshots.version(paper.site) == paper.version
    url = paper.publish()
    paper.learner.update()
    while snapshots.version(paper.site) == paper.version:
        paper.learner.refit(paced=True)
    assert paper.follower.catch_up().is_public(url)
    assert [field for field in paper.site.redis.hkeys(paper.site.key("snapshot")) if b":" in field] == []


def test_pages_that_come_during_a_fit_are_published_with_it(paper):
    urls = []
    log.append(paper.site, walks([7], "/"))
    paper.learner.refit(lambda step: urls.append(paper.publish()) if step == "Fitting the signals" else None)
    assert [paper.follower.catch_up().is_public(url) for url in urls] == [True]


def test_pages_that_were_read_with_a_login_join_no_open_snapshot(paper):
    url = paper.publish()
    paper.writer.set_gate("/members")
    paper.learner.update()
    assert not paper.follower.catch_up().is_public(url)


def test_a_proxy_follows_when_a_failover_has_lost_an_update(paper):
    key, lost = paper.site.key("snapshot"), paper.publish()
    paper.updated()
    paper.site.redis.hdel(key, b"after:" + paper.version)
    paper.site.redis.hset(key, "head", paper.version)
    paper.writer.forget([lost])
    kept = paper.publish()
    assert paper.updater.update()
    assert [paper.follower.catch_up().is_public(url) for url in (lost, kept)] == [False, True]
    assert catalog.version(paper.site) == paper.follower.newest().catalog


def test_a_damaged_update_leaves_the_last_state_in_use(paper):
    url = paper.publish()
    paper.updated()
    assert not snapshots.publish_update(paper.site, paper.version, b"too late")
    assert snapshots.publish_update(paper.site, paper.follower.head, b"damaged")
    assert paper.follower.catch_up().is_public(url)


def test_an_update_that_fails_leaves_its_pages_to_a_fit(paper, monkeypatch, caplog):
    monkeypatch.setattr("recommender.learner.updater.updated", None)
    paper.publish()
    assert not paper.updater.update()
    assert "wait for a whole fit" in caplog.text
