import random

import pytest

from recommender.catalog.page import Page, Refusal
from recommender.importing import filtering
from tests.rigs.logs import FIREFOX, line
from tests.rigs.vendors import PHONE

POSTS = ["/green-tea/", "/clay-pots/", "/kettles/"]


def reading(extra=lambda second, post: "", address="192.0.2.1", start=0):
    """A person reads three posts, each of which loads a picture."""
    text = ""
    for at, post in enumerate(POSTS):
        second = start + 47 * at
        text += line(second, post, POSTS[at - 1] if at else None, address=address)
        text += line(second + 1, f"{post}top.jpg", post, address=address) + extra(second, post)
    return text


def pages(importer):
    return [url for (url,) in importer.views("url")]


@pytest.mark.parametrize(
    "url", ["{post}?plugin=sync&n={second}", "{post}comments", "/rate.php?post={second}", "/api/cart", "/x?_rsc=a1"]
)
def test_what_a_page_fetches_is_no_view_and_invents_no_back_step(importer, url):
    report = importer(reading(lambda second, post: line(second + 2, url.format(post=post, second=second), post)))
    assert (report.dropped["background"], pages(importer)) == (3, POSTS)


def sized(text, size):
    return text.replace(" 200 512 ", f" 200 {size} ")


@pytest.mark.slow
@pytest.mark.parametrize("size", [48, 0, "-"])
@pytest.mark.parametrize("url", ["{post}?plugin=sync&n={second}", "/rate.php?post={second}", "{post}/count"])
def test_a_tiny_answer_that_is_never_shown_is_a_scripts_however_late(importer, url, size):
    text = reading(lambda second, post: sized(line(second + 25, url.format(post=post, second=second), post), size))
    report = importer(sized(text, 20_000))
    assert (report.dropped["background"], pages(importer)) == (3, POSTS)


@pytest.mark.parametrize(("url", "size"), [("{}?print=1", 1800), ("/thanks/", 700)])
def test_a_lean_page_that_is_opened_later_is_a_view(importer, url, size):
    text = reading(lambda second, post: sized(line(second + 25, url.format(post), post), size))
    assert importer(sized(text, 20_000)).kept == 6


def test_one_hasty_request_needs_a_second_sign(importer):
    fragment = line(1, "/side", POSTS[0]).replace(" 512 ", " 20 ")
    quick = line(49, "/leaf", POSTS[1]) + line(96, f"{POSTS[2]}?page=2", POSTS[2])
    assert importer(reading() + fragment + quick).dropped["background"] == 1
    assert {"/leaf", f"{POSTS[2]}?page=2"} < {*pages(importer)}


def test_a_quick_click_to_a_page_that_is_shown_is_a_view(importer):
    def glance(second, post):
        return line(second + 2, "/gallery?of=tea", post) + line(second + 3, "/1.jpg", "/gallery?of=tea") * (second == 0)

    assert importer(reading(glance)).kept == 6


def test_the_catalog_settles_what_is_a_page(importer, monkeypatch):
    known = [Page(url="/api/", public=True), Page(url="/rates", public=False, refusal=Refusal.NOT_HTML)]
    monkeypatch.setattr(filtering.catalog, "version", lambda site: 1)
    monkeypatch.setattr(filtering.catalog, "find", lambda site, urls: known)
    report = importer(reading(lambda second, post: line(second + 2, "/api/", post) + line(second + 20, "/rates", post)))
    assert (report.kept, report.dropped) == (6, {"not_a_page": 6})


def test_of_a_burst_of_prefetches_only_the_page_that_was_then_opened_counts(importer):
    burst = "".join(line(1, url, "/") for url in ("/plans", "/docs", "/team"))
    tabs = "".join(line(60 + at, url, "/guide") for at, url in enumerate(("/a", "/b", "/c")))
    assert importer(line(0, "/") + burst + line(40, "/guide", "/docs") + tabs).dropped == {"background": 2}


@pytest.mark.parametrize("period", [30, 60, 3600])
def test_a_monitor_is_dropped_and_a_person_at_its_address_is_not(importer, period):
    jitter, due = random.Random(period), [at for at in range(22) if at not in (15, 17)]
    beats = "".join(line(5 + period * at + jitter.randint(0, 2), f"/?t={10**9 + at}") for at in due)
    report = importer(reading(start=3) + beats + line(5 + period * 9 // 2, "/"))
    assert (report.dropped["monitor"], sorted(pages(importer))) == (20, sorted(["/", *POSTS]))


def test_a_person_who_reloads_or_comes_every_morning_is_no_monitor(importer):
    chance = random.Random(1)
    reloads = "".join(line(at * 40 + chance.randint(0, 35), "/score") for at in range(20))
    mornings = "".join(line(day * 86_400 + chance.randint(0, 900), "/", address="192.0.2.2") for day in range(20))
    assert importer(reading() + reloads + mornings).kept == 43


def test_a_page_that_reloads_itself_is_one_view(importer):
    assert importer("".join(line(at * 60, "/live", "https://news.test/") for at in range(10))).kept == 1


@pytest.mark.parametrize(
    ("pace", "referrer", "address"), [(2, None, "192.0.2.9"), (0.3, "/", "192.0.2.9"), (1, None, "192.0.2.1")]
)
def test_a_scraper_is_dropped_and_a_person_at_its_address_is_not(importer, pace, referrer, address):
    run = "".join(line(3 + int(at * pace), f"/item/{at}", referrer, address=address) for at in range(20))
    assert (importer(reading() + run).dropped["scraper"], pages(importer)) == (20, POSTS)


def callers(count, url="/", referrer=None):
    """One request from each of many addresses, all with one agent."""
    return "".join(line(at * 97, url, referrer, address=f"198.51.100.{at}", agent=PHONE) for at in range(count))


@pytest.mark.slow
@pytest.mark.parametrize(
    "robots",
    [callers(12), callers(40, POSTS[0], "https://search.test/"), callers(12, "/", "/")],
    ids=["direct", "led", "their own referrer"],
)
def test_one_agent_on_many_addresses_that_loads_nothing_is_a_robot(importer, robots):
    report = importer(reading() + robots)
    assert (report.dropped["robot"], pages(importer)) == (robots.count("\n"), POSTS)


@pytest.mark.slow
def test_many_who_load_nothing_are_people_where_that_is_usual(importer):
    icon = line(0, "/") + line(1, "/favicon.ico", "/")
    same_agent = "".join(reading(address=f"192.0.2.{at}") for at in range(2, 6)).replace(FIREFOX, PHONE)
    plain_page = callers(40, "/plain", "https://news.test/") + callers(40, "/menu?utm_source=qr")
    cached = reading() + callers(40).replace(" 200 512 ", " 304 0 ")
    for text in (icon + callers(40), reading() + same_agent + callers(40), reading() + plain_page, cached):
        assert "robot" not in importer(text, dry_run=True).dropped


def test_a_busy_office_and_a_person_who_leafs_are_no_scraper(importer):
    office = "".join(reading(start=start * 5 + start % 3) for start in range(25))
    leafing = "".join(line(at * 2, f"/slide/{at}", f"/slide/{at - 1}", address="192.0.2.2") for at in range(30))
    assert importer(office + leafing).kept == 105


def test_a_tables_rows_are_views_even_beside_a_log(importer):
    table = "visitor,time,url\n" + "".join(f"v{at % 3},{at * 60},/login\n" for at in range(30))
    assert importer(reading(lambda second, post: line(second + 1, "/api/cart", post)), table).kept == 33
