"""Parsing times of day as people write them: 19:30, 7.30pm, 19h30, 19 Uhr, 午後7時半, and spans of them."""

import re
from collections.abc import Iterator
from datetime import time, timedelta, timezone
from typing import NamedTuple

UNTIL = r"(?:[-–—−~〜]|to|until|till|through|bis|à|au|a|al|alle|às|hasta|a las|até|tot|til|do|до|по|から|至|到)"

# Only abbreviations with one meaning: CST and IST have three each.
_ZONES = {"UTC": 0, "GMT": 0, "Z": 0, "BST": 1, "CET": 1, "MEZ": 1, "CEST": 2, "MESZ": 2, "EET": 2, "EEST": 3}
_ZONES |= {"MSK": 3, "JST": 9, "KST": 9, "AEST": 10, "AEDT": 11, "EDT": -4, "EST": -5, "CDT": -5, "MDT": -6}
_ZONES |= {"MST": -7, "PDT": -7, "PST": -8}
_AFTERNOON = ("午後", "下午", "晚上", "오후")
_CLOCK = re.compile(
    rf"""(?=[\dn午上下晚오])(?:(?P<noon>\b(?:12\ )?noon\b)|
    (?:(?P<part>午前|上午|오전|{"|".join(_AFTERNOON)})\ ?)?
    (?<![\d.,/$€£#])(?<!\d:)(?P<hour>\d\d?)
    (?:(?P<mark>:\ ?|\.|\ ?h\ ?|u|[時时点點시]\ ?)(?P<minute>[0-5]\d)(?::(?P<second>[0-5]\d))?[分분]?)?(?!\d|[./]\d)
    (?:\ ?(?:(?P<half>[ap])\.?\ ?m\b\.?|(?P<unit>(?:uhr|uur|h|hs|horas|heures|hod|u)\b|[時时点點시](?![間간])半?)))?)
    (?:\ ?\(?(?-i:(?P<zone>{"|".join(_ZONES)}))(?:(?P<shift>[+-]\d\d?)(?::?(?P<rest>[0-5]\d))?)?\b\)?
      |(?<=:\d\d)(?P<offset>\+[01]\d):?(?P<offset_rest>[0-5]\d))?""",
    re.I | re.X,
)
_LEAD = re.compile(r"(?:\b(?:kl|klo|klokken|ore|alle|dalle|godz|las|um|om|saat)\.?) ?$", re.I)
_WEAK_LEAD = re.compile(r"(?:\b(?:at|from|ab|von|van|o|v|od|в|о)|\d{4},?) $", re.I)
_JOIN = re.compile(rf" ?(?:{UNTIL}|and|und|et) ?", re.I)
_PRICE = re.compile(r" ?(?:[€$£%]|eur|chf|kr\b|km\b|zł)", re.I)


class Hours(NamedTuple):
    left: int  # where it stands in the text
    right: int
    start: time
    end: time | None = None


def find_hours(text: str) -> Iterator[Hours]:
    found = list(_CLOCK.finditer(text))
    taken = None
    for one, following in zip(found, [*found[1:], None], strict=False):
        if one is taken or (start := _time(one)) is None:
            continue
        joined = following and _JOIN.fullmatch(text, one.end(), following.start())
        end = _time(following) if following and joined else None
        if following and end is not None and (_is_time(following) or (_is_time(one) and following["minute"])):
            taken = following
            if following["half"] and not one["half"] and not one["noon"] and start.hour <= 12:
                start = _latest_before(start, end)  # 7-9 pm, 11-1 pm
            elif (one["half"] or one["part"]) and not following["half"] and end.hour < min(12, start.hour):
                end = end.replace(hour=end.hour + 12)
            zone = start.tzinfo or end.tzinfo
            yield Hours(one.start(), following.end(), start.replace(tzinfo=zone), end.replace(tzinfo=zone))
        elif _is_time(one):
            yield Hours(one.start(), one.end(), start)


def _latest_before(start: time, end: time) -> time:
    afternoon = start.replace(hour=start.hour % 12 + 12)
    return (
        afternoon if (afternoon.hour, start.minute) <= (end.hour, end.minute) else start.replace(hour=start.hour % 12)
    )


def _is_time(found: re.Match[str]) -> bool:
    """Whether a match is a time of day. A number such as 7 or 12.50 is one only if the words around it say so."""
    if found["noon"] or found["half"] or found["unit"] or (found["mark"] and found["mark"] != "."):
        return True
    text, before = found.string, found.string[max(0, found.start() - 12) : found.start()]
    if _PRICE.match(text, found.end()):
        return False
    if not found["mark"]:
        return bool(_LEAD.search(before))
    spans = re.search(r"\d\.\d\d ?[-–] ?$", before)
    return bool(_LEAD.search(before) or _WEAK_LEAD.search(before) or spans)


def _time(found: re.Match[str]) -> time | None:
    hour, minute = int(found["hour"] or 12), int(found["minute"] or 30 * (found["unit"] or "").endswith("半"))
    if hour <= 12 and (found["half"] or found["part"]):
        hour = hour % 12 + 12 * ((found["half"] or "").lower() == "p" or found["part"] in _AFTERNOON)
    shift = found["shift"] or found["offset"] or "0"
    if hour > 24 or abs(int(shift)) > 14:
        return None
    zone = None
    if found["zone"] or found["offset"]:
        rest = int(found["rest"] or found["offset_rest"] or 0) * (-1 if shift.startswith("-") else 1)
        zone = timezone(timedelta(hours=int(shift) or _ZONES.get(found["zone"], 0), minutes=rest))
    return time(hour % 24, minute, int(found["second"] or 0), tzinfo=zone)
