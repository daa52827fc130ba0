"""Parses the times that servers and people write into microseconds since 1970. Without a zone, a time is UTC."""

import datetime
import re
from collections.abc import Iterable, Iterator
from typing import Literal

import polars as pl

from recommender.errors import FootpathError
from recommender.view import DAY_SECONDS, DAY_US, SECOND_US

type DateOrder = Literal["day-first", "month-first"]

_LAST = 4_102_444_800 * SECOND_US  # the year 2100
_SPREADSHEET_1970 = 25_569
_ZONES = {"": 0, "z": 0, "utc": 0, "gmt": 0, "cet": 1, "cest": 2, "eet": 2, "eest": 3, "jst": 9}
# CST is taken as America's, not China's. IST and AST have no likeliest meaning.
_ZONES |= {"est": -5, "edt": -4, "cst": -6, "cdt": -5, "mst": -7, "mdt": -6, "pst": -8, "pdt": -7}
_ZONES |= {"akst": -9, "akdt": -8, "hst": -10, "wet": 0, "west": 1, "bst": 1, "msk": 3, "sast": 2}
_ZONES |= {"hkt": 8, "sgt": 8, "kst": 9, "awst": 8, "aest": 10, "aedt": 11, "nzst": 12, "nzdt": 13}
_MONTHS = {name: number for number, name in enumerate("jan feb mar apr may jun jul aug sep oct nov dec".split(), 1)}
_WRITTEN = (
    r"^(?P<date>.*?)(?:(?:^|[ t:_])(?P<hour>[0-9]{1,2}):(?P<minute>[0-5][0-9])"
    r"(?::(?P<second>[0-5][0-9]|60)(?:[.,](?P<fraction>[0-9]+))?)?(?: ?(?P<half>[ap])\.?m\.?)? ?(?P<zone>[a-z]{1,4})? ?"
    r"(?:(?P<sign>[+-])(?P<zone_hours>[01]?[0-9]):?(?P<zone_minutes>[0-5][0-9])?)?"
    r"(?: [a-z]{3,4}| \(.*\)|\[.*\])?(?P<year> [0-9]{4})?)?$"
)
_YEAR_LAST = r"^([0-9]{1,2})[/-]([0-9]{1,2})[/-](?:[0-9]{2}|[0-9]{4})\b"


def with_times(chunks: Iterable[pl.DataFrame], order: DateOrder | None) -> Iterator[pl.DataFrame]:
    """Parse each chunk's `time`, or make it null. Chunks are held back until a date shows how 01/02 is meant."""
    waiting: list[pl.DataFrame] = []
    for chunk in chunks:
        waiting.append(chunk := _with_text(chunk))
        parts = chunk["time"].str.extract_groups(_YEAR_LAST).struct.unnest().drop_nulls().cast(pl.UInt8)
        first, second = parts.get_columns()
        signs: dict[DateOrder, bool] = {"day-first": (first > 12).any(), "month-first": (second > 12).any()}
        for meaning in filter(signs.get, signs):
            if order not in (None, meaning):
                raise FootpathError(f"Some of its dates are {meaning}, not {order}. Write them all like 2024-01-31.")
            order = meaning
        if order or (len(waiting) == 1 and (first == second).all()):
            yield from (_converted(chunk, order) for chunk in waiting)
            waiting.clear()
    if waiting:
        line, text = waiting[0].filter(pl.col("time").str.contains(_YEAR_LAST)).select("line", "time").row(0)
        raise FootpathError(
            f"The date {text[:30]!r} on line {line} may have the day or the month first. "
            "Give --dates day-first or --dates month-first."
        )


def _with_text(chunk: pl.DataFrame) -> pl.DataFrame:
    if "time" not in chunk:
        return chunk.with_columns(time=pl.lit(None, pl.String))
    chunk = chunk.with_columns(pl.col("time").str.strip_chars(" \t[]'"))
    if "date" in chunk:
        # A spreadsheet's date is a moment at midnight, and its time may be one on the first day of its calendar.
        date = pl.col("date").str.replace(r"[ T](?:0?0:00(?::00(?:\.0+)?)?|12:00(?::00)? AM)$", "")
        time = pl.col("time").str.replace("^(?:1899-12-3[01]|1900-01-01|1904-01-01)[ T]", "")
        chunk = chunk.with_columns(
            time=pl.when(time.str.contains("^[0-9]{1,2}:")).then(date + " " + time).otherwise(time)
        )
    return chunk


def _converted(chunk: pl.DataFrame, order: DateOrder | None) -> pl.DataFrame:
    rounded = chunk.filter(pl.col("time").str.contains(r"^[0-9](?:[.,][0-9]{1,6})?[eE]\+?[0-9]+$"))
    if rounded.height * 2 > chunk.height:
        raise FootpathError(
            f"A spreadsheet has rounded its times, such as {rounded['time'][0]} on line {rounded['line'][0]}. "
            "Export it again with whole numbers."
        )
    return chunk.with_columns(_parsed(chunk["time"], order))


def _parsed(column: pl.Series, order: DateOrder | None) -> pl.Series:
    times = _of_servers(column)
    if times.null_count() > column.null_count():
        times = times.fill_null(_of_any(column.set(times.is_not_null(), None), order))
    return times.set(~times.is_between(0, _LAST).fill_null(True), None)


def _of_servers(column: pl.Series) -> pl.Series:
    """Parse times like 14/Mar/2024:09:15:00 +0000. A log has few hours, so each is parsed once."""
    text = pl.col("time").str
    hour = (text.head(15) + "00" + text.slice(20)).str.to_datetime("%d/%b/%Y:%H:%M %z", strict=False, time_unit="us")
    minute, second = (text.slice(at, 2).cast(pl.UInt8, strict=False).cast(pl.Int64) for at in (15, 18))
    time = pl.when((minute < 60) & (second <= 60)).then(hour.dt.epoch("us") + (minute * 60 + second) * SECOND_US)
    return column.to_frame("time").select(time.alias(column.name)).to_series()


def _of_any(column: pl.Series, order: DateOrder | None) -> pl.Series:
    texts = column.drop_nulls().unique()
    times = pl.repeat(None, len(texts), dtype=pl.Int64, eager=True)
    for reading in (_numbers, lambda texts: _written(texts, order)):
        if len(unread := times.is_null().arg_true()):
            times = times.scatter(unread, reading(texts.gather(unread)))
    return column.replace_strict(texts, times, default=None, return_dtype=pl.Int64)


def _numbers(texts: pl.Series) -> pl.Series:
    """Parse numeric times: seconds down to nanoseconds since 1970, by their size, or a spreadsheet's days."""
    text = pl.col("time")
    grouped = text.str.contains(r"^[0-9]{1,3}(?:[,.'’\s][0-9]{3}){2,}(?:[.,][0-9]{1,2})?$")
    ungrouped = pl.when(grouped).then(text.str.replace_all(r"[,.'’\s]([0-9]{3})", "${1}")).otherwise(text)
    number = ungrouped.str.replace(",", ".", literal=True).cast(pl.Float64, strict=False)
    rows = texts.to_frame("time").with_columns(number=pl.when(number.is_between(0, 1e19)).then(number))
    number = pl.col("number")
    in_days = number.is_between(_SPREADSHEET_1970 + 7305, _SPREADSHEET_1970 + 36_525).all()  # 1990 to 2070
    scaled = (
        pl.when(in_days)
        .then(((number - _SPREADSHEET_1970) * DAY_SECONDS).round() * SECOND_US)
        .when(number < 1e11)
        .then(number * 1e6)
        .when(number < 1e14)
        .then(number * 1e3)
        .when(number < 1e17)
        .then(number)
        .otherwise(number / 1e3)
    )
    # 20240131235959 and 20240131 are dates without punctuation, not counts since 1970.
    digits = pl.col("time").str.replace(r"^([0-9]{8})T([0-9]{6})Z?$", "${1}${2}")
    padded = pl.when(digits.str.contains(r"^(?:19|20)[0-9]{6}(?:[0-9]{6})?$")).then(digits.str.pad_end(14, "0"))
    packed = padded.str.to_datetime("%Y%m%d%H%M%S", strict=False, time_unit="us").dt.epoch("us")
    return rows.select(pl.coalesce(packed, scaled.round().cast(pl.Int64, strict=False))).to_series()


def _written(texts: pl.Series, order: DateOrder | None) -> pl.Series:
    parts = texts.str.to_lowercase().str.replace_all(r"\s+", " ").str.extract_groups(_WRITTEN).struct.unnest()
    parts = parts.with_columns(date=pl.concat_str("date", "year", ignore_nulls=True))
    days = {date: _day(date, order) for date in parts["date"].unique()}

    def number(name: str) -> pl.Expr:
        return pl.col(name).cast(pl.Int64).fill_null(0)

    clock = pl.when(pl.col("half").is_null()).then(number("hour")).otherwise(number("hour") % 12)
    hour = pl.when(clock < 24).then(clock + 12 * pl.col("half").eq_missing("p").cast(pl.Int64))
    offset = (
        pl.when(pl.col("sign").is_null())
        .then(pl.col("zone").fill_null("").replace_strict(_ZONES, default=None, return_dtype=pl.Int64) * 60)
        .otherwise((number("zone_hours") * 60 + number("zone_minutes")) * pl.when(sign="-").then(-1).otherwise(1))
    )
    seconds = (hour * 60 + number("minute") - offset) * 60 + number("second")
    fraction = pl.col("fraction").str.head(6).str.pad_end(6, "0").cast(pl.Int64).fill_null(0)
    day = pl.col("date").replace_strict(days, default=None, return_dtype=pl.Int64)
    return parts.select(day + seconds * SECOND_US + fraction).to_series()


def _day(text: str, order: DateOrder | None) -> int | None:
    numbers = re.findall(r"[0-9]+", text) if len(text) < 50 else []
    months = [_MONTHS[word[:3]] for word in re.findall(r"[a-z]{3,}", text) if word[:3] in _MONTHS]
    if len(numbers) + len(months) != 3 or len(months) > 1:
        return None
    if months:
        year, day = map(int, numbers if len(numbers[0]) == 4 else reversed(numbers))
        month = months[0]
    elif len(numbers[0]) == 4:
        year, month, day = map(int, numbers)
    elif order == "month-first" and "." not in text:
        month, day, year = map(int, numbers)
    else:
        day, month, year = map(int, numbers)
    if year < 100:
        year += 1900 if year >= 70 else 2000
    try:
        return (datetime.date(year, month, day) - datetime.date(1970, 1, 1)).days * DAY_US
    except (ValueError, OverflowError):
        return None
