import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from footpath.commands.removing import purge
from footpath.storage import open_store
from proxy.site.feed import SnapshotFeed
from recommender.packing.image import outline_of
from recommender.ranking.queries import Queries, Query
from recommender.ranking.signals import SIGNALS
from recommender.ranking.signals.links import Links
from recommender.ranking.signals.recency import Recency
from recommender.ranking.signals.text import Text
from recommender.settings import Settings
from recommender.store import snapshots
from recommender.store.views import erasure, upkeep
from tests.rigs.history import view, walks
from tests.rigs.paper import Paper, url_of
from tests.rigs.product import until

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("as_if_large")]

ERASED = 2**60 + 5
OF_VISITS = [kind for kind in SIGNALS if kind not in (Links, Recency, Text)]
TRAILS = st.lists(st.integers(20, 29), min_size=2, max_size=6)


def reading(visitor, numbers):
    return [view(visitor, url_of(n), remembered=True, active_ms=4000 + 9000 * (n % 4)) for n in numbers]


def voted(snapshot, trail, visitor):
    """The pages that any signal proposes from what visitors did."""
    numbers = [snapshot.pages.urls.index(url_of(number)) for number in trail]
    query = Query.of_visit(numbers, visitor)
    queries = Queries([query, query._replace(interest=np.linspace(0, 1, len(query.pages)).tolist(), group=0)])
    votes = [one for kind in OF_VISITS for one in snapshot.ranker.signal(kind).votes(queries)]
    return {snapshot.pages.urls[page] for one in votes for page in one.page[one.value > 0]} - set(map(url_of, trail))


def steps_of(snapshot):
    source, target, count = snapshot.traversals.rows.gather(np.arange(len(snapshot.pages.urls)))
    return {
        (snapshot.pages.urls[a], snapshot.pages.urls[b])
        for a, b in zip(source[count > 0], target[count > 0], strict=True)
    }


@settings(max_examples=15, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(TRAILS, max_size=8), st.lists(st.integers(24, 35), min_size=2, max_size=8))
def test_nothing_is_left_that_rests_on_the_erased_visitor_alone(store, others, own):
    views = [one for visitor, trail in enumerate(others, 10) for one in reading(visitor, trail)]
    paper = Paper(store, 40, [*views, *reading(ERASED, own)])
    erasure.erase(paper.site, ERASED)
    assert paper.updater.forget()
    after, whole = paper.follower.newest(), paper.refitted().snapshot

    assert steps_of(after) == steps_of(whole)
    lone = {url_of(number) for number in set(own).difference(*others)}
    for trail in [*(own[: at + 1] for at in range(len(own))), *others]:
        assert not voted(after, trail, ERASED) & lone
    for number in set(own).difference(*others):
        assert voted(after, [number], ERASED) <= voted(after, [39], None), "it is like a page that nobody opened"
    arrays = []
    outline_of(after, arrays.append)
    assert not any(ERASED in array for array in arrays if array.dtype == np.uint64)
    assert after.ranker.training.due


def test_a_page_goes_with_the_last_of_its_visitors(store):
    paper = Paper(store, 12, walks([7, 8], "/ /shared-secret"))
    for visitor, is_there in (7, True), (8, False):
        erasure.erase(paper.site, visitor)
        assert paper.updater.forget()
        assert (b"/shared-secret" in snapshots.load(paper.site)) == is_there


def test_the_visitor_leaves_every_file_with_no_fit(tmp_path, monkeypatch):
    def files_with_it():
        until(lambda: not store.redis.info("persistence")["aof_rewrite_in_progress"])
        return [path for path in tmp_path.rglob("*") if path.is_file() and b"/my-secret" in path.read_bytes()]

    with open_store(settings := Settings(data=str(tmp_path))) as store:
        paper = Paper(store, 24, walks([7], f"{url_of(3)} /my-secret"), settings)
        (feed := SnapshotFeed(paper.site, settings)).refresh()
        assert snapshots.local_copy(settings.data, paper.site.name) in files_with_it()
        url = paper.publish()
        paper.updated()
        monkeypatch.delattr("recommender.learner.refit.fit")
        erasure.erase(paper.site, 7)
        purge(paper.site, settings)
        feed.refresh()
        assert files_with_it() == []
        assert feed.suggester.is_public(url)


def test_views_that_expire_take_a_whole_fit(store):
    paper = Paper(store, 12, walks([7], "/ /a"))
    erasure.erase(paper.site, 7)
    assert upkeep.expire(paper.site, 2**62)
    assert not paper.updater.forget()
    paper.learner.refit(paced=True)
    assert paper.follower.newest().views == 0
