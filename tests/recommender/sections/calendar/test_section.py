from datetime import UTC, datetime, timedelta

from recommender.catalog.events.event import Event
from recommender.learner.fitting import fit
from recommender.sections import LABELS
from recommender.sections.calendar.section import Calendar
from recommender.settings import Settings
from recommender.snapshot import Snapshot
from recommender.suggester import Suggester
from tests.rigs.history import catalog_of, page, table, view


def day(days):
    return str(datetime.now(UTC).date() + timedelta(days))


def announcing(url, *events, **fields):
    return page(url, events=events or (Event(f"At {url}", day(5)),), **fields)


def calendar(*pages, views=()):
    snapshot = fit(table(views), catalog_of(*pages, bare="/ /x /y"), Settings())
    return Suggester(Snapshot.from_bytes(snapshot.to_bytes()), Settings())


def listings(suggester, visitor=None):
    return suggester.section(Calendar).listings(suggester.context, visitor)


def first(suggester, visitor=None):
    return next(section.items for section in suggester.sections(["/"], visitor) if section.id == "calendar")


def reads(visitor, liked, disliked):
    seconds = dict.fromkeys(liked.split(), 90) | dict.fromkeys(disliked.split(), 2)
    return [view(visitor, url, active_ms=1000 * spent, remembered=True) for url, spent in seconds.items()]


def test_only_coming_events_of_public_pages_soonest_first():
    events = [Event("Later", day(9)), Event("Past", day(-2)), Event("Off", day(3), cancelled=True)]
    found = calendar(announcing("/a", *events, Event("Running", day(-9), day(2))), announcing("/b", public=False))
    assert [(one.title, one.reason) for one in listings(found)] == [
        ("Running", LABELS["reason_coming_up"]),
        ("Later", LABELS["reason_coming_up"]),
    ]


def test_an_event_on_a_listing_and_on_its_own_page_appears_once_and_its_own_page_decides():
    listed = [Event("Quiz night", day(3), url="/quiz"), Event("CHOIR!", day(4)), Event("Walk", day(5), url="/walk")]
    found = calendar(
        announcing("/list", *listed, Event("Fair", day(6), url="/x"), Event("Ball", day(7), url="/unknown")),
        announcing("/quiz", Event("Quiz", f"{day(3)}T19:00:00")),
        announcing("/choir", Event("Choir", day(4))),
        announcing("/walk", Event("Walk", day(5), cancelled=True)),
    )
    assert [(one.title, one.url) for one in listings(found)] == [
        ("Quiz", "/quiz"),
        ("Choir", "/choir"),
        ("Fair", "/x"),
        ("Ball", "/list"),
    ]


def test_an_id_outlives_a_change_of_time_and_tells_two_showings_apart():
    [before] = listings(calendar(announcing("/a", Event("Film", f"{day(3)}T18:00:00"))))
    showings = (Event("Film", f"{day(3)}T{hour}:00:00", place="Hall") for hour in (19, 21))
    first, second = listings(calendar(announcing("/a", *showings)))
    assert before.id == first.id != second.id


def test_interest_orders_and_highlights_but_removes_nothing():
    views = reads(1, "/x /liked", "/y /dull")
    for other in range(10, 14):
        views += reads(other, "/x /liked /predicted", "/y /dull /unlikely")
        views += reads(other + 10, "/y /dull /unlikely", "/x /liked /predicted")
    found = calendar(*map(announcing, ["/liked", "/dull", "/predicted", "/unlikely"]), views=views)
    assert [(one.url, one.reason, one.highlighted) for one in first(found, 1)] == [
        ("/liked", LABELS["reason_liked"], True),
        ("/predicted", LABELS["reason_enjoyed"], True),
        ("/dull", LABELS["reason_opened"], True),
        ("/unlikely", LABELS["reason_coming_up"], False),
    ]
    assert [one.url for one in listings(found, 1)] == ["/dull", "/liked", "/predicted", "/unlikely"]
    assert listings(found, 99) == listings(found)
    assert len(listings(found)) == 4
    assert [found.snapshot.readers.row_of(visitor) for visitor in (1, 99)] == [0, None]


def test_a_newcomer_has_every_event_with_the_sites_favourite_first():
    pages = [announcing(f"/{number}", Event(f"Talk {number}", day(number))) for number in range(1, 81)]
    found = calendar(*pages, views=reads(1, "/70", "/1 /y"))
    assert [one.url for one in listings(found)] == [one.url for one in pages]
    assert [(one.url, one.highlighted) for one in first(found)][:2] == [("/70", True), ("/1", False)]
