"""News, pins, bans, withheld pages, marks and prefetch, from a fitted snapshot."""

import time

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from recommender.catalog.events.event import Event
from recommender.catalog.page import Link, Page
from recommender.learner.fitting import fit
from recommender.sections import LABELS
from recommender.sections.calendar.section import Calendar
from recommender.sections.map.section import Map
from recommender.sections.visit import Visit
from recommender.settings import Settings
from recommender.snapshot import Snapshot
from recommender.suggester import Suggester
from tests.rigs.history import catalog_of, page, table, view, walks

DAY = 86400


def suggester(views, catalog, **options):
    given_settings = Settings(**options)
    return Suggester(Snapshot.from_bytes(fit(table(views), catalog, given_settings).to_bytes()), given_settings)


def section(made, name, trail, *more):
    names = {text: label for label, text in LABELS.items()}
    found = [item for part in made.sections(trail.split(), *more) if part.id == name for item in part.items]
    return [(item.url, names[item.reason].removeprefix("reason_")) for item in found]


def test_news_for_strangers_and_for_those_who_read_the_page():
    now = time.time()
    catalog = catalog_of(
        page("/", "/new /edited /long-ago"),
        page("/new", appeared=now - 2 * DAY),
        page("/edited", changed=now - DAY),
        page("/long-ago", appeared=now - 99 * DAY, changed=now - 30 * DAY),
        page("/to-come", appeared=now + 9 * DAY),
        page("/private", public=False, changed=now),
    )
    before = [view(1, url, now - 40 * DAY, remembered=True) for url in ("/edited", "/long-ago", "/private")]
    since = [view(2, url, now - 3600, remembered=True) for url in ("/edited", "/new")]
    made = suggester([*before, *since, view(3, "/edited", now - 40 * DAY)], catalog)
    for_all = [("/edited", "changed"), ("/new", "new")]
    assert section(made, "news", "/") == section(made, "news", "/", 3) == for_all
    assert section(made, "news", "/new /edited") == []
    assert section(made, "news", "/", 1) == [("/edited", "changed_since"), ("/long-ago", "changed_since"), for_all[1]]
    assert section(made, "news", "/", 2) == []

    # Within the visit, the server's record of it is newer than the snapshot.
    assert section(made, "news", "/edited /long-ago /new /", 1, {"/edited": now}) == []
    assert section(made, "news", "/new /edited /", 4, {"/edited": now - 2 * DAY}) == [("/edited", "changed_since")]
    assert section(made, "news", "/new /edited /", None, {"/edited": now - 2 * DAY}) == []
    assert section(made, "news", "/new /edited", 4, {"/edited": now - 2 * DAY}) == []


def test_pins_lead_but_are_never_private_banned_current_or_seen():
    catalog = catalog_of(page("/", "/a /b /c /d"), page("/secret", public=False), bare="/a /b /c /d /x /x/1 /x/2 /no")
    made = suggester([], catalog, pin=("/secret", "/no", "/x"), ban=("/no",))
    assert section(made, "next", "/") == [("/x", "pinned"), ("/x/1", "pinned"), ("/a", "start"), ("/b", "start")]
    assert [item.url for item in made.plain("/")] == ["/x", "/x/1", "/a", "/b"]
    assert [url for url, reason in section(made, "next", "/x/1 /x") if reason == "pinned"] == ["/x/2"]
    several = suggester([], catalog, pin=("/d", "/x/2", "/no"))
    assert [url for url, _ in section(several, "next", "/")] == ["/d", "/x/2", "/no", "/a"]


URLS = ["/", "/one/", "/one/a", "/one/b", "/one/c", "/two/", "/two/a", "/two/b", "/lone"]
BUSY = [step for url in URLS[1:] for step in walks(range(1, 5), f"/ {url}", remembered=True, active_ms=len(url) * 900)]
SITE = catalog_of(
    *(
        page(url, " ".join(o for o in URLS if o.startswith(url)), "/", cacheable=True, changed=time.time())
        for url in URLS
    )
)
FITTED = fit(table(BUSY), SITE, Settings())


@pytest.mark.slow
@settings(max_examples=25)
@given(st.sets(st.sampled_from(URLS), min_size=1, max_size=4), st.sampled_from(["at fit", "ban", "withdrawal"]))
def test_a_banned_or_withdrawn_page_is_named_nowhere(gone, how):
    options = Settings(suggestions=20, prefetch_threshold=0.01, pin=("/*",))
    bans = tuple(url if url == "/lone" else f"*{url}" for url in gone - {"/"})
    if how == "at fit":
        snapshot = fit(table(BUSY), SITE, Settings(ban=bans))
    else:
        snapshot = FITTED.without((), bans) if how == "ban" else FITTED.without(gone, ())
    made = Suggester(snapshot, options)
    for here in URLS:
        said = [made.sections([here], visitor) for visitor in (None, 1, 9)]
        said += [made.plain(here), made.to_prefetch(here), made.to_mark([here])]
        said.append(made.section(Map).explorer(made.context).opened(Visit(made.context, [here], 1)))
        text = msgspec.json.encode(said).decode()
        assert "Title of" in text
        assert not [url for url in (gone if how == "withdrawal" else gone - {"/"}) if f'{url}"' in text and url != "/"]
        assert '"/"' not in text or how != "withdrawal" or "/" not in gone


def test_a_withdrawn_page_takes_its_events_along():
    talk = page("/talk", events=(Event(name="Talk", start="2999-01-01"),))
    snapshot = fit(table([]), catalog_of(page("/", "/talk"), talk), Settings())
    made = [Suggester(snapshot.without(gone, ()), Settings()) for gone in ((), ["/talk"])]
    assert [len(one.section(Calendar).program) for one in made] == [1, 0]


def test_a_link_that_acts_is_no_link():
    links = (Link("1", "/a", "Delete", "", True, acts=True), Link("2", "/b", "Read", "", True))
    made = suggester([], catalog_of(Page(url="/", public=True, title="Home", links=links), bare="/a /b"))
    assert section(made, "next", "/") == [("/b", "start")]


@pytest.mark.parametrize(
    ("options", "leavers", "expected"),
    [
        ({}, 0, ["/a"]),
        ({"prefetch": "public"}, 0, ["/uncached", "/a"]),
        ({"prefetch": "public", "prefetch_threshold": 0.01}, 0, ["/uncached", "/a"]),
        ({"prefetch_threshold": 0.01}, 0, ["/a", "/b"]),
        ({"prefetch": "off"}, 0, []),
        ({}, 30, []),
    ],
)
def test_prefetch_goes_by_the_share_of_all_who_saw_the_page(options, leavers, expected):
    crowds = {"/ /uncached": 12, "/ /a": 10, "/ /b": 3, "/ /secret": 5, "/ /once": 1, "/": leavers}
    views = [step for at, trail in enumerate(crowds) for step in walks(range(at * 99, at * 99 + crowds[trail]), trail)]
    catalog = catalog_of(
        page("/", "/a /uncached /once", "/b"),
        page("/secret", public=False, cacheable=True),
        *(page(url, cacheable=True) for url in ("/a", "/b", "/once")),
        bare="/uncached",
    )
    made = suggester(views, catalog, **options)
    assert made.to_prefetch("/") == expected
    assert made.to_prefetch("/unknown") == []
    assert (made.to_mark(["/"]), made.to_mark(["/a", "/"])) == (["/uncached", "/a"], ["/uncached"])
