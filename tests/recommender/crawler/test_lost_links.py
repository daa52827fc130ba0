import random

import pytest

from recommender.crawler.lost_links import MAX_LOOKS
from recommender.store import catalog
from tests.rigs.origin import Answer, page
from tests.rigs.watched import PAGES, article, stamp

TOPICS = ["/topic/tea", "/topic/cake"]
PER_PAGE = 6


class Paper:
    """A home page with the latest five stories, and topic pages. Stories link only to their topic."""

    def __init__(self, site, *, dated, paginated, mapped):
        self.site, self.stories = site, {}
        self._dated, self._paginated, self._mapped = dated, paginated, mapped

    def publish(self, hours_ago=0):
        url, topic = f"/story/{len(self.stories)}", TOPICS[len(self.stories) % 2]
        self.stories[url] = stamp(hours_ago)
        head = f'<meta property="article:published_time" content="{stamp(hours_ago)}">' if self._dated else ""
        text = f"<p>This is the long and winding tale that is told at {url}, and nowhere else on the site.</p>"
        routes, newest = self.site.routes, [*self.stories][::-1]
        routes[url], routes["/"] = page(url, topic, body=text, head=head), page("Home", *newest[:5], *TOPICS)
        own, size = newest[::2], PER_PAGE if self._paginated else len(newest)
        for number, at in enumerate(range(0, len(own), size), 1):
            older = [f"{topic}/page/{number + 1}"] if at + size < len(own) else []
            routes[topic if number == 1 else f"{topic}/page/{number}"] = page(topic, *own[at : at + size], *older)
        if self._mapped:
            routes["/sitemap.xml"] = self.site.sitemap(self.stories)
        return url


@pytest.mark.slow
@pytest.mark.parametrize(
    ("dated", "paginated", "mapped", "most"),
    [(dated, paginated, mapped, 1000) for dated in (0, 1) for paginated in (0, 1) for mapped in (0, 1)]
    + [(0, 0, 0, 80), (0, 0, 1, 80), (0, 1, 0, 80), (1, 1, 1, 80)],
)
def test_stories_stay_after_they_leave_the_home_page(site, site_store, dated, paginated, mapped, most):
    paper = Paper(site, dated=dated, paginated=paginated, mapped=mapped)
    for age in range(90 if most < 1000 else 20):
        paper.publish(1000 - age)
    site.routes["/draft"] = article("/draft", head=f'<meta property="article:published_time" content="{stamp()}">')
    site.restart(crawl_max_pages=most)
    site.after(0)
    stories, fetched = [], []
    for _ in range(37):
        stories.append(paper.publish())
        site.view(stories[-1], "/draft")
        fetched += site.after(30 / 3600)
    assert not any("/page/" in path for path in fetched)
    assert len(fetched) <= 3 * len(stories)
    assert catalog.withdrawals(site_store) == 0
    site.restart()
    for hours in (0, 25):
        site.after(hours)
        pages = catalog.load(site_store)
        linked = {link.url for one in pages.values() for link in one.links}
        assert all(pages[url].public and (pages[url].archived or url in linked) for url in stories)
        assert "/draft" not in pages
        assert len(pages) <= most


def test_an_archived_story_goes_when_it_stops_answering_as_public(site):
    paper = Paper(site, dated=True, paginated=False, mapped=False)
    for _ in range(6):
        paper.publish()
        site.after(4)
    assert site.having("archived") == {"/story/0"}
    site.routes["/story/0"] = Answer(status=403)
    site.after(25)
    assert site.having("archived") == set()
    assert "/story/0" not in site.having("public")


def test_a_story_whose_link_is_only_removed_is_withdrawn_after_a_few_looks(site, site_store):
    topics = [f"/topic/{number}" for number in range(MAX_LOOKS + 4)]
    site.routes |= {topic: page(topic, *PAGES) for topic in topics} | {"/": page("Home", "/story", *topics)}
    site.routes["/story"] = article("/story", head=f'<meta property="article:published_time" content="{stamp()}">')
    site.after(0)
    site.routes["/"] = page("Home", *topics)
    catalog.request_check(site_store, "/")
    assert len(set(site.after(0.1)) & set(topics)) == MAX_LOOKS
    assert catalog.withdrawn(site_store) == {"/story"}


def test_the_search_for_a_link_outlasts_a_restart_and_stops_when_it_is_found(site, site_store):
    site.routes |= {topic: page(topic, *PAGES) for topic in TOPICS} | {"/story": article("/story")}
    site.routes["/"] = page("Home", "/story", *TOPICS)
    site.after(0)
    site.routes |= {"/": page("Home", *TOPICS), TOPICS[0]: page("Tea", "/story", *PAGES)}
    catalog.request_check(site_store, "/")
    while not site.crawl.state.notes["/story"].sought:
        assert site.crawl.step()
    site.restart()
    assert site.after(0) == TOPICS[:1]
    assert catalog.withdrawals(site_store) == 0


def test_pages_that_link_only_to_each_other_do_not_keep_each_other(site, site_store):
    site.routes |= {"/": page("Home", "/a", "/b", "/c"), "/a": page("A", "/b"), "/b": page("B", "/a")}
    site.after(0)
    site.routes["/"] = page("Home", "/c")
    catalog.request_check(site_store, "/")
    site.after(0.1)
    assert site.having("public") == {"/", "/c"}


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(3))
def test_after_each_edit_the_public_pages_are_those_that_links_lead_to(site, site_store, seed):
    chance, links = random.Random(seed), {"/": PAGES, **{url: [] for url in PAGES}}
    reached = set(links)
    site.after(0)
    for _ in range(25):
        edited = chance.choice(sorted(reached))
        links[edited] = chance.sample(PAGES, chance.randrange(4))
        site.routes[edited] = page(edited, *links[edited])
        catalog.request_check(site_store, edited)
        site.after(0.1)
        reached = {"/"}
        for _ in PAGES:
            reached |= {lead for url in reached for lead in links[url]}
        assert site.having("public") == reached
