from zoneinfo import ZoneInfo

import pytest

from recommender.analysis import formats

OSLO = ZoneInfo("Europe/Oslo")


@pytest.mark.parametrize(
    ("value", "kind", "text"),
    [
        (59.6, "seconds", "1m 00s"),
        (3725, "seconds", "1h 02m"),
        (0.0004, "share", "<0.1%"),
        (0.997, "share", "99.7%"),
        (0, "share", "0%"),
        (12345, "count", "12,345"),
        (None, "count", "–"),
    ],
)
def test_values_as_people_read_them(value, kind, text):
    assert formats.written(value, kind, OSLO) == text
