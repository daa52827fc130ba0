import json
from datetime import UTC, datetime

import pytest

from recommender.catalog import reader
from recommender.catalog.page import ALREADY
from recommender.catalog.targets import Resolver
from recommender.site import Site
from recommender.urls import UrlRules
from tests.recommender.catalog import test_reader
from tests.recommender.catalog.test_products import about, stated

RESOLVER = Resolver(Site.at("https://example.org"), UrlRules())
TIME = '<time itemprop="datePublished" datetime="2026-05-0{}">then</time>'
MAY = datetime(2024, 5, 31, 12, tzinfo=UTC).timestamp()
DATED = '<meta property="article:published_time" content="2024-06-01">'


def read(html):
    return reader.read(html.encode(), "https://example.org/here", RESOLVER)


def json_ld(*objects):
    return f'<script type="application/ld+json">{json.dumps(objects)}</script>'


def year_of_an_event(markup):
    """The event has no year, so it takes the one after the publication."""
    return [event.start[:4] for event in read(f"{markup}<h1>Ball</h1><p>Join us on 3 January.").events]


@pytest.mark.parametrize(
    ("markup", "day"),
    [
        ('<meta property="article:published_time" content="2026-05-03">', 3),
        ('<script type="application/ld+json">{"datePublished": "2026-05-04T02:00:00+02:00"}</script>', 4),
        ('<time itemprop="datePublished" datetime="2026-05-05">then</time>', 5),
        ('<time class="dt-published" datetime="2026-05-05"></time><time pubdate datetime="2026-05-06"></time>', None),
        ('<meta property="article:published_time" content="soon">', None),
        ('<meta property="article:published_time" content="2026-05-03 00:00:00 UTC">', 3),
        ('<abbr class="dt-published" content="2026-05-05"></abbr>', 5),
        (json_ld({"datePublished": "2026-05-04"}, {"@type": "Comment", "datePublished": "2026-05-06"}), 4),
        (json_ld({"datePublished": "2026-05-04"}, {"datePublished": "2026-05-04T09:00"}), 4),
        (json_ld({"datePublished": "2026-05-04"}, {"datePublished": "2026-05-06"}), None),
        (json_ld({"@type": ["Article"], "datePublished": 5}), None),
        (f'{TIME.format(5)}<div id="comments">{TIME.format(6)}</div>', 5),
        (f"<header>{TIME.format(5)}</header>", 5),
        (f"<article><aside>{TIME.format(5)}</aside></article>", 5),
        (f"<aside><article><header>{TIME.format(5)}</header></article></aside>", None),
    ],
)
def test_publication_date(markup, day):
    assert read(markup).published == (datetime(2026, 5, day, tzinfo=UTC).timestamp() if day else 0)
    assert not day or year_of_an_event(markup) == ["2027"]


@pytest.mark.parametrize("name", ["date", "DC.date", "dcterms.date.created", "publishdate"])
def test_a_date_that_may_be_of_an_edit_gives_events_their_year_but_makes_no_news(name):
    markup = f'<meta name="{name}" content="2026-05-03">'
    assert (read(markup).published, year_of_an_event(markup)) == (0, ["2027"])


@pytest.mark.parametrize(
    ("page", "main", "day"),
    [
        (
            "/x",
            '<meta property="article:published_time" content="2022-05-19T23:30:00-07:00"><h1>Rye</h1>',
            "2022-05-19",
        ),
        ("/2022/05/19/rye.html", "<h1>Rye</h1>", "2022-05-19"),
        ("/x", '<h1>Rye</h1><p><time datetime="2022-05-19">Thursday</time> by Ada</p>', "2022-05-19"),
        ("/x", "<div>May 19, 2022 · The bakers</div><h1>Rye</h1>", "2022-05-19"),
        ("/x", '<h1>Rye</h1><p>One<p>Two<p>Three<p class="post-date">19. Mai 2022</p>', "2022-05-19"),
        (
            "/x",
            '<time class="published" datetime="2022-05-19"></time><time datetime="2023-01-01"></time>',
            "2022-05-19",
        ),
        ("/x", "<h1>Rye</h1><p>Updated 1 June 2023 · Published 19 May 2022</p>", "2022-05-19"),
        ("/x", '<script type="application/ld+json">{"@type": "WebPage", "datePublished": "2022-05-19"}</script>', ""),
        ("/x", "<h1>Rye</h1><p>Last updated on May 19, 2022</p>", ""),
        ("/x", "<h1>Rye</h1><p>The mill burned down on May 19, 2022.</p>", ""),
        ("/x", "<h1>Rye</h1><p>May 19, 2122</p>", ""),
        ("/x", '<meta name="date" content="2022-05-19"><h1>Rye</h1>', ""),
        ("/x", '<meta property="article:published_time" content="2022-05-19"><h1>Contact</h1>', ""),
    ],
)
def test_an_article_has_the_date_that_it_was_published(page, main, day):
    assert test_reader.read(f"<meta charset=utf-8><main>{main}</main>", page=page).about.date == day


def event(name="Kettle", **more):
    return stated({"@type": "Event", "name": name, "startDate": "2024-05-31T09:00Z"} | more)


@pytest.mark.parametrize(
    ("main", "head", "expires"),
    [
        ("", stated({"@type": "JobPosting", "validThrough": "2024-05-31T12:00:00Z"}), MAY),
        (
            '<p itemscope itemtype="http://schema.org/JobPosting">'
            '<time itemprop="validThrough" datetime="2024-05-31T14:00+02:00">May</time>',
            "",
            MAY,
        ),
        ("", '<meta property="article:expiration_time" content="2024-05-31T12:00:00Z">', MAY),
        ("<p>Sorry, this position has been filled.</p>", "", ALREADY),
        ("", event(), MAY),
        ("", event(endDate="2024-05-31T12:00Z") + DATED, MAY),
        ("", event(startDate="2099-01-01", eventStatus="EventCancelled"), ALREADY),
        ("<h2>Applications have closed</h2>", "", ALREADY),
        ("", event("Kettle – 2024"), MAY),
        ("", event(eventSchedule={"repeatFrequency": "P1W"}), 0),
        ("", event("Shop"), 0),
        ("", event("A fair that the page only mentions"), 0),
        ("", stated({"@type": "JobPosting"}), 0),
        ("<p>The event has ended.</p>", "", 0),
        ("<p>The scheduler logs that this job has expired.</p>", "", 0),
    ],
)
def test_a_page_expires_with_its_job_or_event(main, head, expires):
    assert about(main, head).expires == expires


@pytest.mark.parametrize(("more", "is_over"), [("", True), (DATED, False), ("<p>More.</p>" * 90, False)])
def test_without_markup_only_the_announcement_of_an_event_expires(more, is_over):
    text = "<p>When: Friday 31 May 2024, 7 pm</p><p>Where: The town hall</p>"
    assert (MAY < about(text + more).expires < MAY + 2 * 86_400) == is_over


@pytest.mark.parametrize(
    "main", [stated({"@type": "JobPosting", "validThrough": "2024-05-31"}), "<p>Closing date: 31 May 2024</p>"]
)
def test_a_day_lasts_until_its_end(main):
    expires = about(main).expires
    assert datetime.fromtimestamp(expires, UTC).astimezone().isoformat().startswith("2024-06-01T00:00")
