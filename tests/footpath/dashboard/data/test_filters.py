import csv
import io
import random

import pytest

from footpath.dashboard.data.filters import FILTERS, Condition, as_parameters, conditions_in
from footpath.dashboard.pages import PAGES
from recommender.settings import Goal
from recommender.store import catalog
from recommender.store.views import log
from recommender.urls import MASK
from tests.rigs.dashboard import Dashboard
from tests.rigs.history import page, view, walks

TRAITS = {
    "campaign": ["", "Spring", "!odd", None],
    "utm_source": ["", "letter"],
    "utm_medium": ["", "print"],
    "referrer": [None, "www.google.com", "blog.example"],
    "device": ["phone", "desktop", "tablet", None],
    "browser": ["Firefox", "Safari"],
    "os": ["iOS", "Linux"],
    "language": ["en", "nb"],
    "country": ["NO", "GB", None],
}
# For some values of each filter, the visits that it must choose.
MEANINGS = {
    **{
        (name, value.upper()): lambda visit, name=name, value=value: getattr(visit[0], name) == value
        for name, values in TRAITS.items()
        for value in values
        if value
    },
    ("campaign", "unknown"): lambda visit: visit[0].campaign is None,
    ("campaign", "none"): lambda visit: visit[0].campaign == "",
    ("referrer", "google.com"): lambda visit: visit[0].referrer == "www.google.com",
    ("source", "Google"): lambda visit: visit[0].referrer == "www.google.com" and not visit[0].utm_source,
    ("channel", "search"): lambda visit: visit[0].referrer == "www.google.com" and not visit[0].utm_source,
    ("entry", "/a"): lambda visit: visit[0].url == "/a",
    ("exit", "https://example.org/a"): lambda visit: visit[-1].url == "/a",
    ("visited", "/a"): lambda visit: any(one.url == "/a" for one in visit),
    ("visited", "/a/*"): lambda visit: any(one.url == "/a/b" for one in visit),
    ("visited", "/nowhere"): lambda visit: False,
    ("took", "/f.pdf"): lambda visit: any(one.targets for one in visit),
    ("event", "sign"): lambda visit: any(one.events for one in visit),
    ("searched", "tea"): lambda visit: any(one.search for one in visit),
    ("suggested", "any"): lambda visit: bool(taken(visit)),
    ("suggested", "for-you"): lambda visit: "for-you" in taken(visit),
    ("goal", "A"): lambda visit: any(one.url.startswith("/a") for one in visit),
}


def taken(visit):
    steps = (one for before, one in zip([None, *visit], visit, strict=False) if not before or before.url != one.url)
    return {one.suggested for one in steps} - {None}


@pytest.fixture
def visits(site_store):
    chance, made = random.Random(0), []
    for visitor in range(150):
        traits = {name: chance.choice(values) for name, values in TRAITS.items()}
        done = {"targets": [("/f.pdf",), ()], "events": [("sign",), ()], "search": ["tea", ""]}
        done["suggested"] = [chance.choice(["next", "for-you"]), None]
        made.append(
            [
                view(visitor, url, **traits, **{name: two[chance.random() < 0.8] for name, two in done.items()})
                for url in chance.choices(["/", "/a", "/a/b", "/c"], k=chance.randint(1, 4))
            ]
        )
    log.append(site_store, [one for visit in made for one in visit])
    return made


@pytest.fixture
def dashboard(store, site_store):
    return Dashboard(store, site_store, goals={"A": Goal(page="/a")})


def test_filters_alone_negated_and_together(dashboard, visits):
    assert {name for name, _ in MEANINGS} == FILTERS.keys()
    chance = random.Random(0)
    alone = [[Condition(*key, negated=number % 2 == 1)] for number, key in enumerate(MEANINGS)]
    several = [[Condition(*key, chance.random() < 0.4) for key in chance.sample(list(MEANINGS), 3)] for _ in range(20)]
    for conditions in [*alone, *several, [Condition("device", "PHONE"), Condition("device", "TABLET")]]:
        groups = {}
        for one in conditions:
            either = not one.negated and one.name not in ("visited", "took", "event", "searched", "suggested", "goal")
            groups.setdefault(one.name if either else one, []).append(one)
        expected = sum(
            all(any(MEANINGS[one[:2]](visit) != one.negated for one in group) for group in groups.values())
            for visit in visits
        )
        parameters = as_parameters(tuple(conditions))
        assert set(conditions_in(parameters)) == set(conditions)
        assert dashboard.data("log", limit="0", **parameters)["total"] == expected, conditions


def test_a_filter_holds_on_every_page_and_its_csv(dashboard, visits):
    chosen = [visit for visit in visits if visit[0].device == "phone"]
    views = sum(map(len, chosen))
    figures = dashboard.data("overview", device="phone")["figures"]
    bounces = sum(len({one.url for one in visit}) == 1 for visit in chosen)
    assert (figures["visits"], figures["views"], figures["bounce_rate"]) == (len(chosen), views, bounces / len(chosen))
    rows = csv.DictReader(io.StringIO(dashboard.text("pages.csv", device="phone")))
    assert sum(int(row["views"]) for row in rows) == views
    assert dashboard.data("map", device="phone")["tree"]["views"] == views
    assert f"of {len(chosen)} visits" in dashboard.data("goals", device="phone")["finding"]
    for one in PAGES:
        assert "no parameter 'devise'. Did you mean device?" in dashboard.error(one.name, devise="phone")
        assert "overview?device=fridge" in dashboard.text(one.name, device="fridge")


def test_a_row_counts_what_its_filter_chooses(dashboard, visits):
    tables = dashboard.data("overview", os="iOS")["tables"]
    for table, name in {
        "campaigns": "campaign",
        "channels": "channel",
        "downloads": "took",
        "searches": "searched",
    }.items():
        assert tables[table]
        for row in tables[table]:
            narrower = as_parameters((Condition("os", "iOS"), Condition(name, next(iter(row.values())))))
            assert dashboard.data("log", limit="0", **narrower)["total"] == row["visits"]


def test_what_older_views_do_not_say_is_unknown(store, site_store):
    log.append(site_store, [*walks([1], "/ /a"), view(2, "/")])
    dashboard = Dashboard(store, site_store, goals={"Signed": Goal(event="sign"), "File": Goal(link="*.pdf")})
    found = dashboard.data("overview")
    assert (found["figures"]["scroll_depth"], found["figures"]["active_time"]) == (None, None)
    for table in ("campaigns", "browsers", "systems", "countries", "languages"):
        assert [tuple(row.values())[:2] for row in found["tables"][table]] == [("Unknown", 2)]
    assert [(row["visits"], row["conversion"]) for row in found["tables"]["goals"]] == [(None, None)] * 2
    assert "Unknown: only the tracker can tell" in dashboard.text("overview")
    funnel = dashboard.data("goals", steps="/ > Signed > /a")["tables"]["funnel"]
    assert [row["visits"] for row in funnel] == [2, None, None]


def test_bad_filters_get_advice(dashboard, visits):
    assert "The goals are: A" in dashboard.error("overview", goal="B")
    assert "page of this site" in dashboard.error("pages", entry="mailto:a")
    assert "at most 20" in dashboard.error("log", device="\n".join(map(str, range(21))))
    assert "Give range once" in dashboard.error("log", range="7d\nall")


def test_what_is_shown_for_a_value_is_taken_for_it(store, site_store):
    titles = {"/a": "Fees &\xa0costs", "/b": "Twin", "/c": "Twin"}
    catalog.CatalogWriter(site_store).save([page(url, title=title) for url, title in titles.items()])
    views = [
        view(1, "/a", country="NO", language="en", search=MASK),
        view(2, "/b", country="CI", language="ga", targets=("/caf%C3%A9%20menu.pdf",)),
        view(3, "/c", country="NO", language="gaa", suggested="for-you"),
        view(4, "/c%2B%2B", language="nb", suggested="next"),
    ]
    log.append(site_store, views)
    dashboard = Dashboard(store, site_store, goals={"Saw fees": Goal(page="/a")})
    for name, text, visits in [
        ("country", "Norway", 2),
        ("country", "!Norway", 2),
        ("country", "no", 2),
        ("country", "Côte d’Ivoire", 1),
        ("language", "English", 1),
        ("language", "Norwegian Bokmål", 1),
        ("language", "ga", 1),
        ("searched", "Words not kept", 1),
        ("suggested", "For you", 1),
        ("suggested", "Any section", 2),
        ("took", "/café menu.pdf", 1),
        ("entry", "Fees & costs", 1),
        ("visited", "Twin", 2),
        ("goal", "Saw fees", 1),
    ]:
        for spelling in text, text.upper(), text.lower():
            assert dashboard.data("log", **{name: spelling})["total"] == visits, spelling
    assert dashboard.data("log", exit="/c++")["total"] == 1
    assert "<strong>Norway</strong>" in dashboard.text("overview", country="no")
    assert dashboard.data("overview")["tables"]["countries"][0]["country"] == "NO"


@pytest.mark.slow
@pytest.mark.parametrize("name", FILTERS)
def test_each_choice_chooses_its_visits_and_the_commonest_is_first(dashboard, visits, name):
    others = {"os": "iOS"} if name != "os" else {}
    rows = dashboard.data("choices", of=name, **others, **{name: "A" if name == "goal" else "/a"})["tables"]["choices"]
    counts = [row["visits"] for row in rows]
    assert counts == sorted(counts, reverse=True) != []
    for row in rows:
        for text in row["value"], row["name"]:
            chosen = {name: Condition(name, text).written}
            assert dashboard.data("log", limit="0", **others, **chosen)["total"] == row["visits"]
