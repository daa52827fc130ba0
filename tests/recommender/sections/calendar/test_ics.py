import icalendar
import pytest
from hypothesis import given
from hypothesis import strategies as st

from recommender.sections.calendar.ics import write_ics
from recommender.sections.calendar.section import Listing


def written(title="Quiz", start="2027-04-03", end=None):
    return write_ics(
        [Listing("/a", title, "", id="id", start=start, end=end, place=title)], "https://example.org", "example.org"
    )


@pytest.mark.parametrize(
    ("start", "end", "lines"),
    [
        ("2027-04-03", None, ["DTSTART;VALUE=DATE:20270403", "DTEND;VALUE=DATE:20270404"]),
        ("2027-04-03", "2027-04-05T12:00:00", ["DTSTART;VALUE=DATE:20270403", "DTEND;VALUE=DATE:20270406"]),
        ("2027-04-03T19:00:00", None, ["DTSTART:20270403T190000"]),
        ("2027-04-03T19:00:00+02:00", "2027-04-04", ["DTSTART:20270403T170000Z", "DTEND:20270404T220000Z"]),
    ],
)
def test_days_floating_times_and_offsets(start, end, lines):
    found = written(start=start, end=end).decode().split("\r\n")
    assert [line for line in found if line.startswith(("DTSTART", "DTEND"))] == lines


@given(st.lists(st.sampled_from(["é" * 40, ";", ",", ":", '"', "\\", "\n", "END:VEVENT", "n", "N", "%2C"]), min_size=1))
def test_text_stays_text(pieces):
    title = "".join(pieces)
    [event] = icalendar.Calendar.from_ical(written(title)).walk("VEVENT")
    assert (event["summary"], event["location"], event["uid"]) == (title, title, "id@example.org")
