from datetime import UTC, datetime

import pytest

from recommender.catalog.page import ALREADY
from tests.recommender.catalog.test_products import about, stated

MAY = datetime(2024, 5, 31, 12, tzinfo=UTC).timestamp()
DATED = '<meta property="article:published_time" content="2024-06-01">'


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
