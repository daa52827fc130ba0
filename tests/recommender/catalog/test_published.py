import json
from datetime import UTC, datetime

import pytest

from recommender.catalog import reader
from recommender.catalog.targets import Resolver
from recommender.site import Site
from recommender.urls import UrlRules

RESOLVER = Resolver(Site.at("https://example.org"), UrlRules())
TIME = '<time itemprop="datePublished" datetime="2026-05-0{}">then</time>'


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
