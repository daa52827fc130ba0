"""The kinds of people who visit the sample site in its simulated history."""

from typing import NamedTuple

from footpath.demo.content import BROKEN, BURIED, DRAFT, HANDBOOK, HOME, LOGIN, LOGOUT

SUBJECTS = ("ocean", "earth", "climate")
DEVICES = ("phone", "tablet", "desktop")

# Relative traffic in each hour of the day.
_OFFICE = (1, 0, 0, 0, 0, 1, 1, 3, 8, 14, 16, 15, 10, 12, 15, 14, 11, 7, 4, 3, 3, 3, 2, 1)
_EVENING = (2, 1, 0, 0, 0, 1, 1, 3, 4, 4, 5, 5, 8, 8, 6, 7, 10, 12, 13, 16, 17, 14, 9, 4)
_SEARCH = ("www.google.com", "www.google.com", "www.bing.com", "duckduckgo.com")

_DEGREES = "/study/undergraduate/"
_ADMISSIONS = _DEGREES + "admissions/"
_APPLY = _ADMISSIONS + "how-to-apply/"
_PHD = "/study/postgraduate/phd/"


class Persona(NamedTuple):
    share: int  # of all visits, in percent
    tastes: dict[str, float]  # 0 to 1, by the pages' topics
    errands: dict[tuple[str, ...], int]  # how visits begin, with weights; the visitor then wanders
    habits: dict[str, int]  # the navigational patterns that they lean to, with weights
    referrers: tuple[str | None, ...]
    devices: tuple[int, int, int]  # weights, in the order of DEVICES
    hours: tuple[int, ...]
    weekend: float  # traffic on a Saturday or Sunday, against a weekday


PERSONAS = {
    "prospective undergraduate": Persona(
        share=31,
        tastes={"undergraduate": 0.95, "money": 0.8, "fieldwork": 0.7, "outreach": 0.3},
        errands={
            (HOME, "/study/", _DEGREES, _ADMISSIONS, _APPLY): 5,
            (HOME, _DEGREES, _DEGREES + "oceanography/", _ADMISSIONS, _APPLY): 3,
            (_DEGREES + "geology/", _ADMISSIONS, _APPLY): 1,
            (HOME, "/study/", "/study/fees/", BROKEN): 2,
            (HOME, "/events/open-day/"): 2,
            (HOME, _DEGREES): 3,
            (_DEGREES + "climate-science/",): 1,
        },
        habits={"path": 5, "spike": 3, "loop": 1, "ring": 1},
        referrers=(*_SEARCH, "courses.example.org", "www.instagram.com", None),
        devices=(62, 8, 30),
        hours=_EVENING,
        weekend=0.9,
    ),
    "postgraduate applicant": Persona(
        share=16,
        tastes={"postgraduate": 0.95, "money": 0.9, "research": 0.6},
        errands={
            (HOME, "/study/postgraduate/", _PHD): 4,
            (HOME, "/study/", "/study/postgraduate/", "/study/postgraduate/marine-geoscience/", "/study/fees/"): 2,
            (_PHD,): 3,
        },
        habits={"path": 2, "spike": 2, "loop": 4, "ring": 1},
        referrers=(*_SEARCH, "studentships.example.org", "chatgpt.com", None),
        devices=(30, 5, 65),
        hours=_EVENING,
        weekend=0.7,
    ),
    "researcher": Persona(
        share=18,
        tastes={"research": 0.95, "postgraduate": 0.3, "fieldwork": 0.4},
        errands={
            (HOME, "/research/"): 6,
            (HOME, "/facilities/"): 3,
            ("/research/projects/shelf-watch/",): 2,
            ("/research/ice-and-climate/",): 2,
            (HOME, "/facilities/", "/facilities/core-store/", BURIED): 1,
        },
        habits={"path": 1, "spike": 5, "loop": 2, "ring": 1},
        referrers=("scholar.google.com", "www.google.com", "journal.example.org", None, None),
        devices=(10, 3, 87),
        hours=_OFFICE,
        weekend=0.2,
    ),
    "current student": Persona(
        share=14,
        tastes={"students": 0.95, "fieldwork": 0.9, "department": 0.4},
        errands={(HOME, "/students/", "/students/timetables/"): 3, ("/students/",): 3, (HOME, "/events/"): 1},
        habits={"path": 1, "spike": 2, "loop": 1, "ring": 5},
        referrers=("learning.example.edu", None, None),
        devices=(55, 5, 40),
        hours=_OFFICE,
        weekend=0.35,
    ),
    "member of the public": Persona(
        share=15,
        tastes={"outreach": 0.95, "fieldwork": 0.5},
        errands={
            (HOME, "/news/"): 3,
            (HOME, "/events/"): 3,
            ("/news/glider-record/",): 8,
            ("/news/oldest-rocks/",): 4,
            ("/news/seagrass/",): 1,
            ("/facilities/ship/", "/facilities/ship/log/"): 1,
        },
        habits={"path": 4, "spike": 2, "loop": 1, "ring": 2},
        referrers=(*_SEARCH, "news.example.com", "bsky.app", "www.facebook.com"),
        devices=(60, 15, 25),
        hours=_EVENING,
        weekend=1.3,
    ),
    "member of staff": Persona(
        share=6,
        tastes={"department": 0.9, "research": 0.6, "students": 0.5},
        errands={(HOME, LOGIN, HANDBOOK, LOGOUT): 3, (DRAFT,): 2},
        habits={"path": 2, "ring": 2},
        referrers=("mail.example.edu", None, None),
        devices=(8, 2, 90),
        hours=_OFFICE,
        weekend=0.1,
    ),
}
