import json
from datetime import date

import pytest
from babel.dates import format_date
from hypothesis import given, settings
from hypothesis import strategies as st

from recommender.catalog import reader
from recommender.catalog.events.event import MAX_EVENTS, Event, moment_of
from recommender.catalog.targets import Resolver
from recommender.site import Site
from recommender.urls import UrlRules

RESOLVER = Resolver(Site.at("https://example.org"), UrlRules())
PUBLISHED = '<meta property="article:published_time" content="{}T08:00:00Z">'


def read(body, lang="en-GB", title="Hamlet", head="", around="", **locales):
    html = f'<html lang="{lang}"><meta charset="utf-8"><title>{title} | Site</title>{head}<body>{around}'
    html += f"<main><h1>{title}</h1>{body}</main>"
    return reader.read(html.encode(), "https://example.org/here", RESOLVER, **locales)


def starts(*arguments, **options):
    return [event.start for event in read(*arguments, **options).events]


def json_ld(data):
    return f'<script type="application/ld+json">{json.dumps(data)}</script>'


@pytest.mark.parametrize(
    ("lang", "text", "start", "end"),
    [
        ("en", "Saturday, April 3rd, 2021, 7-9 p.m.", "2021-04-03T19:00:00", "2021-04-03T21:00:00"),
        ("en", "3 April 2021, 11-1pm", "2021-04-03T11:00:00", "2021-04-03T13:00:00"),
        ("en", "3 Apr 2021 at 7.30pm", "2021-04-03T19:30:00", ""),
        ("en", "3 April 2021, 22:00 – 02:00", "2021-04-03T22:00:00", "2021-04-04T02:00:00"),
        ("en", "3 April 2021, 18:00 to 4 April 2021, 02:00", "2021-04-03T18:00:00", "2021-04-04T02:00:00"),
        ("en", "April 3, 2021 at noon EDT", "2021-04-03T12:00:00-04:00", ""),
        ("en", "It will be held on 3–5 April 2021.", "2021-04-03", "2021-04-05"),
        ("en", "It takes place from 30 December to 2 January 2022.", "2021-12-30", "2022-01-02"),
        ("en", "3 April 2021: from 10am", "2021-04-03T10:00:00", ""),
        ("en", "Join us on April 3-5, 2021.", "2021-04-03", "2021-04-05"),
        ("en", "<div>Apr</div><div>3</div><div>2021</div><p>7:30 pm", "2021-04-03T19:30:00", ""),
        ("en", '<time datetime="2099-04-03T19:30+02:00">Friday</time>', "2099-04-03T19:30:00+02:00", ""),
        ("en", '<time datetime="2021-04-03">3 April</time>, 7pm', "2021-04-03T19:00:00", ""),
        ("de", "Samstag, den 3. April 2021, 19.30 Uhr", "2021-04-03T19:30:00", ""),
        ("de", "Sa, 03.04.2021 von 10 bis 16 Uhr", "2021-04-03T10:00:00", "2021-04-03T16:00:00"),
        ("de", "Es findet vom 3.–5.4.2021 statt.", "2021-04-03", "2021-04-05"),
        ("en", "Mittwoch, 3. März 2021 um 19 Uhr", "2021-03-03T19:00:00", ""),
        ("fr", "Le jeudi 1er avril 2021 de 18h30 à 20h", "2021-04-01T18:30:00", "2021-04-01T20:00:00"),
        ("es", "Sábado 3 de abril de 2021 a las 19:00 h", "2021-04-03T19:00:00", ""),
        ("it", "Sabato 3 aprile 2021, ore 21", "2021-04-03T21:00:00", ""),
        ("pt-BR", "Sábado, 3 de abril de 2021, às 19h30", "2021-04-03T19:30:00", ""),
        ("nl", "Zaterdag 3 april 2021, 20.00 uur", "2021-04-03T20:00:00", ""),
        ("fi", "Lauantaina 3.4.2021 klo 18.00–20.00", "2021-04-03T18:00:00", "2021-04-03T20:00:00"),
        ("sk", "V sobotu 3. 4. 2021 o 18.00", "2021-04-03T18:00:00", ""),
        ("ru", "3 апреля 2021 г. в 19:00", "2021-04-03T19:00:00", ""),
        ("ja", "２０２１年４月３日（土）午後7時半", "2021-04-03T19:30:00", ""),
        ("ko", "2021년 4월 3일 (토) 오후 7시", "2021-04-03T19:00:00", ""),
    ],
)
def test_dates_and_times_as_people_write_them(lang, text, start, end):
    assert read(f"<p>{text}", lang).events == [Event("Hamlet", start, end)]


LOCALES = "ar bg ca cs da de el en-AU en-GB en-US es et fi fr he hi hr hu id it ja ko lt lv nb nl pl pt ro ru sk sl sv"


@pytest.mark.slow
@pytest.mark.parametrize("lang", f"{LOCALES} tr uk vi zh".split())
@settings(max_examples=6)
@given(st.dates(date(2001, 1, 1), date(2060, 1, 1)), st.sampled_from(["full", "long", "medium"]))
def test_a_date_in_its_locales_own_format_is_read_back(lang, day, form):
    assert starts(f"<p>{format_date(day, form, lang.replace('-', '_'))}<p>19:30", lang) == [f"{day}T19:30:00"]


@pytest.mark.parametrize(
    ("lang", "locales", "text", "day"),
    [
        ("en-GB", {"locale": "en-US"}, "03/04/2027", "2027-04-03"),
        ("en-US", {}, "03/04/2027", "2027-03-04"),
        ("fr", {"locale": "en-US"}, "03/04/2027", "2027-04-03"),
        ("", {"locale": "en_US"}, "03/04/2027", "2027-03-04"),
        ("", {"language": "de", "locale": "en-US"}, "03/04/2027", "2027-04-03"),
        ("en", {"locale": "en-GB"}, "03/04/2027", "2027-04-03"),
        ("en", {}, "13/04/2027", "2027-04-13"),
        ("en", {}, "04/04/2027", "2027-04-04"),
        ("en", {}, "Saturday 03/04/2027", "2027-04-03"),
        ("en", {}, "03/04/2027", None),
        ("", {}, "03/04/2027", None),
        ("und", {}, "03/04/2027", None),
        ("en", {"locale": "de-DE"}, "03/04/2027", None),
        ("en-CA", {}, "03/04/2027", None),
    ],
)
def test_day_and_month_are_settled_or_the_cause_is_named(lang, locales, text, day):
    reading = read(f"<p>The concert will be held on {text}.", lang, **locales)
    assert [event.start for event in reading.events] == [day] * bool(day)
    assert [text in doubt and "FOOTPATH_LOCALE" in doubt for doubt in reading.doubts] == [True] * (not day)


def test_a_locale_that_the_pages_own_dates_contradict_settles_nothing():
    reading = read("<p>25/03/2027, 19:00<p>03/04/2027, 19:00", "en-US")
    assert [event.start for event in reading.events] == ["2027-03-25T19:00:00"]
    assert "go against its locale" in reading.doubts[0]


def test_a_missing_year_comes_from_the_page_and_never_from_today():
    assert starts("<p>Join us on 3 January.", head=PUBLISHED.format("2018-12-01")) == ["2019-01-03"]
    assert starts("<p>Join us on Thursday 3 January.", around="<footer>© 2018</footer>") == ["2019-01-03"]
    assert starts("<h2>Season 2015</h2><p>Join us on 3 January.") == ["2015-01-03"]
    assert starts("<p>Posted 2 November 2019<p>Join us on 3 January.") == ["2020-01-03"]
    reading = read("<p>Join us on 3 January.")
    assert (reading.events, "has no year" in reading.doubts[0]) == ([], True)


@pytest.mark.parametrize(
    "body",
    [
        "<p>Published on Saturday 3 April 2021, 10:00",
        "<p>Last updated: 3 April 2099, 10:00",
        '<p class="entry-date">Saturday 3 April 2021, 10:00',
        "<p>Saturday 3 April 2021",
        "<p>3 April 2021, 10:47",
        "<p>By Jo Smith, 3 April 2021, 10:00",
        "<p>It was held on Saturday 3 April 2021 at 10:00.",
        '<time datetime="2021-04-03T10:00">3 April</time><p>' + "Words. " * 200 + "<p>" + "More words. " * 150,
        "<p>The deadline is 3 April 2099 at 17:00.",
        "<aside>Join us on 3 April 2099 at 19:00.</aside>",
        '<div id="comments">Join us on 3 April 2099 at 19:00.</div>',
        "<footer>Join us on 3 April 2099 at 19:00.</footer>",
        '<aside><p class="h-event"><b class="p-name">Ball</b><i class="dt-start">2099-04-03</i></aside>',
        "<p>Join us on 31 February 2099.",
        "<p>Version 3.11.10 may 5 times be faster, 1/2 of the time.",
    ],
)
def test_dates_that_are_no_event(body):
    assert starts(body, title="The conference was a success") == []


def test_a_listing_gives_each_event_its_own_name_place_link_and_state():
    cards = [
        '<h2><a href="/a">Quiz</a></h2><p>3 April 2021, 19:00<p>Venue: Bar',
        '<h2><a href="/b">Choir</a></h2><p>3 April 2021<p>Cancelled',
        "<h2>Walk</h2><p>9 May 2021<p>10:00<dl><dt>Where<dd>Gate</dl>",
    ]
    expected = [
        Event("Quiz", "2021-04-03T19:00:00", place="Bar", url="/a"),
        Event("Choir", "2021-04-03", cancelled=True, url="/b"),
        Event("Walk", "2021-05-09T10:00:00", place="Gate"),
    ]
    assert read("".join(f"<div>{card}</div>" for card in cards), title="Events").events == expected
    assert read("".join(cards), title="Events").events == expected


def test_a_card_may_put_its_date_first_and_a_table_has_an_event_to_a_row():
    names = {"3": "Quiz", "4": "Choir", "5": "Walk"}
    expected = [Event(name, f"2021-04-0{day}T19:00:00") for day, name in names.items()]
    for row in ("<div><p>{} April 2021, 19:00</p><h3>{}</h3></div>", "<tr><td>{} April 2021<td>19:00<td>{}</tr>"):
        assert read("".join(row.format(*pair) for pair in names.items()), title="Events").events == expected


@pytest.mark.parametrize(
    "card",
    [
        '<div><h3>{1} … Learn more</h3><p>{0} April 2021, 19:00<p><a href="/{0}">Learn more</a></div>',
        '<div><p>{0} April 2021, 19:00<p>Hall<p>Free<h3>{1}</h3><a href="/{0}">Find out more here</a></div>',
        '<div><b>{1}</b><p>{0} April 2021, 19:00<p><a href="/{0}">An evening for all … Learn more</a></div>',
        '<li><a href="/{0}">{1}, {0} April 2021 at 19:00 Read more »</a></li>',
        '<div><p><a href="/{0}">{1}</a><p>{0} April 2021, 19:00<p><a href="/hall">Directions to the hall</a></div>',
    ],
)
def test_an_event_in_a_list_is_named_by_its_title_and_not_by_its_other_links(card):
    names = {"3": "Quiz", "4": "Back to the Future", "5": "Walk"}
    found = read("".join(card.format(*pair) for pair in names.items()), title="Our spring season").events
    assert [(event.name, event.url) for event in found] == [(name, f"/{day}") for day, name in names.items()]


@pytest.mark.parametrize(
    "link",
    [
        '<p><a href="/events">« Back to Events</a>',
        '<h4><a href="/events">Zurück zur Übersicht</a></h4>',
        '<p><a href="/sponsors">Our generous sponsors</a>',
    ],
)
@pytest.mark.parametrize("days", ["3", "34", "345"])
def test_the_showings_on_an_events_own_page_are_named_by_its_heading(link, days):
    dates = "".join(f"<p>{day} April 2021, 19:00, Village Hall" for day in days)
    for body in (link + dates, dates + link):
        assert [(event.name, event.url) for event in read(body).events] == [("Hamlet", "")] * len(days)


@pytest.mark.parametrize(
    "body",
    [
        "<p>Our AGM is on 12 March 2021 at 19:30. All members are welcome, and there will be tea for those who stay.",
        "<p>The trustees meet at 7.30 p.m. on March 12, 2021. The agenda is at the front desk, and anyone may attend.",
        "<p>Updated: the meeting is on March, 12, 2021 at 7:30 pm.",
        "<p>PUBLIC INFORMATIONAL MEETING NO. 1 – MARCH 12, 2021 AT 7:30 PM<p>" + "Words. " * 250 + "<p>More. " * 200,
        '<p class="entry-date">12 March 2021, 7:30 pm - 9 pm',
        "<h2>Meeting of 12 March 2021</h2><p>We start at 7.30pm sharp in the library. " + "Do read the papers. " * 4,
    ],
)
def test_a_short_notice_with_a_date_and_a_time_is_an_event(body):
    assert starts(body, title="Parish council") == ["2021-03-12T19:30:00"]


def test_json_ld_in_a_graph_with_a_place_by_reference():
    event = {"@type": ["Thing", "MusicEvent"], "name": "Rock &amp; roll", "location": {"@id": "#hall"}, "url": "/rock"}
    event |= {"startDate": "2021-4-3T19:00+2:00", "endDate": "2021-04-03T21:00", "eventStatus": "EventCancelled"}
    head = (
        json_ld({"@graph": [event, {"@id": "#hall", "name": "Hall"}]}) + '<script type="application/ld+json">{</script>'
    )
    assert read("", head=head).events == [
        Event("Rock & roll", "2021-04-03T19:00:00+02:00", "2021-04-03T21:00:00+02:00", "Hall", True, "/rock")
    ]


@pytest.mark.parametrize(
    "body",
    [
        """<div itemscope itemtype="https://schema.org/Event"><p itemprop="location" itemscope>
        <b itemprop="name">Hall</b></p><b itemprop="name">Ball</b><meta itemprop="startDate" content="2021-04-03T19:00">
        <i itemprop="endDate">3 April 2021, 10pm</i></div>""",
        """<div typeof="schema:Event"><b property="schema:name">Ball</b><i property="location">Hall</i>
        <i property="startDate" content="2021-04-03T19:00"></i><i property="endDate" content="2021-04-03T22:00"></i>""",
        """<div class="h-event"><p class="p-location h-card"><b class="p-name">Hall</b></p><b class="p-name">Ball</b>
        <p class="dt-start"><time class="value" datetime="2021-04-03">Easter</time> at <i class="value">7pm</i></p>
        <time class="dt-end">22:00</time></div>""",
    ],
    ids=["microdata", "RDFa", "h-event"],
)
def test_markup_in_tags(body):
    assert read(body).events == [Event("Ball", "2021-04-03T19:00:00", "2021-04-03T22:00:00", "Hall")]


def test_a_page_has_a_limited_number_of_events_and_keeps_the_latest():
    many = [
        {"@type": "Event", "name": f"Day {n}", "startDate": str(date.fromordinal(738_000 + n))} for n in range(1500)
    ]
    found = read("", head=json_ld(many)).events
    assert (len(found), found[-1].name) == (MAX_EVENTS, "Day 1499")


WORDS = (
    "3|31|0|99|2027|9999|April|Feb|Sat|.|/|-|:| | |T|19:00|24:00|pm|Uhr|UTC+99|+14:30|to|年|月|日|²|٣|join us|<p>|<h2>"
)
SOUP = st.lists(st.sampled_from([*WORDS.split("|"), "2027-04-03", "3 April 2027 ", "End: "]), max_size=25).map("".join)
VALUES = st.recursive(
    st.none() | st.integers() | SOUP | st.just("\ud800"),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["name", "@id", "address"]), inner),
    max_leaves=3,
)


@settings(max_examples=100)
@given(SOUP, st.fixed_dictionaries(dict.fromkeys(["name", "startDate", "endDate", "location", "url"], VALUES)))
def test_whatever_a_page_holds_its_events_are_well_formed(text, fields):
    for event in read(f"<p>Join us {text}", head=json_ld({"@type": "Event", **fields})).events:
        assert moment_of(event.start).isoformat() == event.start
        assert (event.name + event.place).encode()
        assert not event.end or moment_of(event.end) != moment_of(event.start)
