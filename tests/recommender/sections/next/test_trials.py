import pytest

from recommender.impressions import item_id
from recommender.learner.fitting import fit
from recommender.settings import Rule, Settings
from recommender.snapshot import Snapshot
from recommender.suggester import Suggester
from tests.rigs.blog import POSTS, blog, subject_of
from tests.rigs.history import table, view

HERE, QUIET = POSTS[:2]
CATALOG = blog()
SEEDS = range(300)


def fitted(views):
    return Snapshot.from_bytes(fit(table(views), CATALOG, Settings(), hurry=True).to_bytes())


def items(suggester, *trail, **more):
    return suggester.sections(trail, **more)[0].items


def urls(suggester, *trail, **more):
    return [item.url for item in items(suggester, *trail, **more)]


def visits(here, shown, visitors, liked):
    """Each visitor sees the list, and every fourth reads the liked page."""
    ids = tuple(item_id(url, place, "next", "reason_related") for place, url in enumerate(shown))
    for visitor in visitors:
        yield view(visitor, here, impressions=ids)
        if visitor % 4 == 0:
            yield view(visitor, liked, source=here, suggested="next", active_ms=30_000)


@pytest.fixture(scope="module")
def first():
    return Suggester(fitted([]), Settings())


@pytest.fixture(scope="module")
def snapshot(first):
    busy, quiet = urls(first, HERE), urls(first, QUIET)
    return fitted([*visits(HERE, busy, range(1, 100), busy[3]), *visits(QUIET, quiet, range(100, 110), quiet[0])])


def test_with_no_impressions_everyone_gets_one_list(first):
    assert {tuple(urls(first, HERE, seed=seed)) for seed in SEEDS} == {tuple(urls(first, HERE))}


def test_what_is_read_leads_and_others_are_tried_below(first, snapshot):
    suggester, before = Suggester(snapshot, Settings()), urls(first, HERE)
    lists = [urls(suggester, HERE, seed=seed) for seed in SEEDS]
    assert {tuple(one[:2]) for one in lists} == {tuple(urls(suggester, HERE)[:2])}
    assert lists[0][0] == before[3]
    assert all(len(set(one)) == 4 and HERE not in one for one in lists)
    tried = {url for one in lists for url in one[2:]}
    assert tried >= {url for url in POSTS if subject_of(url) == subject_of(HERE)} - {HERE, *before, *lists[0][:2]}
    assert tried <= set(POSTS)


def test_nothing_is_tried_in_a_list_that_is_seldom_seen(snapshot):
    suggester = Suggester(snapshot, Settings())
    assert len({tuple(urls(suggester, QUIET, seed=seed)) for seed in SEEDS}) == 1


def test_trials_keep_to_pins_bans_and_rules(snapshot):
    pins = tuple(POSTS[1:4])
    settings = Settings(pin=pins, rules=(Rule(HERE, ban=("/bread-1", "/bread-2"), only=("/bread-*",)),))
    lists = [urls(Suggester(snapshot, settings), HERE, seed=seed) for seed in SEEDS[:40]]
    assert {tuple(one[:3]) for one in lists} == {pins}
    assert {one[3] for one in lists} <= {f"/bread-{number}/" for number in range(3, 7)}


def test_a_reload_or_back_finds_the_same_list(snapshot):
    one, other = Suggester(snapshot, Settings()), Suggester(snapshot, Settings())
    for seed in SEEDS[:40]:
        shown = urls(one, HERE, seed=seed)
        assert shown == urls(other, HERE, seed=seed) == urls(other, HERE, "/about/", HERE, seed=seed)


def test_a_list_stays_as_it_was_seen_but_for_what_was_opened_or_banned(first, snapshot):
    earlier = [item.id for item in items(first, HERE)]
    before, suggester = urls(first, HERE), Suggester(snapshot, Settings())
    assert urls(suggester, HERE, seed=1) != urls(suggester, HERE, seed=1, earlier=earlier) == before
    banning = Suggester(snapshot, Settings(rules=(Rule(HERE, ban=(before[1],)),)))
    back = urls(suggester, HERE, before[1], HERE, seed=1, earlier=earlier)
    for shown in (back, urls(banning, HERE, seed=1, earlier=earlier)):
        assert [now == then for now, then in zip(shown, before, strict=True)] == [True, False, True, True]
    junk = ["", "x", earlier[0], earlier[0], item_id("/about/", 1, "next", ""), item_id(before[2], 19, "next", "")]
    shown = urls(suggester, HERE, seed=1, earlier=junk)
    assert len(set(shown) & set(POSTS)) == 4
