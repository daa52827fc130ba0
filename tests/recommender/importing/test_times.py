import polars as pl
import pytest

from recommender.errors import FootpathError
from recommender.importing.times import with_times

EVENING = 1_710_450_900  # 2024-03-14 21:15:00 UTC


def seconds(*texts, order=None):
    chunks = [pl.DataFrame({"line": [number], "time": [text]}) for number, text in enumerate(texts)]
    return [time and time / 1e6 for chunk in with_times(chunks, order) for time in chunk["time"]]


@pytest.mark.parametrize(
    "text",
    [
        *(f"{EVENING}{ending}" for ending in ("", ".0", ",00", "000", "000000", "000000000")),
        "1,710,450,900",
        "45365.885416667",
        "20240314211500",
        "2024-03-14T21:15:00Z",
        "2024-03-14 21:15",
        "2024-03-14 21:15:00.000000 UTC",
        "2024-03-15T02:45:00+05:30",
        "2024-03-14 22:15:00+01",
        "2024/3/14 21:15:00",
        "14.03.2024 21:15",
        "14/03/24 21:15",
        "3/14/2024, 9:15:00 PM",
        "March 14th, 2024 at 9:15 p.m.",
        "14-Mar-2024 17:15:00 EDT",
        "2024-03-14 15:15:00 CST",
        "2024-03-15 08:15:00 AEDT",
        "2024-03-15 05:15:00 +0800 CST",
        "Thu, 14 Mar 2024 21:15:00 GMT",
        "Thu Mar 14 21:15:00 2024",
        "Thu Mar 14 2024 22:15:00 GMT+0100 (Central European Standard Time)",
        "[14/Mar/2024:17:15:00 -0400]",
    ],
)
def test_spellings(text):
    assert seconds(text) == [EVENING]


@pytest.mark.parametrize("text", ["", "soon", "2024-02-30", "2024-03-14 25:00", "2024-03-14 10:00 IST", "-5", "nan"])
def test_what_is_no_time(text):
    assert seconds(text) == [None]


def test_a_later_date_settles_the_order():
    assert seconds("03/02/2024", "03/14/2024")[0] == seconds("2024-03-02")[0]
    assert seconds("03/02/2024", "14/03/2024")[0] == seconds("2024-02-03")[0]
    assert seconds("03/02/2024", order="day-first") == seconds("2024-02-03")
    with pytest.raises(FootpathError, match="Write them all"):
        seconds("03/14/2024", "14/03/2024")
